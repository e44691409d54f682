"""CSV and its relatives. Every cell is read as text, so that 01 and 1.10 stay as written."""

import atexit
import csv
import functools
import itertools
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats.table import (
    Batches,
    ReadOptions,
    Table,
    filled,
    no_rows,
    open_bytes,
    open_text,
)
from evalsheet.inputs.sources import Source
from evalsheet.wording import quoted

BLOCK_BYTES = 2**21
"""Also the longest record, in a file of up to 2,048 columns."""


class Record(NamedTuple):
    line: int
    lines: list[str]
    cells: list[str]


def records_of(lines: Iterable[str], separator: str) -> Iterator[Record]:
    """Each record with its text and first line. Slow, but Arrow's parser counts no lines."""
    csv.field_size_limit(max(csv.field_size_limit(), 4 * BLOCK_BYTES))
    held: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            held.append(line)
            yield line

    reader = csv.reader(noted(), delimiter=separator)
    try:
        for cells in reader:
            yield Record(reader.line_num - len(held) + 1, held.copy(), cells)
            held.clear()
    except csv.Error:  # a cell without end
        yield Record(reader.line_num - len(held) + 1, held, [])


@functools.cache
def _pause_at_exit() -> None:
    """Let Arrow's read-ahead thread find its stream closed. It hangs an exit that comes first."""
    atexit.register(time.sleep, 0.2)


@dataclass
class DelimitedTable(Table):
    source: Source
    options: ReadOptions
    separator: str
    header: list[str]
    top_lines: int
    """The lines above the first record."""

    @property
    def _block_bytes(self) -> int:
        return max(BLOCK_BYTES, 1024 * len(self.header))

    def batches(self, columns: list[int]) -> Batches:
        records = 0
        try:
            with open_bytes(self.source) as stream:
                for batch in self._parser(stream, columns):
                    records += len(batch)
                    yield batch
        except pa.ArrowInvalid as error:
            if "Empty CSV" in str(error):
                raise no_rows(self.source) from None
            if "UTF8" not in str(error):
                self._refuse_broken_records()
            raise
        # An open quote in the last column swallows the rows below it, and Arrow says nothing.
        if self._lines_if_quoted() > self.top_lines + records:
            self._refuse_broken_records()

    def _parser(self, stream: IO[bytes], columns: list[int]) -> Iterable[pa.RecordBatch]:
        names = [str(index) for index in range(len(self.header))]
        wanted = [names[index] for index in columns]

        def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
            cells = next(records_of([row.text], self.separator)).cells
            return "skip" if self._is_noise(cells) else "error"

        if not isinstance(stream, pa.NativeFile) or self.options.encoding != "utf-8":
            _pause_at_exit()
        return pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                block_size=self._block_bytes,
                skip_rows=self.top_lines,
                column_names=names,
                encoding=self.options.encoding,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                invalid_row_handler=on_ragged_row,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())
            ),
        )

    def places(self, records: list[int]) -> list[str]:
        lines = (line for line, _, cells in self._body() if len(cells) == len(self.header))
        top = enumerate(itertools.islice(lines, max(records) + 1))
        found = {record: line for record, line in top if record in records}
        return [f"line {found[at]}" if at in found else f"row {at + 1}" for at in records]

    def _is_noise(self, cells: list[str]) -> bool:
        """Whether a record of another width is empty, or the header again."""
        return not filled(cells) or list(filter(None, cells)) == list(filter(None, self.header))

    def _body(self) -> Iterator[Record]:
        with open_text(self.source, self.options, errors="replace") as file:
            yield from (r for r in records_of(file, self.separator) if r.line > self.top_lines)

    def _lines_if_quoted(self) -> int:
        """The number of lines up to the last with text, or 0 if none holds a quote."""
        with open_bytes(self.source) as stream:
            if not any(b'"' in block for block in iter(lambda: stream.read(BLOCK_BYTES), b"")):
                return 0
        lines, last = 1, b""
        with open_bytes(self.source) as stream:
            while block := stream.read(BLOCK_BYTES):
                feeds = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
                lines, last = lines + (feeds or block.count(b"\r")), block
        return lines - last[len(last.rstrip()) :].count(b"\n")

    def _refuse_broken_records(self) -> None:
        for line, lines, cells in self._body():
            if len(lines) > 1 and not self._closes_its_quotes(lines):
                cause = (
                    "opens a quote that is not closed where its cell ends, so the rows below would "
                    'be lost. Put quotes around the whole value, and double each " within it'
                )
            elif len(cells) != len(self.header) and not self._is_noise(cells):
                cause = (
                    f"does not have the {len(self.header)} cells of the other rows. Put quotes "
                    f"around any value that holds {quoted(self.separator)}, and remove notes "
                    "below the table"
                )
            elif sum(map(len, lines)) > self._block_bytes:
                cause = f"is over {BLOCK_BYTES >> 20} MB long. Save the file without its long texts"
            else:
                continue
            text = quoted(lines[0].strip())
            raise EvalsheetError(f"{self.source.name}, line {line}: {text} {cause}.")

    def _closes_its_quotes(self, lines: list[str]) -> bool:
        try:
            list(csv.reader(lines, delimiter=self.separator, strict=True))
        except csv.Error:
            return False
        return True

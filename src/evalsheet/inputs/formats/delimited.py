"""CSV and its relatives. Every cell is read as text, so that 01 and 1.10 stay as written."""

import csv
import io
import itertools
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.csv

from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats.records import ListTable
from evalsheet.inputs.formats.table import (
    TITLE_ROWS,
    ReadOptions,
    Table,
    filled,
    find_header,
    known_names,
    no_rows,
    open_bytes,
    open_text,
    wrong_encoding,
)
from evalsheet.inputs.sources import Source
from evalsheet.wording import quoted

# Commas come late: in a file with another separator, they are decimal marks.
SEPARATORS = "\t;|, "
HEAD_CHARACTERS = 2**16
BLOCK_BYTES = 2**22
UNNAMED = "(no header)"


def open_delimited(source: Source, options: ReadOptions) -> Table:
    with open_text(source, options) as file:
        head = "".join(itertools.islice(file, 2 * TITLE_ROWS))
    if "\0" in head:
        raise wrong_encoding(source)
    if not head.strip():
        raise no_rows(source)
    readings = {separator: _records(head, separator) for separator in SEPARATORS}
    separator = max(SEPARATORS, key=lambda mark: _fit(readings[mark], mark, options))
    records = readings[separator]
    rows = [row for _, row in records]
    at = find_header(rows, options)
    has_names = known_names(rows[at], options) > 0
    if len(rows[at]) == 1 or (separator == " " and not has_names):
        return _one_value_per_line(source, options, records[at][0] if has_names else 0)
    return DelimitedTable(source, options, separator, rows[at:], records[at][0])


def _records(text: str, separator: str) -> list[tuple[int, list[str]]]:
    """The first records, each with the line that it ends on."""
    # Python's parser refuses very long fields, and only the shape of these records matters.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    records = []
    try:
        for row in reader:
            records.append((reader.line_num, row))
    except csv.Error:
        pass
    return records or [(1, [""])]


def _fit(records: list[tuple[int, list[str]]], mark: str, options: ReadOptions) -> tuple[int, ...]:
    """How well a separator explains the head: names found, then rows as wide as the header."""
    rows = [row for _, row in records]
    at = find_header(rows, options)
    width = len(rows[at])
    body = [row for row in rows[at:] if filled(row)]
    regular = width > 1 and sum(len(row) == width for row in body) > len(body) / 2
    # A space splits any title into words, some of which may be column names.
    names = known_names(rows[at], options) if regular or mark != " " else 0
    return names, regular


def _one_value_per_line(source: Source, options: ReadOptions, header_line: int) -> Table:
    """A single column. A blank line within it is a missing value: positions must not shift."""
    with open_text(source, options) as file:
        lines = [line.strip().removeprefix('"').removesuffix('"') for line in file]
    while lines and not lines[-1]:
        lines.pop()
    name = lines[header_line - 1] if header_line else UNNAMED
    table = ListTable(source, [name], [lines[header_line:]], "line", header_line + 1)
    table.keeps_blanks = True
    return table


class DelimitedTable(Table):
    def __init__(
        self, source: Source, options: ReadOptions, separator: str, head: list[list[str]], line: int
    ) -> None:
        self.source, self.options, self.separator = source, options, separator
        self.header, self.header_line = head[0], line
        self.width = _body_width(head)

    def batches(self, columns: list[int]) -> Iterator[pa.RecordBatch]:
        names = [str(index) for index in range(self.width)]
        wanted = [names[min(index, self.width - 1)] for index in columns]
        ragged: list[str] = []

        def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
            if self._is_noise(
                next(csv.reader([row.text[:HEAD_CHARACTERS]], delimiter=self.separator))
            ):
                return "skip"
            ragged.append(row.text)
            return "error"

        try:
            with open_bytes(self.source) as stream:
                yield from pyarrow.csv.open_csv(
                    stream,
                    pyarrow.csv.ReadOptions(
                        block_size=max(BLOCK_BYTES, 1024 * self.width),
                        skip_rows=self.header_line,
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
        except pa.ArrowInvalid as error:
            if ragged:
                raise self._ragged(ragged[0]) from error
            raise no_rows(self.source) if "Empty CSV" in str(error) else error from None

    def place(self, record: int) -> str:
        lines = (line for line, row in self._body() if len(row) == self.width)
        line = next(itertools.islice(lines, record, None), None)
        return f"line {line}" if line else super().place(record)

    def _is_noise(self, row: list[str]) -> bool:
        return not filled(row) or row == self.header

    def _body(self) -> Iterator[tuple[int, list[str]]]:
        """Each record with its first line. Slow, and only for messages: Arrow counts no lines."""
        with open_text(self.source, self.options) as file:
            reader = csv.reader(file, delimiter=self.separator)
            start = 1
            try:
                for row in reader:
                    if start > self.header_line:
                        yield start, row
                    start = reader.line_num + 1
            except csv.Error:
                return

    def _ragged(self, text: str) -> EvalsheetError:
        odd = (at for at, row in self._body() if len(row) != self.width and not self._is_noise(row))
        line = next(odd, None)
        return EvalsheetError(
            f"{self.source.name}{f', line {line}' if line else ''}: {quoted(text)} does not have "
            f"the {self.width} cells of the other rows. Put quotes around any value that holds "
            f"{quoted(self.separator)}, close every quote, and remove notes below the table."
        )


def _body_width(head: list[list[str]]) -> int:
    """Cells per record: the header's, unless only one of the two ends in a separator."""
    header, body = head[0], [row for row in head[1:-1] or head[1:] if filled(row)]
    if body and all(len(row) == len(header) + 1 and not row[-1].strip() for row in body):
        return len(header) + 1
    if body and not header[-1].strip() and all(len(row) == len(header) - 1 for row in body):
        return len(header) - 1
    return len(header)

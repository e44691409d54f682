"""Tell from a text file's first lines how it is laid out: separator, titles and header."""

import itertools
from dataclasses import dataclass

import pyarrow as pa

from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats.delimited import DelimitedTable, Record, records_of
from evalsheet.inputs.formats.records import ListTable
from evalsheet.inputs.formats.table import (
    TITLE_ROWS,
    Batches,
    ReadOptions,
    Table,
    filled,
    find_header,
    known_names,
    no_rows,
    open_text,
    wrong_encoding,
)
from evalsheet.inputs.sources import Source
from evalsheet.inputs.values import arrow
from evalsheet.inputs.values.cells import canonical, is_missing_word, is_number
from evalsheet.wording import quoted

# Commas come late: in a file with another separator, they are decimal marks.
SEPARATORS = "\t;|, "
HEAD_CHARACTERS = 2**18
BATCH_LINES = 100_000


def open_plain_text(source: Source, options: ReadOptions) -> Table:
    with open_text(source, options) as file:
        head = [*file.readlines(HEAD_CHARACTERS), *itertools.islice(file, 3)]
    top = head[: 2 * TITLE_ROWS]
    if not any(map(str.strip, top)):
        raise no_rows(source)
    if "\0" in top[0]:
        raise wrong_encoding(source)
    readings = {separator: list(records_of(top, separator)) for separator in SEPARATORS}
    separator = max(SEPARATORS, key=lambda mark: _fit(readings[mark], mark, options))
    names, is_regular = _fit(readings[separator], separator, options)
    records = readings[separator]
    records = records[find_header([record.cells for record in records], options) :]
    first = records[0].cells
    if len(first) > 1 and not names and _is_data(first):
        header = [f"column {number}" for number in range(1, len(first) + 1)]
        return DelimitedTable(source, options, separator, header, records[0].line - 1)
    if len(first) > 1 and (names or (is_regular and separator != " ")):
        top_lines = records[0].line + len(records[0].lines) - 1
        return DelimitedTable(source, options, separator, _header(records, separator), top_lines)
    if any(known_names(line.split(), options) > 1 for line in top):
        return _padded(source, options)
    return LinesTable(source, options, *_single_header(source, list(map(_value, head)), options))


def _fit(records: list[Record], mark: str, options: ReadOptions) -> tuple[int, bool]:
    """How well a separator explains the head: names found, then rows as wide as the header."""
    rows = [record.cells for record in records]
    header, *body = rows[find_header(rows, options) :]
    widths = [len(row) for row in [header, *body] if filled(row)]
    is_regular = len(header) > 1 and widths.count(len(header)) > len(widths) / 2
    # A space splits any title into words, some of which may be column names.
    if mark == " " and not (all(header) and (is_regular or _has_row_names(records, mark))):
        return 0, False
    return known_names(header, options), is_regular


def _is_data(row: list[str]) -> bool:
    """Whether a first row is numbers, other than the 0, 1, 2 that pandas writes as a header."""
    cells = [cell.strip() for cell in row if cell.strip()]
    is_counting = cells == [str(number) for number in range(len(cells))]
    return all(map(is_number, cells)) and not is_counting


def _header(records: list[Record], separator: str) -> list[str]:
    """The header, made as wide as the rows where the two differ by an unnamed column."""
    header, body = records[0].cells, _body(records)
    if body and all(len(row) == len(header) + 1 and not row[-1].strip() for row in body):
        return [*header, ""]
    if body and not header[-1].strip() and all(len(row) == len(header) - 1 for row in body):
        return header[:-1]
    return ["", *header] if _has_row_names(records, separator) else header


def _body(records: list[Record]) -> list[list[str]]:
    """The rows below the header, but for the last, which the head may have cut short."""
    return [record.cells for record in records[1:-1] or records[1:] if filled(record.cells)]


def _has_row_names(records: list[Record], separator: str) -> bool:
    """Whether each row starts with a name that the header has no cell for, as R writes."""
    body = _body(records)
    # Unless the names are quoted, the extra comma could be a decimal mark.
    is_safe = separator != "," or all(r.lines[0].startswith('"') for r in records[1:] if r.cells)
    is_wider = all(len(row) == len(records[0].cells) + 1 for row in body)
    return is_safe and is_wider and 0 < len({row[0] for row in body}) == len(body)


def _padded(source: Source, options: ReadOptions) -> Table:
    """Columns lined up with spaces, as Weka prints them."""
    with open_text(source, options) as file:
        rows = [line.split() for line in file]
    at = find_header(rows, options)
    header, body = rows[at], rows[at + 1 :]
    for line, row in enumerate(body, at + 2):
        if "error" in header and len(row) == len(header) - 1:  # Weka marks only the wrong rows
            row.insert(header.index("error"), "")
        if row and len(row) != len(header):
            raise EvalsheetError(
                f"{source.name}, line {line}: {quoted(' '.join(row))} does not have the "
                f"{len(header)} cells of the header. Save the table alone, as CSV."
            )
    columns = [[row[index] if row else "" for row in body] for index in range(len(header))]
    return ListTable(source, header, columns, "line", at + 2)


def _value(line: str) -> str:
    return line.strip().removeprefix('"').removesuffix('"')


def _single_header(
    source: Source, values: list[str], options: ReadOptions
) -> tuple[list[str], int]:
    """The header of a single column, and the lines above its first value."""
    at = next(index for index, value in enumerate(values) if value or index == len(values) - 1)
    first, rest = values[at], [value for value in values[at + 1 :] if value]
    is_label = canonical(first) in map(canonical, options.labels) or is_missing_word(first)
    if not (is_label or is_number(first) or first in rest):
        are_numbers = rest and all(is_number(v) or is_missing_word(v) for v in rest)
        if known_names([first], options) or are_numbers:
            return [first], at + 1
        is_table = {".csv", ".tsv"} & set(source.path.suffixes if source.path else ())
        others_recur = len(rest) >= 20 * len(set(rest))
        if rest and (is_table or others_recur):
            raise EvalsheetError(
                f"{source.name}, line {at + 1}: {quoted(first)} may be a header or a rare label. "
                "Name it under `columns` if it is a header, or else list it under `classes`."
            )
    return ["column 1"], 0


@dataclass
class LinesTable(Table):
    """One value on each line. A blank line is a missing value: positions must not shift."""

    source: Source
    options: ReadOptions
    header: list[str]
    top_lines: int
    keeps_blanks = True

    def batches(self, columns: list[int]) -> Batches:
        with open_text(self.source, self.options) as file:
            lines = itertools.islice(file, self.top_lines, None)
            values: list[str] = []
            while more := list(map(_value, itertools.islice(lines, BATCH_LINES))):
                values += more
                end = next((at for at in range(len(values), 0, -1) if values[at - 1]), 0)
                yield pa.record_batch([arrow.from_texts(values[:end])], self.header)
                del values[:end]  # blank lines count only if a value follows them

    def places(self, records: list[int]) -> list[str]:
        return [f"line {self.top_lines + record + 1}" for record in records]

"""Formats that arrive as Python values: JSON, JSON Lines and workbooks."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
from pydantic_core import from_json

from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats.table import (
    ReadOptions,
    Table,
    filled,
    find_header,
    known_names,
    no_rows,
    open_text,
)
from evalsheet.inputs.sources import Source
from evalsheet.wording import listing, quoted, quoted_listing, suggestion

BATCH_RECORDS = 20_000


def arrow_column(values: Iterable[Any]) -> pa.Array:
    """Values as an Arrow array: as text where their types are mixed, as 404 and "ok" are."""
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return pa.array([_as_text(value) for value in values])


def _as_text(value: Any) -> Any:
    if isinstance(value, list | tuple | set):
        return [str(item) for item in value]
    return None if value is None or str(value) in ("nan", "<NA>") else str(value)


def _batch(columns: Iterable[Iterable[Any]]) -> pa.RecordBatch:
    arrays = [arrow_column(column) for column in columns]
    return pa.record_batch(arrays, names=[str(index) for index in range(len(arrays))])


class ListTable(Table):
    """Columns that are in memory, whose records are numbered from `first` in the file."""

    def __init__(
        self, source: Source, header: list[str], columns: Sequence[Any], noun: str, first: int = 1
    ) -> None:
        self.source, self.header, self.columns = source, header, columns
        self.noun, self.first = noun, first

    def batches(self, columns: list[int]) -> Iterator[pa.RecordBatch]:
        yield _batch(self.columns[index] for index in columns)

    def place(self, record: int) -> str:
        return f"{self.noun} {record + self.first}"


class JsonLinesTable(Table):
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self.options = source, options
        self.header = _keys(self._parse(list(itertools.islice(self._lines(), 1000))), source)

    def batches(self, columns: list[int]) -> Iterator[pa.RecordBatch]:
        keys = [self.header[index] for index in columns]
        lines = self._lines()
        while records := self._parse(list(itertools.islice(lines, BATCH_RECORDS))):
            yield _batch([record.get(key) for record in records] for key in keys)

    def place(self, record: int) -> str:
        return f"line {next(itertools.islice(self._lines(), record, None))[0]}"

    def _lines(self) -> Iterator[tuple[int, str]]:
        with open_text(self.source, self.options) as file:
            yield from ((at, line) for at, line in enumerate(file, 1) if not line.isspace())

    def _parse(self, lines: list[tuple[int, str]]) -> list[dict[str, Any]]:
        records = []
        for number, line in lines:
            try:
                record = from_json(line)
            except ValueError:
                record = None
            if not isinstance(record, dict):
                raise EvalsheetError(
                    f"{self.source.name}, line {number}: {quoted(line.strip())} is not a JSON "
                    "object. JSON Lines has one whole object on each line."
                )
            records.append(record)
        return records


def load_json(source: Source, options: ReadOptions) -> Any:
    with open_text(source, options) as file:
        text = file.read()
    try:
        return from_json(text)
    except ValueError as error:
        raise EvalsheetError(
            f"{source.name}: not valid JSON: {error}. If it has one object on each line, "
            "give it the suffix .jsonl."
        ) from error


def open_json(source: Source, options: ReadOptions) -> Table:
    """A list of records, which may be under a key."""
    content = load_json(source, options)
    entries = content if isinstance(content, dict) else {"": content}
    lists = {
        key: value
        for key, value in entries.items()
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value)
    }
    named = {key: rows for key, rows in lists.items() if known_names(list(rows[0]), options)}
    if len(found := named or lists) != 1:
        held = f"has records under {quoted_listing(found)}" if found else "has no records"
        raise EvalsheetError(
            f"{source.name}: {held}. It needs one list of objects, as "
            'pandas writes with `to_json(orient="records")`.'
        )
    [records] = found.values()
    header = _keys(records, source)
    columns = [[record.get(key) for record in records] for key in header]
    return ListTable(source, header, columns, "record")


def _keys(records: list[dict[str, Any]], source: Source) -> list[str]:
    if not records:
        raise no_rows(source)
    return list(dict.fromkeys(itertools.chain.from_iterable(records)))


def open_workbook(source: Source, options: ReadOptions) -> Table:
    rows = _sheet(source, options)
    at = find_header(rows, options)
    header = [
        str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in rows[at]
    ]
    columns = [
        [None if row[i] == "" else row[i] for row in rows[at + 1 :]] for i in range(len(header))
    ]
    table = ListTable(source, header, columns, "row", at + 2)
    table.missing_hint = " A formula has no stored value until a spreadsheet program saves it."
    return table


def _sheet(source: Source, options: ReadOptions) -> list[list[Any]]:
    """The cells of the sheet that is named, or of the only one that could hold predictions."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(str(source.path)) as book:
            if options.sheet and options.sheet not in book.sheet_names:
                advice = suggestion(options.sheet, book.sheet_names)
                raise EvalsheetError(f"{source.name}: no sheet {quoted(options.sheet)}. {advice}")
            sheets = {
                name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                for name in ([options.sheet] if options.sheet else book.sheet_names)
            }
    except CalamineError as error:
        raise EvalsheetError(f"{source.name}: not a readable workbook: {error}") from error
    used = {name: rows for name, rows in sheets.items() if any(map(filled, rows))}
    named = {
        name: rows
        for name, rows in used.items()
        if known_names(rows[find_header(rows, options)], options)
    }
    if not (found := named or used):
        raise no_rows(source)
    if len(found) > 1:
        choices = listing((f"`sheet: {name}`" for name in found), last="or")
        raise EvalsheetError(f"{source.name}: several sheets could be meant. Add {choices}.")
    return next(iter(found.values()))

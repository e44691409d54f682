"""Formats that arrive as Python values: JSON and JSON Lines."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic_core import from_json

from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats.table import (
    Batches,
    ReadOptions,
    Table,
    known_names,
    no_rows,
    open_text,
)
from evalsheet.inputs.sources import Source
from evalsheet.inputs.values import arrow
from evalsheet.wording import quoted, quoted_listing

BATCH_CHARACTERS = 2**20
KEY_RECORDS = 1000
"""The keys of JSON Lines are those of this many records."""

Path = tuple[str, ...]
"""The keys that lead to a value, through any nested objects."""


def arrow_column(values: Iterable[Any]) -> pa.Array:
    """Values as an Arrow array: as text where their types are mixed, as 404 and "ok" are."""
    try:
        if isinstance(values, list):  # the common kinds, without importing pandas
            kinds = set(map(type, values))
            if kinds == {str}:
                return arrow.from_texts(values)
            if kinds in ({int}, {float}):
                return arrow.from_numpy(np.array(values, kinds.pop()))
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        cells = [_as_text(value) for value in values]
    is_mixed = any(isinstance(cell, str) for cell in cells)
    return pa.array([str(c) if is_mixed and c is not None else c for c in cells])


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

    def batches(self, columns: list[int]) -> Batches:
        yield _batch(self.columns[index] for index in columns)

    def places(self, records: list[int]) -> list[str]:
        return [f"{self.noun} {record + self.first}" for record in records]


def _paths(records: list[Any]) -> list[Path]:
    paths: list[Path] = []
    for key in dict.fromkeys(itertools.chain.from_iterable(records)):
        inner = [value for record in records if isinstance(value := record.get(key), dict)]
        paths += [(key, *rest) for rest in _paths(inner)] or [(key,)]
    return paths


def _values(records: list[Any], path: Path) -> list[Any]:
    values = [record.get(path[0]) for record in records]
    for key in path[1:]:
        values = [value.get(key) if isinstance(value, dict) else None for value in values]
    return values


class JsonLinesTable(Table):
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self.options = source, options
        records = itertools.chain.from_iterable(self._records())
        self.paths = _paths(list(itertools.islice(records, KEY_RECORDS)))
        self.header = [".".join(path) for path in self.paths]
        if not self.header:
            raise no_rows(source)

    def batches(self, columns: list[int]) -> Batches:
        for records in self._records():
            yield _batch(_values(records, self.paths[index]) for index in columns)

    def places(self, records: list[int]) -> list[str]:
        with open_text(self.source, self.options) as file:
            lines = (number for number, line in enumerate(file, 1) if not line.isspace())
            top = list(itertools.islice(lines, max(records) + 1))
        return [f"line {top[record]}" for record in records]

    def _records(self) -> Iterator[list[Any]]:
        start = 1
        with open_text(self.source, self.options) as file:
            while lines := file.readlines(BATCH_CHARACTERS):
                try:
                    records = list(map(from_json, lines))
                except ValueError:
                    records = []
                # Again, slowly, to skip blank lines or to name the line at fault.
                if set(map(type, records)) != {dict}:
                    numbered = enumerate(lines, start)
                    records = [self._record(*pair) for pair in numbered if not pair[1].isspace()]
                yield records
                start += len(lines)

    def _record(self, number: int, line: str) -> dict[str, Any]:
        if (record := _object_in(line)) is None:
            raise EvalsheetError(
                f"{self.source.name}, line {number}: {quoted(line.strip())} is not a JSON "
                "object. JSON Lines has one whole object on each line."
            )
        return record


def _object_in(line: str) -> dict[str, Any] | None:
    try:
        record = from_json(line.lstrip("\ufeff"))  # each of some concatenated files may have one
    except ValueError:
        return None
    return record if isinstance(record, dict) else None


def load_json(source: Source, options: ReadOptions) -> Any:
    with open_text(source, options) as file:
        text = file.read()
    try:
        return from_json(text)
    except ValueError as error:
        raise EvalsheetError(f"{source.name}: not valid JSON: {error}.") from error


def open_json(source: Source, options: ReadOptions, suggests_lines: bool) -> Table:
    """Records, which may be under a key or one on each line, or else a list for each column."""
    with open_text(source, options) as file:
        top = list(itertools.islice(filter(str.strip, file), 2))
    # Spark and Hugging Face write JSON Lines as .json, and pandas will write a list as .jsonl.
    is_lines = not top or (len(top) == 2 and _object_in(top[0]) is not None)
    if is_lines or (suggests_lines and not top[0].lstrip().startswith("[")):
        return JsonLinesTable(source, options)
    header, columns = _columns_in(load_json(source, options), source, options)
    if not header:
        raise no_rows(source)
    return ListTable(source, header, columns, "record")


def _columns_in(content: Any, source: Source, options: ReadOptions) -> tuple[list[str], list[Any]]:
    """The header and the columns of the one table that a JSON document holds."""
    entries = content if isinstance(content, dict) else {"": content}
    lists = {key: value for key, value in entries.items() if isinstance(value, list) and value}
    tables = {key: rows for key, rows in lists.items() if set(map(type, rows)) == {dict}}
    named = {key: rows for key, rows in tables.items() if known_names(list(rows[0]), options)}
    found = named or tables
    if len(found) == 1:
        [records] = found.values()
        paths = _paths(records)
        return [".".join(path) for path in paths], [_values(records, path) for path in paths]
    if not found and "" not in lists and len(set(map(len, lists.values()))) == 1:
        return list(lists), list(lists.values())
    held = f"has records under {quoted_listing(found)}" if found else "has no records"
    raise EvalsheetError(
        f"{source.name}: {held}. It needs one list of objects, as "
        'pandas writes with `to_json(orient="records")`.'
    )

"""A look at an input's values before it is read, for working out what its columns are."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from evalsheet.arrays import Array
from evalsheet.config import Config
from evalsheet.inputs.formats import Table, open_table, read_options
from evalsheet.inputs.formats.records import arrow_column
from evalsheet.inputs.formats.table import no_rows
from evalsheet.inputs.layout import TRUTH, Layout
from evalsheet.inputs.names import folded, tidy
from evalsheet.inputs.shard import Plan, read_shard
from evalsheet.inputs.sources import Source, describe
from evalsheet.inputs.values import arrow, label_sets
from evalsheet.inputs.values.cells import Column, caseless, is_missing_word
from evalsheet.inputs.values.numbers import BadCellsError, as_numbers

SAMPLE_ROWS = 10_000
SAMPLE_CELLS = 2_000_000
SPREAD_STEP = 16


class Sample:
    """The first rows of a table. Only the columns that are asked about are read."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._columns: dict[str, Column] = {}
        self._head = min(SAMPLE_ROWS, SAMPLE_CELLS // len(table.header) + 1)
        self._is_spread = False

    def spread_if_sorted(self, names: list[str]) -> None:
        """Sample the whole table if one of these columns is in order: its top tells too little."""
        self.load(names)
        if any(self._is_sorted(name) for name in names):
            self._columns, self._is_spread = {}, True
            self.load(names)

    def _is_sorted(self, name: str) -> bool:
        values = self.numbers(name)
        if values is None or len(values) != self._head:  # a shorter table was seen whole
            return False
        steps = np.diff(values.clip(-1e300, 1e300))
        return not ((steps > 0).any() and (steps < 0).any())

    def load(self, names: Iterable[str]) -> None:
        """Read several columns in one go."""
        if not (new := [name for name in dict.fromkeys(names) if name not in self._columns]):
            return
        pick = _spread if self._is_spread else _top
        with self.table.streaming([self.table.find(name)[0] for name in new]) as stream:
            batches = list(pick(filter(len, stream), self._head))
        if not batches:
            raise no_rows(self.table.source)
        for name, *parts in zip(new, *(batch.columns for batch in batches), strict=True):
            if len({part.type for part in parts}) > 1:  # JSON's types can change along the way
                parts = [arrow_column([value for part in parts for value in part.to_pylist()])]
            self._columns[name] = Column(pa.chunked_array(parts))

    def column(self, name: str) -> Column:
        self.load([name])
        return self._columns[name]

    def spellings(self, name: str) -> list[str]:
        """The different values in order of appearance, or none if they cannot be text."""
        try:
            return self.column(name).coded[1].to_pylist()
        except pa.ArrowException:
            return []

    def numbers(self, name: str) -> Array | None:
        """The column as numbers, if most of it is. Reading proper reports the exceptions."""
        column = self.column(name)
        rows = len(column.cells)
        try:
            values = as_numbers(column)
        except BadCellsError as error:
            if len(error.positions) > rows / 2:
                return None
            values, good = np.full(rows, np.nan), np.delete(np.arange(rows), error.positions)
            try:
                values[good] = as_numbers(Column(arrow.take(column.cells, good)))
            except BadCellsError:
                return None
        except pa.ArrowException:
            return None
        return None if np.isnan(values).all() else values

    def are_numbers(self, names: Iterable[str]) -> bool:
        self.load(names := list(names))
        return all(self.numbers(name) is not None for name in names)

    def are_shares(self, name: str) -> bool:
        values = self.numbers(name)
        return values is not None and np.nanmin(values) >= 0 and np.nanmax(values) <= 1

    def sum_to_one(self, names: Iterable[str]) -> bool:
        self.load(names := list(names))
        columns = [values for name in names if (values := self.numbers(name)) is not None]
        sums = np.atleast_1d(np.nansum(columns, axis=0))
        is_off = np.abs(sums[sums != 0] - 1) > 0.02  # a sum of zero is an empty row's
        return len(columns) == len(names) and is_off.sum() < 0.01 * is_off.size


def _top(batches: Iterator[pa.RecordBatch], rows: int) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield batch.slice(0, rows)
        if (rows := rows - len(batch)) <= 0:
            return


def _spread(batches: Iterator[pa.RecordBatch], rows: int) -> Iterator[pa.RecordBatch]:
    """The top rows, and then one in every few."""
    start = 0
    for batch in batches:
        records = np.arange(start, start + len(batch))
        picked = np.flatnonzero((records < rows) | (records % SPREAD_STEP == 0))
        yield batch.take(arrow.from_numpy(picked))
        start += len(batch)


@dataclass
class TrueLabels:
    """The classes, for finding their columns and for telling labels from scores."""

    config: Config
    sources: list[Source]
    sample: Sample
    layout: Layout

    @cached_property
    def some(self) -> list[str]:
        """Those in the first rows, unless these show only one."""
        if TRUTH not in self.layout.columns or self.config.classes or self._are_sets:
            return self.all
        first = self._labels(map(tidy, self.sample.spellings(self.layout.columns[TRUTH])))
        return first if len(first) > 1 else self.all

    @cached_property
    def all(self) -> list[str]:
        """May cost a pass over the truth column."""
        if own := self.layout.classes("truth"):
            return own
        if self.config.classes:
            return list(self.config.classes)
        layout = Layout({TRUTH: self.layout.columns[TRUTH]})
        plan = Plan(layout, label_sets=self._are_sets, collapse=True)
        options = read_options(self.config)
        seen: set[str] = set()
        for source in self.sources:
            is_open = source is self.sample.table.source
            table = self.sample.table if is_open else open_table(source, options)
            seen.update(read_shard(table, plan).spellings.get(TRUTH, ()))
        if self._are_sets:
            separator = label_sets.find_separator(seen, self.config, describe(self.sources))
            seen = label_sets.labels_in(seen, separator)
        return self._labels(seen)

    def as_in(self, header: list[str], labels: list[str]) -> list[str]:
        """The labels, or their display names under `classes` if those are what end the headers."""
        names = list((self.config.classes or {}).values())
        if names == labels or len(names) != len(labels):
            return labels
        endings = "".join(f"{folded(name)}\n" for name in header)
        return names if all(f"{folded(name)}\n" in endings for name in names) else labels

    @property
    def _are_sets(self) -> bool:
        return self.config.task == "multilabel"

    def _labels(self, spellings: Iterable[str]) -> list[str]:
        """Without missing values and repeated headers, unless a column is named after them."""
        labels = {caseless(text): text for text in sorted(spellings)}.values()
        own = folded(self.layout.columns[TRUTH])
        others = set(map(folded, self.sample.table.header)) - {own}
        endings = {name.rpartition("_")[2] for name in others} - {""}
        return [
            text
            for text in labels
            if not (is_missing_word(text) or folded(text) == own) or folded(text) in endings
        ]

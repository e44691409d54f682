"""Read one file in batches into compact arrays. Labels stay as spelt until all files are seen."""

import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from evalsheet.arrays import Array, distinct
from evalsheet.errors import EvalsheetError
from evalsheet.inputs import cells
from evalsheet.inputs.formats import Table
from evalsheet.inputs.formats.table import no_rows, reading
from evalsheet.inputs.layout import WEIGHT, Key, Layout, no_column
from evalsheet.inputs.names import positions, tidy
from evalsheet.inputs.noise import find_noise
from evalsheet.wording import counted, listing, quoted

MOST_CLASSES = 25_000
MOST_SLICES = 10_000
CHUNK_ROWS = 400_000
CHUNK_CELLS = 4_000_000
PLACES_SHOWN = 3

COUNT, SQUARE = Key("count"), Key("square")
Frame = dict[Key, Any]
"""Columns of equal length: NumPy arrays, and Arrow text for ids and groups."""


@dataclass(frozen=True)
class Plan:
    """How to read the files of one input."""

    layout: Layout
    edges: dict[str, list[float]] = field(default_factory=dict)
    label_sets: bool = False
    collapse: bool = False
    """Keep one entry for all rows that are alike, so that memory does not grow with the file."""


@dataclass
class Chunk:
    frame: Frame
    records: range | Array


@dataclass
class Shard:
    table: Table
    plan: Plan
    chunks: list[Chunk] = field(default_factory=list)
    spellings: dict[Key, dict[str, int]] = field(default_factory=dict)
    """For each column of labels or slices, the code of each spelling."""
    read: int = 0
    skipped: int = 0
    score_range: tuple[float, float] = (np.inf, -np.inf)

    def survey(self) -> "Shard":
        """What was seen, without the rows."""
        return replace(self, chunks=[])

    def error(self, key: Key, records: Iterable[int], count: int, what: str) -> EvalsheetError:
        first = itertools.islice(records, PLACES_SHOWN)
        places = [self.table.place(int(record)) for record in first]
        more = f" ({counted(count, 'row')} in all)" if count > 1 else ""
        column = quoted(self.plan.layout.columns[key])
        return EvalsheetError(
            f"{self.table.source.name}, {listing(places)}{more}, column {column}: {what}"
        )


def read_shard(table: Table, plan: Plan, most_batches: int | None = None) -> Shard:
    shard = Shard(table, plan)
    found = {key: _columns_of(table, key, name) for key, name in plan.layout.columns.items()}
    # Labels first: they are the quickest column to search for noise.
    by_role = sorted(found, key=lambda key: key.role not in ("truth", "prediction"))
    indices = list(dict.fromkeys(index for key in by_role for index in found[key]))
    # Where a file holds only sets of labels, an empty record is a row that has none.
    only_sets = plan.label_sets and set(found) <= {Key("truth"), Key("prediction")}
    table.keeps_blanks |= only_sets and len(indices) == len(table.header)
    start = 0
    with reading(table.source):
        for raw in _ahead(_regrouped(itertools.islice(table.batches(indices), most_batches))):
            records: range | Array = range(start, start + len(raw))
            start += len(raw)
            if (noise := find_noise(table, raw, indices, records[0])).size:
                kept = np.setdiff1d(np.arange(len(raw)), noise)
                raw, records = raw.take(kept), kept + records[0]
                shard.skipped += len(noise)
            if len(raw):
                columns = dict(zip(indices, raw.columns, strict=True))
                _add(shard, {key: [columns[i] for i in at] for key, at in found.items()}, records)
    return shard


def require_rows(shards: list[Shard]) -> None:
    if not any(shard.read for shard in shards):
        raise no_rows(shards[0].table.source)


def _columns_of(table: Table, key: Key, name: str) -> list[int]:
    """Where a column is in this shard: more than once if its name is repeated."""
    if not (found := positions(table.header, name)):
        raise no_column(table, name, key)
    return found


def _regrouped(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Batches joined into tables large enough to hide Python's cost per call."""
    held: list[pa.RecordBatch] = []
    rows = 0
    for batch in filter(len, batches):
        full = rows >= min(CHUNK_ROWS, CHUNK_CELLS // batch.num_columns)
        if held and (full or batch.schema != held[0].schema):
            yield pa.Table.from_batches(held)
            held, rows = [], 0
        held.append(batch)
        rows += len(batch)
    if held:
        yield pa.Table.from_batches(held)


def _ahead(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Parse the next table on another core while this one is converted."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, tables, None)
        while (table := coming.result()) is not None:
            coming = pool.submit(next, tables, None)
            yield table


def _add(shard: Shard, columns: dict[Key, list[pa.ChunkedArray]], records: range | Array) -> None:
    frame = {}
    for key, (column, *repeats) in columns.items():
        if not all(column.equals(repeat) for repeat in repeats):
            raise EvalsheetError(
                f"{shard.table.source.name}: the column {quoted(shard.plan.layout.columns[key])} "
                f"appears {len(repeats) + 1} times, with different values. Rename all but one."
            )
        try:
            frame[key] = _convert(shard, key, column)
        except cells.BadCellsError as error:
            value = quoted(str(column[int(error.positions[0])].as_py()))
            places = (records[at] for at in error.positions)
            what = f"the {key.role} {value} {error.complaint}."
            raise shard.error(key, places, len(error.positions), what) from None
    shard.read += len(records)
    shard.chunks.append(Chunk(frame, records))
    if shard.plan.collapse:
        shard.chunks = [_collapsed(shard.chunks)]


def _convert(shard: Shard, key: Key, column: pa.ChunkedArray) -> Any:
    if key.role in ("id", "group"):
        return cells.as_text(column)
    if key.role in ("score", "confidence", "weight"):
        return _numbers(shard, key, column)
    if key.role == "slice" and key.name in shard.plan.edges:
        values, edges = cells.as_numbers(column), sorted(set(shard.plan.edges[key.name]))
        shard.spellings[key] = {name: code for code, name in enumerate(band_names(edges))}
        return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values, "right"))
    return _codes(shard, key, column)


def band_names(edges: list[float]) -> list[str]:
    """The slices that edges cut a number into, and last the blank one."""
    marks = [f"{edge:.15g}" for edge in edges]
    inner = [f"{low} to under {high}" for low, high in itertools.pairwise(marks)]
    return [f"under {marks[0]}", *inner, f"{marks[-1]} and over", ""] if marks else ["any", ""]


def _numbers(shard: Shard, key: Key, column: pa.ChunkedArray) -> Array:
    values = cells.as_numbers(column)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    least, most, rule = {
        "score": (-1e300, 1e300, "a finite number"),
        "confidence": (0, 1, "between 0 and 1"),
        "weight": (0, 1e30, "a finite number, zero or more"),
    }[key.role]
    if low < least or high > most:
        bad = np.flatnonzero((values < least) | (values > most))
        raise cells.BadCellsError(bad, f"must be {rule}. Correct it, or leave the cell empty")
    if key.role == "score":
        shard.score_range = np.fmin(shard.score_range[0], low), np.fmax(shard.score_range[1], high)
    return values


def _codes(shard: Shard, key: Key, column: pa.ChunkedArray) -> Array:
    codes, spellings = cells.as_codes(column)
    known = shard.spellings.setdefault(key, {})
    if not (shard.plan.label_sets and key.role != "slice"):
        _refuse_too_many(shard, key, len(spellings))
    table = [
        known.setdefault(tidy(text) if cells.LIST_MARK not in text else text, len(known))
        for text in spellings.to_pylist()
    ]
    if not (shard.plan.label_sets and key.role != "slice"):
        _refuse_too_many(shard, key, len(known))
    return np.array(table, np.min_scalar_type(len(known)))[codes]


def _refuse_too_many(shard: Shard, key: Key, values: int) -> None:
    place = f"{shard.table.source.name}, column {quoted(shard.plan.layout.columns[key])}"
    if key.role == "slice" and values > MOST_SLICES:
        raise EvalsheetError(
            f"{place}: more than {MOST_SLICES:,} slices. Cut a numeric column into bands, as in "
            f"`slice_edges: {{{key.name}: [40, 65]}}`."
        )
    if values > MOST_CLASSES + 1:  # one may be the blank
        raise EvalsheetError(
            f"{place}: more than {MOST_CLASSES:,} different labels. If it holds scores or ids, "
            f"name the labels with `columns.{key.role}`, and scores with `columns.score`."
        )


def _collapsed(chunks: list[Chunk]) -> Chunk:
    """One entry for each combination of labels, with its first record, its rows and weight."""
    for chunk in chunks:
        chunk.frame.setdefault(COUNT, np.ones(len(chunk.records)))
        if WEIGHT in chunk.frame and SQUARE not in chunk.frame:
            chunk.frame[SQUARE] = chunk.frame[WEIGHT] ** 2
    frame = {key: np.concatenate([c.frame[key] for c in chunks]) for key in chunks[0].frame}
    records = np.concatenate([_as_array(chunk.records) for chunk in chunks])
    sums = {COUNT, WEIGHT, SQUARE}
    codes = [column for key, column in frame.items() if key not in sums]
    if WEIGHT in frame:  # rows that will be dropped must stay apart from the rest
        codes += [np.isnan(frame[WEIGHT]), frame[WEIGHT] == 0]
    first, group = distinct(codes)
    merged = {k: np.bincount(group, v) if k in sums else v[first] for k, v in frame.items()}
    return Chunk(merged, records[first])


def _as_array(records: range | Array) -> Array:
    return np.arange(records.start, records.stop) if isinstance(records, range) else records

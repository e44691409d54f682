"""Read one file in batches into compact arrays. Labels stay as spelt until all files are seen."""

import itertools
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsheet.arrays import Array, distinct
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats import Table
from evalsheet.inputs.formats.noise import Noise
from evalsheet.inputs.formats.table import no_rows
from evalsheet.inputs.layout import PREDICTION, TRUTH, WEIGHT, Key, Layout, no_column
from evalsheet.inputs.names import tidy
from evalsheet.inputs.values import arrow, cells
from evalsheet.inputs.values.cells import Column
from evalsheet.inputs.values.numbers import BadCellsError, as_numbers
from evalsheet.wording import counted, listing, quoted

MOST_CLASSES = 25_000
MOST_SLICES = 10_000
CHUNK_ROWS = 400_000
CHUNK_CELLS = 2_000_000
PLACES_SHOWN = 3
_LABELS = ("truth", "prediction")

COUNT, SQUARE = Key("count"), Key("square")
Frame = dict[Key, Any]
"""Columns of equal length: NumPy arrays, and Arrow text for ids and groups."""
Records = range | Array
"""The numbers of some records in their file."""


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
    records: Records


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

    def column_place(self, key: Key) -> str:
        return f"{self.table.source.name}, column {quoted(self.plan.layout.columns[key])}"

    def error(self, key: Key, records: Iterable[int], rows: str, what: str) -> EvalsheetError:
        """`rows` says how many have the fault, where that is more than one."""
        places = self.table.places([int(at) for at in itertools.islice(records, PLACES_SHOWN)])
        column = quoted(self.plan.layout.columns[key])
        return EvalsheetError(
            f"{self.table.source.name}, {listing(places)}{rows}, column {column}: {what}"
        )


def in_all(count: int) -> str:
    return f" ({counted(count, 'row')} in all)" if count > 1 else ""


def read_shard(table: Table, plan: Plan) -> Shard:
    shard = Shard(table, plan)
    found = {key: _columns_of(table, key, name) for key, name in plan.layout.columns.items()}
    # Noise is looked for in the first column, which costs nothing more for labels or scores.
    by_role = sorted(found, key=lambda key: (key.role != "score", key.role not in _LABELS))
    indices = list(dict.fromkeys(index for key in by_role for index in found[key]))
    # Where a file holds only sets of labels, an empty record is a row that has none.
    only_sets = plan.label_sets and set(found) <= {TRUTH, PREDICTION}
    table.keeps_blanks |= only_sets and len(indices) == len(table.header)
    with (
        table.streaming(indices) as batches,
        closing(_ahead(_regrouped(batches))) as tables,
        closing(Noise(table, indices, leads_with_labels=by_role[0].role in _LABELS)) as noise,
    ):
        for raw, is_last in tables:
            columns, records = _without_noise(shard, raw, noise)
            if not len(records):
                continue
            at = dict(zip(indices, columns, strict=True))
            if is_last and TRUTH in found and not plan.label_sets:
                noise.refuse_totals(at[found[TRUTH][0]], int(records[-1]))
            _add(shard, {key: [at[i] for i in own] for key, own in found.items()}, records, is_last)
    return shard


def require_rows(shards: list[Shard]) -> None:
    if not any(shard.read for shard in shards):
        raise no_rows(shards[0].table.source)


def _columns_of(table: Table, key: Key, name: str) -> list[int]:
    """Where a column is in this shard: more than once if its name is repeated."""
    if not (found := table.find(name)):
        raise no_column(table, name, key)
    return found


def _without_noise(shard: Shard, raw: pa.Table, noise: Noise) -> tuple[list[Column], Records]:
    """The columns of the records that are data, and their numbers. The shard counts the rest."""
    start = shard.read + shard.skipped
    columns = list(map(Column, raw.columns))
    skipped = noise.among(columns, start)
    if not skipped.size:
        return columns, range(start, start + len(raw))
    shard.skipped += len(skipped)
    kept = np.delete(np.arange(len(raw)), skipped)
    return [Column(arrow.take(column.cells, kept)) for column in columns], kept + start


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


def _ahead(tables: Iterator[pa.Table]) -> Generator[tuple[pa.Table, bool], None, None]:
    """Each table and whether it is the last. Another core parses on while one is converted."""
    with ThreadPoolExecutor(1) as pool:
        table, coming = next(tables, None), pool.submit(next, tables, None)
        while table is not None:
            following, coming = coming.result(), pool.submit(next, tables, None)
            yield table, following is None
            table = following


def _add(shard: Shard, columns: dict[Key, list[Column]], records: Records, is_last: bool) -> None:
    frame = {}
    shard.read += len(records)
    for key, (column, *repeats) in columns.items():
        try:
            for repeat in repeats:
                _require_same(column, repeat)
            frame[key] = _convert(shard, key, column)
        except BadCellsError as error:
            count, value = len(error.positions), column.cells[int(error.positions[0])].as_py()
            rows = in_all(count) if is_last else f" ({count:,} of the first {shard.read:,} rows)"
            what = f"the {key.role} {quoted(str(value))} {error.complaint}."
            raise shard.error(key, (records[at] for at in error.positions), rows, what) from None
    shard.chunks.append(Chunk(frame, records))
    if shard.plan.collapse:
        *earlier, latest = shard.chunks
        shard.chunks = [_collapsed([*earlier, _collapsed([latest])])]


def _require_same(column: Column, repeat: Column) -> None:
    texts = cells.as_text(column.cells), cells.as_text(repeat.cells)
    if (differing := arrow.where(pc.not_equal(*texts))).size:
        complaint = "differs from a second column of the same name. Rename all but one"
        raise BadCellsError(differing, complaint)


def _convert(shard: Shard, key: Key, column: Column) -> Any:
    if key.role in ("id", "group"):
        return cells.as_text(column.cells)
    if key.role in ("score", "confidence", "weight"):
        return _numbers(shard, key, column)
    if key.role == "slice" and key.name in shard.plan.edges:
        return _bands(shard, key, column)
    return _codes(shard, key, column)


def _bands(shard: Shard, key: Key, column: Column) -> Array:
    values, edges = as_numbers(column), sorted(set(shard.plan.edges[key.name]))
    shard.spellings[key] = {name: code for code, name in enumerate(_band_names(edges))}
    blank = len(edges) + 1
    bands = np.where(np.isnan(values), blank, np.searchsorted(edges, values, "right"))
    return bands.astype(np.min_scalar_type(blank))


def _band_names(edges: list[float]) -> list[str]:
    """The slices that edges cut a number into, and last the blank one."""
    marks = [f"{edge:.15g}" for edge in edges]
    inner = [f"{low} to under {high}" for low, high in itertools.pairwise(marks)]
    return [f"under {marks[0]}", *inner, f"{marks[-1]} and over", ""] if marks else ["any", ""]


def _numbers(shard: Shard, key: Key, column: Column) -> Array:
    values = as_numbers(column)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    least, most, rule = {
        "score": (-1e300, 1e300, "a finite number"),
        "confidence": (0, 1, "between 0 and 1"),
        "weight": (0, 1e30, "a finite number, zero or more"),
    }[key.role]
    if low < least or high > most:
        bad = np.flatnonzero((values < least) | (values > most))
        raise BadCellsError(bad, f"must be {rule}. Correct it, or leave the cell empty")
    if key.role == "score":
        shard.score_range = np.fmin(shard.score_range[0], low), np.fmax(shard.score_range[1], high)
    return values


def _codes(shard: Shard, key: Key, column: Column) -> Array:
    codes, spellings = column.coded
    known = shard.spellings.setdefault(key, {})
    refuse_too_many(shard, key, len(spellings))
    table = [known.setdefault(_tidied(text), len(known)) for text in spellings.to_pylist()]
    refuse_too_many(shard, key, len(known))
    return np.array(table, np.min_scalar_type(len(known))).take(codes)


def _tidied(text: str) -> str:
    if text.startswith(' "') and text.endswith('"'):  # a space after the separator hid the quotes
        text = text[2:-1]
    return text if cells.LIST_MARK in text else tidy(text)


def refuse_too_many(shard: Shard, key: Key, values: int) -> None:
    place = shard.column_place(key)
    if key.role == "slice" and values > MOST_SLICES:
        raise EvalsheetError(
            f"{place}: more than {MOST_SLICES:,} slices. Cut a numeric column into bands, as in "
            f"`slice_edges: {{{key.name}: [40, 65]}}`."
        )
    if values > MOST_CLASSES + 1 and not shard.plan.label_sets:  # one may be the blank
        raise EvalsheetError(
            f"{place}: more than {MOST_CLASSES:,} different labels. If it holds scores or ids, "
            f"name the labels with `columns.{key.role}`, and scores with `columns.score`."
        )


def _collapsed(chunks: list[Chunk]) -> Chunk:
    """One entry for each combination of labels, with its first record, its rows and weight."""
    frame = {key: np.concatenate([c.frame[key] for c in chunks]) for key in chunks[0].frame}
    if WEIGHT in frame and SQUARE not in frame:
        frame[SQUARE] = frame[WEIGHT] ** 2
    records = np.concatenate([_as_array(chunk.records) for chunk in chunks])
    sums = {COUNT, WEIGHT, SQUARE}
    codes = [column for key, column in frame.items() if key not in sums]
    if WEIGHT in frame:  # rows that will be dropped must stay apart from the rest
        codes += [np.isnan(frame[WEIGHT]), frame[WEIGHT] == 0]
    first, group = distinct(codes)
    merged = {k: np.bincount(group, v) if k in sums else v[first] for k, v in frame.items()}
    return Chunk({COUNT: np.bincount(group).astype(float)} | merged, records[first])


def _as_array(records: Records) -> Array:
    return np.arange(records.start, records.stop) if isinstance(records, range) else records

"""Line up whole inputs with each other: by id, or by position where there are no ids."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsheet.arrays import Array
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.layout import ID, Key
from evalsheet.inputs.matching import ids
from evalsheet.inputs.meaning.encode import LACKING
from evalsheet.inputs.shard import PLACES_SHOWN, Frame, Shard
from evalsheet.inputs.sources import describe
from evalsheet.inputs.values import arrow, cells
from evalsheet.wording import counted, listing, quoted_listing


@dataclass
class Whole:
    """All the rows of one input in one frame, which remembers where each came from."""

    frame: Frame
    shards: list[Shard]
    origin: Array
    """Each row's position among the rows as they were read."""

    def __len__(self) -> int:
        return len(self.origin)

    @property
    def name(self) -> str:
        return describe([shard.table.source for shard in self.shards])

    def take(self, index: Array) -> "Whole":
        frame = {
            key: column.take(index, axis=-1)
            if isinstance(column, np.ndarray)
            else arrow.take(column, index)
            for key, column in self.frame.items()
        }
        return replace(self, frame=frame, origin=self.origin[index])

    def place(self, row: int) -> str:
        position = int(self.origin[row])
        for shard in self.shards:
            for chunk in shard.chunks:
                if position < len(chunk.records):
                    where = shard.table.place(int(chunk.records[position]))
                    return where if len(self.shards) == 1 else f"{shard.table.source.name} {where}"
                position -= len(chunk.records)
        raise IndexError(row)

    def examples(self, rows: Array) -> str:
        """The first of some rows, by id and place."""
        shown = rows[:PLACES_SHOWN]
        places = listing(self.place(row) for row in shown)
        if ID not in self.frame:
            return places
        return f"{quoted_listing(arrow.take(self.frame[ID], shown).to_pylist())} at {places}"


def gather(shards: list[Shard]) -> Whole:
    """Move the shards' rows into one frame."""
    chunks = [chunk for shard in shards for chunk in shard.chunks]
    for chunk in chunks:
        chunk.frame.setdefault(LACKING, np.zeros(len(chunk.records), bool))
    frame: Frame = {}
    for key in list(chunks[0].frame):
        parts = [chunk.frame.pop(key) for chunk in chunks]
        if isinstance(parts[0], np.ndarray):
            frame[key] = np.concatenate(parts, axis=-1)
        else:
            frame[key] = pa.chunked_array([piece for part in parts for piece in part.chunks])
    return Whole(frame, shards, np.arange(len(frame[LACKING])))


def text_codes(column: pa.ChunkedArray) -> Array:
    """Codes for text, in order of first appearance."""
    return cells.as_codes(column)[0]


def with_unique_ids(whole: Whole, drop_repeats: bool) -> Whole:
    if ID not in whole.frame:
        return whole
    if (blank := cells.is_blank(whole.frame[ID])).any():
        whole = whole.take(np.flatnonzero(~blank))  # only `missing: drop` lets these get here
    if (first := ids.first_occurrences(whole.frame[ID])) is None:
        return whole
    repeats = np.flatnonzero(first != np.arange(len(whole)))
    again, before = whole.take(repeats), whole.take(first[repeats])
    differing = np.any([differs(again, before, key) for key in whole.frame], axis=0)
    if drop_repeats and not differing.any():
        return whole.take(np.unique(first))
    advice = (
        "If the column is no id (tidymodels keeps folds there), set `columns: {id: null}`, or "
        "name it as the `group` or `fold`."
        if differing.any()
        else "They repeat exactly, as padded batches do: `repeated_ids: drop` keeps one of each."
    )
    raise EvalsheetError(
        f"{whole.name}: {counted(len(repeats), 'row')} with a repeated id, first "
        f"{whole.examples(repeats)}. {advice}"
    )


def differs(one: Whole, other: Whole, key: Key) -> Array:
    """Which of the lined-up rows have another value in this column."""
    a, b = one.frame[key], other.frame[key]
    if not isinstance(a, np.ndarray):
        return arrow.to_mask(pc.not_equal(a, b))
    complete = ~(one.frame[LACKING] | other.frame[LACKING])
    return np.atleast_2d(a != b).any(axis=0) & complete


def positions_in(one: Whole, other: Whole) -> Array:
    """Where each id is in the other input, or -1."""
    return ids.positions_in(one.frame[ID], other.frame[ID])


def require_matched(one: Whole, other: Whole, found: Array) -> None:
    """Every id must be in both inputs. `found` is `positions_in(one, other)`."""
    spare = np.ones(len(other), bool)
    spare[found[found >= 0]] = False
    for has, lacks, rows in ((one, other, found < 0), (other, one, spare)):
        if rows.any():
            raise EvalsheetError(
                f"{has.name}: {counted(rows.sum(), 'id')} with no row in {lacks.name}, first "
                f"{has.examples(np.flatnonzero(rows))}. Supply those rows, or set "
                "`missing: drop` to use the shared rows and report the number left out."
            )


def require_agreement(one: Whole, other: Whole, keys: list[Key]) -> None:
    for key in keys:
        if (rows := np.flatnonzero(differs(one, other, key))).size:
            raise EvalsheetError(
                f"{one.name} and {other.name} disagree about the {key.name or key.role} of "
                f"{counted(rows.size, 'row')}, first {one.examples(rows)}. "
                "Export both from the same version of the test set."
            )


def join_truth(predictions: Whole, truth: Whole, drop: bool) -> tuple[Whole, str]:
    """The predictions with the truth file's columns, and how the two were joined."""
    with_ids = [whole for whole in (predictions, truth) if ID in whole.frame]
    if len(with_ids) == 2:
        found, basis = positions_in(predictions, truth), "by id"
        if not drop:
            require_matched(predictions, truth, found)
        if (found < 0).any():
            predictions = predictions.take(np.flatnonzero(found >= 0))
        others = {key: column for key, column in truth.frame.items() if key != ID}
        truth = replace(truth, frame=others).take(found[found >= 0])
    elif with_ids:
        raise EvalsheetError(
            f"Of {predictions.name} and {truth.name}, only {with_ids[0].name} has ids. Give both "
            "the same id column, or set `columns: {id: null}` to join them by position."
        )
    elif len(predictions) != len(truth):
        raise EvalsheetError(
            f"{predictions.name} has {counted(len(predictions), 'row')} and {truth.name} has "
            f"{len(truth):,}. Without ids, they must hold the same rows in the same order."
        )
    else:
        basis = "by position, since there are no ids"
    require_agreement(predictions, truth, sorted(predictions.frame.keys() & truth.frame.keys()))
    lacking = predictions.frame[LACKING] | truth.frame[LACKING]
    frame = truth.frame | predictions.frame | {LACKING: lacking}
    note = f"{predictions.name} was joined to {truth.name} {basis}."
    return replace(predictions, frame=frame), note

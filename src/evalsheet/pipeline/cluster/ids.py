"""Find the ids that repeat, or that validation and test share, among shards on a cluster.

A hash only chooses each id's bucket. Within a bucket, ids are compared as text.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from evalsheet.arrays import Array, members, stride
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.dataset import Predictions, clean_rows
from evalsheet.inputs.layout import ID, WEIGHT
from evalsheet.inputs.matching import join
from evalsheet.inputs.meaning.encode import LACKING
from evalsheet.inputs.meaning.scores import Outputs
from evalsheet.inputs.rows import Problem, Rows, concatenate
from evalsheet.inputs.shard import PLACES_SHOWN, Shard
from evalsheet.inputs.sources import describe
from evalsheet.pipeline.cluster.shards import Split, copied
from evalsheet.pipeline.cluster.workers import Load, Workers
from evalsheet.wording import counted, listing

BUCKET_IDS = 4_000_000
MOST_SHARED = 100_000
"""About how many pairs of rows with one id reach the client, for the overlap check."""


class Found(NamedTuple):
    """A number of rows or pairs of rows, with some of them. Rows are numbered through a split."""

    number: int
    rows: Array


@dataclass(frozen=True)
class Findings:
    repeats: dict[str, Found]
    shared: Found
    """Two lines: validation rows, and the test rows with the same ids."""


def check_ids(
    workers: Workers, splits: dict[str, Split], predictions: Predictions, problem: Problem
) -> list[str]:
    """Refuse repeated ids, and give `predictions` its overlap. Returns notes for the report."""
    splits = {name: own for name, own in splits.items() if own.surveys[0].plan.layout.has("id")}
    if not splits:
        return []
    found = _search(workers, splits)
    for name, split in splits.items():
        _refuse_repeats(workers, split, _joined([own.repeats[name] for own in found]))
    shared = _joined([own.shared for own in found])
    if not shared.number:
        return []
    pairs = shared.rows[:, shared.rows[1].argsort()]
    ours, theirs = (
        _fetch_rows(workers, splits[name], rows, predictions.outputs, problem)
        for name, rows in zip(("validation", "test"), pairs, strict=True)
    )
    predictions.overlap.same_id = ours, theirs
    note = (
        f"{counted(shared.number, 'id')} are in both the validation and the test rows. The check "
        f"for overlap compared a sample of {len(ours):,}, and any count that it gives is of those."
    )
    return [note] if len(ours) < shared.number else []


def _search(workers: Workers, splits: dict[str, Split]) -> list[Findings]:
    buckets = workers.buckets_for(sum(int(s.starts[-1]) for s in splits.values()), BUCKET_IDS)
    loads = [
        workers.submit(_partition, shard, split=name, start=start, buckets=buckets)
        for name, split in splits.items()
        for shard, survey, start in zip(split.shards, split.surveys, split.starts, strict=False)
        if survey.read
    ]
    settings = {"splits": list(splits), "most": math.ceil(MOST_SHARED / buckets)}
    delivered = workers.exchange(loads, range(buckets))
    return workers.fetch([workers.submit(_compare, load, **settings) for load in delivered])


def _partition(shard: Shard, split: str, start: int, buckets: int) -> Load:
    from pandas.util import hash_array  # unlike Python's own hash, the same in every process

    load: Load = {}
    for chunk in shard.chunks:
        ids, rows = chunk.frame[ID], np.arange(start, start + len(chunk.records))
        lacking = chunk.frame.get(LACKING, np.zeros(len(rows), bool))
        table = pa.table({"id": ids, "row": rows, "lacking": lacking})
        texts = ids.to_numpy()
        named = np.flatnonzero(texts != "")  # only `missing: drop` lets a blank get here
        chosen = (hash_array(texts[named], categorize=False) % buckets).astype(int)
        for bucket, at in enumerate(members(chosen)):
            load.setdefault(bucket, []).append((split, table.take(named[at])))
        start += len(rows)
    return load


def _compare(load: Load, splits: list[str], most: int) -> Findings:
    pieces = [(split, table) for own in load.values() for split, table in own if len(table)]
    repeats = dict.fromkeys(splits, Found(0, np.empty(0, int)))
    if not pieces:
        return Findings(repeats, Found(0, np.empty((2, 0), int)))
    table = pa.concat_tables(table for _, table in pieces)
    codes, rows, lacking = join.text_codes(table["id"]), *(c.to_numpy() for c in table.columns[1:])
    origin = np.repeat([splits.index(split) for split, _ in pieces], [len(t) for _, t in pieces])
    row_of_id = {name: np.full(codes.max() + 1, -1) for name in ("validation", "test")}
    for number, name in enumerate(splits):
        own = np.flatnonzero(origin == number)
        again = rows[np.delete(own, np.unique(codes[own], return_index=True)[1])]
        repeats[name] = Found(len(again), again[:PLACES_SHOWN])
        row_of_id[name][codes[own]] = np.where(lacking[own], -1, rows[own])
    pairs = np.stack(list(row_of_id.values()))
    pairs = pairs[:, (pairs >= 0).all(axis=0)]
    number = pairs.shape[1]
    return Findings(repeats, Found(number, pairs[:, :: stride(number, most)]))


def _joined(parts: list[Found]) -> Found:
    rows = np.concatenate([part.rows for part in parts], axis=-1)
    return Found(sum(part.number for part in parts), rows)


def _refuse_repeats(workers: Workers, split: Split, repeats: Found) -> None:
    if not repeats.number:
        return
    first = split.locate(np.sort(repeats.rows)[:PLACES_SHOWN])
    places = workers.fetch([workers.submit(_places, shard, rows=rows) for shard, rows in first])
    raise EvalsheetError(
        f"{describe([survey.table.source for survey in split.surveys])}: "
        f"{counted(repeats.number, 'row')} with a repeated id, first {listing(places)}. Remove the "
        "repeats, or set `columns: {id: null}` if the column is no id."
    )


def _places(shard: Shard, rows: Array) -> str:
    return f"{join.gather([copied(shard)]).examples(rows)} of {shard.table.source.name}"


def _fetch_rows(
    workers: Workers, split: Split, rows: Array, outputs: Outputs, problem: Problem
) -> Rows:
    taken = [
        workers.submit(_take, shard, rows=own, outputs=outputs, problem=problem)
        for shard, own in split.locate(np.sort(rows))
    ]
    rank = rows.argsort().argsort()  # they arrive sorted, and go back to the order asked for
    return concatenate(workers.fetch(taken)).take(rank)


def _take(shard: Shard, rows: Array, outputs: Outputs, problem: Problem) -> Rows:
    frame = join.gather([copied(shard)]).take(rows).frame
    frame.pop(WEIGHT, None)  # or a row of weight zero would be dropped from its pair
    return clean_rows(frame, outputs, problem)[0]

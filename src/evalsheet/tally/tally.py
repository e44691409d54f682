"""Reduce a chunk of rows to a `Tally`, for the whole and for each slice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from evalsheet.arrays import Array, distinct, members, stride
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.rows import Problem, Rows, concatenate
from evalsheet.inputs.shard import MOST_SLICES
from evalsheet.tally.facts import Facts
from evalsheet.tally.losses import Moments, probabilities, row_losses
from evalsheet.tally.outcomes import collapse
from evalsheet.tally.ranking import Ranking

SAMPLE_SCORES = 200_000
TOP_CLASS = -1
"""The key of the ranking by confidence, whose positives are the rows predicted rightly."""

SliceKey = tuple[tuple[str, int], ...]
"""Columns with the code of a value in each. The empty key stands for all rows."""


@dataclass(frozen=True)
class Recipe:
    """How one model's rows are tallied."""

    problem: Problem
    score_type: str | None
    threshold: float | Array | None = None
    """None takes the given labels, or else the top class."""
    slicings: Sequence[Sequence[str]] = ()
    keep_rows: bool = False
    sketch: bool = False

    @property
    def has_probabilities(self) -> bool:
        return self.score_type in ("probability", "logit")


@dataclass(frozen=True)
class Tally:
    cells: Rows
    rankings: dict[int, Ranking] = field(default_factory=dict)
    losses: dict[str, Moments] = field(default_factory=dict)
    facts: Facts = field(default_factory=Facts)
    rows: Rows | None = None
    """All rows if they are kept. Else a sample, where classes' rankings are to be averaged."""


Tallies = dict[SliceKey, Tally]


def tally_rows(rows: Rows, recipe: Recipe) -> Tallies:
    whole = replace(rows, slices={})
    for_slices = replace(recipe, sketch=False)
    tallies = {(): _tally(whole, recipe)}
    return tallies | {key: _tally(whole.take(at), for_slices) for key, at in _slices(rows, recipe)}


def _slices(rows: Rows, recipe: Recipe) -> Iterator[tuple[SliceKey, Array]]:
    for columns in recipe.slicings:
        first, group = distinct([rows.slices[column] for column in columns])
        _refuse_too_many(len(first))
        for row, positions in zip(first, members(group), strict=True):
            yield tuple((column, int(rows.slices[column][row])) for column in columns), positions


def _refuse_too_many(slices: int) -> None:
    if slices > MOST_SLICES:
        raise EvalsheetError(
            f"`slices` make more than {MOST_SLICES:,} slices. Intersect fewer columns, or cut "
            "numeric ones into bands with `slice_edges`."
        )


def decide(rows: Rows, problem: Problem, threshold: float | Array | None) -> Array:
    """The predicted labels."""
    if threshold is None and rows.prediction is not None:
        return rows.prediction
    assert rows.scores is not None
    if threshold is None:
        return top_class(rows.scores)
    flagged = rows.scores >= np.reshape(threshold, (-1, 1))
    if problem.task == "multilabel":
        return np.pad(flagged, ((0, len(problem.unknown)), (0, 0)))
    is_class_one = flagged[0] if problem.positive == 1 else ~flagged[0]
    return is_class_one.view(np.int8)


def top_class(scores: Array) -> Array:
    """The first class with each row's highest score. Faster than argmax across lines."""
    highest, top = scores.max(axis=0), np.zeros(scores.shape[1], np.int16)
    for code in range(len(scores) - 1, 0, -1):
        top[scores[code] == highest] = code
    top[scores[0] == highest] = 0
    return top


def ranked(rows: Rows, recipe: Recipe) -> Iterator[tuple[int, Array, Array]]:
    """Each ranking's key, its scores, and which rows are its positives."""
    problem = recipe.problem
    if rows.confidence is not None:
        yield TOP_CLASS, rows.confidence, rows.truth == rows.prediction
    if rows.scores is None:
        return
    if problem.positive is not None:
        yield problem.positive, rows.scores[0], rows.truth == problem.positive
        return
    for code, scores in enumerate(rows.scores):
        yield code, scores, rows.truth[code] if rows.truth.ndim == 2 else rows.truth == code
    if recipe.has_probabilities and rows.truth.ndim == 1 and rows.confidence is None:
        confidence = probabilities(rows.scores.max(axis=0), recipe.score_type)
        yield TOP_CLASS, confidence, rows.truth == top_class(rows.scores)


def _tally(given: Rows, recipe: Recipe) -> Tally:
    rows = replace(given, prediction=decide(given, recipe.problem, recipe.threshold))
    rankings = {
        key: Ranking.of(scores, is_positive, rows.weight)
        for key, scores, is_positive in ranked(rows, recipe)
    }
    if rows.scores is None:
        return Tally(collapse(rows), rankings, rows=_kept(rows, recipe))
    losses = row_losses(rows, recipe.problem, recipe.score_type) if recipe.has_probabilities else {}
    return Tally(
        collapse(rows),
        rankings,
        {name: Moments.of(values, rows.weight) for name, values in losses.items()},
        Facts.of(given, recipe.problem, recipe.score_type, recipe.sketch),
        _kept(rows, recipe),
    )


def _kept(rows: Rows, recipe: Recipe) -> Rows | None:
    if recipe.keep_rows:
        return rows
    return _thinned(rows) if rows.scores is not None and len(rows.scores) > 1 else None


def _thinned(rows: Rows) -> Rows:
    """An even sample of each class's rows, weighted up to stand for them all."""
    assert rows.scores is not None
    stratum = rows.truth if rows.truth.ndim == 1 else np.zeros(len(rows), np.int8)
    sizes = np.bincount(stratum)
    quota = max(SAMPLE_SCORES // len(rows.scores) // int(np.count_nonzero(sizes)), 4)
    picked = np.concatenate([at[:: stride(len(at), quota)] for at in members(stratum)])
    kept, own = rows.take(picked), stratum[picked]
    times = sizes[own] / np.bincount(own)[own]
    return replace(
        kept, count=kept.counts * times, weight=kept.weights * times, square=kept.squares * times
    )


def merge(parts: Iterable[Tallies], recipe: Recipe) -> Tallies:
    by_slice = defaultdict(list)
    for part in parts:
        for key, tally in part.items():
            by_slice[key].append(tally)
    _refuse_too_many(len(by_slice) - 1)
    return {key: _merged(tallies, recipe) for key, tallies in by_slice.items()}


def _merged(parts: list[Tally], recipe: Recipe) -> Tally:
    if len(parts) == 1:
        return parts[0]
    rows = [part.rows for part in parts if part.rows is not None]
    return Tally(
        collapse(concatenate([part.cells for part in parts])),
        {key: Ranking.merge([p.rankings[key] for p in parts]) for key in parts[0].rankings},
        {k: Moments(*np.sum([p.losses[k] for p in parts], axis=0)) for k in parts[0].losses},
        Facts.merge([part.facts for part in parts]),
        _kept(concatenate(rows), recipe) if rows else None,
    )

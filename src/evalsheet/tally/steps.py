"""A ranking reduced to a few thousand steps, with the exact sums that need every score.

AP, ROC AUC and the best thresholds are exact at any size. The steps serve the curves and the
intervals: each is one distinct score until there are too many, and then a narrow range.
"""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalsheet.arrays import Array, sigmoid
from evalsheet.inputs.rows import Rows
from evalsheet.tally.outcomes import Counts
from evalsheet.tally.ranking import BAND_SCORES, Ranking, Run, band_edges, merged
from evalsheet.tally.units import dot

MOST_STEPS = 2**14
NEGATIVE, POSITIVE = 0, 1

Objective = Callable[[Counts], Array]
"""What a threshold should maximise. NaN rules a threshold out."""


@dataclass(frozen=True)
class StepRule:
    """What must come out exact, besides AP and ROC AUC."""

    most: int = MOST_STEPS
    objectives: Mapping[str, Objective] = field(default_factory=dict)
    thresholds: Sequence[float] = ()
    shares: Sequence[float] = ()
    """Shares of the total weight, counted from the top."""
    calibrate: str | None = None
    """The score type, where the probabilities are to be summed."""


class Cut(NamedTuple):
    """A threshold anywhere above `below`, up to `score`, and what it achieves."""

    value: float
    score: float
    below: float
    tp: float
    fp: float

    @property
    def threshold(self) -> float:
        """Midway between the two scores, so that rounding either cannot move a row."""
        if math.isinf(self.score):
            return math.nextafter(self.below, math.inf)
        middle = self.below / 2 + self.score / 2
        tidy = float(f"{middle:.15g}")  # 0.3, not 0.30000000000000004
        return next(cut for cut in (tidy, middle, self.score) if self.below < cut <= self.score)


@dataclass(frozen=True)
class Steps:
    """From the highest scores down. Arrays with two lines hold negatives, then positives."""

    score: Array
    """Each step's lower edge."""
    count: Array
    weight: Array
    square: Array
    probability: Array
    """Each step's weighted sum of probabilities."""
    precision_sum: float
    """Over the positives: the precision at each one's score."""
    rank_sum: float
    """Over the positives: the negatives that each one outranks, and half of those tied."""
    best: dict[str, Cut]
    is_fine: bool
    """Whether each step is one distinct score."""

    @cached_property
    def totals(self) -> Array:
        return self.weight.sum(axis=1)

    @cached_property
    def sweep(self) -> Counts:
        """The counts with the threshold at each step."""
        fp, tp = self.weight.cumsum(axis=1)
        return Counts(tp, fp, tp[-1] - tp, fp[-1] - fp)

    def position(self, scores: Array) -> Array:
        """The step that each score is in."""
        return len(self.score) - np.searchsorted(self.score[::-1], scores, "right")

    def as_rows(self) -> Rows:
        """An entry per step and side, whose truth is 1 for the positives."""
        side, step = np.nonzero(self.count)
        count, weight, square = (a[side, step] for a in (self.count, self.weight, self.square))
        return Rows(side, scores=self.score[step][None], count=count, weight=weight, square=square)


class Band(NamedTuple):
    """Where a band lies within its ranking."""

    floor: float
    above: Array
    """The weight of negatives and of positives in higher bands."""
    totals: Array
    bands: int


def plan_bands(edges: list[float], weights: list[Array]) -> list[Band]:
    running = np.cumsum([np.zeros(2), *weights], axis=0)
    return [Band(low, running[i], running[-1], len(weights)) for i, low in enumerate(edges[1:])]


def steps_of(ranking: Ranking, rule: StepRule, map_bands: Callable[..., Sequence[Steps]]) -> Steps:
    """Summarise band by band, so that the working memory does not grow with the rows."""
    bands = math.ceil(len(ranking) / BAND_SCORES)
    if bands <= 1:
        return band_steps(ranking, Band(-np.inf, np.zeros(2), ranking.weights(), 1), rule)
    edges = band_edges(ranking.sample(), bands)
    parts = [ranking.band(low, high) for high, low in itertools.pairwise(edges)]
    plans = plan_bands(edges, [part.weights() for part in parts])
    return join_steps(map_bands(band_steps, parts, plans, [rule] * len(parts)))


def join_steps(parts: Sequence[Steps]) -> Steps:
    best: dict[str, Cut] = {}
    for part in parts:
        best |= {k: cut for k, cut in part.best.items() if k not in best or _beats(cut, best[k])}
    score, count, weight, square, probability = (
        np.concatenate([getattr(part, name) for part in parts], axis=-1)
        for name in ("score", "count", "weight", "square", "probability")
    )
    precision_sum = math.fsum(part.precision_sum for part in parts)
    rank_sum = math.fsum(part.rank_sum for part in parts)
    is_fine = all(part.is_fine for part in parts)
    return Steps(score, count, weight, square, probability, precision_sum, rank_sum, best, is_fine)


def _beats(cut: Cut, higher: Cut) -> bool:
    return cut.value > higher.value + _tolerance(higher.value)


def _tolerance(value: float) -> float:
    # Equal optima go to the highest threshold, whatever the rounding of their sums.
    return 1e-13 * abs(value)


class _Side:
    """One side's scores, able to total anything from the top down to any score."""

    def __init__(self, run: Run) -> None:
        self.scores, self.weights = run
        self.running = None if run.weights is None else _from_top(run.weights)

    def rank(self, scores: Array, ties: bool = True) -> Array:
        """How many are at or above each score, which must ascend."""
        return len(self.scores) - np.searchsorted(self.scores, scores, "left" if ties else "right")

    def weight_of(self, rank: Array) -> Array:
        return rank.astype(float) if self.running is None else self.running[rank]

    @cached_property
    def is_new(self) -> Array:
        return np.concatenate([[True], self.scores[1:] != self.scores[:-1]])[: len(self.scores)]

    def distinct(self, low: float, high: float) -> Array:
        """Each score from `low` to under `high`, once: one tie can hold most of the rows."""
        part = slice(*np.searchsorted(self.scores, [low, high]))
        return self.scores[part][self.is_new[part]]

    def thinned(self, most: int) -> tuple[Array, bool]:
        """The distinct scores or, where there are too many, an even selection."""
        if np.count_nonzero(self.is_new) <= most:
            return self.scores[self.is_new], True
        return self.scores[:: math.ceil(len(self.scores) / most)], False

    def sums(self, values: Array, rank: Array) -> Array:
        """Totals between successive ranks."""
        totals = np.zeros(len(rank))
        if (used := np.flatnonzero(np.diff(rank, prepend=0))).size:
            totals[used] = np.add.reduceat(values, len(values) - rank[used][::-1])[::-1]
        return totals


def _from_top(values: Array) -> Array:
    return np.concatenate([[0], np.cumsum(values[::-1])])


def band_steps(ranking: Ranking, band: Band, rule: StepRule) -> Steps:
    sides = negatives, positives = (
        _Side(merged(ranking.negatives)),
        _Side(merged(ranking.positives)),
    )
    # Every sum and every optimum turns on the positives' scores alone.
    starts = np.flatnonzero(positives.is_new)
    score = positives.scores[starts]
    own = positives.weight_of(len(positives.scores) - starts)
    gained = -np.diff(own, append=0)
    tp = own + band.above[POSITIVE]
    fp = negatives.weight_of(negatives.rank(score)) + band.above[NEGATIVE]
    outranking = negatives.weight_of(negatives.rank(score, ties=False)) + band.above[NEGATIVE]
    precision_sum = float(dot(gained, tp / (tp + fp)))
    rank_sum = float(dot(gained, band.totals[NEGATIVE] - (fp + outranking) / 2))
    best = _best_cuts(sides, score[::-1], tp[::-1], fp[::-1], band, rule)
    edges, is_fine = _edges(sides, band, rule)
    return Steps(*_table(sides, edges, rule), precision_sum, rank_sum, best, is_fine)


def _best_cuts(
    sides: Sequence[_Side], score: Array, tp: Array, fp: Array, band: Band, rule: StepRule
) -> dict[str, Cut]:
    if not rule.objectives:
        return {}
    if not band.above.any() and any(len(side.scores) for side in sides):  # or flag nothing at all
        score, tp, fp = np.append(np.inf, score), np.append(0.0, tp), np.append(0.0, fp)
    counts = Counts(tp, fp, band.totals[POSITIVE] - tp, band.totals[NEGATIVE] - fp)
    best = {}
    for name, objective in rule.objectives.items():
        values = objective(counts)
        top = float(np.fmax.reduce(values, initial=-np.inf))
        if top > -np.inf:
            at = int(np.argmax(values >= top - _tolerance(top)))
            lower = (side.scores[: np.searchsorted(side.scores, score[at])] for side in sides)
            below = max([band.floor, *(scores[-1] for scores in lower if len(scores))])
            best[name] = Cut(*map(float, (values[at], score[at], below, tp[at], fp[at])))
    return best


def _edges(sides: Sequence[_Side], band: Band, rule: StepRule) -> tuple[Array, bool]:
    """The steps' lower edges, ascending."""
    most = max(rule.most // band.bands, 128)
    (negative, all_negatives), (positive, all_positives) = (side.thinned(most) for side in sides)
    if all_negatives and all_positives:
        return np.union1d(negative, positive), True
    # A step of its own for each positive keeps the others from seeming tied with it.
    above = np.nextafter(positive, np.inf)
    edges = np.unique(np.concatenate([negative, positive, above, rule.thresholds]))
    if not rule.shares:
        return edges, False
    # Where a share falls within a step, split that step into its distinct scores.
    mass = sum(side.weight_of(side.rank(edges)) for side in sides) + band.above.sum()
    targets = np.multiply(rule.shares, band.totals.sum())
    bounds = np.append(edges, np.inf)
    split = [
        side.distinct(bounds[at], bounds[at + 1])
        for at in np.searchsorted(-mass, -targets, "right") - 1
        for side in sides
        if at >= 0
    ]
    return np.unique(np.concatenate([edges, *split])), False


def _table(
    sides: Sequence[_Side], edges: Array, rule: StepRule
) -> tuple[Array, Array, Array, Array, Array]:
    ranks = [side.rank(edges)[::-1] for side in sides]
    count = np.diff(ranks, prepend=0, axis=1).astype(float)
    weight, square, probability = count.copy(), count.copy(), np.zeros(len(edges))
    for line, (side, rank) in enumerate(zip(sides, ranks, strict=True)):
        if side.weights is not None:
            weight[line], square[line] = (side.sums(side.weights**k, rank) for k in (1, 2))
        if rule.calibrate:
            chance = sigmoid(side.scores) if rule.calibrate == "logit" else side.scores
            probability += side.sums(
                chance if side.weights is None else chance * side.weights, rank
            )
    used = count.any(axis=0)
    return edges[::-1][used], count[:, used], weight[:, used], square[:, used], probability[used]

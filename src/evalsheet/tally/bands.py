"""From a ranking to its steps, one band of scores at a time. Bands can be summed anywhere."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalsheet.arrays import Array, sigmoid, stride
from evalsheet.tally.outcomes import Counts
from evalsheet.tally.ranking import BAND_SCORES, Ranking, Run, band_edges, merged
from evalsheet.tally.steps import NEGATIVE, POSITIVE, Cut, StepRule, Steps
from evalsheet.tally.units import dot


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
        return self.scores[:: stride(len(self.scores), most)], False

    def sums(self, values: Array, rank: Array) -> Array:
        """Totals between successive ranks."""
        totals = np.zeros(len(rank))
        if (used := np.flatnonzero(np.diff(rank, prepend=0))).size:
            totals[used] = np.add.reduceat(values, len(values) - rank[used][::-1])[::-1]
        return totals


def _from_top(values: Array) -> Array:
    return np.concatenate([[0], np.cumsum(values[::-1])])


def band_steps(ranking: Ranking, band: Band, rule: StepRule) -> Steps:
    negatives, positives = _Side(merged(ranking.negatives)), _Side(merged(ranking.positives))
    sides = negatives, positives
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
    """The arrays of `Steps`, from its score to its probability, without the empty steps."""
    ranks = [side.rank(edges)[::-1] for side in sides]
    count = np.diff(ranks, prepend=0, axis=1).astype(float)
    weight, square, probability = count.copy(), count.copy(), np.zeros(len(edges))
    for line, (side, rank) in enumerate(zip(sides, ranks, strict=True)):
        if side.weights is not None:
            weight[line], square[line] = (side.sums(side.weights**k, rank) for k in (1, 2))
        if rule.calibrate:
            chance = sigmoid(side.scores) if rule.calibrate == "logit" else side.scores
            weighted = chance if side.weights is None else chance * side.weights
            probability += side.sums(weighted, rank)
    used = count.any(axis=0)
    return edges[::-1][used], count[:, used], weight[:, used], square[:, used], probability[used]

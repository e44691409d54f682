"""Whether a threshold sits on the test rows' optimum more exactly than chance would put it.

Reaching the optimum's score proves little: on small samples an honest threshold often does.
So each rule weighs how narrow the match is against how widely honest thresholds scatter.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from evalsheet.tally.steps import POSITIVE, Cut, Objective, Steps

TYPED_WINDOW = 2.5
"""In units of the last digit: a score rounded or truncated, or the midpoint below it rounded."""


@dataclass(frozen=True)
class Optimum:
    """Where an objective peaks. Each method gives the chance that an honest threshold would match
    as well as the one in question, and 1 if that one does not match."""

    cuts: list[Cut]
    """Several if they tie, since tools differ in which they take."""
    width: float
    """Of the thresholds that do about as well: where an honest one would fall."""
    least_chance: float
    """Where scores repeat, an honest threshold is one of few values."""

    @classmethod
    def of(cls, steps: Steps, best: Cut, objective: Objective) -> "Optimum":
        values, edges = objective(steps.sweep), np.append(steps.score, -np.inf)
        # About one standard error of an F score.
        margin = 0.5 * max(abs(best.value), 0.1) / math.sqrt(max(steps.count[POSITIVE].sum(), 1))
        near = np.flatnonzero(values >= best.value - margin)
        if not near.size:
            return cls([best], 0, 1)
        is_tied = np.isclose(values, best.value, rtol=1e-12, atol=0) & (steps.score != best.score)
        ties = [
            Cut(best.value, edges[at], edges[at + 1], steps.sweep.tp[at], steps.sweep.fp[at])
            for at in np.flatnonzero(is_tied & (steps.count[POSITIVE] > 0) & steps.is_fine)
        ]
        rows = steps.count[:, near[0] : near[-1] + 1].sum(axis=0)
        is_discrete = steps.is_fine and rows.sum() > 1.5 * len(rows)
        width = steps.score[near[0]] - steps.score[min(near[-1] + 1, len(steps.score) - 1)]
        return cls([best, *ties], float(width), 1 / len(rows) if is_discrete else 0.0)

    def typed(self, threshold: float) -> float:
        """For a threshold that may be the optimum's, to the digits typed."""
        if not any(is_copy(threshold, cut) for cut in self.cuts):
            return 1.0
        return self._chance(TYPED_WINDOW * _last_digit(threshold) * len(self.cuts))

    def implied(self, tp: float, fp: float, innocent: Sequence[float]) -> float:
        """For labels with these counts. A cut that an `innocent` threshold makes is no evidence."""
        cuts = [c for c in self.cuts if not any(c.below <= own <= c.score for own in innocent)]
        if not any(math.isclose(cut.tp, tp) and math.isclose(cut.fp, fp) for cut in cuts):
            return 1.0
        return self._chance(sum(cut.score - cut.below for cut in cuts))

    def _chance(self, window: float) -> float:
        return float(min(max(window / self.width, self.least_chance), 1)) if self.width else 1.0


def is_copy(threshold: float, cut: Cut) -> bool:
    """Whether rounding or truncating the cut gives this number.

    >>> cut = Cut(value=0.9, score=0.41238, below=0.40102, tp=90, fp=10)
    >>> [is_copy(typed, cut) for typed in (0.4124, 0.4123, 0.4067, 0.4122)]
    [True, True, True, False]
    """
    unit = _last_digit(threshold)
    nearest = min(abs(threshold - cut.score), abs(threshold - cut.threshold))
    return bool(nearest <= unit / 2 or 0 <= cut.score - threshold < unit)


def _last_digit(threshold: float) -> float:
    """No finer than single precision, in which scores are often saved."""
    exponent = int(Decimal(repr(threshold)).normalize().as_tuple().exponent)
    return max(10.0 ** min(exponent, 0), 1e-7 * abs(threshold))

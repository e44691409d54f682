"""A ranking reduced to a few thousand steps, with the exact sums that need every score.

AP, ROC AUC and the best thresholds are exact at any size. The steps serve the curves and the
intervals: each is one distinct score until there are too many, and then a narrow range.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalsheet.arrays import Array
from evalsheet.inputs.rows import Rows
from evalsheet.tally.outcomes import Counts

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

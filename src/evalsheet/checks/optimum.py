"""Whether a threshold sits on the test rows' optimum more exactly than chance would put it.

Reaching the optimum's score proves little: on small samples an honest threshold often does.
So each rule weighs how narrow the match is against how widely honest thresholds scatter.
"""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from evalsheet.tally.steps import POSITIVE, Cut, Objective, Steps

ROUND_STEP = 0.05
"""People choose such thresholds without looking at any data."""


@dataclass(frozen=True)
class Scatter:
    """The thresholds that do about as well as the optimum: where an honest one would fall."""

    width: float
    scores: int
    is_discrete: bool

    @classmethod
    def around(cls, steps: Steps, cut: Cut, objective: Objective) -> "Scatter":
        values = objective(steps.sweep)
        # About one standard error of an F score.
        margin = 0.5 * max(abs(cut.value), 0.1) / math.sqrt(max(steps.count[POSITIVE].sum(), 1))
        near = np.flatnonzero(values >= cut.value - margin)
        if not near.size:
            return cls(0, 1, True)
        region = slice(near[0], near[-1] + 1)
        lowest = steps.score[min(near[-1] + 1, len(steps.score) - 1)]
        rows = steps.count[:, region].sum(axis=0)
        is_discrete = steps.is_fine and rows.sum() > 1.5 * len(rows)
        return cls(float(steps.score[near[0]] - lowest), len(rows), bool(is_discrete))

    def chance(self, window: float) -> float:
        """That an honest threshold falls within a window this wide."""
        by_width = window / self.width if self.width else 1.0
        return min(max(by_width, 1 / self.scores if self.is_discrete else 0), 1.0)


def typed_match(threshold: float, steps: Steps, cut: Cut, objective: Objective) -> float:
    """The chance of an honest threshold matching the optimum this well, or 1 if it does not."""
    exponent = Decimal(repr(threshold)).normalize().as_tuple().exponent
    unit = max(10.0 ** min(int(exponent), 0), 1e-7 * abs(threshold))
    rounded = abs(threshold - cut.score) <= unit / 2 or abs(threshold - cut.threshold) <= unit / 2
    truncated = 0 <= cut.score - threshold < unit
    if not (rounded or truncated):
        return 1.0
    return Scatter.around(steps, cut, objective).chance(2.5 * unit)


def implied_match(steps: Steps, cut: Cut, objective: Objective, lowest_flagged: float) -> float:
    """The same, for labels that flag exactly the rows that the optimum does."""
    if lowest_flagged != cut.score or math.isinf(cut.below):
        return 1.0
    if math.floor(cut.score / ROUND_STEP) > math.floor(cut.below / ROUND_STEP):
        return 1.0
    return Scatter.around(steps, cut, objective).chance(cut.score - cut.below)

"""Calibration on bins of equal mass: the error, its bias, and the reliability diagram."""

import math
from dataclasses import dataclass, replace

import numpy as np

from evalsheet.arrays import Array, ratio
from evalsheet.inputs.rows import Rows
from evalsheet.metrics.from_means import mean_of
from evalsheet.metrics.from_rankings import row_cells, step_spread
from evalsheet.metrics.influence import UnitInfluence
from evalsheet.metrics.intervals import interval
from evalsheet.metrics.measure import Measure, one
from evalsheet.results import CalibrationBin
from evalsheet.tally.steps import POSITIVE, Steps
from evalsheet.tally.summary import Summary
from evalsheet.tally.tally import ranked
from evalsheet.tally.units import Spread, Units

MOST_BINS = 10
LEAST_BIN_ROWS = 10
MEAN_ABSOLUTE = math.sqrt(2 / math.pi)
"""The mean size of standard normal noise."""


@dataclass(frozen=True)
class Bins:
    of_step: Array
    share: Array
    predicted: Array
    observed: Array
    noise: Array
    """The standard error of each observed rate, if the model is calibrated and rows independent."""

    @property
    def error(self) -> float:
        return float(np.sum(self.share * np.abs(self.observed - self.predicted)))

    def chance_error(self) -> tuple[float, float]:
        """The mean and the deviation of the error that a calibrated model shows at this size."""
        spread = self.share * self.noise
        mean = float(spread.sum()) * MEAN_ABSOLUTE
        return mean, math.sqrt(np.sum(spread**2) * (1 - MEAN_ABSOLUTE**2))


def bins_of(steps: Steps) -> Bins:
    """Ties stay together: a score goes to the bin that holds the middle of its mass."""
    mass, total = steps.weight.sum(axis=0), steps.totals.sum()
    number = int(np.clip(steps.count.sum() // LEAST_BIN_ROWS, 1, MOST_BINS))
    position = np.floor(number * (mass.cumsum() - mass / 2) / total + 1e-9)
    of_step = np.append(0, np.cumsum(np.diff(position) > 0))
    weight, chance = np.bincount(of_step, mass), steps.probability / mass
    variance = np.bincount(of_step, steps.square.sum(axis=0) * (chance * (1 - chance)).clip(0))
    predicted = np.bincount(of_step, steps.probability) / weight
    observed = np.bincount(of_step, steps.weight[POSITIVE]) / weight
    return Bins(of_step, weight / total, predicted, observed, np.sqrt(variance) / weight)


def calibration_error(summary: Summary, key: int, by_row: bool) -> Measure:
    steps = summary.steps[key]
    bins, total = bins_of(steps), steps.totals.sum()
    gap = bins.observed - bins.predicted
    chance = steps.probability / steps.weight.sum(axis=0)
    # A row's influence is its own gap, with the sign of its bin's, less the mean.
    table = np.where(gap < 0, -1, 1)[bins.of_step] * np.array([-chance, 1 - chance])
    table = (table - bins.error) / total
    spread, influence = step_spread(steps, table), None
    independent = spread.variance
    support = total**2 / steps.square.sum()
    if by_row and summary.rows:
        units = Units.of(summary.rows)
        cells = row_cells(steps, *_ranked_rows(summary, key))
        influence = UnitInfluence(units, [units.total(table.ravel()[cells])])
        spread, support = influence.spread(), units.support(units.total(np.ones(len(cells))))
    # Noise adds to every gap that is not clearly larger than it.
    noise = bins.noise * np.sqrt(np.maximum(ratio(np.sum(spread.variance), independent, 1), 1))
    lift = MEAN_ABSOLUTE * np.sum(bins.share * noise * np.exp(-(ratio(gap, noise, 0) ** 2) / 4))
    spread = Spread(*map(np.atleast_1d, spread))
    n = one(summary.total)
    measure = Measure("ece", None, one(bins.error), spread, one(support), n, influence)
    return replace(
        measure,
        unseen=1 / n,
        slack=(float(lift), 0.0),
        has_noise_floor=True,
        method="wilson-debiased",
    )


def _ranked_rows(summary: Summary, key: int) -> tuple[Array, Array]:
    assert summary.rows is not None
    return next(own[1:] for own in ranked(summary.rows, summary.recipe) if own[0] == key)


def ranking_rows(summary: Summary, key: int) -> Rows:
    """One ranking as rows whose truth is 1 for its positives, with any groups."""
    rows = summary.rows
    if rows is None or rows.group is None:
        return summary.steps[key].as_rows()
    scores, is_positive = _ranked_rows(summary, key)
    return Rows(
        is_positive.view(np.int8), scores=scores[None], weight=rows.weight, group=rows.group
    )


def reliability(summary: Summary, key: int, z: float) -> list[CalibrationBin]:
    steps, rows = summary.steps[key], ranking_rows(summary, key)
    assert rows.scores is not None
    bins = bins_of(steps)
    floors = steps.score[np.flatnonzero(np.diff(bins.of_step, append=-1))]
    of_row = len(floors) - np.searchsorted(floors[::-1], rows.scores[0], "right")
    diagram = []
    for at in reversed(range(len(floors))):
        own = rows.take(np.flatnonzero(of_row == at))
        low, high = interval(mean_of("", None, own.truth.astype(float), own), z)
        figures = bins.predicted[at], bins.observed[at], low[0], high[0]
        diagram.append(CalibrationBin(own.total, *map(float, figures)))
    return diagram

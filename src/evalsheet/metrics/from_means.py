"""Metrics that are a mean over rows: the losses, and multilabel's averages over samples."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evalsheet.arrays import Array, ratio
from evalsheet.inputs.rows import Rows
from evalsheet.metrics.catalogue import METRICS
from evalsheet.metrics.influence import UnitInfluence
from evalsheet.metrics.measure import Kind, Measure, Settings, Wanted, one
from evalsheet.tally.losses import EPSILON, Moments, probabilities, row_losses, surprise
from evalsheet.tally.outcomes import Counts
from evalsheet.tally.summary import Summary
from evalsheet.tally.units import Spread, Units, dot


def mean_of(name: str, kind: Kind, values: Array, rows: Rows) -> Measure:
    """The mean of a value between 0 and 1 for each entry of `rows`."""
    units, total = Units.of(rows), rows.weights.sum()
    value = min(dot(rows.weights, values) / total, values.max())
    influence = UnitInfluence(units, [units.total(values - value) / total])
    support = one(units.support(units.total(np.ones(len(rows)))))
    return Measure(name, kind, one(value), influence.spread(), support, one(rows.total), influence)


def loss_measures(summary: Summary, wanted: Wanted, by_row: bool) -> Iterator[Measure]:
    names = [name for name in summary.losses if wanted(name, None)]
    recipe, rows = summary.recipe, summary.rows
    values = {}
    if names and by_row and rows:
        values = row_losses(rows, recipe.problem, recipe.score_type)
    # Probabilities printed to two decimals can be this far from a total of 1.
    is_valid = summary.facts.sum_error <= min(0.005 * len(recipe.problem.classes), 0.1) + 1e-9
    for name in names:
        sums = summary.losses[name]
        if rows and values:
            measure = mean_of(name, None, values[name], rows)
        else:
            measure = _of_sums(name, sums)
        most, error = _loss_scale(summary, name)
        yield replace(
            measure,
            value=one(sums.wx / sums.w if is_valid else np.nan),
            n=one(summary.total),
            span=(0, most),
            support=measure.support * most / error,
            unseen=error * sums.ww / sums.w**2,
            is_skewed=True,
        )


def _loss_scale(summary: Summary, name: str) -> tuple[float, float]:
    """The most that one row can lose, and what one more confident error would."""
    if name == "log_loss":
        sums = summary.losses[name]
        return -np.log(EPSILON), max(_loss_if_wrong(summary), sums.wx / sums.w)
    problem = summary.recipe.problem
    most = 2.0 if problem.task == "multiclass" and len(problem.classes) > 2 else 1.0
    return most, most


def _loss_if_wrong(summary: Summary) -> float:
    """The log loss that a row would have with another label, as a root mean square.

    A few confident errors can make up most of a log loss, and a sample may have missed them.
    """
    recipe, squares, total = summary.recipe, 0.0, 0.0
    is_multilabel = recipe.problem.task == "multilabel"
    for steps in summary.class_steps.values():
        chance = probabilities(steps.score, recipe.score_type)
        sides = [chance, 1 - chance] if is_multilabel or summary.positive_steps else [chance]
        for weight, other in zip(steps.weight, sides, strict=False):
            squares += float(dot(weight, surprise(other) ** 2))
            total += weight.sum()
    return math.sqrt(ratio(squares, total, 0)) / (len(summary.class_steps) if is_multilabel else 1)


def _of_sums(name: str, sums: Moments) -> Measure:
    mean = sums.wx / sums.w
    squares = sums.wwxx - 2 * mean * sums.wwx + mean**2 * sums.ww
    # Where all rows lose the same, the subtraction leaves only its own rounding.
    variance = squares / sums.w**2 if squares > 1e-12 * sums.wwxx else 0.0
    spread = Spread(one(variance), one(0))
    return Measure(name, None, one(mean), spread, one(sums.w**2 / sums.ww), one(0))


def sample_measures(rows: Rows, settings: Settings, wanted: Wanted) -> Iterator[Measure]:
    """Multilabel: each row's own score over its labels, averaged."""
    assert rows.prediction is not None
    tp, true, predicted = (
        flags.sum(axis=0) for flags in (rows.truth & rows.prediction, rows.truth, rows.prediction)
    )
    counts = Counts(tp, predicted - tp, true - tp, np.zeros(len(rows)))
    for name, metric in METRICS.items():
        if metric.ratio and not metric.needs_negatives and wanted(name, "samples"):
            own = np.nan_to_num(metric.ratio(settings.beta)(counts), nan=settings.zero_division)
            yield mean_of(name, "samples", np.where(true + predicted == 0, 1.0, own), rows)
    if wanted("subset_accuracy", None):
        is_right = counts.fp + counts.fn == 0
        yield mean_of("subset_accuracy", None, is_right.astype(float), rows)

"""Paired differences between two models that were scored on the same rows."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from evalsheet.arrays import Array, distinct, ratio
from evalsheet.metrics.catalogue import METRICS
from evalsheet.metrics.intervals import z_value
from evalsheet.metrics.measure import Measure
from evalsheet.metrics.scorecard import Scorecard, row_keys
from evalsheet.results import Difference
from evalsheet.tally.outcomes import collapse, outcomes_of
from evalsheet.tally.summary import Summary

UNSEEN_ERRORS = 2.0
"""Disagreements added to the variance, one each way, as in Bonett and Price's interval."""


def on_shared_units(one: Summary, other: Summary) -> tuple[Summary, Summary]:
    """The two summaries, with outcomes whose units are the same."""
    a, b = one.rows, other.rows
    if a is None or b is None or a.group is not None or a.truth.ndim == 2:
        return one, other  # groups, sentences and multilabel rows are the units already
    assert a.prediction is not None
    assert b.prediction is not None
    _, both = distinct([a.prediction, b.prediction])
    classes = one.outcomes.classes
    return (
        replace(one, outcomes=outcomes_of(collapse(a, both), classes)),
        replace(other, outcomes=outcomes_of(collapse(b, both), classes)),
    )


def right_alone(one: Summary, other: Summary) -> tuple[int, int]:
    """How many rows, sentences or images each model alone gets wholly right."""
    a, b = _is_right(one), _is_right(other)
    return int(np.sum(a & ~b)), int(np.sum(b & ~a))


def _is_right(summary: Summary) -> Array:
    if summary.rows is not None:
        return np.logical_and.reduce(np.atleast_2d(summary.rows.truth == summary.rows.prediction))
    outcomes = summary.outcomes
    return np.bincount(outcomes.unit, outcomes.amounts[1:].sum(axis=0), len(outcomes.size)) == 0


def differences(
    cards: tuple[Scorecard, Scorecard],
    ours: Iterable[Measure],
    theirs: Iterable[Measure],
    confidence: float,
) -> Iterator[Difference]:
    """A row for each measure that both models have."""
    model, baseline = cards
    problem = model.summary.recipe.problem
    others = {(measure.metric, measure.kind): measure for measure in theirs}
    for a in ours:
        b = others.pop((a.metric, a.kind), None)
        if b is None or a.influence is None or b.influence is None:
            continue
        figures, method = _difference(a, b, confidence)
        for (average, label), row in zip(row_keys(a, problem), figures.T.tolist(), strict=True):
            keys = model.model, baseline.model, a.metric, average, label, model.slice
            if math.isnan(row[0]):
                yield Difference(*keys, None, None, None, None, None)
            else:
                better = _better(a.metric, row[1], row[2], model.model, baseline.model)
                yield Difference(*keys, row[0], row[1], row[2], row[3], method, better)


def _better(metric: str, low: float, high: float, model: str, baseline: str) -> str | None:
    direction = METRICS[metric].higher_is_better
    if direction is None or low <= 0 <= high:
        return None
    return model if (low > 0) == direction else baseline


def _difference(a: Measure, b: Measure, confidence: float) -> tuple[Array, str]:
    """Lines for the difference, its lower and upper end, and its p-value."""
    assert a.influence
    assert b.influence
    value, variance = a.value - b.value, (a.influence - b.influence).spread().variance
    unseen = np.maximum(*(np.maximum(m.unseen, ratio(m.width, m.size, 0)) for m in (a, b)))
    grouped = a.influence.units.group is not None
    if a.metric == "roc_auc" and a.kind in ("binary", "class"):
        # DeLong's variance as it is, unless it is less than one misplaced row would give.
        method = "delong" if not grouped and np.all(variance >= unseen**2) else "delong-adjusted"
        error = np.sqrt(np.maximum(variance, unseen**2))
    else:
        method, error = "paired-delta", np.sqrt(variance + UNSEEN_ERRORS * unseen**2)
    # The calibration error is biased by an amount that is known only roughly.
    slack = np.maximum(a.bias, b.bias) if a.metric == "ece" else 0.0
    statistic = ratio((np.abs(value) - slack).clip(0), error, 0)
    if grouped:
        from scipy.special import stdtr, stdtrit

        freedom = np.maximum(np.minimum(a.support, len(a.influence.units)) - 1, 1)
        critical, p_value = stdtrit(freedom, (1 + confidence) / 2), 2 * stdtr(freedom, -statistic)
    else:
        critical = z_value(confidence)
        p_value = np.array([math.erfc(own / math.sqrt(2)) for own in statistic])
    reach = critical * error + slack
    ends = (value - reach).clip(-a.width), (value + reach).clip(max=a.width)
    return np.array([value, *ends, p_value]), method

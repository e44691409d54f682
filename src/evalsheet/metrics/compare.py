"""Paired differences between two models that were scored on the same rows."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from evalsheet.arrays import Array, distinct, ratio
from evalsheet.metrics.catalogue import METRICS
from evalsheet.metrics.intervals import normal_score, t_value, z_value
from evalsheet.metrics.measure import Measure
from evalsheet.metrics.scorecard import Scorecard, row_keys
from evalsheet.results import Difference
from evalsheet.tally.outcomes import FN, FP, collapse, outcomes_of
from evalsheet.tally.summary import Summary

UNSEEN_ERRORS = 2.0
"""Disagreements added to the variance, one each way, as in Bonett and Price's interval."""
DELONG_ROWS = 30
"""The least effective number of rows on each side for which DeLong's test keeps its level."""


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
    errors = outcomes.amounts[FP] + outcomes.amounts[FN]
    return np.bincount(outcomes.unit, errors, len(outcomes.size)) == 0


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
        figures, methods = difference(a, b, confidence)
        lines = zip(row_keys(a, problem), figures.T.tolist(), methods, strict=True)
        for (average, label), row, method in lines:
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


def difference(a: Measure, b: Measure, confidence: float) -> tuple[Array, list[str]]:
    """Lines for the difference, its lower and upper end, and its p-value; and each one's method."""
    assert a.influence
    assert b.influence
    value, variance = a.value - b.value, (a.influence - b.influence).spread().variance
    unseen = np.maximum(*(np.maximum(m.unseen, ratio(m.width, m.size, 0)) for m in (a, b)))
    support, grouped = np.minimum(a.support, b.support), a.influence.units.group is not None
    is_auc = a.metric == "roc_auc" and a.kind in ("binary", "class")
    # DeLong's variance stands as it is, unless it rests on few rows or on few disagreements.
    is_delong = (is_auc and not grouped) & (support > DELONG_ROWS - 0.5) & (variance >= unseen**2)
    error = np.sqrt(np.where(is_delong, variance, variance + UNSEEN_ERRORS * unseen**2))
    below, above = a.slack[0] + b.slack[1], a.slack[1] + b.slack[0]
    # Only the part of the difference that the slack cannot explain is evidence.
    statistic = ratio(np.maximum(value - below, -value - above).clip(0), error, 0)
    z = z_value(confidence)
    reach = z * error
    if grouped:
        freedom = np.maximum(support - 1, 1)
        reach, statistic = t_value(z, freedom) * error, normal_score(statistic, freedom)
    p_value = [math.erfc(own / math.sqrt(2)) for own in statistic]
    ends = (value - reach - below).clip(-a.width), (value + reach + above).clip(max=a.width)
    methods = np.where(is_delong, "delong", "delong-adjusted" if is_auc else "paired-delta")
    return np.array([value, *ends, p_value]), methods.tolist()

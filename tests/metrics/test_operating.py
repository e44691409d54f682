"""Thresholds against brute force, and the other operating figures by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import evalsheet
from evalsheet.errors import EvalsheetError
from evalsheet.metrics.catalogue import f_score
from evalsheet.metrics.operating import cross_fitted
from evalsheet.tally.bands import steps_of
from evalsheet.tally.ranking import Ranking
from evalsheet.tally.steps import StepRule
from tests.metrics.samples import binary_frame, close, evaluate, of_counts

COSTS = {"false_positive": 1, "false_negative": 4}
GOALS = [
    ({"objective": "f_beta"}, lambda tp, fp, fn: 5 * tp / (5 * tp + 4 * fn + fp)),
    ({"objective": "cost"}, lambda tp, fp, fn: -fp - 4 * fn),
    (
        {"objective": "recall", "min_precision": 0.7},
        lambda tp, fp, fn: tp if tp >= 0.7 * (tp + fp) else -1,
    ),
    (
        {"objective": "precision", "min_recall": 0.8},
        lambda tp, fp, fn: tp / (tp + fp) if tp >= 0.8 * (tp + fn) else -1,
    ),
]


def counts_at(frame, threshold):
    flagged, is_true, w = (frame.y_score >= threshold).values, frame.y_true.values == 1, frame.w
    return [w.values[m].sum() for m in (flagged & is_true, flagged & ~is_true, ~flagged & is_true)]


def tuned(validation, **keys):
    model = {"name": "model", "test": binary_frame(seed=9), "validation": validation}
    return evalsheet.evaluate(
        {"predictions": [model], "threshold": "tune", "columns": {"weight": "w"}} | keys
    )


@pytest.mark.parametrize(("tuning", "goal"), GOALS)
@pytest.mark.parametrize(("decimals", "weighted"), [(None, False), (1, False), (2, True)])
def test_tuning_finds_the_best_threshold_and_applies_it(tuning, goal, decimals, weighted):
    frame = binary_frame(decimals=decimals)
    frame = frame if weighted else frame.assign(w=1.0)
    evaluation = tuned(frame, tuning=tuning, costs=COSTS, beta=2)
    best = max(sorted(set(frame.y_score), reverse=True), key=lambda t: goal(*counts_at(frame, t)))
    threshold = evaluation.thresholds[0].value
    assert threshold == close((best + frame.y_score[frame.y_score < best].max()) / 2)
    tp, _, fn = counts_at(binary_frame(seed=9), threshold)
    assert evaluation.metric("recall").value == close(tp / (tp + fn))


def test_the_cheapest_threshold_may_flag_nothing():
    frame = pd.DataFrame({"y_true": [0, 1, 0], "y_score": [0.9, 0.5, 0.1], "w": 1.0})
    costs = {"false_positive": 9, "false_negative": 1}
    assert tuned(frame, tuning={"objective": "cost"}, costs=costs).thresholds[0].value > 0.9


def test_a_precision_that_no_threshold_reaches_is_refused():
    frame = pd.DataFrame({"y_true": [0, 1, 0], "y_score": [0.9, 0.5, 0.1], "w": 1.0})
    with pytest.raises(EvalsheetError, match="No threshold meets `min_precision`"):
        tuned(frame, tuning={"objective": "recall", "min_precision": 0.6})


def test_the_top_shares_flag_the_highest_scores():
    frame = binary_frame(1000)
    ordered = frame.sort_values("y_score", ascending=False).y_true
    shares = evaluate(frame).models[0].top_shares
    found = [row.value for share in shares for row in share.metrics if row.metric == "precision"]
    assert found == close([ordered[:rows].mean() for rows in (10, 50, 100, 200)])


def test_results_are_restated_at_another_prevalence():
    evaluation = of_counts(90, 5, 10, 95, prevalence=0.01, costs=COSTS)
    assert evaluation.metric("expected_cost").value == close((5 + 4 * 10) / 200)
    rows = evaluation.models[0].restated.metrics
    assert {row.metric: row.value for row in rows} == close(
        {
            "precision": 0.009 / (0.009 + 0.0495),
            "npv": 0.9405 / (0.9405 + 0.001),
            "expected_cost": 0.0495 + 4 * 0.001,
        }
    )
    assert all(row.low < row.value < row.high for row in rows)


@pytest.mark.parametrize("counts", [(20, 0, 0, 30), (0, 30, 20, 0), (0, 0, 20, 30), (20, 30, 0, 0)])
def test_restated_intervals_survive_empty_cells(counts):
    rows = of_counts(*counts, prevalence=0.01, costs=COSTS).models[0].restated.metrics
    for row in rows:
        assert row.reason or (row.low <= row.value <= row.high and row.low < row.high)
    assert sum(row.value is None for row in rows) == (0 in np.add(counts[::2], counts[1::2]))


def test_the_decision_curve_and_the_histogram():
    scores = {"y_true": [1, 1, 0, 0, 0], "y_score": [0.9, 0.2, 0.6, 0.2, 0.01]}
    report = evaluate(pd.DataFrame(scores), domain="medical_screening").models[0]
    curve = report.decision_curve
    at = curve.threshold.index(0.2)
    assert curve.model[at : at + 2] == close([(2 - 2 / 4) / 5, (1 - 21 / 79) / 5])
    assert curve.treat_all[at] == close((2 - 3 / 4) / 5)
    assert report.histogram.positive == close(np.bincount([18, 4], minlength=20) / 2)
    assert report.histogram.negative == close(np.bincount([12, 4, 0], minlength=20) / 3)


def test_the_trivial_binary_rule_flags_everything():
    trivial = of_counts(20, 10, 10, 60, beta=2).models[0].trivial
    assert trivial.headline == close(5 * 0.3 / (4 * 0.3 + 1))
    assert (trivial.accuracy, trivial.average_precision) == close((0.7, 0.3))


@pytest.mark.parametrize(
    ("averaging", "expected"),
    [("macro", 1 / 3), ("micro", 0.9), ("weighted", 0.9 * 1.8 / 1.9)],
)
def test_the_trivial_multiclass_rule(averaging, expected):
    truth = ["a"] * 90 + ["b"] * 9 + ["c"]
    evaluation = evalsheet.evaluate_arrays(truth, truth, averaging=averaging)
    assert evaluation.models[0].trivial.headline == close(expected)


def steps_from(truth, scores):
    rule = StepRule(objectives={"f1": f_score(1)})
    return steps_of(Ranking.of(np.array(scores), np.array(truth) == 1, None), rule, map)


def test_cross_fitting_keeps_a_clean_split():
    steps = steps_from([1] * 40 + [0] * 60, [0.9] * 40 + [0.1] * 60)
    assert cross_fitted(steps, f_score(1), seed=0) == close((40, 0, 0, 60))


def test_cross_fitting_removes_the_optimism_of_tuning():
    random, truth = np.random.default_rng(0), np.repeat([1, 0], [20, 180])
    gaps = []
    for seed in range(300):
        steps = steps_from(truth, 1.5 * truth + random.normal(size=200))
        cut = steps.best["f1"]
        tp, fp = 20 * norm.sf(cut.threshold - 1.5), 180 * norm.sf(cut.threshold)
        honest = f_score(1)(cross_fitted(steps, f_score(1), seed))
        gaps.append(np.array([cut.value, honest]) - 2 * tp / (20 + tp + fp))
    in_sample, cross_fit = np.mean(gaps, axis=0)
    assert in_sample > 0.06
    assert abs(cross_fit) < 0.02

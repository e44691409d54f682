"""The intervals against SciPy's, and where a sample hides its own uncertainty."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, t

import evalsheet
from evalsheet.metrics.intervals import normal_score, t_value, z_value
from tests.metrics.samples import binary_frame, close, evaluate, of_counts


@pytest.mark.parametrize("confidence", [0.8, 0.95])
@pytest.mark.parametrize("counts", [(44, 1, 7, 168), (3, 0, 0, 2), (0, 4, 9, 10**9)])
def test_a_plain_proportion_has_wilsons_interval(counts, confidence):
    tp, fp, fn, tn = counts
    evaluation = of_counts(*counts, confidence=confidence)
    for name, hits, misses in [
        ("precision", tp, fp),
        ("recall", tp, fn),
        ("specificity", tn, fp),
        ("npv", tn, fn),
        ("accuracy", tp + tn, fp + fn),
        ("selection_rate", tp + fp, fn + tn),
    ]:
        row = evaluation.metric(name)
        ends = binomtest(hits, hits + misses).proportion_ci(confidence, "wilson")
        assert row.method == "wilson"
        assert (row.low, row.high) == close(tuple(ends))


def test_the_t_quantile_is_close_and_never_too_small():
    freedom, z = np.array([2, 3, 5, 10, 100, 1e6]), z_value(0.95)
    excess = t_value(z, freedom) / t.ppf(0.975, freedom)
    assert np.all((excess > 0.999) & (excess < 1.05))
    assert normal_score(t_value(z, freedom), freedom) == close(z)


def test_a_large_sample_has_the_textbook_interval_of_a_likelihood_ratio():
    row = of_counts(8000, 3000, 2000, 27_000).metric("lr_plus")
    reach = 1.96 * np.sqrt(1 / 8000 - 1 / 10_000 + 1 / 3000 - 1 / 30_000)
    assert (row.low, row.high) == close(8 * np.exp([-reach, reach]), 1e-3)


def test_one_false_positive_leaves_a_likelihood_ratio_wide_open():
    exact = binomtest(1, 1000).proportion_ci().low
    assert of_counts(900, 1, 100, 999).metric("lr_plus").high == close(0.9 / exact, 0.01)


def test_a_class_that_is_never_predicted_could_have_any_precision():
    truth, predicted = ["a"] * 500 + ["b"] * 500 + ["c"] * 5, ["a"] * 500 + ["b"] * 505
    row = evalsheet.evaluate_arrays(truth, predicted).metric("precision")
    assert row.value == close((1 + 500 / 505) / 3)
    assert row.low > 0.65
    assert row.high > 0.99


def test_a_class_without_rows_leaves_room_above_the_macro_f1():
    truth, predicted = ["a"] * 500 + ["b"] * 500, ["a"] * 500 + ["b"] * 499 + ["c"]
    row = evalsheet.evaluate_arrays(truth, predicted, classes=["a", "b", "c"]).metric("f1")
    assert row.value < 2 / 3
    assert row.high > (2 + 2 / 3) / 3  # as it would be with one row of that class, found


def test_certain_scores_leave_room_for_a_certain_error():
    certain, mild = (
        evaluate(pd.DataFrame({"y_true": [0, 1] * 50, "y_score": [miss, 1 - miss] * 50}))
        for miss in (0, 0.1)
    )
    assert certain.metric("log_loss").high > 36 / 100
    assert mild.metric("log_loss").high < 36 / 100


def test_one_group_that_outweighs_the_rest_is_one_observation():
    rows = {"y_true": [1] * 5, "y_pred": [1, 1, 0, 1, 0], "patient": [1, 1, 1, 2, 3]}
    frame = pd.DataFrame(rows | {"w": [1e4] * 3 + [1, 1]})
    row = evaluate(frame, {"weight": "w", "group": "patient"}, classes=[0, 1]).metric("recall")
    assert row.high - row.low > 0.8


def test_weighing_a_whole_class_up_leaves_each_classs_own_rate_alone():
    frame = binary_frame().assign(w=lambda own: np.where(own.y_true, own.w, own.w * 1e6))
    heavy, light = (evaluate(own, {"weight": "w"}) for own in (frame, binary_frame()))
    for label in (0, 1):
        found, expected = (own.metric("specificity", label=label) for own in (heavy, light))
        assert (found.low, found.high) == close((expected.low, expected.high), 1e-7)


def test_weights_that_sum_to_the_rows_are_still_weights():
    frame = pd.DataFrame({"y_true": [1] * 40, "y_pred": [1, 1, 0, 0] * 10, "w": [0.25, 1.75] * 20})
    row = evaluate(frame, {"weight": "w"}).metric("recall")
    assert row.method == "wilson-effective"
    assert row.low < evaluate(frame).metric("recall").low - 0.02


@pytest.mark.parametrize("columns", [{}, {"weight": "w"}, {"group": "patient"}])
def test_a_perfect_score_is_never_certain(columns):
    frame = binary_frame().assign(y_score=lambda own: own.y_true * 1.0)
    for row in evaluate(frame, columns).metrics:
        assert row.value is None or row.high - row.low > 0.004, row

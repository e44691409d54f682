"""The calibration error and the reliability diagram, by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from tests.metrics.samples import binary_frame, close, evaluate, multiclass_frame


def by_tenths(score, is_true):
    """The mean score and the observed rate of each tenth of the rows, lowest first."""
    order = np.argsort(score)
    return (np.asarray(line)[order].reshape(10, -1).mean(axis=1) for line in (score, is_true))


def test_bins_hold_equal_mass_and_have_wilson_intervals():
    frame = binary_frame(1000)
    predicted, observed = by_tenths(frame.y_score.values, frame.y_true)
    evaluation = evaluate(frame)
    assert evaluation.metric("ece").value == close(np.abs(predicted - observed).mean())
    for found, *expected in zip(evaluation.models[0].calibration, predicted, observed, strict=True):
        ends = binomtest(round(100 * expected[1]), 100).proportion_ci(method="wilson")
        assert (found.rows, found.predicted, found.observed) == close((100, *expected))
        assert (found.low, found.high) == close(tuple(ends))


def test_several_classes_are_judged_by_the_top_one():
    frame = multiclass_frame(1000)
    scores = frame.filter(like="p_").values
    predicted, observed = by_tenths(scores.max(axis=1), scores.argmax(axis=1) == frame.y_true)
    assert evaluate(frame).metric("ece").value == close(np.abs(predicted - observed).mean())


def test_tied_scores_share_a_bin():
    frame = pd.DataFrame({"y_true": [0, 0, 0, 1, 1] * 40, "y_score": [0.2] * 150 + [0.7] * 50})
    evaluation = evaluate(frame)
    assert [own.rows for own in evaluation.models[0].calibration] == [150, 50]
    assert evaluation.metric("ece").value == close(0.75 * 0.2 + 0.25 * 0.3)


@pytest.mark.parametrize("rows", [200, 20_000])
def test_a_calibrated_models_interval_reaches_zero(rows):
    random = np.random.default_rng(0)
    score = random.random(rows)
    frame = pd.DataFrame({"y_true": 1 * (random.random(rows) < score), "y_score": score})
    error = evaluate(frame).metric("ece")
    assert error.low == 0 < error.value


def test_ranks_have_no_calibration():
    evaluation = evaluate(binary_frame(), score_type="rank", threshold=0.5)
    assert not {"ece", "brier", "log_loss"} & {row.metric for row in evaluation.metrics}
    assert evaluation.models[0].calibration == []

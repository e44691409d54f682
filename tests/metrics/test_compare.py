"""Paired differences against direct computations, and when models are paired at all."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import norm

import evalsheet
from tests.metrics.samples import binary_frame, close, evaluate, figures, multiclass_frame


def compare(ours, theirs, **keys):
    models = [{"name": "new", "test": ours}, {"name": "old", "test": theirs}]
    return evalsheet.evaluate({"predictions": models} | keys)


def find(evaluation, metric, average="binary", slice=None):
    key = metric, average, None, slice
    [row] = (d for d in evaluation.differences if (d.metric, d.average, d.label, d.slice) == key)
    return row


def with_a_rival(rows=300, decimals=6):
    ours = binary_frame(rows, decimals=decimals).assign(id=range(rows))
    noise = np.random.default_rng(1).normal(size=rows)
    return ours, ours.assign(y_score=expit(logit(ours.y_score) + noise).round(decimals))


def placements(frame):
    """For each positive and each negative, the share of the other side that it is ranked with."""
    positives, negatives = (frame.y_score[frame.y_true == side].values for side in (1, 0))
    wins = (np.sign(positives[:, None] - negatives) + 1) / 2
    return wins.mean(axis=1), wins.mean(axis=0)


@pytest.mark.parametrize("decimals", [6, 1])
def test_delong_against_every_pair_of_rows(decimals):
    ours, theirs = with_a_rival(decimals=decimals)
    gaps = [a - b for a, b in zip(placements(ours), placements(theirs), strict=True)]
    value, error = gaps[0].mean(), np.sqrt(sum(gap.var(ddof=1) / len(gap) for gap in gaps))
    row = find(compare(ours, theirs.sample(frac=1, random_state=0)), "roc_auc")
    assert (row.method, row.better) == ("delong", "new")
    assert (row.value, row.p_value) == close((value, 2 * norm.sf(value / error)))
    assert (row.low, row.high) == close(norm.interval(0.95, value, error))


def test_delong_is_widened_for_a_small_class():
    ours, theirs = with_a_rival(50)
    gaps = [a - b for a, b in zip(placements(ours), placements(theirs), strict=True)]
    error = np.sqrt(sum(gap.var(ddof=1) / len(gap) for gap in gaps))
    row = find(compare(ours, theirs), "roc_auc")
    assert row.method == "delong-adjusted"
    assert row.high - row.value > 2.1 * error


def of_labels(cells):
    rows = np.repeat(list(cells), list(cells.values()), axis=0)
    return (pd.DataFrame({"y_true": rows[:, 0], "y_pred": rows[:, at]}) for at in (1, 2))


def test_accuracy_agrees_with_mcnemar_and_counts_who_alone_is_right():
    cells = {(1, 1, 1): 400, (1, 1, 0): 90, (0, 1, 0): 60, (0, 0, 0): 400, (1, 0, 0): 50}
    evaluation = compare(*of_labels(cells))
    [comparison], row = evaluation.comparisons, find(evaluation, "accuracy", None)
    assert (comparison.only_model_right, comparison.only_baseline_right) == (90, 60)
    assert row.p_value == pytest.approx(2 * norm.sf(30 / 150**0.5), rel=0.1)


def test_three_wins_name_no_winner():
    evaluation = compare(*of_labels({(1, 1, 1): 40, (1, 1, 0): 3, (0, 0, 0): 57}))
    assert find(evaluation, "recall").value == close(3 / 43)
    assert {row.better for row in evaluation.differences} == {None}


def test_the_lower_loss_wins():
    row = find(compare(*with_a_rival(1000)), "log_loss", None)
    assert row.high < 0
    assert row.better == "new"


@pytest.mark.parametrize("columns", [{}, {"weight": "w"}, {"group": "patient", "weight": "w"}])
def test_a_difference_is_that_of_the_two_values(columns):
    ours = multiclass_frame().assign(id=range(300))
    theirs = ours.assign(p_0=ours.p_1, p_1=ours.p_0)
    found = compare(ours, theirs, columns=columns | {"score": "p_{class}"}).differences
    a, b = (figures(evaluate(frame, columns)) for frame in (ours, theirs))
    expected = {key: a[key] - b[key] for key in a if not key[0].startswith("lr_")}
    assert {(row.metric, row.average, row.label): row.value for row in found} == close(expected)


@pytest.mark.parametrize("columns", [{}, {"group": "patient", "weight": "w"}])
def test_a_slices_difference_equals_a_comparison_on_its_rows(columns):
    frames = with_a_rival()
    sliced = compare(frames[0], frames[1][::-1], slices=["site"], columns=columns)
    alone = compare(*(frame[frame.site == "south"] for frame in frames), columns=columns)
    found, expected = find(sliced, "f_beta", slice={"site": "south"}), find(alone, "f_beta")
    assert (found.value, found.low, found.p_value) == close(
        (expected.value, expected.low, expected.p_value)
    )


def test_scaling_the_weights_changes_no_difference():
    frames, keys = with_a_rival(), {"costs": {"false_positive": 1, "false_negative": 4}}
    one, other = (
        compare(*(f.assign(w=f.w * factor) for f in frames), columns={"weight": "w"}, **keys)
        for factor in (1, 1e6)
    )
    assert [row.low for row in one.differences] == close([row.low for row in other.differences])


def test_copies_within_a_group_do_not_make_a_difference_significant():
    ours, theirs = (
        frame.drop(columns="id").assign(patient=range(40)) for frame in with_a_rival(40)
    )
    copied = [frame.loc[frame.index.repeat(100)] for frame in (ours, theirs)]
    assert find(compare(*copied), "roc_auc").better
    assert not find(compare(*copied, columns={"group": "patient"}), "roc_auc").better


@pytest.mark.parametrize(
    "spoil",
    [
        lambda frame: frame.assign(id=frame.id + 1000),
        lambda frame: frame.drop(columns="id")[:-1],
        lambda frame: frame.drop(columns="id")[::-1],
    ],
)
def test_models_on_different_rows_are_not_paired(spoil):
    ours, theirs = with_a_rival()
    evaluation = compare(ours, spoil(theirs))
    [comparison] = evaluation.comparisons
    assert (comparison.paired, comparison.only_model_right) == (False, None)
    assert evaluation.differences == []

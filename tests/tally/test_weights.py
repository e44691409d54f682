"""Weights are sampling weights, and groups are the units of uncertainty."""

import numpy as np
import pytest

from tests.metrics.samples import binary_frame, close, evaluate, figures, multiclass_frame

either_task = pytest.mark.parametrize("make", [binary_frame, multiclass_frame])


def assert_same_intervals(one, other):
    for field in ("value", "low", "high"):
        assert figures(one, field) == close(figures(other, field))


@either_task
@pytest.mark.parametrize("group", [None, "patient"])
@pytest.mark.parametrize("factor", [1e-9, 1e12])
def test_scaling_the_weights_changes_nothing(make, group, factor):
    frame, columns = make(), {"weight": "w", "group": group}
    keys = {"costs": {"false_positive": 1, "false_negative": 4}} if make is binary_frame else {}
    scaled = evaluate(frame.assign(w=frame.w * factor), columns, **keys)
    assert_same_intervals(scaled, evaluate(frame, columns, **keys))


@either_task
def test_equal_weights_are_no_weights(make):
    frame = make().assign(w=0.37)
    assert_same_intervals(evaluate(frame, {"weight": "w"}), evaluate(frame))


@either_task
def test_whole_weights_give_the_values_of_repeated_rows(make):
    frame = make().assign(w=lambda own: np.ceil(own.w))
    repeated = frame.loc[frame.index.repeat(frame.w)]
    assert figures(evaluate(frame, {"weight": "w"})) == close(figures(evaluate(repeated)))


@either_task
def test_copies_within_a_group_add_no_certainty(make):
    frame = make(1000).assign(patient=range(1000))
    copied, plain = (
        evaluate(frame.loc[frame.index.repeat(5)], {"group": "patient"}),
        evaluate(frame),
    )
    for ours, theirs in zip(copied.metrics, plain.metrics, strict=True):
        assert ours.high - ours.low == pytest.approx(theirs.high - theirs.low, rel=0.1), ours

"""What must hold of every metric in the catalogue, on any rows however few or lopsided."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalsheet
from evalsheet.metrics.catalogue import METRICS
from tests.metrics.samples import binary_frame, close, evaluate, figures, multiclass_frame

COSTS = {"false_positive": 1, "false_negative": 4}
RANGES = {
    "mcc": (-1, 1),
    "kappa": (-1, 1),
    "lr_plus": (0, np.inf),
    "lr_minus": (0, np.inf),
    "log_loss": (0, 37),
    "brier": (0, 2),
    "expected_cost": (0, 4),
}
TASKS = ("binary", "multiclass", "multilabel")


def frame_of(task, truth, scores):
    """`truth` has a number from 0 to 7 for each row, and `scores` three probabilities."""
    if task == "binary":
        return pd.DataFrame({"y_true": truth % 2, "y_score": scores[:, 0]})
    if task == "multiclass":
        scores = (scores + 1e-3) / (scores + 1e-3).sum(axis=1, keepdims=True)
        labels = {"y_true": truth % 3}
    else:
        labels = {f"t_{code}": truth >> code & 1 for code in range(3)}
    return pd.DataFrame(labels | {f"p_{code}": scores[:, code] for code in range(3)})


def config_of(task, columns):
    if task == "binary":
        return {"classes": [0, 1], "costs": COSTS, "prevalence": 0.1, "columns": columns}
    truth = {"truth": "t_{class}"} if task == "multilabel" else {}
    return {"task": task, "classes": [0, 1, 2], "columns": columns | truth | {"score": "p_{class}"}}


@st.composite
def cases(draw):
    """A few rows with ties and certainties, and the config keys that read them."""
    score = st.sampled_from([0, 0.1, 0.3, 0.5, 0.8, 1])
    row = st.tuples(st.integers(0, 7), st.integers(1, 50), st.integers(0, 4), score, score, score)
    rows, task = (
        np.array(draw(st.lists(row, min_size=1, max_size=25))),
        draw(st.sampled_from(TASKS)),
    )
    frame = frame_of(task, rows[:, 0].astype(int), rows[:, 3:].astype(float))
    columns = {
        "weight": draw(st.sampled_from([None, "w"])),
        "group": draw(st.sampled_from([None, "g"])),
    }
    return frame.assign(w=rows[:, 1] / 7, g=rows[:, 2]), config_of(task, columns)


def run(frame, keys):
    return evalsheet.evaluate({"predictions": frame} | keys)


def two_models(ours, theirs, keys):
    models = [{"name": "ours", "test": ours}, {"name": "theirs", "test": theirs}]
    return evalsheet.evaluate({"predictions": models} | keys)


def test_these_tests_reach_every_metric_of_classification():
    scores = np.full((8, 3), 0.4)
    runs = [run(frame_of(task, np.arange(8), scores), config_of(task, {})) for task in TASKS]
    reached = {row.metric for evaluation in runs for row in evaluation.metrics}
    assert reached == {name for name in METRICS if not name.startswith(("map", "mar"))}


@given(cases())
def test_a_value_lies_in_an_interval_of_some_width_within_its_range(case):
    evaluation = run(*case)
    json.dumps(evaluation.to_dict(), allow_nan=False)
    for row in evaluation.metrics:
        if row.value is None:
            assert row.reason, row
            continue
        least, most = RANGES.get(row.metric, (0, 1))
        assert least <= row.low <= row.value <= row.high <= most, row
        assert row.high - row.low > 1e-4, row
        assert row.method


@given(cases(), st.integers(0, 9))
@settings(max_examples=20)
def test_the_order_of_rows_and_the_scale_of_weights_change_nothing(case, seed):
    frame, keys = case
    shuffled = frame.sample(frac=1, random_state=seed).assign(w=lambda own: own.w * 1000.1)
    one, other = run(frame, keys), run(shuffled, keys)
    for field in ("value", "low", "high"):
        assert figures(one, field) == close(figures(other, field), 1e-6)


@given(cases())
@settings(max_examples=20)
def test_more_confidence_gives_a_wider_interval(case):
    frame, keys = case
    narrow, wide = (run(frame, keys | {"confidence": level}).metrics for level in (0.8, 0.99))
    for inner, outer in zip(narrow, wide, strict=True):
        if inner.value is not None:
            assert outer.low - 1e-12 <= inner.low <= inner.high <= outer.high + 1e-12, inner


@given(cases())
@settings(max_examples=20)
def test_a_model_does_not_differ_from_itself(case):
    frame, keys = case
    frame = frame.assign(id=range(len(frame)))
    differences = two_models(frame, frame, keys).differences
    assert differences
    for row in differences:
        assert row.value is None or (row.value, row.p_value, row.better) == (0, 1, None), row
        assert row.value is None or row.low < 0 < row.high, row


@given(cases())
@settings(max_examples=20)
def test_swapping_two_models_mirrors_their_differences(case):
    ours, keys = case
    ours = ours.assign(id=range(len(ours)))
    theirs = ours.assign(
        **{name: ours[name].values[::-1] for name in ours.filter(regex="p_|score")}
    )
    forth, back = (two_models(*pair, keys).differences for pair in ((ours, theirs), (theirs, ours)))
    for one, other in zip(forth, back, strict=True):
        if one.value is not None:
            mirrored = -other.value, -other.high, -other.low, other.p_value
            assert (one.value, one.low, one.high, one.p_value) == close(mirrored), one
            assert (one.p_value < 0.05) == (not one.low <= 0 <= one.high), one


def test_renaming_the_classes_changes_nothing():
    frame, names = multiclass_frame(), {"0": "z", "1": "y", "2": "x", "3": "0"}
    renamed = frame.assign(y_true=frame.y_true.astype(str).map(names))
    renamed = renamed.rename(columns={f"p_{old}": f"p_{new}" for old, new in names.items()})
    for field in ("value", "low", "high"):
        before = figures(evaluate(frame), field)
        expected = {(m, a, names.get(label)): value for (m, a, label), value in before.items()}
        assert figures(evaluate(renamed), field) == close(expected)


def test_a_rerun_gives_the_same_bits():
    one, other = (evaluate(binary_frame(), {"group": "patient"}).metrics for _ in range(2))
    assert one == other


def test_equal_losses_have_no_variance_at_any_scale_of_weights():
    ends = [
        evalsheet.evaluate_arrays([0], y_score=[0.3], sample_weight=[3 / 7 * scale])
        .metric("log_loss")
        .low
        for scale in (1, 1000.1, 17, 0.3)
    ]
    assert ends == pytest.approx([ends[0]] * 4)

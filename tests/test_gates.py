"""Every form of gate, against figures worked out by hand."""

import math

import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import evalsheet
from tests.checks.cases import counts, labels, models, repeated, table

SCREEN = counts(44, 1, 7, 168)
CLASSES = labels({("a", "a"): 8, ("a", "b"): 2, ("b", "b"): 3, ("b", "c"): 3, ("c", "c"): 4})
# Recall is 140 / 200 for the new model, and 154 / 200 for the old.
RIVALS = models(
    "new old", {(1, 1, 1): 140, (1, 0, 1): 14, (1, 0, 0): 46, (0, 0, 0): 250, (0, 1, 1): 50}
)
SITES = {
    ("a", 1, 1): 190,
    ("a", 1, 0): 10,
    ("a", 0, 0): 300,
    ("b", 1, 1): 20,
    ("b", 1, 0): 20,
    ("b", 0, 0): 60,
    ("healthy", 0, 0): 15,
    ("healthy", 0, 1): 5,
    ("tiny", 1, 0): 3,
}


def judged(case, metric, **gate):
    result = evalsheet.evaluate(case, gates=[{"metric": metric, **gate}], fail_on="never")
    assert result.passed == result.gates[0].passed
    return result.gates[0]


def by_site(rows=SITES):
    return repeated("site y_true y_pred", rows, slices=["site"])


@pytest.mark.parametrize(
    ("case", "metric", "keys", "value"),
    [
        (SCREEN, "recall", {}, 44 / 51),
        (SCREEN, "accuracy", {}, 212 / 220),
        (SCREEN | {"beta": 2}, "f_beta", {}, 220 / 249),
        (SCREEN, "recall", {"label": "negative"}, 168 / 169),
        (SCREEN, "recall", {"average": "macro"}, (44 / 51 + 168 / 169) / 2),
        (CLASSES, "recall", {}, (0.8 + 0.5 + 1) / 3),
        (CLASSES | {"averaging": "micro"}, "recall", {}, 15 / 20),
        (CLASSES, "precision", {"average": "weighted"}, (10 + 6 * 3 / 5 + 4 * 4 / 7) / 20),
        (CLASSES, "precision", {"label": "c"}, 4 / 7),
        (CLASSES | {"classes": {"a": "A", "b": "B", "c": "Cat"}}, "recall", {"label": "Cat"}, 1),
        (RIVALS, "recall", {}, 0.7),
        (RIVALS, "recall", {"model": "old"}, 0.77),
    ],
)
def test_min_and_max_turn_at_the_unrounded_value(case, metric, keys, value):
    limits = [("min", 0), ("min", 1e-9), ("max", 0), ("max", -1e-9)]
    gates = [{"metric": metric, **keys, side: value + step} for side, step in limits]
    outcomes = [True, False, True, False]
    if value == 1:  # a `max` of 1 could never fail, and is refused
        del gates[2], outcomes[2]
    results = evalsheet.evaluate(case, gates=gates).gates
    assert [gate.passed for gate in results] == outcomes
    assert results[0].value == pytest.approx(value, abs=1e-15)


@pytest.mark.parametrize(
    ("hits", "limit", "passes", "shown"),
    [
        (8_000_000, 0.8, True, "0.800"),
        (7_999_600, 0.8, False, "0.79996"),
        (7_999_999, 0.8, False, "0.7999999"),
        (8_504_500, 0.8504, True, "0.8505"),
        (8_496_000, 0.8498, False, "0.8496"),
    ],
)
def test_the_figure_shown_is_on_the_same_side_as_the_verdict(hits, limit, passes, shown):
    gate = judged(counts(hits, 1, 10**7 - hits, 1), "recall", min=limit)
    assert (gate.passed, gate.message) == (passes, f"It is {shown}.")


@given(st.integers(1, 10**6), st.integers(1, 10**6), st.integers(1, 9))
@example(hits=1, misses=2500, digits=4)
def test_a_reader_can_check_the_verdict_from_the_words(hits, misses, digits):
    limit = round(hits / (hits + misses), digits)
    gate = judged(counts(hits, 1, misses, 1), "recall", min=limit)
    shown, asked = (float(text.split()[-1].rstrip(".")) for text in (gate.message, gate.criterion))
    assert (asked, shown >= asked) == (limit, gate.passed)


@pytest.mark.parametrize(("side", "sign", "limit"), [("min", -1, 0.8), ("max", 1, 0.9)])
def test_the_bound_is_the_unfavourable_end_of_wilson_s_interval(side, sign, limit):
    z = 1.959964
    end = (44 + z * z / 2 + sign * z * math.sqrt(44 * 7 / 51 + z * z / 4)) / (51 + z * z)
    gate = judged(SCREEN, "recall", use="bound", **{side: limit})
    assert (gate.value, gate.passed) == (pytest.approx(end), False)
    assert gate.message == f"At that end, it is {end:.3f}."
    assert judged(SCREEN, "recall", **{side: limit}).passed


@pytest.mark.parametrize("limit", [{"min": 0}, {"max": 0.999}, {"min": 0, "use": "bound"}])
@pytest.mark.parametrize(
    ("metric", "reason"), [("precision", "never predicted"), ("roc_auc", "cannot be computed")]
)
def test_an_undefined_value_fails(metric, reason, limit):
    gate = judged(counts(0, 0, 10, 90), metric, **limit)
    assert (gate.value, gate.passed, reason in gate.message) == (None, False, True)


def test_one_failed_gate_fails_the_run_whatever_fail_on_says():
    gates = [{"metric": "recall", "min": limit} for limit in (0.8, 0.9)]
    assert not evalsheet.evaluate(SCREEN, gates=gates, fail_on="never").passed


@pytest.mark.parametrize(
    ("metric", "keys", "drop", "says"),
    [
        ("recall", {}, 0.07, "worse by 0.070"),
        ("specificity", {}, 0, "unchanged"),
        ("recall", {"average": "macro"}, 0.035, "worse by 0.035"),
        ("precision", {"label": 0}, 250 / 296 - 250 / 310, "worse by 0.038"),
        ("lr_plus", {}, 0.07 * 6, "worse by 0.420"),
        ("lr_minus", {}, 0.07 * 6 / 5, "worse by 0.084"),  # lower is better
    ],
)
def test_max_drop_is_in_the_metric_s_own_direction(metric, keys, drop, says):
    gate = judged(RIVALS, metric, max_drop=drop + 0.001, **keys)
    assert (gate.value, gate.passed, gate.message) == (pytest.approx(drop), True, f"It is {says}.")
    assert judged(RIVALS, metric, max_drop=drop, **keys).passed
    assert not judged(RIVALS, metric, max_drop=drop - 1e-9, **keys).passed


def test_a_negative_max_drop_asks_for_a_gain():
    gate = judged(RIVALS | {"baseline": "new"}, "recall", model="old", max_drop=-0.05)
    assert (gate.passed, gate.message) == (True, "It is better by 0.070.")
    assert gate.criterion == "Recall for “old” at least 0.05 better than “new”"


@pytest.mark.parametrize(
    ("metric", "end", "sign"), [("recall", "low", -1), ("log_loss", "high", 1)]
)
def test_a_drop_s_bound_is_the_worse_end_of_the_paired_interval(metric, end, sign):
    rows = {(1, 0.6, 0.9): 80, (1, 0.4, 0.7): 20, (0, 0.4, 0.1): 100}
    test = pa.table(table("y_true new old", rows))
    entries = [{"name": n, "test": test, "columns": {"score": n}} for n in ("new", "old")]
    gates = [{"metric": metric, "max_drop": 0.9, "use": use} for use in ("estimate", "bound")]
    result = evalsheet.evaluate({"predictions": entries, "gates": gates})
    loss = (80 * math.log(0.9 / 0.6) + 20 * math.log(0.7 / 0.4) + 100 * math.log(0.9 / 0.6)) / 200
    estimate, bound = (gate.value for gate in result.gates)
    difference = next(row for row in result.differences if row.metric == metric)
    assert estimate == pytest.approx({"recall": 0.2, "log_loss": loss}[metric])
    assert bound == sign * getattr(difference, end) > estimate


@pytest.mark.parametrize(
    ("old", "use", "value"),
    [
        ((45, 1, 6, 168), "estimate", 1 / 51),
        ((45, 1, 6, 168), "bound", None),
        ((45, 1, 7, 168), "estimate", None),
    ],
)
def test_counts_give_a_drop_only_on_as_many_rows_and_without_an_interval(old, use, value):
    entries = [SCREEN["predictions"][0], counts(*old)["predictions"][0] | {"name": "old"}]
    gate = judged({"predictions": entries}, "recall", max_drop=0.5, use=use)
    assert (gate.value, gate.passed) == (pytest.approx(value), value is not None)


def test_no_drop_is_judged_across_different_rows():
    entries = [
        {"name": name, "test": pa.table(table("id y_true y_pred", {(name, 1, 1): 1}))}
        for name in ("new", "old")
    ]
    gate = judged({"predictions": entries}, "recall", max_drop=0.9)
    assert (gate.passed, "needs the baseline's rows" in gate.message) == (False, True)


def test_every_slice_must_pass():
    gate = judged(by_site(), "recall", min=0.8, slice="site")
    assert judged(by_site(), "recall", min=0.8).passed
    assert (gate.value, gate.passed, gate.message) == (
        0.5,
        False,
        "It fails where site = b (0.500).",
    )
    assert gate.not_judged == ["site = healthy", "site = tiny"]
    assert gate.criterion == "Recall at least 0.8 in every slice of site"


@pytest.mark.parametrize(
    ("metric", "keys", "worst", "unjudged"),
    [
        ("recall", {"min": 0.5}, "b (0.500)", 2),
        ("recall", {"max": 0.95}, "a (0.950)", 2),
        ("recall", {"min": 0.3, "use": "bound"}, "b (0.352)", 2),
        ("recall", {"min": 0.75, "label": 0}, "healthy (0.750)", 1),
        ("specificity", {"min": 0.75}, "healthy (0.750)", 1),
        ("accuracy", {"min": 0.75}, "healthy (0.750)", 1),
        ("precision", {"min": 0.5, "average": "micro"}, "healthy (0.750)", 1),
    ],
)
def test_slices_are_judged_where_they_have_the_rows(metric, keys, worst, unjudged):
    gate = judged(by_site(), metric, slice="site", **keys)
    assert (gate.passed, gate.message) == (True, f"The worst slice is site = {worst}.")
    assert len(gate.not_judged) == unjudged


def test_a_gate_with_no_slice_to_judge_fails():
    gate = judged(by_site() | {"min_slice_rows": 1000}, "recall", min=0, slice="site")
    assert (gate.value, gate.passed, len(gate.not_judged)) == (None, False, 4)


def test_a_slice_whose_class_is_never_predicted_fails_on_precision():
    gate = judged(by_site(SITES | {("c", 1, 0): 10}), "precision", min=0, slice="site")
    assert (gate.passed, gate.message) == (False, "It fails where site = c (undefined).")


@pytest.mark.parametrize("use", ["estimate", "bound"])
def test_a_drop_in_one_slice_that_a_gain_in_another_hides(use):
    rows = {(1, 1, 1, s): 80 for s in "ab"} | {(1, 1, 0, "a"): 20, (1, 0, 1, "b"): 20}
    test = pa.table(table("y_true new old site", rows))
    entries = [{"name": n, "test": test, "columns": {"prediction": n}} for n in ("new", "old")]
    case = {"predictions": entries, "slices": ["site"]}
    assert judged(case, "recall", max_drop=0.1, use=use).passed
    gate = judged(case, "recall", max_drop=0.1, slice="site", use=use)
    assert gate.message.startswith("It fails where site = b (worse by 0.2")
    assert (gate.value == pytest.approx(0.2)) == (use == "estimate")


@pytest.mark.parametrize(
    ("case", "gate", "message"),
    [
        (SCREEN, {"metric": "recal", "min": 0}, "Did you mean “recall”"),
        (SCREEN, {"metric": "recall"}, "exactly one of"),
        (SCREEN, {"metric": "recall", "min": 0, "max": 1}, "exactly one of"),
        (SCREEN, {"metric": "recall", "min": 0, "slice": "site"}, "under `slices`"),
        (SCREEN, {"metric": "recall", "max_drop": 0}, "another model"),
        (CLASSES, {"metric": "recall", "min": 0, "label": "d"}, "“d”"),
        (CLASSES, {"metric": "recall", "min": 0, "label": "a", "average": "macro"}, "not both"),
        (RIVALS, {"metric": "recall", "min": 0, "model": "nwe"}, "Did you mean “new”"),
        (RIVALS, {"metric": "recall", "max_drop": 0, "model": "old"}, "another model"),
        (RIVALS, {"metric": "selection_rate", "max_drop": 0}, "no better direction"),
    ],
)
def test_a_gate_that_could_never_be_judged_is_refused(case, gate, message):
    with pytest.raises(evalsheet.EvalsheetError, match=message):
        evalsheet.evaluate(case, gates=[gate])


@pytest.mark.parametrize(
    ("gate", "advice"),
    [
        ({"metric": "recall", "min": 85}, "write 0.85"),
        ({"metric": "recall", "max_drop": 1}, "write 0.01"),
        ({"metric": "ece", "max": 1}, "write 0.01"),
        ({"metric": "brier", "max": 10}, "write 0.1"),
        ({"metric": "map", "min": 0.5}, "detection task"),
        ({"metric": "recall", "threshold": 0.5}, "`min`"),
    ],
)
def test_a_gate_that_ignores_the_model_is_refused(gate, advice):
    two = [{"name": name, "test": "unread.csv"} for name in "ab"]
    with pytest.raises(evalsheet.EvalsheetError, match=advice):
        evalsheet.evaluate(predictions=two, gates=[gate])


def test_a_gate_on_another_model_names_it():
    two = [{"name": name, "counts": {"tp": 1, "fp": 1, "fn": 1, "tn": 1}} for name in "ab"]
    evaluation = evalsheet.evaluate(
        predictions=two, gates=[{"metric": "recall", "min": 0.9, "model": "b"}]
    )
    assert evaluation.gates[0].criterion == "Recall for “b” at least 0.9"

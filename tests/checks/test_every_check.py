"""Each check fires on one case, with figures worked out by hand, and passes on another."""

import json

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.checks.data import Binary, config
from evalsheet.checks import CHECKS
from tests.checks.cases import counts, finding, labels, models, repeated, scores, table

SOUND = counts(90, 10, 10, 110)
CALIBRATED = config(Binary(300, 0.4, 2.5).draw(np.random.default_rng(0)))
EVEN = {("a", "a"): 90, ("a", "b"): 10, ("b", "b"): 90, ("b", "c"): 10, ("c", "c"): 100}
FAILED_CLASS = {("a", "a"): 880, ("a", "b"): 20, ("b", "a"): 20, ("b", "b"): 70, ("c", "a"): 12}
RARE = {(1, 0.8): 90, (1, 0.1): 10, (0, 0.8): 495, (0, 0.1): 9405}
TIMID = {(1, 0.9): 50, (1, 0.4): 50, (0, 0.1): 100}
AGREED = {(1, 1, 1): 140, (1, 0, 0): 38, (0, 0, 0): 250, (0, 1, 1): 50}
COSTS = {"false_positive": 1, "false_negative": 10}


def patients(*validation):
    def rows(groups, offset):
        return {"g": groups, "y_true": [1, 0, 1], "y_score": np.array([0.8, 0.2, 0.6]) + offset}

    return config(rows(["p", "q", "r"], 0), rows(list(validation), 0.01), columns={"group": "g"})


def sites(hits, misses):
    a = {("a", 1, 1): 180, ("a", 1, 0): 20, ("a", 0, 0): 200}
    b = {("b", 1, 1): hits, ("b", 1, 0): misses, ("b", 0, 0): 900}
    return repeated("site y_true y_pred", a | b, slices=["site"])


def folds(second):
    first = {(1, 1, 1): 9, (1, 0, 1): 1, (1, 1, 0): 1, (1, 0, 0): 40}
    return repeated("fold y_true y_pred", first | second, columns={"fold": "fold"})


def ranked(first_alone):
    rows = {(1, 1, 1, 1): 100, (0, 0, 0, 0): 100, (1, 1, 1, 0): 40, (1, 1, 0, 0): first_alone}
    return models("a b c", rows)


def tagged(*predicted):
    rows = {"y_true": [["O", "B-LOC", "I-LOC"]], "y_pred": [list(predicted)]}
    return {"task": "spans", "predictions": pa.table(rows)}


def detected(lowest_score):
    """One of two objects is found, among 100 detections. It needs a place for its files."""

    def make(write):
        box = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9]}
        objects = [box | {"id": 1}, box | {"id": 2, "bbox": [50, 50, 9, 9]}]
        truth = {"images": [{"id": 1}], "categories": [{"id": 1, "name": "cat"}]}
        found = [box | {"score": score} for score in np.linspace(lowest_score, 1, 100)]
        return {
            "task": "detection",
            "truth": write("truth.json", json.dumps(truth | {"annotations": objects})),
            "predictions": write("found.json", json.dumps(found)),
        }

    return make


# By check: a config that it flags, what it then says, and a config that it passes.
CASES = {
    "test-set-tuning": (
        scores(TIMID, threshold="tune", tuning={"split": "test"}),
        "tuned on the test rows (`tuning.split: test`). As reported, F1 is 1.000.",
        scores(TIMID),
    ),
    "group-leakage": (patients("p", "q", "x"), "have 2 groups in common", patients("x", "y", "z")),
    "inverted-scores": (
        scores({(1, 0.1): 90, (1, 0.8): 10, (0, 0.9): 180, (0, 0.2): 20}),
        "ROC AUC is 0.010",
        scores({(1, 0.4): 3, (1, 0.6): 2, (0, 0.5): 5}),  # 0.4, but on ten rows
    ),
    "unknown-predictions": (
        labels({(0, 1): 95, (0, 2): 5, (1, 2): 97, (1, 1): 3, (2, 3): 100}),
        "In 100 predictions, counted as wrong, the label is not a class: “3”. Renaming the "
        "predicted labels, such as “3” to “2”, would raise accuracy from 0.010 to 0.973.",
        labels(EVEN),
    ),
    "invalid-tags": (
        tagged("O", "I-LOC", "I-LOC"),
        "1.000 by conlleval's rules and 0.000 by strict ones",
        tagged("O", "B-LOC", "O"),
    ),
    "detection-cap": (detected(0.5), "No detection scores under 0.500", detected(0.001)),
    "no-better-than-trivial": (
        counts(290, 680, 10, 20, domain="medical_screening"),
        "while always predicting “positive” scores 0.682",
        SOUND,
    ),
    "accuracy-f1-gap": (
        counts(10, 10, 10, 970),
        "Accuracy is 0.980, but F1 is 0.500. Always guessing the commonest class gives an "
        "accuracy of 0.980.",
        SOUND,
    ),
    "macro-weighted-divergence": (
        labels(FAILED_CLASS),
        "Macro F1 is 0.583 and weighted F1 is 0.942. The gap owes most to “c” (F1 0.000).",
        labels(EVEN),
    ),
    "hidden-class": (labels(FAILED_CLASS), "0.583, but it does far worse on “c”", labels(EVEN)),
    "micro-is-accuracy": (labels(EVEN, averaging="micro"), "micro F1 0.933", labels(EVEN)),
    "precision-recall-imbalance": (
        counts(30, 0, 70, 100),
        "arithmetic mean is 0.650, but their harmonic mean is 0.462",
        counts(50, 0, 50, 100),  # exactly half is not under half
    ),
    "majority-positive": (
        counts(70, 10, 10, 10),
        "is 80% of the rows. With “negative” as the positive class, F1 would be 0.500 and not "
        "0.875.",
        counts(50, 10, 10, 30),
    ),
    "cost-mismatch": (
        SOUND | {"costs": COSTS},
        "A miss costs 10 and a false alarm 1, while F1 weighs them alike.",
        SOUND | {"costs": COSTS, "beta": 2},
    ),
    "slice-gap": (
        sites(60, 40),
        "Where site = b, recall is 0.600, against 0.900 on the other rows. Its F1 is 0.750 "
        "against 0.889 overall",
        sites(8, 2),
    ),
    "fold-averaging": (
        folds({(2, 1, 0): 1, (2, 0, 0): 50}),
        "Pooled over 2 folds, F1 is 0.857. The mean of the folds is 0.450.",
        folds({(2, 1, 1): 9, (2, 1, 0): 2}),
    ),
    "unproven-improvement": (
        models("new old", AGREED | {(1, 1, 0): 12, (1, 0, 1): 10}),
        "differs from that of “old” by +0.006",
        models("new old", AGREED | {(1, 1, 0): 40, (1, 0, 1): 10}),
    ),
    "best-of-many": (ranked(1), "above “a”. Its F1 differs from that of “b” by +0.004", ranked(40)),
    "small-sample": (counts(25, 5, 4, 500), "thin on “positive” (29 rows)", counts(25, 5, 5, 5)),
    "undefined-metric": (
        labels(FAILED_CLASS, classes=list("abcd")),
        "never predicts “c”, so its precision is undefined. The truth never holds “d”, so its "
        "recall is undefined.",
        labels(EVEN),
    ),
    "prevalence-shift": (
        counts(450, 25, 50, 475, prevalence=0.01),
        "is 50% of the test rows, against 1% expected in use",
        counts(3, 1, 1, 15, prevalence=0.1),  # twice as common, but on 20 rows
    ),
    "suspiciously-perfect": (counts(50, 0, 0, 50), "F1 is 1.000. Whether a feature", SOUND),
    "roc-hides-precision": (scores(RARE), "5.50 false alarms per hit", CALIBRATED),
    "default-threshold": (
        scores(TIMID),
        "F1 is 0.667 at the default threshold, and about 1.000",
        CALIBRATED,
    ),
    "coarse-scores": (scores(TIMID), "only 3 values over 200 rows", CALIBRATED),
    "miscalibration": (
        scores(TIMID),
        "Where the model says about 0.400, the truth is “1” in 100% of the rows.",
        CALIBRATED,
    ),
}


@pytest.fixture
def outcome(write):
    return lambda case, check: finding(case(write) if callable(case) else case, check)


def test_every_registered_check_has_its_cases():
    assert set(CASES) == set(CHECKS)


@pytest.mark.parametrize("check", CASES)
def test_it_fires(outcome, check):
    case, says, _ = CASES[check]
    found = outcome(case, check)
    assert found.status == "flagged"
    assert says in found.message
    assert any(isinstance(value, int | float) for value in found.evidence.values())


@pytest.mark.parametrize("check", CASES)
def test_it_stays_quiet(outcome, check):
    assert outcome(CASES[check][2], check).status == "passed"


@pytest.mark.parametrize(
    ("check", "case", "needs"),
    [
        ("test-set-tuning", SOUND, "scores"),
        ("group-leakage", CALIBRATED, "`columns.group`"),
        ("inverted-scores", scores({(1, 0.2): 5}), "more than one class"),
        ("no-better-than-trivial", counts(0, 0, 0, 9), "undefined"),
        ("accuracy-f1-gap", counts(0, 0, 0, 9), "undefined"),
        ("hidden-class", counts(1, 1, 1, 1), "at least 10 rows"),
        ("precision-recall-imbalance", counts(0, 0, 5, 5), "undefined"),
        ("majority-positive", labels(EVEN), "binary"),
        ("cost-mismatch", SOUND, "`costs`"),
        ("slice-gap", SOUND, "`slices`"),
        ("slice-gap", repeated("s y_true y_pred", {("a", 1, 1): 50}, slices=["s"]), "other rows"),
        ("fold-averaging", folds({}), "two folds"),
        ("unproven-improvement", SOUND, "another model"),
        ("unproven-improvement", models("a b", AGREED, baseline="a"), "is the baseline"),
        ("best-of-many", models("a b", AGREED), "three models"),
        ("prevalence-shift", SOUND, "`prevalence`"),
        ("suspiciously-perfect", counts(50, 0, 0, 49), "100 rows"),
        ("roc-hides-precision", SOUND, "scores"),
        ("default-threshold", SOUND, "scores"),
        ("coarse-scores", scores({(1, 0.9): 50, (0, 0.1): 49}), "100 rows"),
        ("miscalibration", scores(TIMID, score_type="rank", threshold=0.3), "probabilities"),
    ],
)
def test_what_cannot_be_checked_says_why(check, case, needs):
    found = finding(case, check)
    assert (found.status, needs in found.message) == ("not_checked", True)


@pytest.mark.parametrize(
    ("check", "case", "severity"),
    [
        ("macro-weighted-divergence", counts(10, 10, 10, 970), "note"),
        ("macro-weighted-divergence", counts(10, 10, 10, 970, averaging="macro"), "warning"),
        ("precision-recall-imbalance", counts(30, 0, 70, 100), "note"),
        ("precision-recall-imbalance", counts(30, 0, 70, 100, beta=0.5), "note"),
        ("precision-recall-imbalance", counts(30, 0, 70, 100, beta=2), "warning"),
        ("precision-recall-imbalance", counts(30, 70, 0, 100, beta=0.5), "warning"),
        ("miscalibration", scores(TIMID), "note"),
        ("miscalibration", scores(TIMID, domain="medical_screening"), "warning"),
    ],
)
def test_severity_follows_the_headline_and_the_domain(check, case, severity):
    found = finding(case, check)
    assert (found.status, found.severity) == ("flagged", severity)


@pytest.mark.parametrize(
    ("averaging", "flatters"), [("macro", False), ("weighted", True), ("micro", True)]
)
def test_a_flattering_average_is_named(averaging, flatters):
    found = finding(labels(FAILED_CLASS, averaging=averaging), "macro-weighted-divergence")
    assert ("flattering" in found.message) == flatters


def test_a_hopeless_headline_hides_nothing():
    wrong = {("a", "b"): 100, ("b", "c"): 100, ("c", "a"): 97, ("c", "c"): 3}
    assert finding(labels(wrong), "hidden-class").status == "passed"


def test_swapped_labels_are_found_where_one_class_is_rare():
    found = finding(counts(10, 880, 90, 20), "unknown-predictions")
    assert (found.status, found.evidence["renamed"]) == ("flagged", pytest.approx(0.97))


def test_a_model_that_flags_everything_is_not_mislabelled():
    assert finding(counts(100, 900, 0, 0), "unknown-predictions").status == "passed"


def test_one_inverted_class_among_good_ones():
    rows = {("a", 0.8, 0.1, 0.3): 50, ("b", 0.1, 0.8, 0.3): 50, ("c", 0.1, 0.1, 0.2): 50}
    case = repeated("y_true p_a p_b p_c", rows, columns={"score": "p_{class}"}, score_type="rank")
    assert finding(case, "inverted-scores").message.endswith("0.5 for “c” (0.000).")


@pytest.mark.parametrize("given", [{}, {"threshold": 0.5}])
def test_the_default_threshold_is_known_when_typed_and_no_better_one_is_given_away(given):
    found = finding(scores(TIMID, **given), "default-threshold")
    assert found.evidence == pytest.approx({"default": 2 / 3, "cross_fitted": 1, "gain": 1 / 3})


def test_tuning_for_cost_settles_the_mismatch():
    case = scores(
        TIMID, costs=COSTS, threshold="tune", tuning={"objective": "cost", "split": "test"}
    )
    assert finding(case, "cost-mismatch").status == "passed"


def test_a_class_that_is_rarer_in_validation_is_named():
    test = table("y_true y_pred", EVEN)
    validation = table("y_true y_pred", EVEN | {("c", "c"): 20})
    found = finding(config(test, validation), "prevalence-shift")
    assert found.message == "“c” is 33.3% of the test rows, against 9.1% in the validation rows."


def test_a_share_of_weight_is_not_called_a_share_of_rows():
    rows = {(1, 1, 9): 10, (0, 0, 1): 10}
    found = finding(repeated("y_true y_pred w", rows, columns={"weight": "w"}), "majority-positive")
    assert "90% of the rows by weight" in found.message


def test_a_fold_without_a_score_is_mentioned():
    found = finding(folds({(2, 0, 0): 50}), "fold-averaging")
    assert found.message.endswith("is 0.450. That takes 0 for 1 undefined fold.")


@pytest.mark.parametrize(("columns", "status"), [({}, "flagged"), ({"group": "g"}, "passed")])
def test_one_hard_patient_is_no_slice_gap(columns, status):
    rows = {(f"{site}{k}", site, 1, 1): 30 for site in "ab" for k in range(5)}
    case = repeated("g site y_true y_pred", rows | {("b9", "b", 1, 0): 30}, slices=["site"])
    assert finding(case | {"columns": columns}, "slice-gap").status == status


@pytest.mark.parametrize(("misses", "status"), [(1, "passed"), (8, "flagged")])
def test_one_row_of_a_class_does_not_make_a_slice_gap(misses, status):
    rest = {("x", c, c): 970 for c in "abc"} | {("x", c, d): 30 for c, d in ("ab", "bc", "ca")}
    rows = rest | {("y", "a", "a"): 500, ("y", "b", "b"): 500, ("y", "c", "a"): misses}
    case = repeated("site y_true y_pred", rows, slices=["site"], checks={"slice-gap": {"gap": 0.1}})
    assert finding(case, "slice-gap").status == status


def test_another_mix_of_classes_is_no_slice_gap():
    hard = {(site, "c", guess): 50 for site in "xy" for guess in "ca"}
    rows = hard | {("x", "a", "a"): 200, ("x", "b", "b"): 200}
    case = repeated("site y_true y_pred", rows, slices=["site"])
    assert finding(case, "slice-gap").status == "passed"

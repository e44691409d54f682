"""The four routes by which a threshold is found to have seen the test rows."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

import evalsheet
from benchmarks.checks.data import (
    MULTILABEL,
    Binary,
    config,
    labelled,
    multiclass,
    multilabel,
    optimum,
    side_by_side,
)
from evalsheet.arrays import log_odds
from tests.checks.cases import finding, table

RANDOM = np.random.default_rng(7)
MODEL = Binary(150, 0.25, 1.5)
TEST, OTHER = MODEL.draw(RANDOM), MODEL.draw(RANDOM)
BEST, HONEST = optimum(TEST, 1), optimum(OTHER, 1)
LABELS, LABEL_TABLE = multilabel(RANDOM, 400, 1.5)
LABEL_BEST = {label: optimum(rows, 1) for label, rows in LABELS.items()}
LABEL_HONEST = {label: optimum(rows, 1) for label, rows in multilabel(RANDOM, 400, 1.5)[0].items()}
ON_TEST = {"threshold": "tune", "tuning": {"split": "test"}}


def tuning(*data, **keys):
    return finding(config(*data, **keys), "test-set-tuning")


def verdict(*data, **keys):
    """The route and the severity, or else the status."""
    found = tuning(*data, **keys)
    return (found.evidence["route"], found.severity) if found.status == "flagged" else found.status


def taken(rows, at):
    return {name: column[at] for name, column in rows.items()}


def mixed(shared):
    """Validation rows whose first few are the test's."""
    return {name: np.append(TEST[name][:shared], OTHER[name][shared:]) for name in TEST}


def cross_fitted_by_rows(rows):
    """Ten-fold cross-fitting done the slow way, as labels, over five shuffles."""
    labels = np.empty((5, len(rows["y_true"])), int)
    for seed, line in enumerate(labels):
        fold = np.random.default_rng(seed).permutation(len(line)) % 10
        for k in range(10):
            rest = rows["y_score"][fold != k]
            best = optimum(taken(rows, fold != k), 1)
            line[fold == k] = rows["y_score"][fold == k] >= (best + rest[rest < best].max()) / 2
    return np.tile(rows["y_true"], 5), labels.ravel()


def test_tuning_on_the_test_split_gives_the_leaked_and_the_honest_score():
    found = tuning(TEST, **ON_TEST)
    leaked, honest = found.evidence["reported"], found.evidence["cross_fitted"]
    assert (found.evidence["route"], found.severity) == ("a", "error")
    assert leaked == pytest.approx(f1_score(TEST["y_true"], TEST["y_score"] >= BEST))
    assert honest == pytest.approx(f1_score(*cross_fitted_by_rows(TEST)), abs=0.012)
    assert f"F1 is {leaked:.3f}" in found.message
    assert f"it is {honest:.3f}" in found.message


def test_cross_fitting_removes_the_optimism():
    random, model = np.random.default_rng(0), Binary(20, 0.1, 1.5)
    population, errors = Binary(5000, 0.1, 1.5).draw(random), []
    for _ in range(60):
        result = evalsheet.evaluate(config(model.draw(random), **ON_TEST))
        truth = f1_score(population["y_true"], population["y_score"] >= result.thresholds[0].value)
        evidence = result.findings[0].evidence
        errors.append([evidence["reported"] - truth, evidence["cross_fitted"] - truth])
    leaked, honest = np.mean(errors, axis=0)
    assert leaked > 0.05
    assert abs(honest) < 0.03


def test_the_honest_score_follows_the_weights():
    weights = np.where(TEST["y_true"], 1.0, 4.0)
    found = tuning(TEST | {"w": weights}, columns={"weight": "w"}, **ON_TEST)
    assert found.evidence["reported"] - 0.06 < found.evidence["cross_fitted"]
    assert found.evidence["cross_fitted"] < found.evidence["reported"] < 0.5


def test_under_a_macro_headline_the_score_is_named_as_one_class_s():
    assert "As reported, F1 of “1” is" in tuning(TEST, averaging="macro", **ON_TEST).message


def test_rows_of_one_class_have_no_honest_score():
    assert tuning(taken(TEST, TEST["y_true"] == 1), **ON_TEST).evidence == {"route": "a"}


IDS = np.arange(600)
SORTED = [taken(rows, np.argsort(rows["y_true"], kind="stable")) for rows in (TEST, OTHER)]


def rounded(rows, digits):
    return rows | {"y_score": rows["y_score"].round(digits)}


@pytest.mark.parametrize(
    ("test", "validation"),
    [
        pytest.param(TEST, TEST, id="same"),
        pytest.param(TEST, taken(TEST, IDS[::-1]), id="shuffled"),
        pytest.param(TEST, TEST | {"y_score": TEST["y_score"].astype("f4")}, id="single precision"),
        pytest.param(TEST, taken(TEST, IDS[:100]), id="subset"),
        pytest.param(TEST, mixed(30), id="some rows"),
        pytest.param(
            TEST | {"id": IDS}, mixed(2) | {"id": np.where(IDS < 2, IDS, IDS + 600)}, id="two ids"
        ),
        pytest.param(
            TEST | {"id": IDS}, rounded(TEST, 2) | {"id": IDS}, id="ids with other scores"
        ),
    ],
)
def test_validation_rows_that_are_test_rows(test, validation):
    assert verdict(test, validation, threshold="tune") == ("b", "error")


@pytest.mark.parametrize(
    ("test", "validation"),
    [
        pytest.param(TEST, OTHER, id="apart"),
        pytest.param(TEST | {"id": IDS}, OTHER | {"id": IDS}, id="ids restart"),
        pytest.param(*(rows | {"id": IDS} for rows in SORTED), id="and are sorted by class"),
        pytest.param(rounded(TEST, 1), rounded(OTHER, 1), id="few scores"),
        pytest.param(rounded(TEST, 3), rounded(OTHER, 3), id="scores that collide"),
    ],
)
def test_validation_rows_that_only_look_like_them(test, validation):
    assert verdict(test, validation, threshold="tune") == "passed"


def test_the_same_file_named_twice(run):
    text = "y_true,y_score\n1,.9\n0,.2\n1,.6\n"
    result = run(
        "predictions: [{test: a.csv, validation: a.csv, threshold: tune}]", {"a.csv": text}
    )
    assert not result.passed
    assert "the validation rows are the test rows" in result.findings[0].message


def test_an_overlap_beside_a_fixed_threshold_is_only_a_suspicion():
    found = tuning(TEST, mixed(100), threshold=0.3)
    assert (found.severity, found.evidence) == ("warning", {"route": "b"})
    assert verdict(TEST, mixed(100), threshold=0.5) == "passed"


@pytest.mark.parametrize("threshold", [BEST, round(BEST, 4), int(BEST * 1e4) / 1e4, round(BEST, 3)])
def test_a_typed_optimum_however_it_was_cut_short(threshold):
    found = tuning(TEST, threshold=threshold)
    assert (found.evidence["route"], found.severity) == ("c", "warning")
    assert found.evidence["cross_fitted"] < found.evidence["reported"]


def test_a_threshold_copied_from_an_earlier_report():
    tuned = evalsheet.evaluate(config(TEST, **ON_TEST)).thresholds[0].value
    assert verdict(TEST, threshold=round(tuned, 4)) == ("c", "warning")


@pytest.mark.parametrize(("beta", "name"), [(2, "F2"), (0.5, "F0.5"), (None, "Youden's index")])
def test_the_optimum_of_another_objective(beta, name):
    rows = Binary(1000, 0.1, 1.5).draw(np.random.default_rng(0))
    assert f"optimum for {name}," in tuning(rows, threshold=round(optimum(rows, beta), 5)).message


def test_a_typed_optimum_of_logits():
    logits = TEST | {"y_score": log_odds(TEST["y_score"])}
    typed = round(optimum(logits, 1), 4)
    assert verdict(logits, threshold=typed, score_type="logit") == ("c", "warning")


@pytest.mark.parametrize("which", [0, 1])
def test_either_of_two_tied_optima(which):
    # F1 is 2/3 both after the first 60 rows and after the first 240.
    truth = np.repeat([1, 0, 1, 0], [60, 120, 60, 140])
    rows = {"y_true": truth, "y_score": np.linspace(0.99, 0.01, 380)}
    tied = rows["y_score"][[59, 239]]
    assert {f1_score(rows["y_true"], rows["y_score"] >= own) for own in tied} == {2 / 3}
    assert "optimum for F1" in tuning(rows, threshold=round(tied[which], 5)).message


@pytest.mark.parametrize("threshold", [round(HONEST, 4), round(BEST, 1), round(BEST, 2), 0.5])
def test_a_typed_threshold_that_proves_nothing(threshold):
    assert verdict(TEST, threshold=threshold) == "passed"


def test_reaching_the_optimum_s_score_is_not_enough():
    below = TEST["y_score"][TEST["y_score"] < BEST].max()
    assert verdict(TEST, threshold=round(0.8 * below + 0.2 * BEST, 7)) == "passed"


def test_among_few_distinct_scores_any_threshold_is_one_of_them():
    rows = TEST | {"y_score": (TEST["y_score"] * 7).round() / 7}
    assert verdict(rows, threshold=optimum(rows, 1)) == "passed"


def test_validation_rows_can_account_for_a_match():
    apart = table("y_true y_score", {(1, BEST + 1e-6): 30, (0, BEST - 1e-6): 90})
    assert verdict(TEST, apart, threshold=round(BEST, 4)) == "passed"
    assert verdict(labelled(TEST, BEST), apart) == "passed"
    assert verdict(TEST, TEST, threshold=round(BEST, 4)) == ("c", "warning")
    assert verdict(labelled(TEST, BEST), labelled(TEST, BEST)) == ("d", "warning")


def test_labels_cut_at_the_optimum():
    found = tuning(labelled(TEST, BEST))
    assert (found.evidence["route"], found.severity) == ("d", "warning")
    assert f"and {BEST:.4g}, which is the test rows' own optimum for F1" in found.message
    assert found.evidence["cross_fitted"] == tuning(TEST, **ON_TEST).evidence["cross_fitted"]


def test_the_optimum_is_exact_where_scores_are_too_many_to_keep():
    random, model = np.random.default_rng(0), Binary(20_000, 0.3, 1.5)
    rows = model.draw(random)
    best, honest = optimum(rows, 1), optimum(model.draw(random), 1)
    assert verdict(rows, threshold=round(best, 4)) == ("c", "warning")
    assert verdict(labelled(rows, best)) == ("d", "warning")
    assert verdict(labelled(rows, honest)) == "passed"


def test_labels_cut_at_the_weighted_optimum():
    rows, columns = TEST | {"w": np.linspace(0.1, 3, 600)}, {"weight": "w"}
    tuned = evalsheet.evaluate(config(rows, columns=columns, **ON_TEST)).thresholds[0].value
    assert verdict(labelled(rows, tuned), columns=columns) == ("d", "warning")


@pytest.mark.parametrize("threshold", [HONEST, 0.5, 0.0, 2.0])
def test_labels_cut_elsewhere(threshold):
    assert verdict(labelled(TEST, threshold)) == "passed"


def test_an_optimum_that_the_default_also_gives_is_no_evidence():
    rows = {"y_true": IDS < 300, "y_score": np.linspace(1, 0, 600)}
    assert verdict(labelled(rows, optimum(rows, 1))) == "passed"


def test_the_limits_on_chance_can_be_set():
    checks = {"test-set-tuning": {"typed_chance": 0, "implied_chance": 0}}
    assert verdict(TEST, threshold=BEST, checks=checks) == "passed"
    assert verdict(labelled(TEST, BEST), checks=checks) == "passed"


def test_without_one_threshold_there_is_nothing_to_check():
    assert verdict(TEST | {"y_pred": OTHER["y_true"]}) == "not_checked"
    classes = multiclass(np.random.default_rng(0), np.array([9, 9, 9]), 2)
    assert verdict(classes, columns={"score": "p_{class}"}) == "not_checked"


@pytest.mark.parametrize("average", ["macro", "micro", "weighted"])
def test_labels_tuned_on_the_test_split_are_scored_under_the_headline_s_average(average):
    result = evalsheet.evaluate(config(LABEL_TABLE, averaging=average, **MULTILABEL, **ON_TEST))
    found = result.findings[0]
    truth, labels = np.transpose([cross_fitted_by_rows(own) for own in LABELS.values()], (1, 2, 0))
    assert f"As reported, {average} F1" in found.message
    assert found.evidence["reported"] == pytest.approx(result.metric().value)
    expected = f1_score(truth, labels, average=average)
    assert found.evidence["cross_fitted"] == pytest.approx(expected, abs=0.01)


def test_one_threshold_for_all_labels_is_cross_fitted_as_one():
    pooled = {key: np.concatenate([own[key] for own in LABELS.values()]) for key in TEST}
    expected = f1_score(*cross_fitted_by_rows(pooled))
    tuned = {"threshold": "tune", "tuning": {"split": "test", "per_label": False}}
    for route, keys in (("a", tuned), ("c", {"threshold": round(optimum(pooled, 1), 4)})):
        found = tuning(LABEL_TABLE, **MULTILABEL, **keys)
        assert (found.evidence["route"], "As reported, micro F1" in found.message) == (route, True)
        assert found.evidence["cross_fitted"] == pytest.approx(expected, abs=0.008)


def test_labels_tuned_on_a_copy():
    assert verdict(LABEL_TABLE, LABEL_TABLE, threshold="tune", **MULTILABEL) == ("b", "error")


def test_the_one_label_with_a_copied_threshold_is_named():
    found = tuning(LABEL_TABLE, threshold=LABEL_HONEST | {"l2": LABEL_BEST["l2"]}, **MULTILABEL)
    assert found.message.startswith("For “l2”, the threshold equals")
    assert verdict(LABEL_TABLE, threshold=LABEL_HONEST, **MULTILABEL) == "passed"


def test_two_digits_are_evidence_when_every_label_matches():
    typed = {label: round(best, 2) for label, best in LABEL_BEST.items()}
    assert verdict(LABEL_TABLE, threshold=typed, **MULTILABEL) == ("c", "warning")


@pytest.mark.parametrize(
    ("cuts", "expected"), [(LABEL_BEST, ("d", "warning")), (LABEL_HONEST, "passed")]
)
def test_label_sets_imply_their_thresholds(cuts, expected):
    rows = side_by_side({label: labelled(own, cuts[label]) for label, own in LABELS.items()})
    columns = MULTILABEL["columns"] | {"prediction": "y_pred_{class}"}
    assert verdict(rows, task="multilabel", columns=columns) == expected

"""Cut-offs, waivers and `fail_on`, and what holds for every finding."""

import json
import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, chi2_contingency

import evalsheet
from benchmarks.checks.data import config
from benchmarks.checks.faults import FAULTS, LIMITS
from benchmarks.checks.sound import SOUND
from evalsheet.checks import CHECKS
from evalsheet.checks.analysis.chance import at_least, rates_differ, sum_exceeds, together
from tests.checks.cases import counts, finding, scores

NOTE, WARNING = counts(700, 10, 10, 300), counts(36, 2, 9, 403)
ERROR = scores({(1, 0.1): 90, (1, 0.8): 10, (0, 0.9): 180, (0, 0.2): 20})


@pytest.mark.parametrize(("gap", "status"), [(0.108, "flagged"), (0.109, "passed")])
def test_a_cut_off_can_be_set(gap, status):
    # Accuracy is 439 / 450 and F1 is 72 / 83: 0.10809 apart.
    case = WARNING | {"checks": {"accuracy-f1-gap": {"gap": gap}}}
    assert finding(case, "accuracy-f1-gap").status == status


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"checks": {"small-samples": {"rows": 5}}}, "Did you mean “small-sample”"),
        ({"checks": {"small-sample": {"row": 5}}}, "no setting “row”. Did you mean “rows”"),
        ({"checks": {"micro-is-accuracy": {"gap": 1}}}, "It has none"),
        ({"checks": {"small-sample": {"rows": -1}}}, "cannot be negative"),
        ({"waive": {"small-samples": "Pilot"}}, "Did you mean “small-sample”"),
        ({"waive": {"small-sample": " "}}, "needs a reason"),
        ({"waive": {"small-sample": None}}, "needs a reason"),
    ],
)
def test_a_bad_setting_is_refused_before_any_file_is_read(keys, message):
    with pytest.raises(evalsheet.EvalsheetError, match=message):
        evalsheet.evaluate({"predictions": "absent.csv"} | keys)


@pytest.mark.parametrize(
    ("case", "failing"), [(NOTE, []), (WARNING, ["warning"]), (ERROR, ["error", "warning"])]
)
def test_fail_on(case, failing):
    levels = ("error", "warning", "never")
    assert [own for own in levels if not evalsheet.evaluate(case, fail_on=own).passed] == failing
    assert evalsheet.evaluate(case).passed == ("error" not in failing)


def test_only_the_subject_s_findings_fail_the_run():
    sound, faulty = (
        case["predictions"][0] | {"name": name} for name, case in (("a", NOTE), ("b", WARNING))
    )
    assert evalsheet.evaluate({"predictions": [sound, faulty]}, fail_on="warning").passed
    assert not evalsheet.evaluate({"predictions": [faulty, sound]}, fail_on="warning").passed


def test_a_waiver_keeps_the_finding_and_covers_nothing_else():
    waived = ERROR | {"waive": {"inverted-scores": "Known", "small-sample": "Unneeded"}}
    found, plain = finding(waived, "inverted-scores"), finding(ERROR, "inverted-scores")
    assert (found.status, found.waiver, found.message) == ("waived", "Known", plain.message)
    unneeded = finding(waived, "small-sample")
    assert (unneeded.status, unneeded.waiver) == ("passed", None)
    assert evalsheet.evaluate(waived).passed
    assert not evalsheet.evaluate(waived, fail_on="warning").passed


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_the_explanation_gives_every_default(check):
    numbers = {float(own) for own in re.findall(r"\d+(?:\.\d+)?", check.note.detects)}
    assert set(check.settings.values()) <= numbers


def assert_sensible(case):

    for found in evalsheet.evaluate(case).findings:
        assert re.fullmatch(r"[A-Z“].*\.", found.message)
        assert not re.search(r"\b(nan|inf|None)\b|np\.|  | \.", found.message)
        json.dumps(found.evidence, allow_nan=False)


@given(st.tuples(*[st.sampled_from([0, 1, 200, 10**12])] * 4).filter(any), st.booleans())
def test_any_counts_give_sensible_findings(cells, at_zero):
    zeros = {name: dict.fromkeys(check.settings, 0) for name, check in CHECKS.items()}
    keys = {"prevalence": 0.1, "costs": {"false_positive": 3, "false_negative": 1}}
    assert_sensible(counts(*cells, checks=zeros if at_zero else {}, **keys))


SCORE = st.sampled_from([0.0, 0.3, 0.5, 0.7123, 1.0])
ROW = st.tuples(
    st.integers(0, 1), st.integers(0, 1), SCORE, st.sampled_from("ab"), st.integers(1, 9)
)


@given(
    st.lists(ROW, min_size=1, max_size=6),
    st.sampled_from([1, 60]),
    st.sets(
        st.sampled_from([("weight", "w"), ("group", "s"), ("fold", "s"), ("prediction", None)])
    ),
    st.sampled_from([None, 0.7123]),
    st.sampled_from(["binary", "macro", "micro"]),
    st.booleans(),
)
def test_any_rows_give_sensible_findings(rows, times, columns, threshold, averaging, validated):
    names = ("y_true", "y_pred", "y_score", "s", "w")
    test = dict(zip(names, map(list, zip(*rows * times, strict=True)), strict=True))
    if min(test["y_score"]) >= 0.5:  # beside labels, such a score is refused as a confidence
        columns = columns | {("prediction", None)}
    keys = {"columns": dict(columns), "threshold": threshold, "averaging": averaging}
    assert_sensible(config(test, test if validated else None, slices=["s"], **keys))


@given(
    st.lists(st.tuples(*[st.integers(0, 1)] * 2, SCORE, SCORE), min_size=1, max_size=4),
    st.sampled_from([1, 60]),
    st.sampled_from([None, 0.7123, {"a": 0.3, "b": 0.7123}]),
    st.sampled_from(["macro", "weighted", "micro", "samples"]),
)
def test_any_label_sets_give_sensible_findings(rows, times, threshold, averaging):
    test = pa.table(list(zip(*rows * times, strict=True)), ["t_a", "t_b", "p_a", "p_b"])
    keys = {"columns": {"truth": "t_{class}", "score": "p_{class}"}, "threshold": threshold}
    assert_sensible({"predictions": test, "task": "multilabel", "averaging": averaging} | keys)


def test_the_benchmark_plants_a_fault_for_every_check_of_classification():
    wanted = {name for name, check in CHECKS.items() if "binary" in check.tasks}
    assert {check for check, _ in FAULTS.values()} == wanted


@pytest.mark.parametrize("title", [*FAULTS, *SOUND, *LIMITS])
def test_the_benchmark_s_scenarios_give_sensible_findings(title):
    assert_sensible((FAULTS | SOUND | LIMITS)[title][1](np.random.default_rng(0)))


@given(st.integers(0, 50), st.integers(0, 50), st.floats(0.01, 0.99))
def test_the_bound_is_never_under_the_binomial_tail(successes, failures, chance):
    trials = successes + failures
    exact = binom.sf(successes - 1, trials, chance)
    assert at_least(successes, trials, chance) >= exact * (1 - 1e-9)


@given(*[st.integers(1, 500)] * 4)
def test_the_g_test_equals_scipy_s(a, b, c, d):
    expected = chi2_contingency([[a, b], [c, d]], correction=False, lambda_="log-likelihood").pvalue
    assert rates_differ(a / (a + b), a + b, c / (c + d), c + d) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("errors", [45, 55, 70])
def test_equal_samples_add_up_to_a_binomial(errors):
    found = sum_exceeds(np.full(3, errors / 300), np.full(3, 0.1), np.full(3, 100))
    assert binom.sf(errors, 300, 0.1) < found < binom.sf(errors - 1, 300, 0.1)


def test_thousands_of_labels_do_not_overflow():
    assert together([1.0] * 5000) == pytest.approx(1)
    assert together([0.01] * 5000) == 0

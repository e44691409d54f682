"""Evaluations with a planted fault, and cases that show where the checks' reach ends."""

from dataclasses import replace

import numpy as np

from benchmarks.checks.data import (
    MULTILABEL,
    Binary,
    any_domain,
    config,
    labelled,
    multiclass,
    multilabel,
    multilabel_labels,
    optimum,
    paired,
    rivals,
    scenario,
    with_slices,
)
from evalsheet.arrays import log_odds, sigmoid

FAULTS, LIMITS = {}, {}


def tuned_on_test(random, model=None):
    """The test rows, their optimum for one of four usual objectives, and any domain."""
    test = (model or Binary.tunable(random)).draw(random)
    return test, optimum(test, random.choice([1, 1, 2, 0.5, None])), any_domain(random)


TUNING = "test-set-tuning"


@scenario(FAULTS, "(a) `tuning.split: test`", TUNING)
def split_is_test(random):
    return config(Binary.tunable(random).draw(random), threshold="tune", tuning={"split": "test"})


def overlapping(random, share, digits, ids):
    model = Binary.tunable(random)
    test, validation = model.draw(random), model.draw(random)
    size = len(test["y_true"])
    if ids:
        test["id"], validation["id"] = np.arange(size), np.arange(size) + size
    copied, order = random.random(size) < share, random.permutation(size)
    validation = {k: np.where(copied, test[k], validation[k])[order] for k in test}
    for rows in (test, validation):
        rows["y_score"] = rows["y_score"].round(digits)
    return config(test, validation, threshold="tune")


@scenario(FAULTS, "(b) The validation rows are a shuffled copy", TUNING)
def shuffled_copy(random):
    return overlapping(random, 1, random.choice([2, 6]), ids=False)


@scenario(FAULTS, "(b) 5% of the rows are shared, with ids", TUNING)
def shared_ids(random):
    return overlapping(random, 0.05, random.choice([2, 6]), ids=True)


@scenario(FAULTS, "(b) 10% of the rows are shared, without ids", TUNING)
def shared_rows(random):
    return overlapping(random, 0.1, 6, ids=False)


@scenario(FAULTS, "(c) The optimum typed to four digits, 100 positives", TUNING)
def typed_on_few(random):
    return typed(random, replace(Binary.tunable(random), positives=100))


@scenario(FAULTS, "(c) The same, 100 to 1,000 positives", TUNING)
def typed(random, model=None, digits=4):
    test, threshold, domain = tuned_on_test(random, model)
    return config(test, threshold=round(threshold, digits), domain=domain)


@scenario(FAULTS, "(c) The same, for each of 4 labels", TUNING)
def typed_for_labels(random):
    labels, table = multilabel(random, 500, random.uniform(1, 3.3))
    cuts = {label: round(optimum(own, 1), 4) for label, own in labels.items()}
    return config(table, threshold=cuts, **MULTILABEL)


@scenario(FAULTS, "(d) Labels cut at the optimum, 100 positives", TUNING)
def implied_on_few(random):
    return implied(random, replace(Binary.tunable(random), positives=100))


@scenario(FAULTS, "(d) The same, 100 to 1,000 positives", TUNING)
def implied(random, model=None):
    test, threshold, domain = tuned_on_test(random, model)
    return config(labelled(test, threshold), domain=domain)


@scenario(FAULTS, "(d) The same, for each of 4 labels", TUNING)
def implied_for_labels(random):
    labels, _ = multilabel(random, 500, random.uniform(1, 3.3))
    return multilabel_labels(random, labels, {k: optimum(own, 1) for k, own in labels.items()})


@scenario(LIMITS, "(c) The optimum typed to two digits", TUNING)
def typed_briefly(random):
    return typed(random, digits=2)


@scenario(LIMITS, "(d) Labels cut at the optimum, 100 positives, ROC AUC 0.998", TUNING)
def implied_when_near_perfect(random):
    return implied(random, Binary(100, 0.3, 4))


@scenario(LIMITS, "No fault: labels cut at another sample's optimum, 100 positives", TUNING)
def honest_labels_on_few(random):
    model = replace(Binary.tunable(random), positives=100)
    return config(labelled(model.draw(random), optimum(model.draw(random), 1)))


@scenario(LIMITS, "(b) 10% of the rows are shared, without ids, scores to two digits", TUNING)
def shared_rounded_rows(random):
    return overlapping(random, 0.1, 2, ids=False)


ORDINARY = Binary(300, 0.3, 2.5)


def plain(title, check, model, table=FAULTS, **keys):
    """A fault that lies in the model or the config alone."""
    scenario(table, title, check)(lambda random: config(model.draw(random), **keys))


def rescored(title, check, change, model=ORDINARY):
    @scenario(FAULTS, title, check)
    def make(random):
        test = model.draw(random)
        return config(test | {"y_score": change(test["y_score"])})


def classes(title, check, sizes, separation, rename=lambda labels: labels, **keys):
    @scenario(FAULTS, title, check)
    def make(random):
        test = multiclass(random, np.array(sizes), np.array(separation))
        return config({"y_true": test["y_true"], "y_pred": rename(test["y_pred"])}, **keys)


def rarely_last(codes):
    return np.where((codes == codes.max()) & (np.arange(len(codes)) % 10 > 0), 0, codes)


@scenario(FAULTS, "Rows split at random, 4 to a patient", "group-leakage")
def split_by_row(random):
    test, validation = (
        ORDINARY.draw(random) | {"g": random.integers(500, size=1000)} for _ in "tv"
    )
    return config(test, validation, threshold="tune", columns={"group": "g"})


rescored("The other class's score", "inverted-scores", lambda score: 1 - score, Binary(50, 0.3, 1))
rescored("Scores in five bands", "coarse-scores", lambda score: (4 * score).round() / 4)
rescored(
    "Log odds tripled", "miscalibration", lambda s: sigmoid(3 * log_odds(s)), Binary(300, 0.3, 1.5)
)
rescored("Odds a tenth of the true ones", "default-threshold", lambda s: s / (10 - 9 * s))
classes(
    "Two of 5 classes swapped", "unknown-predictions", [100] * 5, 3, np.array([1, 0, 2, 3, 4]).take
)
classes("Codes start at 1, not 0", "unknown-predictions", [100] * 3, 3, lambda codes: codes + 1)
classes(
    "A class of 100 rows is missed 9 times in 10", "hidden-class", [600, 300, 100], 3, rarely_last
)
classes("Two weak, rare classes", "macro-weighted-divergence", [900, 50, 50], [2, 1.5, 1.5])
classes("A micro headline", "micro-is-accuracy", [300, 100, 100], 3, averaging="micro")
classes("A class is never predicted", "undefined-metric", [100] * 3, 3, lambda codes: codes % 2)
plain("Scores of pure noise", "no-better-than-trivial", Binary(300, 0.3, 0.01), threshold=0.3)
plain("Accuracy 0.96, F1 0.44", "accuracy-f1-gap", Binary(100, 0.05, 2))
plain("Recall a third of precision", "precision-recall-imbalance", ORDINARY, threshold=0.97)
plain("70% positives", "majority-positive", Binary(140, 0.7, 2.5))
plain(
    "Misses cost 10 times more, F1",
    "cost-mismatch",
    ORDINARY,
    costs={"false_positive": 1, "false_negative": 10},
)
plain("20 positives", "small-sample", Binary(20, 0.3, 2.5))
plain("1% positives, ROC AUC 0.94", "roc-hides-precision", Binary(100, 0.01, 2.2))
plain("A feature gives the label away", "suspiciously-perfect", Binary(100, 0.3, 5.5))
plain("30% positives, 10% in use", "prevalence-shift", Binary(60, 0.3, 2.5), prevalence=0.1)


@scenario(FAULTS, "30% positives, 15% in validation, 500 rows each", "prevalence-shift")
def other_validation_prevalence(random):
    test, validation = Binary(150, 0.3, 2.5), Binary(75, 0.15, 2.5)
    return config(test.draw(random), validation.draw(random), threshold="tune")


def weak_slice(random, recall):
    """Site b, of eight, has about 180 of the 1,000 positives. Elsewhere, recall is 0.9."""
    test = with_slices(random, {"y_true": np.arange(3000) % 3 // 2})
    is_weak = (test["site"] == "b") & (test["y_true"] == 1)
    is_right = random.random(3000) < np.where(is_weak, recall, 0.9)
    return config(test | {"y_pred": test["y_true"] ^ ~is_right}, slices=["sex", "site"])


@scenario(FAULTS, "Recall 0.75 against 0.9, on 180 positives, among 10 slices", "slice-gap")
def clearly_weak_slice(random):
    return weak_slice(random, 0.75)


@scenario(FAULTS, "Macro recall 0.75 against 0.9, on 180 rows of 5 classes", "slice-gap")
def weak_slice_of_classes(random):
    test = with_slices(random, {"y_true": np.arange(1000) % 5})
    is_wrong = random.random(1000) > np.where(test["site"] == "b", 0.75, 0.9)
    return config(test | {"y_pred": (test["y_true"] + is_wrong) % 5}, slices=["sex", "site"])


@scenario(LIMITS, "Recall 0.83 against 0.9, on 180 positives, among 10 slices", "slice-gap")
def slightly_weak_slice(random):
    return weak_slice(random, 0.83)


def luckiest_first(random, number):
    def f1(entry):
        truth, flagged = entry["test"]["y_true"], entry["test"]["y_score"] >= 0.5
        return np.sum(truth * flagged) / np.sum(truth + flagged)

    return paired(sorted(rivals(random, ORDINARY, [2.5] * number), key=f1, reverse=True))


@scenario(FAULTS, "The luckier of 2 equal models", "unproven-improvement")
def luckier_of_two(random):
    return luckiest_first(random, 2)


@scenario(FAULTS, "The luckiest of 4 equal models", "best-of-many")
def luckiest_of_four(random):
    return luckiest_first(random, 4)


@scenario(FAULTS, "20 folds that share 40 positives", "fold-averaging")
def sparse_folds(random):
    test = Binary(40, 0.05, 2.5).draw(random)
    return config(test | {"fold": np.arange(800) % 20}, columns={"fold": "fold"})


plain(
    "A model on the cut-off, with accuracy about 0.1 above F1",
    "accuracy-f1-gap",
    Binary(100, 0.2, 2.74),
    LIMITS,
)

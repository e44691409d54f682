"""Checks on the rows themselves: how many there are, their labels, and their mix."""

import math
from typing import NamedTuple

import numpy as np

from evalsheet.checks.analysis.chance import rates_differ
from evalsheet.checks.analysis.renaming import best_renaming
from evalsheet.checks.case import Case
from evalsheet.checks.check import (
    COUNTED,
    EVERY_TASK,
    Outcome,
    check,
    flagged,
    flagged_if,
    not_checked,
    passed,
)
from evalsheet.metrics.catalogue import Ratio
from evalsheet.metrics.from_counts import CountMetrics
from evalsheet.metrics.measure import Measure
from evalsheet.tally.summary import Summary
from evalsheet.wording import counted, figure, listing, percent, quoted, quoted_listing

_PREVALENCE = Ratio((1, 0, 1, 0), (1, 1, 1, 1))
_LEAST_KAPPA = 0.3


class Prevalences(NamedTuple):
    """One class's share of the test rows and of others. The clearest shift sorts first."""

    are_alike: bool
    p_value: float
    test: float
    other: float
    code: int
    where: str


@check(
    "small-sample",
    "warning",
    title="Too few rows",
    cause="Thin evidence",
    detects="A class that counts in the headline has under {rows:g} rows.",
    why="With so few, one row more or less moves the score visibly, and the interval is wide.",
    remedy="Quote the interval with the figure, and gather more rows of that class.",
    tasks=EVERY_TASK,
)
def small_sample(case: Case, *, rows: float = 30) -> Outcome:
    problem, counts = case.problem, case.summary.outcomes.rows
    sizes, noun = counts.true.astype(int), case.instance
    is_binary = problem.averaging == "binary" and problem.positive is not None
    codes = [problem.positive] if is_binary else [k for k in np.argsort(sizes) if sizes[k]]
    small = {problem.labels[k]: int(sizes[k]) for k in codes if k is not None and sizes[k] < rows}
    if not codes:
        return not_checked("No class occurs in the truth.")
    if not small:
        return passed(f"Every class in the headline has at least {counted(rows, noun)}.")
    which = listing(f"{quoted(label)} ({counted(size, noun)})" for label, size in small.items())
    headline, span = case.headline, ""
    if headline.value is not None:
        span = f" The headline's interval is {figure(headline.low)} to {figure(headline.high)}."
    first = dict(list(small.items())[:20])
    return flagged(f"The test set is thin on {which}.{span}", rows=first, classes=len(small))


@check(
    "undefined-metric",
    "warning",
    title="A class is never predicted, or never occurs",
    cause="Thin evidence",
    detects="A class has no predictions, or no true rows.",
    why="Its precision or recall is then 0 / 0, and averages depend on what that is taken to be.",
    remedy="Check the labels and the threshold. The report's conventions say how it was counted.",
    tasks=COUNTED,
)
def undefined_metric(case: Case) -> Outcome:
    counts, classes = case.summary.outcomes.rows, case.problem.classes
    sizes = list(zip(classes, counts.true, counts.predicted, strict=False))  # not the unknown ones
    unpredicted = [label for label, true, predicted in sizes if true and not predicted]
    absent = [label for label, true, _ in sizes if not true]
    if not unpredicted and not absent:
        return passed("Every class occurs and is predicted.")
    seen = [
        f"{what} {quoted_listing(labels)}, so {'their' if len(labels) > 1 else 'its'} {metric} is "
        "undefined."
        for what, metric, labels in (
            ("The model never predicts", "precision", unpredicted),
            ("The truth never holds", "recall", absent),
        )
        if labels
    ]
    return flagged(" ".join(seen), never_predicted=len(unpredicted), never_true=len(absent))


@check(
    "unknown-predictions",
    "warning",
    title="Predicted labels do not match the truth's",
    cause="Mislabelled output",
    detects="Predicted labels that are in neither the truth nor `classes`, or a renaming of the "
    "predictions that would raise accuracy by {gain} or more.",
    why="The two columns probably use different codes, so the scores measure the mismatch.",
    remedy="Check how class codes map to names. evalsheet never renames predictions itself.",
    tasks=COUNTED,
)
def unknown_predictions(case: Case, *, gain: float = 0.1) -> Outcome:
    problem, cells, seen = case.problem, case.summary.cells, []
    wrong = case.summary.outcomes.rows.fp[len(problem.classes) :]
    if unknown := [label for label, rows in zip(problem.unknown, wrong, strict=True) if rows]:
        seen.append(
            f"In {counted(wrong.sum(), 'prediction')}, counted as wrong, the label is not a class: "
            f"{quoted_listing(unknown)}."
        )
        if problem.positive is not None:
            seen.append("Specificity and the negative predictive value count them as not flagged.")
    accuracy = case.value("accuracy")
    evidence = {"unknown_rows": int(wrong.sum()), "accuracy": accuracy}
    if cells and accuracy is not None and accuracy < 1 - gain:
        renaming = best_renaming(cells)
        luck = min(2 / math.sqrt(cells.total / len(problem.classes)), 0.6)
        # Renaming also lifts a model that mostly says one thing, but not above chance.
        if renaming.accuracy - accuracy >= max(gain, luck) and renaming.kappa >= _LEAST_KAPPA:
            old, new = (quoted(problem.labels[code]) for code in renaming.largest)
            evidence["renamed"] = renaming.accuracy
            seen.append(
                f"Renaming the predicted labels, such as {old} to {new}, would raise accuracy from "
                f"{figure(accuracy)} to {figure(renaming.accuracy)}."
            )
    if not seen:
        return passed("Every predicted label is a class.")
    return flagged(" ".join(seen), **evidence)


@check(
    "prevalence-shift",
    "warning",
    title="The test rows have another prevalence",
    cause="Unrepresentative rows",
    detects="The test prevalence differs from the validation rows' or from `prevalence`, beyond "
    "chance (at a level of {alpha}) and by over {ratio} times.",
    why="Precision, F scores and the best threshold all move with prevalence, so they will not "
    "carry over.",
    remedy="Test at the prevalence of use, or set `prevalence` and read the restated precision.",
)
def prevalence_shift(case: Case, *, ratio: float = 1.5, alpha: float = 0.005) -> Outcome:
    positive, expected = case.problem.positive, case.config.prevalence
    if case.validation is None and expected is None:
        return not_checked("It needs a `validation` file, or the `prevalence` expected in use.")
    ours = _prevalences(case, case.summary)
    codes = range(len(case.problem.classes)) if positive is None else [positive]
    others = [(k, expected, math.inf, "expected in use") for k in codes] if expected else []
    if case.validation:
        theirs = _prevalences(case, case.validation)
        others += [(k, theirs.value[k], theirs.size[k], "in the validation rows") for k in codes]
    pairs = []
    for code, other, size, where in others:
        own = float(ours.value[code])
        p_value = rates_differ(own, ours.size[code], other, size)
        is_shift = max(own, other) > ratio * min(own, other) and p_value * len(others) < alpha
        pairs.append(Prevalences(not is_shift, p_value, own, other, code, where))
    pair = min(pairs)
    seen = (
        f"{quoted(case.problem.labels[pair.code])} is {percent(pair.test)} of the test "
        f"rows{case.by_weight}, against {percent(pair.other)} {pair.where}."
    )
    return flagged_if(
        not pair.are_alike, seen, test=pair.test, other=pair.other, p_value=pair.p_value
    )


def _prevalences(case: Case, summary: Summary) -> Measure:
    return CountMetrics(summary.outcomes, case.problem, case.settings).by_class(_PREVALENCE)


@check(
    "suspiciously-perfect",
    "note",
    title="Suspiciously perfect",
    cause="Leakage",
    detects="The headline or ROC AUC is {score} or more, on at least {rows:g} rows.",
    why="Real tasks are rarely solved. A feature that gives the label away, or test rows seen in "
    "training, is the commoner cause.",
    remedy="Review the features and the split: predictions alone cannot show such leakage.",
    tasks=EVERY_TASK,
)
def suspiciously_perfect(case: Case, *, score: float = 0.999, rows: float = 100) -> Outcome:
    if case.summary.total < rows:
        noun = {"spans": "sentence", "detection": "image"}.get(case.problem.task, "row")
        size = counted(rows, noun)
        return not_checked(f"It needs {size}: on fewer, a perfect score is no surprise.")
    values = {
        case.headline_name: case.headline.value,
        case.averaged("roc_auc", "ROC AUC"): case.value("roc_auc"),
    }
    for name, value in values.items():
        if value is not None and value >= score:
            return flagged(
                f"The model's {name} is {figure(value)}. Whether a feature gives the label away "
                "cannot be seen from predictions.",
                value=value,
            )
    return passed("The model is not near perfect, which does not rule out leaking features.")

"""Checks on the rows themselves: how many there are, their labels, and their mix."""

import math

import numpy as np

from evalsheet.checks.case import Case
from evalsheet.checks.chance import rates_differ
from evalsheet.checks.check import (
    COUNTED,
    EVERY_TASK,
    Outcome,
    check,
    flagged,
    not_checked,
    passed,
)
from evalsheet.inputs.rows import Rows
from evalsheet.metrics.catalogue import Ratio
from evalsheet.metrics.from_counts import CountMetrics
from evalsheet.metrics.measure import Measure
from evalsheet.tally.summary import Summary
from evalsheet.wording import counted, figure, listing, percent, quoted, quoted_listing

_PREVALENCE = Ratio((1, 0, 1, 0), (1, 1, 1, 1))
_INSTANCES = {"spans": "span", "detection": "object"}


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
    sizes, noun = (counts.tp + counts.fn).astype(int), _INSTANCES.get(problem.task, "row")
    is_binary = problem.averaging == "binary" and problem.positive is not None
    codes = [problem.positive] if is_binary else [k for k in np.argsort(sizes) if sizes[k]]
    small = {problem.labels[k]: int(sizes[k]) for k in codes if k is not None and sizes[k] < rows}
    if not small:
        return passed(f"Every class in the headline has at least {counted(rows, noun)}.")
    which = listing(f"{quoted(label)} has {counted(size, noun)}" for label, size in small.items())
    headline, span = case.headline, ""
    if headline.value is not None:
        span = f" The headline's interval is {figure(headline.low)} to {figure(headline.high)}."
    first = dict(list(small.items())[:20])
    return flagged(f"The class {which}.{span}", rows=first, classes=len(small))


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
    unpredicted = [
        c for k, c in enumerate(classes) if counts.fn[k] and not counts.tp[k] + counts.fp[k]
    ]
    absent = [c for k, c in enumerate(classes) if not counts.tp[k] + counts.fn[k]]
    if not unpredicted and not absent:
        return passed("Every class occurs and is predicted.")
    seen = [
        f"Never {what}, so without a {metric}: {quoted_listing(labels)}."
        for what, metric, labels in (
            ("predicted", "precision", unpredicted),
            ("in the truth", "recall", absent),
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
def unknown_predictions(case: Case, *, gain: float = 0.2) -> Outcome:
    problem, cells, seen = case.problem, case.summary.cells, []
    wrong = case.summary.outcomes.rows.fp[len(problem.classes) :]
    if unknown := [label for label, rows in zip(problem.unknown, wrong, strict=True) if rows]:
        seen.append(
            f"{counted(wrong.sum(), 'prediction')} use a label that is not a class, and count as "
            f"wrong: {quoted_listing(unknown)}."
        )
    accuracy, renamed = case.value("accuracy"), None
    # Renaming can always reach what guessing the majority does, so it must beat that too.
    if cells and accuracy is not None and case.trivial and accuracy < 1 - gain:
        renamed = _renamed_accuracy(cells)
        luck = 2 / math.sqrt(cells.total / len(problem.classes))
        if renamed - max(accuracy, case.trivial.accuracy or 0) >= max(gain, min(luck, 0.6)):
            seen.append(
                f"Renaming the predicted labels would raise accuracy from {figure(accuracy)} "
                f"to {figure(renamed)}."
            )
    if not seen:
        return passed("Every predicted label is a class, and no renaming would help much.")
    return flagged(" ".join(seen), unknown_rows=wrong.sum(), accuracy=accuracy, renamed=renamed)


def _renamed_accuracy(cells: Rows) -> float:
    """Accuracy after giving each predicted label a class, the largest cells first."""
    assert cells.prediction is not None
    key = cells.truth.astype(np.int64) << 32 | cells.prediction
    pairs, cell = np.unique(key, return_inverse=True)
    weights = np.bincount(cell, cells.weights)
    classes, labels, right = set(), set(), 0.0
    for at in np.argsort(-weights)[:100_000].tolist():
        truth, prediction = divmod(int(pairs[at]), 2**32)
        if truth not in classes and prediction not in labels:
            classes.add(truth)
            labels.add(prediction)
            right += weights[at]
    return float(right / weights.sum())


@check(
    "prevalence-shift",
    "warning",
    title="The test rows have another prevalence",
    cause="Unrepresentative rows",
    detects="The test prevalence differs from the validation rows' or from `prevalence`, beyond "
    "chance and by over {ratio} times.",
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
    others = [(positive, expected, math.inf, "expected in use")] if expected else []
    if case.validation:
        theirs = _prevalences(case, case.validation)
        others += [(k, theirs.value[k], theirs.size[k], "in the validation rows") for k in codes]
    for code, other, size, where in others:
        assert code is not None
        own = float(ours.value[code])
        p_value = rates_differ(own, ours.size[code], other, size)
        if max(own, other) > ratio * min(own, other) and p_value * len(others) < alpha:
            return flagged(
                f"{quoted(case.problem.labels[code])} is {percent(own)} of the test rows, against "
                f"{percent(other)} {where}.",
                test=own,
                other=other,
                p_value=p_value,
            )
    return passed("No class is clearly more or less common in the test rows.")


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
        return not_checked(f"It needs {rows:g} rows: on fewer, a perfect score is no surprise.")
    values = {case.headline_name: case.headline.value, "ROC AUC": case.value("roc_auc")}
    for name, value in values.items():
        if value is not None and value >= score:
            return flagged(
                f"The model's {name} is {figure(value)}. Whether a feature gives the label away "
                "cannot be seen from predictions.",
                value=value,
            )
    return passed("The scores are not near perfect. That does not rule out leaking features.")

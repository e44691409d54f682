"""Checks on what the headline and the averages hide."""

import numpy as np

from evalsheet.checks.case import Case
from evalsheet.checks.check import COUNTED, Outcome, check, flagged, flagged_if, not_checked, passed
from evalsheet.metrics.catalogue import f_score
from evalsheet.wording import counted, figure, listing, percent, quoted

IMBALANCE = "Class imbalance"
_NO_HEADLINE = "The headline is undefined on these rows."


@check(
    "no-better-than-trivial",
    "warning",
    title="No better than a trivial rule",
    cause="Weak model",
    detects="The headline's interval does not clear what always-positive, always-majority or "
    "guessing scores.",
    why="An F score can look respectable with no model at all, above all if positives are common.",
    remedy="Improve the model or its threshold, or gather enough rows to show that it helps.",
)
def no_better_than_trivial(case: Case) -> Outcome:
    headline, trivial = case.headline, case.trivial
    if headline.low is None or trivial is None:
        return not_checked(_NO_HEADLINE)
    evidence = {"value": headline.value, "low": headline.low, "trivial": trivial.headline}
    seen = (
        f"The model's {case.headline_name} is {figure(headline.value)} ({figure(headline.low)} to "
        f"{figure(headline.high)}), while {trivial.rule} scores {figure(trivial.headline)}."
    )
    return flagged_if(headline.low <= trivial.headline, seen, **evidence)


@check(
    "accuracy-f1-gap",
    "warning",
    title="Accuracy hides a poor F1",
    cause=IMBALANCE,
    detects="Accuracy exceeds F1 (the positive class's, macro, or over spans) by {gap} or more.",
    why="Accuracy is dominated by the common class, so it stays high while the rare one is missed.",
    remedy="Quote the F score, with precision and recall, and not accuracy alone.",
    tasks=COUNTED,
)
def accuracy_f1_gap(case: Case, *, gap: float = 0.10) -> Outcome:
    accuracy, majority = case.value("accuracy"), case.trivial.accuracy if case.trivial else None
    f1 = case.card.find("f1", "binary") or case.card.find("f1", "macro")
    if case.tags:
        accuracy, majority = case.tags.accuracy, case.tags.majority
        f1 = case.card.find("f1", "micro")
    if accuracy is None or majority is None:
        return not_checked("It applies where each row has one label.")
    if f1 is None or f1.value is None:
        return not_checked("F1 is undefined: the positive class neither occurs nor is predicted.")
    name = {"binary": "F1", "micro": "span F1"}.get(f1.average or "", "macro F1")
    what, guess = ("Token accuracy", "tag") if case.tags else ("Accuracy", "class")
    evidence = {"accuracy": accuracy, "f1": f1.value, "majority_accuracy": majority}
    if accuracy - f1.value < gap - 1e-12:
        return passed(f"{what} is {figure(accuracy)} and {name} is {figure(f1.value)}.", **evidence)
    return flagged(
        f"{what} is {figure(accuracy)}, but {name} is {figure(f1.value)}. Always guessing "
        f"the commonest {guess} gives an accuracy of {figure(majority)}.",
        **evidence,
    )


@check(
    "macro-weighted-divergence",
    "warning",
    title="Macro and weighted F1 diverge",
    cause=IMBALANCE,
    detects="Macro and weighted F1 differ by {gap} or more. A note under a binary headline.",
    why="The weighted average follows the large classes, and the macro average counts each class "
    "alike. When they differ, either one alone hides how uneven the classes are.",
    remedy="Read the per-class table, and choose the average by whether rare classes matter.",
    tasks=COUNTED,
)
def macro_weighted_divergence(case: Case, *, gap: float = 0.05) -> Outcome:
    macro, weighted = (case.card.find("f1", average) for average in ("macro", "weighted"))
    if macro is None or weighted is None or macro.value is None or weighted.value is None:
        return not_checked("No class occurs in the truth.")
    evidence = {"macro": macro.value, "weighted": weighted.value}
    seen = f"Macro F1 is {figure(macro.value)} and weighted F1 is {figure(weighted.value)}."
    if abs(weighted.value - macro.value) < gap - 1e-12:
        return passed(seen, **evidence)
    behind = _behind_the_gap(case, macro.value, weighted.value)
    seen += f" The gap owes most to {_with_scores(behind, 'F1')}."
    averaging, own = case.problem.averaging, case.value("f1") or 0
    if averaging != "binary" and own > (macro.value + weighted.value) / 2:
        seen += f" The headline uses the {averaging} average, which is on the flattering side."
    return flagged(seen, "note" if averaging == "binary" else None, **evidence, classes=behind)


def _behind_the_gap(case: Case, macro: float, weighted: float) -> dict[str, float]:
    """The few classes that do most to set the two averages apart, with their F1."""
    counts, labels = case.summary.outcomes.counts, case.problem.labels
    f1, true = f_score(1)(counts), counts.true
    # Each class's part in the gap: its extra weight under macro, times its distance from the rest.
    part = np.nan_to_num((1 / np.sum(~np.isnan(f1)) - true / true.sum()) * (f1 - weighted))
    part *= np.sign(macro - weighted)
    return {labels[k]: f1[k] for k in np.argsort(-part)[:3] if part[k] >= part.max() / 2}


def _with_scores(scores: dict[str, float], name: str) -> str:
    return listing(f"{quoted(label)} ({name} {figure(score)})" for label, score in scores.items())


@check(
    "hidden-class",
    "warning",
    title="The average hides a failing class",
    cause=IMBALANCE,
    detects="A class with at least {rows:g} rows has under {share} of the headline's F score, "
    "and is over {gap} below it.",
    why="An average can be high while the model all but ignores a class.",
    remedy="Report that class beside the headline, or gate on it with `label`.",
    tasks=COUNTED,
)
def hidden_class(case: Case, *, rows: float = 10, share: float = 0.5, gap: float = 0.05) -> Outcome:
    headline, outcomes = case.headline.value, case.summary.outcomes
    if headline is None:
        return not_checked(_NO_HEADLINE)
    scores = f_score(case.settings.beta)(outcomes.counts)
    is_large, size = outcomes.rows.true >= rows, counted(rows, case.instance)
    is_hidden = is_large & (scores < min(share * headline, headline - gap))
    hidden = {case.problem.labels[k]: scores[k] for k in np.argsort(scores) if is_hidden[k]}
    if not is_large.any():
        return not_checked(f"It needs a class with at least {size}.")
    if not hidden:
        return passed(f"No class with at least {size} is far below the headline.")
    return flagged(
        f"The model's {case.headline_name} is {figure(headline)}, but it does far worse on "
        f"{_with_scores(hidden, case.f_name)}.",
        headline=headline,
        classes=dict(list(hidden.items())[:20]),
        hidden=len(hidden),
    )


@check(
    "micro-is-accuracy",
    "warning",
    title="The micro average is accuracy",
    cause=IMBALANCE,
    detects="The headline is a micro average, and each row has one label.",
    why="Each error is then one false positive and one miss, so micro precision, recall and every "
    "F score equal accuracy. Beta has no effect.",
    remedy="Use `averaging: macro`, or call the figure accuracy.",
)
def micro_is_accuracy(case: Case) -> Outcome:
    if case.problem.averaging != "micro" or case.problem.task == "multilabel":
        return passed("The headline is not a micro average of single labels.")
    value = case.headline.value
    message = f"The headline, {case.headline_name} {figure(value)}, is accuracy by another name."
    return flagged(message, accuracy=value)


@check(
    "precision-recall-imbalance",
    "warning",
    title="Precision and recall are far apart",
    cause="Operating point",
    detects="One is under {share} of the other. A warning if the weak one is what the domain "
    "favours, else a note.",
    why="One F score can stand for a balanced model or a lopsided one, which fail differently.",
    remedy="Quote both, and move the threshold if the weak side matters.",
    tasks=COUNTED,
)
def precision_recall_imbalance(case: Case, *, share: float = 0.5) -> Outcome:
    precision, recall, beta = case.value("precision"), case.value("recall"), case.settings.beta
    if precision is None or recall is None:
        return not_checked("Precision or recall is undefined on these rows.")
    seen = (
        f"The model's {case.averaged('precision', 'precision')} is {figure(precision)} and its "
        f"{case.averaged('recall', 'recall')} is {figure(recall)}."
    )
    if min(precision, recall) >= share * max(precision, recall) - 1e-12:
        return passed(seen, precision=precision, recall=recall)
    mean, harmonic = (precision + recall) / 2, 2 * precision * recall / (precision + recall)
    seen += (
        f" Their arithmetic mean is {figure(mean)}, but their harmonic mean is {figure(harmonic)}."
    )
    favoured = beta > 1 if recall < precision else beta < 1
    if favoured:
        seen += f" The weak side is the one that {case.f_name} favours."
    evidence = {"precision": precision, "recall": recall, "arithmetic": mean, "harmonic": harmonic}
    return flagged(seen, None if favoured else "note", **evidence)


@check(
    "majority-positive",
    "note",
    title="The positive class is the majority",
    cause=IMBALANCE,
    detects="More than {share} of the rows are positive, under a binary headline.",
    why="An F score ignores true negatives, so it comes easily for the common class.",
    remedy="Check that `positive` names the class that the model is meant to find.",
)
def majority_positive(case: Case, *, share: float = 0.6) -> Outcome:
    positive, counts = case.problem.positive, case.summary.outcomes.counts
    if positive is None or case.problem.averaging != "binary":
        return not_checked("It applies to a binary headline.")
    prevalence = counts.true[positive] / counts.true.sum()
    seen = (
        f"The positive class, {quoted(case.problem.labels[positive])}, is {percent(prevalence)} of "
        f"the rows{case.by_weight}."
    )
    if prevalence <= share:
        return passed(seen, prevalence=prevalence)
    other = f_score(case.settings.beta)(counts)[1 - positive]
    if not np.isnan(other):
        seen += (
            f" With {quoted(case.problem.labels[1 - positive])} as the positive class, "
            f"{case.f_name} would be {figure(other)} and not {figure(case.headline.value)}."
        )
    return flagged(seen, prevalence=prevalence, other_class=other)


@check(
    "cost-mismatch",
    "warning",
    title="Beta does not follow the costs",
    cause="Operating point",
    detects="One error costs at least {ratio} times the other, while beta is 1 or leans the other "
    "way, and the threshold is not tuned for cost.",
    why="The headline then rewards a balance of errors that the costs say is wrong.",
    remedy="Beta is not a cost ratio. Tune with `tuning: {objective: cost}`, and read the "
    "expected cost.",
)
def cost_mismatch(case: Case, *, ratio: float = 1.5) -> Outcome:
    costs, beta = case.config.costs, case.settings.beta
    if costs is None:
        return not_checked("It needs `costs`.")
    times = costs.false_negative / costs.false_positive
    leaning = "favours " + ("recall" if beta > 1 else "precision")
    seen = (
        f"A miss costs {costs.false_negative:,.10g} and a false alarm {costs.false_positive:,.10g}"
        f", while {case.f_name} {'weighs them alike' if beta == 1 else leaning}."
    )
    if case.config.tuning.objective == "cost" and case.decision.source in ("validation", "test"):
        return passed(f"{seen} The threshold is tuned for cost.", cost_ratio=times, beta=beta)
    mismatch = (times >= ratio and beta <= 1) or (times * ratio <= 1 and beta >= 1)
    return flagged_if(mismatch, seen, cost_ratio=times, beta=beta)

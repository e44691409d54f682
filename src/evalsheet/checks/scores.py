"""Checks on the scores: their direction, grain and calibration, and the default threshold."""

from evalsheet.checks.case import Case
from evalsheet.checks.check import Outcome, check, flagged, flagged_if, not_checked, passed
from evalsheet.metrics.calibration import bins_of
from evalsheet.metrics.catalogue import f_score
from evalsheet.metrics.operating import cross_fitted
from evalsheet.results import Severity
from evalsheet.tally.steps import POSITIVE
from evalsheet.tally.tally import TOP_CLASS
from evalsheet.wording import counted, figure, listing, percent, quoted

_NEEDS_SCORES = "It needs scores, and rows of more than one class."
_NEEDS_BINARY_SCORES = "It needs the scores of a binary task, and rows of both classes."


@check(
    "inverted-scores",
    "error",
    title="The scores point the wrong way",
    cause="Mislabelled output",
    detects="The whole interval of ROC AUC is under 0.5, and the value under {auc}.",
    why="Rows of the class get lower scores than the rest: the column probably belongs to "
    "another class.",
    remedy="Check `positive` and `columns.score`. evalsheet never flips scores itself.",
)
def inverted_scores(case: Case, *, auc: float = 0.45) -> Outcome:
    overall = case.card.main("roc_auc")
    if overall is None or overall.value is None or overall.high is None:
        return not_checked(_NEEDS_SCORES)
    seen = (
        f"The model's {case.averaged('roc_auc', 'ROC AUC')} is {figure(overall.value)} "
        f"({figure(overall.low)} to {figure(overall.high)}), where a random ranking has 0.5."
    )
    if overall.high < 0.5 and overall.value < auc:
        return flagged(seen, roc_auc=overall.value, high=overall.high)
    # Among many classes, one can fall under 0.5 by chance: ask for a wide margin.
    inverted = {
        row.label: row.value
        for row in case.card.estimates
        if row.metric == "roc_auc" and row.label and row.high is not None and row.high < auc - 0.1
    }
    if inverted:
        which = listing(f"{quoted(label)} ({figure(area)})" for label, area in inverted.items())
        message = f"ROC AUC is far under a random ranking's 0.5 for {which}."
        return flagged(message, roc_auc=overall.value, classes=len(inverted))
    return passed(seen, roc_auc=overall.value)


@check(
    "roc-hides-precision",
    "note",
    title="A high ROC AUC with low precision",
    cause="Class imbalance",
    detects="Positives are under {prevalence} of the rows, ROC AUC is over {auc}, and average "
    "precision or precision is under {precision}.",
    why="ROC AUC does not depend on prevalence, and so says nothing of how many alarms are false.",
    remedy="Quote precision or average precision beside it.",
)
def roc_hides_precision(
    case: Case, *, prevalence: float = 0.1, auc: float = 0.9, precision: float = 0.5
) -> Outcome:
    steps, area = case.summary.positive_steps, case.value("roc_auc")
    average, own = case.value("average_precision"), case.card.find("precision", "binary")
    if steps is None or area is None or average is None or own is None:
        return not_checked(_NEEDS_BINARY_SCORES)
    share = steps.totals[POSITIVE] / steps.totals.sum()
    evidence = {"prevalence": share, "roc_auc": area, "average_precision": average}
    seen = (
        f"With {percent(share)} positives{case.by_weight}, ROC AUC is {figure(area)} and "
        f"average precision is {figure(average)}."
    )
    lowest = min(average, 1 if own.value is None else own.value)
    if share >= prevalence or area <= auc or lowest >= precision:
        return passed(seen, **evidence)
    if own.value:
        evidence["false_alarms_per_hit"] = alarms = (1 - own.value) / own.value
        seen += (
            f" The predictions have a precision of {figure(own.value)}, which is {alarms:,.2f} "
            "false alarms per hit."
        )
    elif own.value == 0:
        seen += " Every alarm is false."
    return flagged(seen, **evidence)


@check(
    "default-threshold",
    "note",
    title="The default threshold loses much",
    cause="Operating point",
    detects="A cross-fitted threshold beats the default by {gain} or more, and beyond the "
    "default's interval.",
    why="A probability of 0.5 is rarely the best cut for an F score, above all for a rare class.",
    remedy="Give a `validation` file and set `threshold: tune`.",
)
def default_threshold(case: Case, *, gain: float = 0.05) -> Outcome:
    steps, own = case.summary.positive_steps, case.card.find("f_beta", "binary")
    if steps is None or not steps.totals.all() or not own or own.value is None or own.high is None:
        return not_checked(_NEEDS_BINARY_SCORES)
    if not case.uses_default_threshold:
        return passed("The default threshold is not in use.")
    formula = f_score(case.settings.beta)
    tuned = float(formula(cross_fitted(steps, formula, case.config.seed)))
    seen = (
        f"{case.positive_f_name} is {figure(own.value)} at the default threshold, and about "
        f"{figure(tuned)} with one that is tuned on other rows (cross-fitted)."
    )
    is_worse = tuned - own.value >= gain and tuned > own.high
    evidence = {"default": own.value, "cross_fitted": tuned, "gain": tuned - own.value}
    return flagged_if(is_worse, seen, **evidence)


@check(
    "coarse-scores",
    "warning",
    title="The scores take few values",
    cause="Score quality",
    detects="Fewer than {values:g} distinct scores, over {rows:g} rows or more.",
    why="Curves through so few points say little. With two values, ROC AUC is balanced accuracy.",
    remedy="Export unrounded probabilities, and not labels or a few bands.",
)
def coarse_scores(case: Case, *, values: float = 10, rows: float = 100) -> Outcome:
    rankings = case.summary.class_steps.values()
    if not rankings or case.summary.total < rows:
        return not_checked(f"It needs scores, for at least {rows:g} rows.")
    distinct = max(len(steps.score) for steps in rankings)
    if distinct >= values:
        return passed(f"The scores take at least {values:g} distinct values.")
    subject = "The scores take only" if len(rankings) == 1 else "No class's scores take more than"
    seen = f"{subject} {counted(distinct, 'value')} over {case.summary.total:,} rows."
    return flagged(seen, distinct=distinct)


@check(
    "miscalibration",
    "note",
    title="The probabilities are miscalibrated",
    cause="Score quality",
    detects="Calibration error is over {error}, and beyond what a calibrated model shows at this "
    "size. A warning in a clinical domain.",
    why="A score of 0.8 then does not mean an 80% chance. Resampled or reweighted training data "
    "is a common cause.",
    remedy="Recalibrate on validation rows, or set `score_type: rank` if only the order is used.",
)
def miscalibration(case: Case, *, error: float = 0.05) -> Outcome:
    key, ece = case.summary.calibration_key, case.card.find("ece")
    if key is None or ece is None or ece.value is None:
        return not_checked("It needs probabilities, with one label for each row.")
    bins = bins_of(case.summary.steps[key])
    is_grouped = case.summary.outcomes.units.group is not None
    mean, deviation = bins.chance_error()
    seen = (
        f"Calibration error is {figure(ece.value)}. A calibrated model would show about "
        f"{figure(mean)} on this many {'independent ' if is_grouped else ''}rows."
    )
    # With groups, the noise of independent rows is too little: the interval must agree.
    is_clear = not is_grouped or bool(ece.low)
    if ece.value <= max(error, mean + 3 * deviation) or not is_clear:
        return passed(seen, ece=ece.value, by_chance=mean)
    worst = (bins.share * abs(bins.predicted - bins.observed)).argmax()
    predicted, observed = bins.predicted[worst], bins.observed[worst]
    event = "its top class is right"
    if key != TOP_CLASS:
        event = f"the truth is {quoted(case.problem.labels[key])}"
    seen += (
        f" Where the model says about {figure(predicted)}, {event} in {percent(observed)} of the "
        f"rows{case.by_weight}."
    )
    severity: Severity | None = "warning" if case.config.policy.clinical else None
    return flagged(
        seen, severity, ece=ece.value, by_chance=mean, predicted=predicted, observed=observed
    )

"""Checks on claims that one model is better than another."""

from evalsheet.checks.case import Case
from evalsheet.checks.check import (
    EVERY_TASK,
    Outcome,
    check,
    flagged_if,
    not_checked,
)
from evalsheet.results import Difference
from evalsheet.wording import quoted, signed

CAUSE = "Comparison within chance"


@check(
    "unproven-improvement",
    "warning",
    title="The improvement is unproven",
    cause=CAUSE,
    detects="A model leads the baseline, but the interval of the paired difference includes zero.",
    why="A lead that small comes and goes with the choice of test rows.",
    remedy="Do not claim an improvement, or test on more rows.",
    tasks=EVERY_TASK,
)
def unproven_improvement(case: Case) -> Outcome:
    if case.comparison is None and len(case.config.predictions) > 1:
        return not_checked("This model is the baseline.")
    if case.comparison is None:
        return not_checked("It needs another model as the baseline, scored on the same rows.")
    difference = case.headline_difference
    if not case.comparison.paired:
        return not_checked(f"It needs the baseline's rows to be these. {case.comparison.basis}")
    if difference is None or difference.value is None:
        return not_checked("The headline is undefined for one of the two models.")
    seen = f"The model's {_change(case, difference)}"
    is_unproven = difference.value > 0 and difference.better is None
    return flagged_if(is_unproven, seen, **_evidence(difference))


@check(
    "best-of-many",
    "note",
    title="The best of many, by a margin within chance",
    cause=CAUSE,
    detects="Three or more models are ranked on the same rows, and the leader's paired interval "
    "against the runner-up includes zero.",
    why="The highest of several similar scores is partly luck, so it overstates that model.",
    remedy="Choose the model on validation rows, and test only the one chosen.",
    tasks=EVERY_TASK,
)
def best_of_many(case: Case) -> Outcome:
    lead = case.lead
    if lead is None or lead.value is None:
        return not_checked("It needs three models or more, scored on the same rows.")
    seen = f"No model ranks above {quoted(lead.model)}. Its {_change(case, lead)}"
    return flagged_if(not lead.better, seen, **_evidence(lead))


def _change(case: Case, difference: Difference) -> str:
    return (
        f"{case.headline_name} differs from that of {quoted(difference.baseline)} by "
        f"{signed(difference.value)}. The paired interval, {signed(difference.low)} to "
        f"{signed(difference.high)}, {'excludes' if difference.better else 'includes'} zero."
    )


def _evidence(difference: Difference) -> dict[str, float | None]:
    names = ("value", "low", "high", "p_value")
    return {name: getattr(difference, name) for name in names}

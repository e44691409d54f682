"""Checks that the test rows had no part in choosing the threshold."""

from dataclasses import replace
from typing import Any

import numpy as np

from evalsheet.checks.case import Case
from evalsheet.checks.check import Outcome, check, flagged, not_checked, passed
from evalsheet.checks.optimum import implied_match, typed_match
from evalsheet.checks.overlap import find_overlap
from evalsheet.metrics.catalogue import f_score
from evalsheet.metrics.operating import cross_fitted, usual_objectives
from evalsheet.tally.outcomes import Counts
from evalsheet.tally.steps import Steps
from evalsheet.wording import counted, figure

_OBJECTIVES = {"f0.5": "F0.5", "f1": "F1", "f2": "F2", "youden": "Youden's index"}


@check(
    "test-set-tuning",
    "error",
    title="Threshold tuned on the test set",
    cause="Leakage",
    detects="An error if `tuning.split` is `test`, or the validation rows are or overlap the test "
    "rows. A warning if a fixed threshold equals the test optimum to the digits typed (where "
    "chance is under {typed_chance}), or the predicted labels imply that optimum (under "
    "{implied_chance}).",
    why="A threshold fitted to the test rows is fitted to their noise too, so the score is "
    "higher than new data will give.",
    remedy="Tune on separate validation rows, then evaluate once on the test rows.",
)
def tuned_on_test(
    case: Case, *, typed_chance: float = 0.02, implied_chance: float = 0.15
) -> Outcome:
    if not case.summary.class_steps:
        return not_checked("It needs scores: labels alone cannot show how a threshold was chosen.")
    source = case.decision.source
    if source == "test":
        return _leak(case, "a", "The threshold was tuned on the test rows (`tuning.split: test`).")
    if source in ("validation", "config") and (overlap := find_overlap(case)):
        outcome = _leak(case, "b", f"The threshold is not independent of the test rows: {overlap}.")
        return outcome if source == "validation" else replace(outcome, severity="warning")
    if source == "validation":
        return passed("The threshold was tuned on validation rows, and no overlap was found.")
    if source == "config":
        return _typed(case, typed_chance)
    if source == "default":
        return passed("The default threshold was used, so nothing was tuned.")
    if case.summary.positive_steps is None:
        return not_checked("It needs a threshold, which only binary and multilabel scores have.")
    return _implied(case, case.summary.positive_steps, implied_chance)


def _typed(case: Case, most_chance: float) -> Outcome:
    objectives, rankings = usual_objectives(case.config), case.summary.class_steps
    assert case.decision.threshold is not None
    thresholds = np.broadcast_to(case.decision.threshold, len(rankings)).tolist()
    for name, objective in objectives.items():
        for threshold, (code, steps) in zip(thresholds, rankings.items(), strict=True):
            if name not in steps.best:
                continue
            chance = len(rankings) * typed_match(threshold, steps, steps.best[name], objective)
            if chance < most_chance and not _from_validation(case, code, threshold):
                seen = (
                    f"The threshold {threshold!r} equals the test rows' own optimum for "
                    f"{_OBJECTIVES.get(name, 'the objective')}, to the digits typed. A threshold "
                    "chosen on other rows would rarely do so."
                )
                return replace(_leak(case, "c", seen, name, chance=chance), severity="warning")
    return passed("The fixed threshold does not match the test optimum more than chance would.")


def _from_validation(case: Case, code: int, threshold: float) -> bool:
    steps = case.validation.steps.get(code) if case.validation else None
    if steps is None:
        return False
    objectives = usual_objectives(case.config)
    return any(typed_match(threshold, steps, c, objectives[k]) < 1 for k, c in steps.best.items())


def _implied(case: Case, steps: Steps, most_chance: float) -> Outcome:
    below, above = case.summary.facts.highest_cleared, case.summary.facts.lowest_flagged
    default = {"probability": 0.5, "logit": 0.0, "rank": 0.0}[case.summary.recipe.score_type or ""]
    if below <= default <= above:
        return passed("The predicted labels fit the default threshold, so nothing was tuned.")
    if below >= above:
        return passed("No single threshold on the scores gives the predicted labels.")
    for name, objective in usual_objectives(case.config).items():
        if name not in steps.best or _validation_explains(case, below, above):
            continue
        if (chance := implied_match(steps, steps.best[name], objective, above)) < most_chance:
            seen = (
                f"The predicted labels imply a threshold between {below:.6g} and {above:.6g}. That "
                "is not the default, and it is exactly the test rows' own optimum for "
                f"{_OBJECTIVES.get(name, 'the objective')}."
            )
            return replace(_leak(case, "d", seen, name, chance=chance), severity="warning")
    return passed("The threshold that the labels imply shows no sign of tuning on these rows.")


def _validation_explains(case: Case, below: float, above: float) -> bool:
    steps = case.validation.positive_steps if case.validation else None
    if steps is None or find_overlap(case):
        return False
    return any(cut.below < above and below < cut.score for cut in steps.best.values())


def _leak(case: Case, route: str, seen: str, objective: str = "tuned", **evidence: Any) -> Outcome:
    reported, honest = _leaked_and_honest(case, objective)
    if reported is not None and honest is not None:
        name = case.f_name if case.problem.positive is not None else f"macro {case.f_name}"
        seen += (
            f" As reported, {name} is {figure(reported)}. Cross-fitted, so that no row helps to "
            f"choose its own threshold, it is {figure(honest)}."
        )
    return flagged(seen, route=route, reported=reported, cross_fitted=honest, **evidence)


def _leaked_and_honest(case: Case, objective: str) -> tuple[float | None, float | None]:
    """The F score of the ranked classes, averaged if there are several."""
    rankings = {k: steps for k, steps in case.summary.class_steps.items() if steps.totals.all()}
    if not rankings:
        return None, None
    formula, goal = f_score(case.settings.beta), usual_objectives(case.config)[objective]
    honest = [formula(cross_fitted(steps, goal, case.config.seed)) for steps in rankings.values()]
    reported = formula(Counts(*(cell[list(rankings)] for cell in case.summary.outcomes.counts)))
    return float(np.mean(reported)), float(np.mean(honest))


@check(
    "group-leakage",
    "warning",
    title="Groups on both sides of the split",
    cause="Leakage",
    detects="A group, such as a patient or a user, is in both the validation and the test rows.",
    why="Rows of one group resemble each other, so the test rows are not new to the tuning.",
    remedy="Split by group, so that all of a group's rows fall on one side.",
)
def group_leakage(case: Case) -> Outcome:
    shared = case.overlap.groups
    if shared is None:
        return not_checked("It needs a `validation` file, and `columns.group` in both files.")
    if not shared:
        return passed("No group is in both the validation and the test rows.", shared_groups=0)
    message = f"The validation and test rows have {counted(shared, 'group')} in common."
    return flagged(message, shared_groups=shared)

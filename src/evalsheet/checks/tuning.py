"""Checks that the test rows had no part in choosing the threshold."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evalsheet.checks.analysis.chance import together
from evalsheet.checks.analysis.honest import leaked_and_honest
from evalsheet.checks.analysis.optimum import Optimum, is_copy
from evalsheet.checks.analysis.overlap import find_overlap
from evalsheet.checks.case import Case
from evalsheet.checks.check import Outcome, check, flagged, not_checked, passed
from evalsheet.metrics.operating import usual_objectives
from evalsheet.tally.steps import Cut, Steps
from evalsheet.tally.summary import POOLED
from evalsheet.wording import counted, figure, percent, quoted_listing

_OBJECTIVES = {"f0.5": "F0.5", "f1": "F1", "f2": "F2", "youden": "Youden's index"}


class Match(NamedTuple):
    """An objective whose optimum the thresholds match beyond chance."""

    chance: float
    objective: str
    keys: list[int]
    """Of the rankings that match."""


@check(
    "test-set-tuning",
    "error",
    title="Threshold tuned on the test set",
    cause="Leakage",
    detects="An error if `tuning.split` is `test`, or the validation rows are or overlap the test "
    "rows. A warning if a fixed threshold equals the test optimum to the digits typed (where "
    "chance is under {typed_chance}), or the predicted labels imply that optimum (under "
    "{implied_chance}).",
    why="A threshold fitted to the test rows is fitted to their noise too, so the score tends to "
    "be higher than new data will give.",
    remedy="Tune on separate validation rows, then evaluate once on the test rows. If that was "
    "done, give those rows as `validation`, or waive this with the threshold's source.",
)
def tuned_on_test(
    case: Case, *, typed_chance: float = 0.02, implied_chance: float = 0.15
) -> Outcome:
    source, rankings = case.decision.source, case.summary.class_steps
    if not rankings:
        return not_checked("It needs scores: labels alone cannot show how a threshold was chosen.")
    if not case.problem.has_threshold:
        return not_checked("It needs a threshold, which only binary and multilabel scores have.")
    if source == "test":
        return _leak(case, "a", "The threshold was tuned on the test rows (`tuning.split: test`).")
    if case.uses_default_threshold:
        return passed("The predictions are those of the default threshold, which needs no tuning.")
    overlap = find_overlap(case)
    if source == "validation" and overlap:
        return _leak(case, "b", f"The tuning has seen test rows: {overlap}.")
    if source == "validation":
        return passed("The threshold was tuned on validation rows, and no test row shows in them.")
    # Only validation rows that are apart from the test rows can account for a match.
    validation = case.validation.steps if case.validation and not overlap else {}
    if source == "config":
        outcome = _typed(case, validation, typed_chance)
    else:
        # Among many labels, one lands on its optimum too often for the looser limit.
        limit = implied_chance if len(rankings) == 1 else min(implied_chance, typed_chance)
        outcome = _implied(case, validation, limit)
    if overlap and outcome.status == "passed":
        seen = f"If the threshold came from the validation file, it has seen test rows: {overlap}."
        return flagged(seen, "warning", route="b")
    return outcome


def _typed(case: Case, validation: dict[int, Steps], most_chance: float) -> Outcome:
    assert case.decision.threshold is not None
    keys = [POOLED] if case.shares_threshold else list(case.summary.class_steps)
    values = np.broadcast_to(case.decision.threshold, len(case.summary.class_steps)).tolist()
    typed = dict(zip(keys, values, strict=False))
    keys = [k for k in keys if not any(is_copy(typed[k], cut) for cut in _cuts(validation, k))]
    match = _find_match(case, keys, lambda key, optimum: optimum.typed(typed[key]), most_chance)
    if match is None:
        return passed("The fixed threshold is no closer to the test optimum than chance allows.")
    subject = f"The threshold {values[0]!r} equals"
    if len(typed) > 1:
        subject = f"For {_labels(case, match)}, the threshold equals"
    seen = f"{subject} the test rows' own optimum for {_goal(case, match)}, to the digits typed."
    return _suspected(case, "c", seen, match)


def _implied(case: Case, validation: dict[int, Steps], most_chance: float) -> Outcome:
    summary, counts = case.summary, case.summary.outcomes.counts
    below, above = summary.facts.highest_cleared, summary.facts.lowest_flagged
    if below >= above:
        return not_checked("No single threshold on the scores gives the predicted labels.")

    def chance_of(key: int, optimum: Optimum) -> float:
        tuned = [own for cut in _cuts(validation, key) for own in (cut.score, cut.threshold)]
        return optimum.implied(counts.tp[key], counts.fp[key], [*case.default_thresholds, *tuned])

    match = _find_match(case, list(summary.class_steps), chance_of, most_chance)
    if match is None:
        return passed("The predicted labels show no sign of a threshold tuned on these rows.")
    subject = f"For {_labels(case, match)}, the predicted labels have the hits and false alarms of"
    if case.problem.positive is not None:
        subject = f"The predicted labels imply a threshold {_between(below, above)}, which is"
    seen = f"{subject} the test rows' own optimum for {_goal(case, match)}."
    return _suspected(case, "d", seen, match)


def _cuts(rankings: dict[int, Steps], key: int) -> list[Cut]:
    return list(rankings[key].best.values()) if key in rankings else []


def _find_match(
    case: Case, keys: list[int], chance_of: Callable[[int, Optimum], float], limit: float
) -> Match | None:
    for name, objective in usual_objectives(case.config).items():
        chances = {
            key: chance_of(key, Optimum.of(steps, steps.best[name], objective))
            for key in keys
            if name in (steps := case.summary.steps[key]).best
        }
        if (chance := together(list(chances.values()))) < min(limit, 1):
            return Match(chance, name, [key for key in chances if chances[key] < 1])
    return None


def _labels(case: Case, match: Match) -> str:
    return quoted_listing(case.problem.labels[key] for key in match.keys)


def _goal(case: Case, match: Match) -> str:
    objective = case.config.tuning.objective
    own = case.f_name if objective == "f_beta" else objective
    return ("micro " if match.keys == [POOLED] else "") + _OBJECTIVES.get(match.objective, own)


def _between(below: float, above: float) -> str:
    digits = next((d for d in range(4, 17) if f"{below:.{d}g}" != f"{above:.{d}g}"), 17)
    return f"between {below:.{digits}g} and {above:.{digits}g}"


def _suspected(case: Case, route: str, seen: str, match: Match) -> Outcome:
    rough = float(f"{match.chance:.1g}")
    odds = "under 0.1%" if match.chance < 0.001 else f"roughly {percent(rough)}"
    seen += f" The chance of that without a look at these rows is {odds}."
    outcome = _leak(case, route, seen, match.objective, chance=match.chance)
    return replace(outcome, severity="warning")


def _leak(case: Case, route: str, seen: str, objective: str = "tuned", **evidence: Any) -> Outcome:
    if scores := leaked_and_honest(case, usual_objectives(case.config)[objective]):
        seen += (
            f" As reported, {scores.name} is {figure(scores.reported)}. Cross-fitted, so that no "
            f"row helps to choose its own threshold, it is {figure(scores.cross_fitted)}."
        )
        evidence |= {"reported": scores.reported, "cross_fitted": scores.cross_fitted}
    return flagged(seen, route=route, **evidence)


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

"""Put the models' test rows in one order, where they are the same rows."""

import numpy as np

from evalsheet.inputs.layout import ID, SCORE, TRUTH, Key
from evalsheet.inputs.matching.join import (
    Whole,
    differs,
    positions_in,
    require_agreement,
    require_matched,
)
from evalsheet.inputs.meaning.encode import LACKING


def pair_with_baseline(
    wholes: dict[str, Whole], baseline: str, drop: bool
) -> dict[str, tuple[bool, str]]:
    """Reorder the models in place. For each: whether it is paired, and on what basis."""
    reference, outcomes = wholes[baseline], {}
    lacking = reference.frame[LACKING].copy()
    for name, whole in wholes.items():
        if name != baseline:
            lined_up, basis = _line_up(whole, reference, drop)
            outcomes[name] = (lined_up is not None, basis)
            if lined_up is not None:
                wholes[name] = lined_up
                lacking |= lined_up.frame[LACKING]
    # A row that one model lacks is dropped for all, or their figures would not compare.
    for name in [baseline, *(name for name, (paired, _) in outcomes.items() if paired)]:
        wholes[name].frame[LACKING] = lacking
    return outcomes


def _shared_keys(whole: Whole) -> list[Key]:
    return sorted(key for key in whole.frame if key.role in ("truth", "weight", "group", "slice"))


def _line_up(whole: Whole, reference: Whole, drop: bool) -> tuple[Whole | None, str]:
    keys = _shared_keys(reference)
    if _shared_keys(whole) != keys:
        return None, "The two use different weights, groups or folds."
    if ID in whole.frame and ID in reference.frame:
        return _by_id(whole, reference, keys, drop)
    if len(whole) != len(reference):
        return None, "The two files have different numbers of rows, and no ids to match them by."
    for key in reversed(keys):
        if differs(whole, reference, key).any():
            what = "their true labels" if key.role == "truth" else f"the {key.name or key.role}"
            return None, f"The two files differ in {what}, and have no ids to match them by."
    if whole.name != reference.name and (_is_sorted(whole) or _is_sorted(reference)):
        return None, "A file is sorted by class and score, and has no ids to match rows by."
    return whole, "Rows were paired by position: there are no ids, and the true labels agree."


def _by_id(whole: Whole, reference: Whole, keys: list[Key], drop: bool) -> tuple[Whole | None, str]:
    found = positions_in(reference, whole)
    if (found < 0).all():
        return None, "The two files share no id."
    if not drop:
        require_matched(reference, whole, found)
    lined_up = whole.take(found.clip(0))
    lined_up.frame[LACKING] = lined_up.frame[LACKING] | (found < 0)
    require_agreement(lined_up, reference, keys)
    return lined_up, "Rows were paired by id."


def _is_sorted(whole: Whole) -> bool:
    """Whether rows are in order of class, then score. Then equal truth proves nothing."""
    if SCORE not in whole.frame or whole.frame[TRUTH].ndim > 1:
        return False
    same_class = np.diff(whole.frame[TRUTH]) == 0
    # Sorted rows change class less often than there are classes.
    if np.count_nonzero(~same_class) > whole.frame[TRUTH].max():
        return False
    steps = np.diff(whole.frame[SCORE][-1])[same_class]
    return bool(np.count_nonzero(steps) >= 10 and ((steps >= 0).all() or (steps <= 0).all()))

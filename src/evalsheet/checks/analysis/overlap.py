"""Whether the validation rows are, or overlap, the test rows."""

import numpy as np

from evalsheet.arrays import Array
from evalsheet.checks.analysis.chance import at_least
from evalsheet.checks.case import Case
from evalsheet.tally.facts import SKETCH_SIZE, Sketch, row_hashes
from evalsheet.wording import counted

MOST_CHANCE = 0.002
LAGS = 12


def find_overlap(case: Case) -> str | None:
    """What the two have in common beyond chance, as a clause."""
    if case.validation is None:
        return None
    ours, theirs = case.validation.facts.sketch, case.summary.facts.sketch
    if ours and theirs and _are_copies(ours, theirs):
        return "the validation rows are the test rows, or a copy of them"
    return _shared_ids(case) or (_shared_scores(ours, theirs) if ours and theirs else None)


def _are_copies(one: Sketch, other: Sketch) -> bool:
    return np.array_equal(one.hashes, other.hashes) and np.array_equal(one.times, other.times)


def _shared_scores(one: Sketch, other: Sketch) -> str | None:
    """Of the scores that occur just twice, honest files share as many within as between them."""
    limit = min((s.hashes[-1] for s in (one, other) if len(s.hashes) == SKETCH_SIZE), default=None)
    if limit is not None:
        one, other = (
            Sketch(s.hashes[s.hashes <= limit], s.times[s.hashes <= limit]) for s in (one, other)
        )
    both = Sketch.merge([one, other], most=None)
    twice = both.hashes[both.times == 2]
    between = int(np.sum(np.isin(twice, one.hashes) & np.isin(twice, other.hashes)))
    a, b = float(one.times.sum()), float(other.times.sum())
    if not between:
        return None
    straddling = 2 * a * b / (a + b) / (a + b - 1)  # the chance that a pair has a row in each file
    if at_least(between, len(twice), straddling) > MOST_CHANCE:
        return None
    rows = ("at least " if limit is not None else "") + counted(between, "row")
    return f"validation and test share {rows} with the same truth and score, too many for chance"


def _shared_ids(case: Case) -> str | None:
    """Ids that restart in each file are shared too, so the rows behind them must agree."""
    if case.overlap.same_id is None or case.validation is None:
        return None
    ours, theirs = case.overlap.same_id
    least = 1 / (case.validation.total + case.summary.total)
    if ours.scores is not None and theirs.scores is not None:
        same, chance = _agreement(row_hashes(ours), row_hashes(theirs))
        is_no_restart = len(ours) <= min(case.validation.total, case.summary.total) / 2
        is_unlikely = at_least(same, len(ours), max(chance, least)) < MOST_CHANCE
        if is_unlikely or (is_no_restart and same == len(ours) and not chance):
            return f"validation and test share {counted(same, 'id')} with the same truth and score"
    same, chance = _agreement(*(row_hashes(rows, with_scores=False) for rows in (ours, theirs)))
    if same == len(ours) and at_least(same, same, max(chance, least)) < MOST_CHANCE:
        return f"validation and test share {counted(same, 'id')}, each with the same true label"
    return None


def _agreement(one: Array, other: Array) -> tuple[int, float]:
    """How many lined-up rows agree, and how often rows agree that are not lined up.

    Neighbours are tried as well as all pairs: two files sorted by class agree without overlap.
    """
    same, rows = int(np.sum(one == other)), len(one)
    _, code = np.unique(np.append(one, other), return_inverse=True)
    ours, theirs = (np.bincount(part, minlength=code.max() + 1) for part in np.split(code, 2))
    pairs = (np.sum(ours * theirs.astype(float)) - same) / max(rows * (rows - 1), 1)
    lags = range(1, min(LAGS, rows // 4) + 1)
    return same, float(max([pairs, *(np.mean(one[lag:] == other[:-lag]) for lag in lags)]))

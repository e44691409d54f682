"""The score that a threshold tuned on the test rows gives, beside the one that it deserves."""

import itertools
from typing import NamedTuple

import numpy as np

from evalsheet.arrays import Array
from evalsheet.checks.case import Case
from evalsheet.metrics.catalogue import f_score
from evalsheet.metrics.operating import cross_fitted
from evalsheet.tally.outcomes import Counts
from evalsheet.tally.steps import Objective, Steps
from evalsheet.tally.summary import POOLED

DRAWS = 12
"""Cross-fittings to average, shared among the labels: one alone moves in the second decimal."""


class Scores(NamedTuple):
    name: str
    reported: float
    cross_fitted: float


def leaked_and_honest(case: Case, objective: Objective) -> Scores | None:
    """The headline, or the nearest F score that counts can give. None if nothing can be tuned."""
    summary, problem, seeds = case.summary, case.problem, itertools.count(case.config.seed)
    rankings = {code: steps for code, steps in summary.class_steps.items() if steps.totals.all()}
    if not rankings:
        return None

    def fitted(steps: Steps) -> Array:
        own = itertools.islice(seeds, max(DRAWS // len(rankings), 1))
        return np.mean([cross_fitted(steps, objective, seed) for seed in own], axis=0)

    reported = np.array(summary.outcomes.counts)
    honest = reported.copy()
    if case.shares_threshold:
        average = "micro"
        honest = fitted(summary.steps[POOLED])[:, None]
    else:
        average = "macro" if problem.averaging == "samples" else problem.averaging
        for code, steps in rankings.items():
            honest[:, code] = fitted(steps)
    name = f"{average} {case.f_name}"
    if problem.positive is not None:
        name = case.positive_f_name
        reported, honest = (counts[:, [problem.positive]] for counts in (reported, honest))
    return Scores(name, *(_f_score(case, Counts(*own), average) for own in (reported, honest)))


def _f_score(case: Case, counts: Counts, average: str) -> float:
    formula = f_score(case.settings.beta)
    if average == "micro":
        return float(formula(Counts(*map(np.sum, counts))))
    scores = formula(counts)
    weights = counts.true if average == "weighted" else ~np.isnan(scores)
    return float(np.average(np.nan_to_num(scores), weights=weights))

"""Checks on parts of the test rows: slices and folds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evalsheet.arrays import Array, ratio
from evalsheet.checks.analysis.chance import rates_differ, sum_exceeds
from evalsheet.checks.case import Case
from evalsheet.checks.check import Outcome, check, flagged, flagged_if, not_checked, passed
from evalsheet.metrics import catalogue
from evalsheet.metrics.from_counts import CountMetrics
from evalsheet.metrics.scorecard import Scorecard
from evalsheet.wording import counted, figure, slice_name


class Rates(NamedTuple):
    """Each class's rate, with the weight and the effective number of rows behind it."""

    value: Array
    weight: Array
    size: Array


class Gap(NamedTuple):
    p_value: float
    rate: str
    own: float
    rest: float
    card: Scorecard


@check(
    "slice-gap",
    "warning",
    title="A slice is served worse",
    cause="Uneven performance",
    detects="A slice is worse than the rest by {gap} or more in recall or specificity (with more "
    "classes, macro recall), at a level of {alpha} over all the comparisons made.",
    why="The overall figures then do not hold for the people or cases in that slice.",
    remedy="Report the slice separately, look for the cause, and consider a gate on it.",
)
def slice_gap(case: Case, *, gap: float = 0.05, alpha: float = 0.01) -> Outcome:
    if not case.slices or not (gaps := list(_gaps(case))):
        return not_checked("It needs `slices` that are large enough, and other rows to compare.")
    # One-sided, with Bonferroni's correction for the number of comparisons.
    clear = [g for g in gaps if g.rest - g.own >= gap and g.p_value / 2 * len(gaps) < alpha]
    if not clear:
        return passed(
            f"In {counted(len(gaps), 'comparison')}, no slice is clearly worse than the rest.",
            comparisons=len(gaps),
        )
    worst = min(clear, key=lambda own: (own.p_value, own.own - own.rest))
    assert worst.card.slice
    own_f = worst.card.main("f_beta")
    seen = (
        f"Where {slice_name(worst.card.slice)}, {worst.rate} is {figure(worst.own)}, against "
        f"{figure(worst.rest)} on the other rows."
    )
    if own_f and own_f.value is not None:
        seen += (
            f" Its {case.headline_name} is {figure(own_f.value)} against "
            f"{figure(case.headline.value)} overall, though that also moves with its base rate."
        )
    if others := len({id(own.card) for own in clear}) - 1:
        seen += f" The model also does clearly worse in {counted(others, 'other slice')}."
    return flagged(
        seen,
        slice=worst.card.slice,
        value=worst.own,
        rest=worst.rest,
        p_value=worst.p_value,
        comparisons=len(gaps),
        slices=others + 1,
    )


def _gaps(case: Case) -> Iterator[Gap]:
    positive = case.problem.positive
    formulas = {"macro recall": catalogue.recall}
    if positive is not None:
        formulas = {"recall": catalogue.recall, "specificity": catalogue.specificity}
    for name, formula in formulas.items():
        whole = _rates(case, case.card, formula)
        for card in case.slices:
            own = _rates(case, card, formula)
            rest = _without(whole, own)
            # Only classes on both sides: another mix of classes is no gap.
            shared = (own.weight > 0) & (rest.weight > 1e-9 * whole.weight)
            if positive is not None:
                shared &= np.arange(len(shared)) == positive
            if shared.any():
                own, rest = (Rates(*(line[shared] for line in rates)) for rates in (own, rest))
                is_part = positive is None and shared.sum() < np.count_nonzero(whole.weight)
                rate = f"{name} over the classes on both sides" if is_part else name
                yield Gap(_p_value(own, rest), rate, own.value.mean(), rest.value.mean(), card)


def _rates(case: Case, card: Scorecard, formula: catalogue.Ratio) -> Rates:
    outcomes = card.summary.outcomes
    measure = CountMetrics(outcomes, case.problem, case.settings).by_class(formula)
    weight = catalogue.weighted_sum(formula.base, outcomes.counts)
    return Rates(np.nan_to_num(measure.value), weight, measure.size)


def _without(whole: Rates, part: Rates) -> Rates:
    weight = whole.weight - part.weight
    value = ratio(whole.value * whole.weight - part.value * part.weight, weight, 0).clip(0, 1)
    return Rates(value, weight, whole.size * ratio(weight, whole.weight, 0))


def _p_value(own: Rates, rest: Rates) -> float:
    """Two-sided, for a slice whose mean rate is the lower one."""
    if len(own.value) == 1:
        return rates_differ(own.value[0], own.size[0], rest.value[0], rest.size[0])
    share = own.size / (own.size + rest.size)
    pooled = (share * own.value + (1 - share) * rest.value).clip(0, 1)
    # The pooled rate holds the slice too, which keeps the two closer than the slice's size would.
    return min(2 * sum_exceeds(1 - own.value, 1 - pooled, own.size / (1 - share)), 1.0)


@check(
    "fold-averaging",
    "note",
    title="The mean over folds differs from the pooled score",
    cause="Averaging",
    detects="The mean of the folds' F scores differs from the pooled one by over {gap}.",
    why="Averaging F over folds is biased, most where a fold has few positives. The headline pools "
    "the counts, so it may differ from what a cross-validation tool printed.",
    remedy="Quote the pooled figure.",
)
def fold_averaging(case: Case, *, gap: float = 0.01) -> Outcome:
    pooled = case.headline.value
    if len(case.folds) < 2 or pooled is None:
        return not_checked("It needs `columns.fold`, with two folds or more.")
    scores = [card.main("f_beta") for card in case.folds]
    values = [s.value if s and s.value is not None else case.config.zero_division for s in scores]
    mean, undefined = float(np.mean(values)), sum(not s or s.value is None for s in scores)
    seen = (
        f"Pooled over {len(values)} folds, {case.headline_name} is {figure(pooled)}. The mean of "
        f"the folds is {figure(mean)}."
    )
    if undefined:
        seen += (
            f" That takes {case.config.zero_division} for {counted(undefined, 'undefined fold')}."
        )
    return flagged_if(abs(mean - pooled) > gap, seen, pooled=pooled, mean=mean)

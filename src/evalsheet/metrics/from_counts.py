"""The metrics that follow from TP, FP, FN and TN: per class, under each average, and overall."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from evalsheet.arrays import Array, ratio
from evalsheet.inputs.rows import Problem
from evalsheet.metrics import catalogue
from evalsheet.metrics.catalogue import METRICS, Coefficients, Ratio, weighted_sum
from evalsheet.metrics.influence import ClassInfluence
from evalsheet.metrics.measure import Kind, Measure, Settings, Wanted, averaged, one
from evalsheet.tally.outcomes import TN, Counts, Outcomes
from evalsheet.tally.summary import in_threads

_TINY = 1e-30

THREADED_ENTRIES = 100_000


def _is_plain(outcomes: Outcomes, problem: Problem) -> bool:
    """Whether each row is one independent trial of weight 1."""
    return (
        outcomes.units.group is None
        and problem.task in ("binary", "multiclass")
        and all(map(np.array_equal, outcomes.counts, outcomes.rows))
        and np.array_equal(outcomes.units.weight, outcomes.units.square)
    )


def _gradient(formula: Ratio, value: Array, base: Array) -> Array:
    """What one more of each count does to a ratio."""
    hit, coefficient = (np.array(part)[:, None] for part in (formula.hit, formula.base))
    return np.where(base > 0, ratio(hit - value * coefficient, base), 0.0)


class CountMetrics:
    """Measures on one set of outcomes. What several of them need is computed once."""

    def __init__(self, outcomes: Outcomes, problem: Problem, settings: Settings) -> None:
        self.outcomes, self.problem, self.settings = outcomes, problem, settings
        self.counts = outcomes.counts
        self.true = self.counts.true
        self.total = one(sum(cell[0] for cell in outcomes.rows))
        self.is_plain = _is_plain(outcomes, problem)
        self.by_class = cache(self._by_class)
        self._support = cache(self._class_support)

    def measures(self, wanted: Wanted) -> Iterator[Measure]:
        has_negatives = self.problem.task not in ("spans", "detection")
        families: Sequence[Iterable[Measure]] = [
            self._family(name, metric.ratio(self.settings.beta), wanted)
            for name, metric in METRICS.items()
            if metric.ratio and (has_negatives or not metric.needs_negatives)
        ]
        if len(self.outcomes.unit) > THREADED_ENTRIES:  # as with many rows of many labels
            families = in_threads(list, families)
        for family in families:
            yield from family
        if has_negatives:
            yield from self._likelihood_ratios(wanted)
        yield from (make() for name, make in self._overall().items() if wanted(name, None))

    def _family(self, name: str, formula: Ratio, wanted: Wanted) -> Iterator[Measure]:
        yield from self._per_class(name, lambda: self.by_class(formula), wanted)
        if name == "selection_rate":
            return
        seen = (self.true + self.counts.fp > 0).astype(float)
        if wanted(name, "macro"):
            yield self.average(name, "macro", formula, seen)
        if wanted(name, "weighted"):
            yield self.average(name, "weighted", formula, self.true)
        if wanted(name, "micro"):
            yield self.pooled(name, "micro", formula, seen)

    def _per_class(
        self, name: str, make: Callable[[], Measure], wanted: Wanted
    ) -> Iterator[Measure]:
        if self.problem.positive is not None and wanted(name, "binary"):
            yield replace(make(), metric=name).pick(self.problem.positive, "binary")
        if wanted(name, "class"):
            yield replace(make(), metric=name)

    def _likelihood_ratios(self, wanted: Wanted) -> Iterator[Measure]:
        miss_rate = Ratio((0, 0, 1, 0), catalogue.recall.base)
        alarm_rate = Ratio((0, 1, 0, 0), catalogue.specificity.base)
        yield from self._per_class(
            "lr_plus", lambda: self.quotient(catalogue.recall, alarm_rate), wanted
        )
        yield from self._per_class(
            "lr_minus", lambda: self.quotient(miss_rate, catalogue.specificity), wanted
        )

    def _overall(self) -> dict[str, Callable[[], Measure]]:
        if self.problem.task == "multilabel":
            return {"hamming_loss": self.hamming_loss}
        if self.problem.task not in ("binary", "multiclass"):
            return {}
        makers = {
            "accuracy": self.accuracy,
            "balanced_accuracy": self.balanced_accuracy,
            "mcc": lambda: self.agreement("mcc", catalogue.mcc),
            "kappa": lambda: self.agreement("kappa", catalogue.kappa),
        }
        if self.settings.costs:
            makers["expected_cost"] = self.cost
        return makers

    def _class_support(self, cells: Coefficients) -> Array:
        """The effective number of units among each class's counts of these kinds."""
        if self.is_plain:
            return weighted_sum(cells, self.counts)
        gradient = np.repeat(np.array(cells, float)[:, None], self.outcomes.classes, axis=1)
        squares = ClassInfluence.of(self.outcomes, gradient).spread().variance
        return ratio(weighted_sum(cells, self.counts) ** 2, squares, 0)

    def _by_class(self, formula: Ratio) -> Measure:
        value, base = formula(self.counts), weighted_sum(formula.base, self.counts)
        gradient = _gradient(formula, value, base)
        influence = ClassInfluence.of(self.outcomes, gradient)
        tp, fp, fn, tn = (float(coefficient > 0) for coefficient in formula.base)
        involved = (tp, fp, fn, tn)
        support = self._support(involved) * ratio(base, weighted_sum(involved, self.counts), 0)
        is_proportion = formula.base == involved and set(formula.hit) <= {0, 1}
        method = "wilson" if is_proportion and self.is_plain else "wilson-effective"
        n = weighted_sum(involved, self.outcomes.rows)
        return Measure("", "class", value, influence.spread(), support, n, influence, method=method)

    def average(self, name: str, kind: Kind, formula: Ratio, weights: Array) -> Measure:
        by_class = self.by_class(formula)
        base = weighted_sum(formula.base, self.counts)
        filled = np.where(np.isnan(by_class.value), self.settings.zero_division, by_class.value)
        shares = ratio(weights, weights.sum(), 0)
        value = float(ratio(np.sum(weights * filled), weights.sum()))
        own = _gradient(formula, by_class.value, base)
        gradient = own * shares
        # A ratio's small bias does not shrink as more classes are averaged, but the interval does.
        moved = Counts(*(own * np.array(self.counts) * self.outcomes.typical_weight))
        bias = -ratio(weighted_sum(formula.base, moved), base, 0)
        if kind == "weighted" and weights.any():  # a row also adds to its class's weight
            gradient += np.outer(catalogue.recall.base, (filled - value) / weights.sum())
            bias += ratio(moved.true, weights, 0)
        influence = ClassInfluence.of(self.outcomes, gradient).summed()
        biased = replace(by_class, bias=bias)
        measure = averaged(biased, kind, shares, value, influence.spread(), influence)
        slack = self._slack(by_class, filled, shares)
        return replace(measure, metric=name, n=self.total, slack=slack)

    def _slack(self, by_class: Measure, filled: Array, shares: Array) -> tuple[float, float]:
        """How far one more row of each undefined or absent class could move an average."""
        is_open = np.isnan(by_class.value) | (self.true == 0)
        is_open[len(self.problem.classes) :] = False  # these labels are never true
        reach = shares * is_open / (by_class.support + 1)
        return float(np.sum(reach * filled)), float(np.sum(reach * (1 - filled)))

    def pooled(self, name: str, kind: Kind, formula: Ratio, included: Array) -> Measure:
        """The ratio of the counts summed over the included classes."""
        totals = Counts(*(one(np.sum(cell * included)) for cell in self.counts))
        value, base = formula(totals), weighted_sum(formula.base, totals)
        gradient = _gradient(formula, value, base) * included
        influence = ClassInfluence.of(self.outcomes, gradient).summed()
        amounts = ClassInfluence.of(self.outcomes, np.outer(formula.base, included)).summed()
        support = one(self.outcomes.units.support(amounts.lines[0]))
        method = "wilson" if self.is_plain and not formula.base[TN] else "wilson-effective"
        return Measure(
            name, kind, value, influence.spread(), support, self.total, influence, method=method
        )

    def accuracy(self) -> Measure:
        return self.pooled("accuracy", None, catalogue.recall, np.ones(self.outcomes.classes))

    def balanced_accuracy(self) -> Measure:
        occurs = (self.true > 0).astype(float)
        return self.average("balanced_accuracy", None, catalogue.recall, occurs)

    def hamming_loss(self) -> Measure:
        every = np.ones(self.outcomes.classes)
        return self.pooled("hamming_loss", None, catalogue.error_rate, every)

    def cost(self) -> Measure:
        costs, positive = self.settings.costs, self.problem.positive
        assert costs
        assert positive is not None
        measure = self.by_class(catalogue.cost_per_row(costs)).pick(positive, None)
        dearest = max(costs.false_positive, costs.false_negative)
        unseen = dearest / measure.support
        return replace(
            measure,
            metric="expected_cost",
            span=(0, dearest),
            unseen=unseen,
            method="wilson-effective",
        )

    def quotient(self, top: Ratio, bottom: Ratio) -> Measure:
        a, b = self.by_class(top), self.by_class(bottom)
        value = ratio(a.value, b.value)
        return replace(
            a, value=value, n=a.n + b.n, influence=None, parts=(a, b), method="mover-wilson"
        )

    def agreement(self, name: str, formula: Callable[[Array], Array]) -> Measure:
        """MCC or kappa. The gradient is by complex step, which is exact and linear in classes."""
        shares = np.array(self.counts) / self.true.sum()
        sums = catalogue.margins(Counts(*shares)).sum(axis=1, keepdims=True)
        # With one class on either side the formulas are 0 / 0, which rounding could hide.
        sides = [np.count_nonzero(self.true), np.count_nonzero(self.counts.predicted)]
        is_undefined = min(sides) < 2 if name == "mcc" else max(sides) < 2 and self.counts.tp.any()
        value, gradient = one(np.nan), np.zeros_like(shares)
        if not is_undefined:
            value = formula(catalogue.margins(self.counts).sum(axis=1, keepdims=True)).clip(-1, 1)
            for cell, step in enumerate(np.eye(4)[:3, :, None] * _TINY * 1j):
                moved = catalogue.margins(Counts(*(shares + step))).imag
                gradient[cell] = formula(sums + 1j * moved).imag / _TINY / self.true.sum()
        influence = ClassInfluence.of(self.outcomes, gradient).summed()
        units = self.outcomes.units.support(self.outcomes.size)
        # Agreement beyond chance rests on the rows that a constant guess would get wrong.
        mixed = np.sum(self._support(catalogue.recall.base) * (1 - self.true / self.true.sum()))
        support = one(max(min(float(mixed), float(units)), 1))
        unseen = float(np.abs(gradient).max()) * self.outcomes.typical_weight
        spread = influence.spread()
        return Measure(
            name, None, value, spread, support, self.total, influence, unseen, span=(-1, 1)
        )

"""Average precision and ROC AUC: per class, under each average, and each row's influence."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from evalsheet.arrays import Array, ratio
from evalsheet.metrics.influence import UnitInfluence
from evalsheet.metrics.measure import Kind, Measure, Wanted, averaged, one
from evalsheet.tally.steps import NEGATIVE, POSITIVE, Steps
from evalsheet.tally.summary import POOLED, Summary
from evalsheet.tally.tally import ranked
from evalsheet.tally.units import Spread, Units, dot


@dataclass(frozen=True)
class Ranked:
    """A metric of one ranking."""

    value: float
    table: Array
    """The influence of a negative and of a positive at each step, per unit of weight."""
    bias: float = 0.0


def average_precision(steps: Steps) -> Ranked:
    """The influences are those of leaving one row out."""
    positives = steps.totals[POSITIVE]
    if not positives:
        return Ranked(np.nan, np.zeros_like(steps.weight))
    value = min(steps.precision_sum / positives, 1.0)
    tp, fp = steps.sweep.tp, steps.sweep.fp
    row = steps.square.sum() / steps.totals.sum()  # what a typical one weighs
    without = np.maximum(tp + fp - row, (tp + fp) / 2)
    # Leaving a row out changes the precision of every positive from its score down.
    change = steps.weight[POSITIVE] / (tp + fp) / without
    lost, gained = (np.cumsum((change * side)[::-1])[::-1] for side in (tp, fp))
    own = (1 - fp / without).clip(0) - value + gained
    table = np.array([-lost / positives, own / max(positives - row, positives / 2)])
    return Ranked(value, table, _self_counting(steps))


def _self_counting(steps: Steps) -> float:
    """AP's bias: each positive counts itself in the precision at its own score."""
    tp, fp = steps.sweep.tp, steps.sweep.fp
    own = ratio(steps.square[POSITIVE], steps.weight[POSITIVE], 0)
    others = np.arange(len(tp))
    if steps.count[:, 0].sum() == 1 and len(tp) > 1:  # none is above the top row: take the next
        others[0] = 1
    excess = ratio(fp[others], (tp + fp)[others] - own, 0).clip(0, 1) - fp / (tp + fp)
    return float(dot(steps.weight[POSITIVE], excess) / tp[-1])


def roc_auc(steps: Steps) -> Ranked:
    """The influences are DeLong's placement values, scaled to give his variance."""
    if not steps.totals.all():
        return Ranked(np.nan, np.zeros_like(steps.weight))
    value = float(np.clip(steps.rank_sum / steps.totals.prod(), 0, 1))
    above = (steps.weight.cumsum(axis=1) - steps.weight / 2) / steps.totals[:, None]
    placement = np.array([above[POSITIVE], 1 - above[NEGATIVE]])
    size = steps.totals**2 / steps.square.sum(axis=1)
    scale = np.sqrt(size / np.maximum(size - 1, 1)) / steps.totals
    return Ranked(value, (placement - value) * scale[:, None])


FORMULAS: dict[str, Callable[[Steps], Ranked]] = {
    "average_precision": average_precision,
    "roc_auc": roc_auc,
}


class RankingMetrics:
    """With `by_row`, influences are kept for each unit, as groups and paired models need."""

    def __init__(self, summary: Summary, by_row: bool) -> None:
        self.summary, self.by_row, self.steps = summary, by_row, summary.class_steps
        self.problem = summary.recipe.problem
        self.needs_rows = by_row or len(self.steps) > 1
        self.units = Units.of(summary.rows) if self.needs_rows and summary.rows else Units.plain(0)

    def measures(self, wanted: Wanted) -> Iterator[Measure]:
        if not self.steps:
            return
        kinds: list[Kind] = ["class", "macro", "weighted"]
        if self.problem.positive is not None:
            kinds = ["binary", "class"]
        for name, formula in FORMULAS.items():
            if asked := [kind for kind in kinds if wanted(name, kind)]:
                by_class, lines = self._by_class(name, formula)
                yield from (self._as_kind(by_class, lines, kind) for kind in asked)
            if POOLED in self.summary.steps and wanted(name, "micro"):
                yield self._pooled(name, formula)

    def _as_kind(self, by_class: Measure, lines: list[Array], kind: Kind) -> Measure:
        if kind == "class":
            return by_class
        if kind == "binary":
            return by_class.pick(0, kind)  # only the positive class is ranked
        return self._average(by_class, lines, kind)

    def _cells(self, pooled: bool = False) -> list[Array]:
        """For each class, each row's place in a flattened table of influences."""
        if pooled not in self.summary.places:
            assert self.summary.rows is not None
            self.summary.places[pooled] = [
                row_cells(self.summary.steps[POOLED if pooled else code], scores, is_positive)
                for code, scores, is_positive in ranked(self.summary.rows, self.summary.recipe)
                if code >= 0
            ]
        return self.summary.places[pooled]

    def _by_class(
        self, name: str, formula: Callable[[Steps], Ranked]
    ) -> tuple[Measure, list[Array]]:
        steps = list(self.steps.values())
        results = [formula(own) for own in steps]
        lines = []
        if self.needs_rows:
            tables = (result.table.ravel() for result in results)
            lines = [self.units.total(t[c]) for t, c in zip(tables, self._cells(), strict=True)]
        influence = UnitInfluence(self.units, lines) if self.by_row else None
        if influence:
            spread, sides = influence.spread(), self._unit_sides()
        else:
            spreads = [step_spread(own, r.table) for own, r in zip(steps, results, strict=True)]
            spread = Spread(*np.array(spreads).T)
            sides = np.array([ratio(own.totals**2, own.square.sum(axis=1), 0) for own in steps])
        support = sides.min(axis=1) if name == "roc_auc" else sides[:, POSITIVE]
        value, bias = np.array([(result.value, result.bias) for result in results]).T
        n = np.full(len(steps), float(self.summary.total))
        return Measure(name, "class", value, spread, support, n, influence, bias=bias), lines

    def _positives(self) -> Iterator[Array]:
        """For each class, which rows are its positives."""
        return (c >= len(s.score) for c, s in zip(self._cells(), self.steps.values(), strict=True))

    def _unit_sides(self) -> Array:
        """For each class, the effective number of units among its negatives and its positives."""
        units, flags = self.units, self._positives()
        return np.array(
            [[units.support(units.total(side.astype(float))) for side in (~f, f)] for f in flags]
        )

    def _average(self, by_class: Measure, lines: list[Array], kind: Kind) -> Measure:
        defined = ~np.isnan(by_class.value)
        sizes = np.array([steps.totals[POSITIVE] for steps in self.steps.values()])
        weights = defined * (sizes if kind == "weighted" else 1.0)
        shares = ratio(weights, weights.sum(), 0)
        value = float(ratio(np.sum((weights * by_class.value)[defined]), weights.sum()))
        line = sum(share * own for share, own in zip(shares, lines, strict=True))
        # The classes' variances are exact. The rows, which may be a sample, give their correlation.
        apart = np.sum(shares**2 * UnitInfluence(self.units, lines).spread().variance)
        scale = ratio(np.sum(shares**2 * by_class.spread.variance), apart, 1)
        line = line * np.sqrt(scale)
        if kind == "weighted" and weights.any():  # a row also adds to its class's weight
            gaps = np.where(defined, by_class.value - value, 0) / weights.sum()
            linked = np.zeros(len(lines))
            for code, flags in enumerate(self._positives()):
                amount = self.units.total(flags.astype(float))
                line = line + gaps[code] * amount
                linked[code] = dot(self.units.square * lines[code], amount)
            # A class that is drawn too often has both more weight and a better precision.
            by_class = replace(by_class, bias=by_class.bias + ratio(linked, sizes, 0))
        influence = UnitInfluence(self.units, [line])
        measure = averaged(by_class, kind, shares, value, influence.spread(), influence)
        return replace(measure, n=one(self.summary.total))

    def _pooled(self, name: str, formula: Callable[[Steps], Ranked]) -> Measure:
        steps = self.summary.steps[POOLED]
        result, cells = formula(steps), self._cells(pooled=True)
        parts = [result.table.ravel()[own] for own in cells]
        line = self.units.total(np.sum(parts, axis=0))
        if not self.by_row:  # the rows may be a sample, so scale them to the steps' variance
            apart = UnitInfluence(self.units, parts).spread().variance.sum()
            line = line * np.sqrt(ratio(step_spread(steps, result.table).variance, apart, 1))
        influence = UnitInfluence(self.units, [line])
        positives = np.sum([own >= len(steps.score) for own in cells], axis=0, dtype=float)
        support = one(self.units.support(self.units.total(positives)))
        total = one(self.summary.total)
        return Measure(
            name, "micro", one(result.value), influence.spread(), support, total, influence
        )


def row_cells(steps: Steps, scores: Array, is_positive: Array) -> Array:
    return (steps.position(scores) + len(steps.score) * is_positive).astype(np.int32)


def step_spread(steps: Steps, table: Array) -> Spread:
    """The spread where rows are independent, from the steps alone."""
    return Units.weighted(steps.weight.ravel(), steps.square.ravel()).spread(table.ravel())

"""Every task's common form: true and false positives and misses, by class and by unit."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalsheet.arrays import Array, distinct, ratio
from evalsheet.inputs.rows import Rows
from evalsheet.tally.units import Units, dot

TP, FP, FN, TN = range(4)


class Counts(NamedTuple):
    """One class against the rest. The arrays share a shape, which may be any."""

    tp: Array
    fp: Array
    fn: Array
    tn: Array

    @classmethod
    def all_flagged(cls, true: Array, rest: Array) -> "Counts":
        """The counts if every row were predicted as the class."""
        return cls(true, rest, np.zeros_like(true), np.zeros_like(true))

    @property
    def true(self) -> Array:
        """The rows of the class."""
        return self.tp + self.fn

    @property
    def rest(self) -> Array:
        """The rows outside the class."""
        return self.fp + self.tn

    @property
    def predicted(self) -> Array:
        return self.tp + self.fp


@dataclass(frozen=True)
class Outcomes:
    """A sparse table with an entry for each unit and class that has a TP, FP or FN."""

    units: Units
    size: Array
    """Each unit's decisions per class. Those without an entry are true negatives."""
    unit: Array
    label: Array
    amounts: Array
    """TP, FP and FN of each entry, in three lines."""
    rows: Counts
    """Each class's counts without weights."""

    @classmethod
    def from_events(
        cls, units: Units, classes: int, row: Array, label: Array, kind: Array, count: Array
    ) -> "Outcomes":
        """From one event per TP, FP or FN. `count` is the number of rows behind each row entry."""
        unit = row if units.group is None else units.group[row]
        first, entry = distinct([unit, label])
        weight = None if units.row_weight is None else units.row_weight[row]
        amounts = _by_kind(kind, entry, weight, len(first))
        rows = _by_kind(kind, label, count[row], classes)
        return cls(
            units,
            units.total(np.ones(len(count))),
            unit[first],
            label[first].astype(np.intp),
            amounts,
            Counts(rows[TP], rows[FP], rows[FN], count.sum() - rows.sum(axis=0)),
        )

    @property
    def classes(self) -> int:
        return len(self.rows.tp)

    @cached_property
    def counts(self) -> Counts:
        weight = self.units.weight[self.unit]
        tp, fp, fn = (self.by_class(line * weight) for line in self.amounts)
        rest = dot(self.units.weight, self.size) - tp - fp - fn
        # Subtracting weights leaves crumbs, which must not pass for true negatives.
        return Counts(tp, fp, fn, np.where(self.rows.tn > 0, rest.clip(0), 0))

    @cached_property
    def typical_weight(self) -> float:
        """What one row weighs."""
        if self.units.group is None:
            return float(ratio(self.units.square.sum(), self.units.weight.sum(), 1))
        return float(self.size.sum() / sum(cell[0] for cell in self.rows))

    def valued(self, worth: Array) -> Array:
        """Each entry's total, given what a TP, an FP and an FN of each class is worth."""
        if self._single_cells is not None:
            return worth.take(self._single_cells)
        return np.einsum("ij,ij->j", worth.take(self.label, axis=1), self.amounts)

    @cached_property
    def _single_cells(self) -> Array | None:
        """Where each entry is one event, as for rows of labels: its place in a table of worth."""
        tp, fp, fn = self.amounts
        if self.units.group is not None or not np.all(tp + fp + fn == 1):
            return None
        return (FP * fp + FN * fn).astype(np.intp) * self.classes + self.label

    def by_class(self, per_entry: Array) -> Array:
        return np.bincount(self.label, per_entry, self.classes)


def _by_kind(kind: Array, position: Array, weight: Array | None, length: int) -> Array:
    totals = np.bincount(kind * np.intp(length) + position, weight, 3 * length)
    return totals.reshape(3, length).astype(float)


def outcomes_of(rows: Rows, classes: int) -> Outcomes:
    """The outcomes of rows whose predictions are decided."""
    truth, prediction = rows.truth, rows.prediction
    assert prediction is not None
    if truth.ndim == 2:
        label, row = np.nonzero(truth | prediction)
        kind = np.where(truth[label, row], np.where(prediction[label, row], TP, FN), FP)
    else:
        # Every row is a TP or an FN of its true class. A wrong one is also an FP of another.
        wrong = np.flatnonzero(truth != prediction)
        row = np.concatenate([np.arange(len(rows)), wrong])
        label = np.concatenate([truth, prediction[wrong]])
        kind = np.concatenate([np.where(truth == prediction, TP, FN), np.full(len(wrong), FP)])
    return Outcomes.from_events(Units.of(rows), classes, row, label, kind, rows.counts)


def collapse(rows: Rows, also: Array | None = None) -> Rows:
    """One entry for each combination of truth, prediction and group: the confusion cells.

    `also` keeps rows apart that differ in it, so that two models can get the same entries.
    """
    assert rows.prediction is not None
    if rows.truth.ndim == 2:
        return Rows(rows.truth, rows.prediction, weight=rows.weight, group=rows.group)
    keys = rows.group, rows.truth, rows.prediction if also is None else also
    first, cell = distinct([key for key in keys if key is not None])
    weighted = rows.weight is not None
    return Rows(
        rows.truth[first],
        rows.prediction[first],
        count=np.bincount(cell, rows.count).astype(float),
        weight=np.bincount(cell, rows.weight) if weighted else None,
        square=np.bincount(cell, rows.squares) if weighted else None,
        group=None if rows.group is None else rows.group[first],
    )

"""How much each independent unit moves an estimate.

An estimate's variance is the sum of its units' squared influences. That one rule covers
weights and groups, and a paired difference's influence is the difference of two models'.
"""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from evalsheet.arrays import Array, distinct
from evalsheet.tally.outcomes import TN, Outcomes
from evalsheet.tally.units import Spread, Units


class Influence(Protocol):
    @property
    def units(self) -> Units: ...

    def spread(self) -> Spread: ...

    def __sub__(self, other: Self) -> Self: ...


@dataclass(frozen=True)
class UnitInfluence:
    """A line of influences, one per unit, for each of some estimates."""

    units: Units
    lines: list[Array]

    def spread(self) -> Spread:
        return Spread(*np.array([self.units.spread(line) for line in self.lines]).T)

    def __sub__(self, other: "UnitInfluence") -> "UnitInfluence":
        lines = [a - b for a, b in zip(self.lines, other.lines, strict=True)]
        return UnitInfluence(self.units, lines)


@dataclass(frozen=True)
class ClassInfluence:
    """Influences on an estimate per class, without a table of units by classes.

    Most units are true negatives of most classes: their influence is size times `negative`.
    The outcomes' entries add `extra` to that.
    """

    outcomes: Outcomes
    negative: Array
    unit: Array
    label: Array
    extra: Array

    @classmethod
    def of(cls, outcomes: Outcomes, gradient: Array) -> "ClassInfluence":
        """`gradient` has a line for each of TP, FP, FN and TN, and a column per class."""
        extra = outcomes.valued(gradient[:TN] - gradient[TN])
        return cls(outcomes, gradient[TN], outcomes.unit, outcomes.label, extra)

    @property
    def units(self) -> Units:
        return self.outcomes.units

    def spread(self) -> Spread:
        units, classes = self.units, len(self.negative)
        has_negative = self.negative.any()
        usual = self.outcomes.size[self.unit] * self.negative[self.label] if has_negative else 0
        squared = (usual + self.extra) ** 2
        variance = np.bincount(self.label, units.square[self.unit] * squared, classes)
        fourth = np.bincount(self.label, units.fourth[self.unit] * squared**2, classes)
        if has_negative:
            size = self.outcomes.size**2
            variance = variance + self.negative**2 * self._without_entry(units.square * size)
            fourth = fourth + self.negative**4 * self._without_entry(units.fourth * size**2)
        return Spread(variance, fourth)

    def _without_entry(self, per_unit: Array) -> Array:
        """For each class, the total over the units that have no entry for it."""
        total, classes = per_unit.sum(), len(self.negative)
        rest = total - np.bincount(self.label, per_unit[self.unit], classes)
        # Where heavy units leave little, the subtraction has lost its digits.
        has_rest = np.bincount(self.label, minlength=classes) < len(per_unit)
        for code in np.flatnonzero(has_rest & (rest < 1e-6 * total)):
            rest[code] = np.delete(per_unit, self.unit[self.label == code]).sum()
        return rest * has_rest

    def summed(self) -> UnitInfluence:
        """The influence on the sum of the classes' estimates."""
        size = self.outcomes.size
        line = size * self.negative.sum() + np.bincount(self.unit, self.extra, len(size))
        return UnitInfluence(self.units, [line])

    def __sub__(self, other: "ClassInfluence") -> "ClassInfluence":
        unit, label = np.append(self.unit, other.unit), np.append(self.label, other.label)
        first, entry = distinct([unit, label])
        extra = np.bincount(entry, np.append(self.extra, -other.extra))
        negative = self.negative - other.negative
        return ClassInfluence(self.outcomes, negative, unit[first], label[first], extra)

"""The units that are sampled independently: rows, or groups of rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalsheet.arrays import Array, distinct, ratio
from evalsheet.inputs.rows import Rows


class Spread(NamedTuple):
    """Sums over units of an estimate's influence squared, and to the fourth power."""

    variance: Array
    fourth: Array


@dataclass(frozen=True)
class Units:
    """An entry may stand for many like units: it holds their weights' sum, squares and fourths."""

    weight: Array
    square: Array
    fourth: Array
    group: Array | None = None
    """Each row's unit, where units are groups."""
    row_weight: Array | None = None

    @classmethod
    def plain(cls, number: int) -> "Units":
        ones = np.ones(number)
        return cls(ones, ones, ones)

    @classmethod
    def of(cls, rows: Rows) -> "Units":
        if rows.group is not None:
            first, group = distinct([rows.group])
            ones = np.ones(len(first))
            return cls(ones, ones, ones, group, rows.weights)
        if rows.count is None and rows.weight is None:
            return cls.plain(len(rows))
        return cls.weighted(rows.weights, rows.squares)

    @classmethod
    def weighted(cls, weight: Array, square: Array) -> "Units":
        # The sum of fourth powers is not kept. This is its value if an entry's rows weigh alike.
        return cls(weight, square, square * ratio(square, weight, 0) ** 2)

    def __len__(self) -> int:
        return len(self.weight)

    def total(self, per_row: Array) -> Array:
        """From a value per row to one per unit."""
        if self.group is None:
            return per_row
        return np.bincount(self.group, per_row * self.row_weight, len(self))

    def spread(self, influence: Array) -> Spread:
        squared = influence * influence
        return Spread(dot(self.square, squared), dot(self.fourth, squared * squared))

    def support(self, amount: Array) -> Array:
        """The effective number of units behind a total of these amounts (Kish's formula)."""
        return ratio(dot(self.weight, amount) ** 2, dot(self.square, amount * amount), 0)


def dot(one: Array, other: Array) -> Array:
    # Not BLAS, whose sums depend on its number of threads: a rerun must give the same bits.
    return np.einsum("i,i", one, other)

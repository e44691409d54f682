"""What reading produces: clean rows as arrays, and what their codes stand for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from evalsheet.arrays import Array
from evalsheet.results import Average, Task


@dataclass(frozen=True)
class Problem:
    """What is being evaluated. A class's code is its position in `labels`."""

    task: Task
    classes: list[str]
    positive: int | None
    averaging: Average
    unknown: list[str] = field(default_factory=list)
    """Predicted labels that are not classes."""
    slice_values: dict[str, list[str]] = field(default_factory=dict)

    @property
    def labels(self) -> list[str]:
        return self.classes + self.unknown

    @property
    def has_threshold(self) -> bool:
        """Whether scores become predictions by a cut, and not by taking the top class."""
        return self.positive is not None or self.task == "multilabel"


@dataclass(frozen=True)
class Rows:
    """Predictions with their truth. Rows run along the last axis of every array.

    Labels are class codes or, for multilabel, a boolean matrix with a line per label. Scores
    have a line per class, or one line: the positive class's. An entry stands for one row of
    weight 1 unless `count`, `weight` (their sum) and `square` (the sum of squares) say otherwise.
    """

    truth: Array
    prediction: Array | None = None
    scores: Array | None = None
    confidence: Array | None = None
    count: Array | None = None
    weight: Array | None = None
    square: Array | None = None
    group: Array | None = None
    slices: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.truth.shape[-1]

    @property
    def counts(self) -> Array:
        return np.ones(len(self)) if self.count is None else self.count

    @property
    def weights(self) -> Array:
        return self.counts if self.weight is None else self.weight

    @property
    def squares(self) -> Array:
        if self.square is not None:
            return self.square
        return self.counts if self.weight is None else self.weight**2

    @property
    def total(self) -> int:
        return len(self) if self.count is None else int(self.count.sum())

    def take(self, index: Array) -> "Rows":
        """The rows at some positions."""
        return _combine([self], lambda arrays: arrays[0].take(index, axis=-1))


def concatenate(parts: Sequence[Rows]) -> Rows:
    return parts[0] if len(parts) == 1 else _combine(parts, lambda a: np.concatenate(a, axis=-1))


def _combine(parts: Sequence[Rows], join: Callable[[list[Array]], Array]) -> Rows:
    arrays: dict[str, Any] = {
        column.name: join([getattr(part, column.name) for part in parts])
        for column in fields(Rows)
        if isinstance(getattr(parts[0], column.name), np.ndarray)
    }
    slices = {name: join([part.slices[name] for part in parts]) for name in parts[0].slices}
    return Rows(**arrays, slices=slices)

"""What the predictions would score if their labels stood for other classes."""

from typing import NamedTuple

import numpy as np

from evalsheet.arrays import distinct, ratio
from evalsheet.inputs.rows import Rows

MOST_CELLS = 100_000


class Renaming(NamedTuple):
    accuracy: float
    kappa: float
    largest: tuple[int, int]
    """The predicted label that moves most rows, and the class that it becomes."""


def best_renaming(cells: Rows) -> Renaming:
    """Give each predicted label a class of its own, the largest confusion cells first."""
    assert cells.prediction is not None
    first, cell = distinct([cells.truth, cells.prediction])
    shares = cells.weights / cells.weights.sum()
    in_cell, true, predicted = (
        np.bincount(k, shares) for k in (cell, cells.truth, cells.prediction)
    )
    names: dict[int, int] = {}
    taken, right, chance = set(), 0.0, 0.0
    for at in np.argsort(-in_cell, kind="stable")[:MOST_CELLS].tolist():
        truth, label = int(cells.truth[first[at]]), int(cells.prediction[first[at]])
        if truth not in taken and label not in names:
            names[label] = truth
            taken.add(truth)
            right += float(in_cell[at])
            chance += float(true[truth] * predicted[label])
    changed = [(old, new) for old, new in names.items() if old != new]
    largest = (changed or list(names.items()))[0]
    return Renaming(min(right, 1.0), float(ratio(right - chance, 1 - chance, 0)), largest)

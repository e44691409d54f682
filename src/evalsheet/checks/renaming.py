"""What the predictions would score if their labels stood for other classes."""

from typing import NamedTuple

import numpy as np

from evalsheet.arrays import ratio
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
    key = cells.truth.astype(np.int64) << 32 | cells.prediction
    pairs, cell = np.unique(key, return_inverse=True)
    shares = cells.weights / cells.weights.sum()
    in_cell, true, predicted = (
        np.bincount(k, shares) for k in (cell, cells.truth, cells.prediction)
    )
    names: dict[int, int] = {}
    taken, right, chance = set(), 0.0, 0.0
    for at in np.argsort(-in_cell, kind="stable")[:MOST_CELLS].tolist():
        truth, label = divmod(int(pairs[at]), 2**32)
        if truth not in taken and label not in names:
            names[label] = truth
            taken.add(truth)
            right += float(in_cell[at])
            chance += float(true[truth] * predicted[label])
    largest = min(names.items(), key=lambda pair: pair[0] == pair[1])
    return Renaming(min(right, 1.0), float(ratio(right - chance, 1 - chance, 0)), largest)

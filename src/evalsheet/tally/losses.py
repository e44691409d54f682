"""Losses that are a mean over rows, and the sums from which such a mean and its variance follow."""

from typing import NamedTuple

import numpy as np

from evalsheet.arrays import Array, sigmoid
from evalsheet.inputs.rows import Problem, Rows
from evalsheet.tally.units import dot

EPSILON = float(np.finfo(float).eps)


class Moments(NamedTuple):
    """Sums over rows, for weights w and values x."""

    w: float
    wx: float
    ww: float
    wwx: float
    wwxx: float

    @classmethod
    def of(cls, values: Array, weights: Array | None) -> "Moments":
        if weights is None:
            total = float(values.sum())
            return cls(len(values), total, len(values), total, float(dot(values, values)))
        wx = weights * values
        sums = weights.sum(), wx.sum(), dot(weights, weights), dot(weights, wx), dot(wx, wx)
        return cls(*map(float, sums))


def probabilities(scores: Array, score_type: str | None) -> Array:
    return sigmoid(scores) if score_type == "logit" else scores


def row_losses(rows: Rows, problem: Problem, score_type: str | None) -> dict[str, Array]:
    """Each row's log loss and Brier score, as scikit-learn defines them."""
    assert rows.scores is not None
    chance = probabilities(rows.scores, score_type)
    if len(chance) > 1 and problem.task != "multilabel":
        right = chance[rows.truth, np.arange(len(rows))]
        # The sum over classes of (chance - truth) ** 2, without a matrix of the truth.
        brier = np.einsum("ij,ij->j", chance, chance) - 2 * right + 1
        return {
            "log_loss": surprise(right),
            "brier": brier.clip(0) / (2 if len(chance) == 2 else 1),
        }
    truth = rows.truth[: len(chance)] if rows.truth.ndim == 2 else rows.truth == problem.positive
    miss = np.abs(truth - chance)
    right = np.abs(~truth - chance)  # not 1 - miss, which would lose a tiny probability
    return {"log_loss": surprise(right).mean(axis=0), "brier": (miss * miss).mean(axis=0)}


def surprise(probability: Array) -> Array:
    return -np.log(probability.clip(EPSILON, 1 - EPSILON))

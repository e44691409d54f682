"""Sorted scores, and how they are cut into bands that can be summarised one at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalsheet.arrays import Array

BAND_SCORES = 2_000_000
SAMPLE_STRIDE = 1024


class Run(NamedTuple):
    """Scores in ascending order, with their weights if they have any."""

    scores: Array
    weights: Array | None

    @classmethod
    def sort(cls, scores: Array, weights: Array | None) -> "Run":
        """Takes over `scores`, which must be the caller's own copy."""
        if weights is None:
            scores.sort()
            return cls(scores, None)
        order = scores.argsort()
        return cls(scores[order], weights[order])

    def between(self, low: float, high: float) -> "Run":
        start, stop = np.searchsorted(self.scores, [low, high], "right")
        return Run(
            self.scores[start:stop], None if self.weights is None else self.weights[start:stop]
        )

    @property
    def weight(self) -> float:
        return len(self.scores) if self.weights is None else float(self.weights.sum())


def merged(runs: Sequence[Run]) -> Run:
    if len(runs) == 1:
        return runs[0]
    weights = [run.weights for run in runs if run.weights is not None]
    scores = np.concatenate([run.scores for run in runs])
    return Run.sort(scores, np.concatenate(weights) if weights else None)


@dataclass(frozen=True)
class Ranking:
    """The scores of one class's rows and of the other rows, as a run from each chunk."""

    negatives: list[Run]
    positives: list[Run]

    @classmethod
    def of(cls, scores: Array, is_positive: Array, weights: Array | None) -> "Ranking":
        negatives, positives = (
            Run.sort(scores[mask], None if weights is None else weights[mask])
            for mask in (~is_positive, is_positive)
        )
        return cls([negatives], [positives])

    @classmethod
    def merge(cls, parts: Sequence["Ranking"]) -> "Ranking":
        return cls(
            [run for part in parts for run in part.negatives],
            [run for part in parts for run in part.positives],
        )

    def compact(self) -> "Ranking":
        """With one run on each side."""
        return Ranking([merged(self.negatives)], [merged(self.positives)])

    def __len__(self) -> int:
        return sum(len(run.scores) for run in self.negatives + self.positives)

    def band(self, low: float, high: float) -> "Ranking":
        """The scores above `low`, up to `high`. No tie is ever split."""
        return Ranking(
            [run.between(low, high) for run in self.negatives],
            [run.between(low, high) for run in self.positives],
        )

    def weights(self) -> Array:
        """The total weight of the negatives and of the positives."""
        sides = (self.negatives, self.positives)
        return np.array([sum(run.weight for run in runs) for runs in sides], float)

    def sample(self) -> Array:
        """Evenly spaced scores, from which to choose the bands."""
        return np.concatenate([r.scores[::SAMPLE_STRIDE] for r in self.negatives + self.positives])


def band_edges(sample: Array, bands: int) -> list[float]:
    """Edges from the top down that give at most `bands` bands of about equal size.

    Each inner edge is a real score, and so the highest of the band below it.
    """
    ordered = np.sort(sample)
    inner = np.unique(ordered[np.arange(1, bands) * len(ordered) // bands])
    return [np.inf, *inner[::-1].tolist(), -np.inf]

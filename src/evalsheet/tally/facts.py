"""Small facts about the scores that only the rows can give, for the checks and the notes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from evalsheet.arrays import Array
from evalsheet.inputs.rows import Problem, Rows

SKETCH_SIZE = 100_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Sketch:
    """The rows with the smallest hashes, and how often each occurs.

    Two files keep the same rows, so the overlap of their sketches is a sample of their own.
    """

    hashes: Array = field(default_factory=lambda: np.array([], np.uint64))
    times: Array = field(default_factory=lambda: np.array([], int))

    @classmethod
    def of(cls, rows: Rows) -> "Sketch":
        hashes, times = np.unique(row_hashes(rows), return_counts=True)
        return cls(hashes[:SKETCH_SIZE].copy(), times[:SKETCH_SIZE].copy())

    @classmethod
    def merge(cls, parts: Sequence["Sketch"], most: int | None = SKETCH_SIZE) -> "Sketch":
        hashes, position = np.unique(np.concatenate([p.hashes for p in parts]), return_inverse=True)
        times = np.bincount(position, np.concatenate([p.times for p in parts])).astype(int)
        return cls(hashes[:most], times[:most])


def row_hashes(rows: Rows, with_scores: bool = True) -> Array:
    """Equal for rows of equal truth and scores."""
    lines = list(np.atleast_2d(rows.truth))
    if with_scores and rows.scores is not None:
        # In single precision, so that a copy saved with fewer digits still matches.
        singles = (line.clip(-1e38, 1e38).astype(np.float32) for line in rows.scores)
        lines += [(line + 0).view(np.uint32) for line in singles]  # adding zero turns -0.0 into 0.0
    hashes = np.zeros(len(rows), np.uint64)
    for line in lines:
        hashes = (hashes + line.astype(np.uint64) + np.uint64(1)) * _MIXER
        hashes ^= hashes >> np.uint64(29)
    return hashes


@dataclass(frozen=True)
class Facts:
    highest_cleared: float = -np.inf
    """The highest score among rows whose given label is negative."""
    lowest_flagged: float = np.inf
    sum_error: float = 0
    """How far a row's class probabilities are from a total of 1, at worst."""
    top_ties: int = 0
    sketch: Sketch | None = None

    @classmethod
    def of(cls, rows: Rows, problem: Problem, score_type: str | None, sketch: bool) -> "Facts":
        assert rows.scores is not None
        scores, sketched = rows.scores, Sketch.of(rows) if sketch else None
        if problem.positive is not None and rows.prediction is not None:
            flagged = rows.prediction == problem.positive
            highest = float(scores[0][~flagged].max(initial=-np.inf))
            return cls(highest, float(scores[0][flagged].min(initial=np.inf)), sketch=sketched)
        if len(scores) == 1 or problem.task == "multilabel":
            return cls(sketch=sketched)
        error = np.abs(scores.sum(axis=0) - 1).max() if score_type == "probability" else 0
        ties = 0
        if rows.prediction is None:  # the top class will be taken
            ties = int(np.sum((scores == scores.max(axis=0)).sum(axis=0) > 1))
        return cls(sum_error=float(error), top_ties=ties, sketch=sketched)

    @classmethod
    def merge(cls, parts: Sequence["Facts"]) -> "Facts":
        sketches = [part.sketch for part in parts if part.sketch]
        return cls(
            max(part.highest_cleared for part in parts),
            min(part.lowest_flagged for part in parts),
            max(part.sum_error for part in parts),
            sum(part.top_ties for part in parts),
            Sketch.merge(sketches) if sketches else None,
        )

"""The points that charts draw."""

import numpy as np

from evalsheet.arrays import Array, log_odds, ratio
from evalsheet.metrics import catalogue
from evalsheet.metrics.measure import Settings
from evalsheet.results import Curve, DecisionCurve, Histogram
from evalsheet.tally.outcomes import Counts
from evalsheet.tally.steps import NEGATIVE, POSITIVE, Steps

CURVE_POINTS = 240
PROBABILITIES = np.arange(1, 100) / 100
HISTOGRAM_STRIDE = 5


def probability_marks(score_type: str | None) -> Array:
    """The scores at which the probability is each whole per cent."""
    return log_odds(PROBABILITIES) if score_type == "logit" else PROBABILITIES


def points_to_keep(lines: list[Array], score: Array, mark: float | None) -> Array:
    """Enough that no line, each within 0 to 1, moves far between them, and the one at `mark`."""
    at = _spaced([*lines, ratio(score - score[-1], np.ptp(score), 0)])
    if mark is not None and score[0] >= mark:
        at = np.union1d(at, np.count_nonzero(score >= mark) - 1)
    return at


def _spaced(lines: list[Array]) -> Array:
    if len(lines[0]) <= CURVE_POINTS:
        return np.arange(len(lines[0]))
    path = np.abs(np.diff(lines, axis=1, prepend=0)).sum(axis=0).cumsum()
    marks = np.searchsorted(path, np.linspace(path[0], path[-1], CURVE_POINTS - 1)[:-1])
    return np.unique(np.append(marks, len(path) - 1))


def curve_of(steps: Steps, model: str, label: str, settings: Settings, mark: float | None) -> Curve:
    """Points that all lie on the true curves, among them the one at the threshold `mark`."""
    sweep, score = steps.sweep, steps.score
    precision, recall = catalogue.precision(sweep), catalogue.recall(sweep)
    alarms = 1 - catalogue.specificity(sweep)
    at = points_to_keep([recall, precision / 4, alarms], score, mark)
    counts = Counts(*(cell[at] for cell in sweep))
    return Curve(
        model,
        label,
        float(steps.totals[POSITIVE] / steps.totals.sum()),
        score[at].tolist(),
        precision[at].tolist(),
        recall[at].tolist(),
        catalogue.f_score(settings.beta)(counts).tolist(),
        alarms[at].tolist(),
        catalogue.cost_per_row(settings.costs)(counts).tolist() if settings.costs else None,
    )


def _flagged(steps: Steps, score_type: str | None) -> Array:
    """The weight of negatives and of positives at or above each whole per cent."""
    above = np.searchsorted(-steps.score, -probability_marks(score_type), "right")
    return np.pad(steps.weight.cumsum(axis=1), ((0, 0), (1, 0)))[:, above]


def histogram_of(steps: Steps, score_type: str | None) -> Histogram:
    inner = slice(HISTOGRAM_STRIDE - 1, None, HISTOGRAM_STRIDE)
    above = ratio(_flagged(steps, score_type)[:, inner], steps.totals[:, None], 0)
    everyone = np.where(steps.totals[:, None] > 0, 1.0, 0.0)
    shares = np.abs(np.diff(above, prepend=everyone, append=0).clip(max=0))
    edges = [0.0, *PROBABILITIES[inner].tolist(), 1.0]
    return Histogram(edges, shares[POSITIVE].tolist(), shares[NEGATIVE].tolist())


def decision_curve_of(steps: Steps, score_type: str | None) -> DecisionCurve:
    """Net benefit: true positives, less false ones weighed by the odds of the threshold."""
    odds, total = PROBABILITIES / (1 - PROBABILITIES), steps.totals.sum()
    model, everyone = (
        (tp - fp * odds) / total for fp, tp in (_flagged(steps, score_type), steps.totals)
    )
    return DecisionCurve(PROBABILITIES.tolist(), model.tolist(), everyone.tolist())

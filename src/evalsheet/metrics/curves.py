"""The points that charts draw, and what trivial rules would score."""

import numpy as np

from evalsheet.arrays import Array, log_odds, ratio
from evalsheet.metrics import catalogue
from evalsheet.metrics.measure import Settings
from evalsheet.results import Curve, DecisionCurve, Histogram, Trivial
from evalsheet.tally.outcomes import Counts
from evalsheet.tally.steps import NEGATIVE, POSITIVE, Steps
from evalsheet.tally.summary import Summary
from evalsheet.wording import quoted

CURVE_POINTS = 240
PROBABILITIES = np.arange(1, 100) / 100
HISTOGRAM_STRIDE = 5


def probability_marks(score_type: str | None) -> Array:
    """The scores at which the probability is each whole per cent."""
    return log_odds(PROBABILITIES) if score_type == "logit" else PROBABILITIES


def spaced_points(lines: list[Array], most: int = CURVE_POINTS) -> Array:
    """Which points to keep so that no line, each within 0 to 1, moves far between them."""
    if len(lines[0]) <= most:
        return np.arange(len(lines[0]))
    path = np.abs(np.diff(lines, axis=1, prepend=0)).sum(axis=0).cumsum()
    marks = np.searchsorted(path, np.linspace(path[0], path[-1], most - 1)[:-1])
    return np.unique(np.append(marks, len(path) - 1))


def curve_of(steps: Steps, model: str, label: str, settings: Settings, mark: float | None) -> Curve:
    """Points that all lie on the true curves, among them the one at the threshold `mark`."""
    sweep, score = steps.sweep, steps.score
    precision, recall = catalogue.precision(sweep), catalogue.recall(sweep)
    alarms = 1 - catalogue.specificity(sweep)
    at = spaced_points([recall, precision / 4, alarms, ratio(score - score[-1], np.ptp(score), 0)])
    if mark is not None and score[0] >= mark:
        at = np.union1d(at, np.count_nonzero(score >= mark) - 1)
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
    shares = -np.diff(above, prepend=1.0 * (steps.totals[:, None] > 0), append=0).clip(max=0) + 0
    edges = [0.0, *PROBABILITIES[inner].tolist(), 1.0]
    return Histogram(edges, shares[POSITIVE].tolist(), shares[NEGATIVE].tolist())


def decision_curve_of(steps: Steps, score_type: str | None) -> DecisionCurve:
    """Net benefit: true positives, less false ones weighed by the odds of the threshold."""
    odds, total = PROBABILITIES / (1 - PROBABILITIES), steps.totals.sum()
    model, everyone = (
        (tp - fp * odds) / total for fp, tp in (_flagged(steps, score_type), steps.totals)
    )
    return DecisionCurve(PROBABILITIES.tolist(), model.tolist(), everyone.tolist())


def trivial_of(summary: Summary, settings: Settings) -> Trivial | None:
    """The best headline among rules that ignore the input."""
    problem, counts = summary.recipe.problem, summary.outcomes.counts
    true, f_beta = counts.tp + counts.fn, catalogue.f_score(settings.beta)
    if problem.task in ("spans", "detection") or not true.any():
        return None
    rest = counts.fp + counts.tn
    shares = true / (true + rest)
    always = f_beta(Counts(true, rest, 0 * true, 0 * true))
    weights = {"weighted": true, "micro": true}.get(problem.averaging, 1.0 * (true > 0))
    weights = weights / weights.sum()
    chance = float(np.sum(weights * shares))
    if problem.averaging == "micro":
        chance = float(shares[: len(problem.classes)].mean())
    if problem.task == "multilabel":
        return Trivial(
            "always predicting every label", _every_label(summary, settings, weights), None, chance
        )
    accuracy = float(shares.max())
    if problem.positive is not None:
        chance = float(shares[problem.positive])
    if problem.averaging == "binary":
        assert problem.positive is not None
        rule = f"always predicting {quoted(problem.labels[problem.positive])}"
        return Trivial(rule, float(always[problem.positive]), accuracy, chance)
    best = int(shares.argmax())
    constant = accuracy if problem.averaging == "micro" else float(weights[best] * always[best])
    guessing = float(np.sum(weights * shares))
    if guessing > constant:
        return Trivial("guessing in proportion to the classes", guessing, accuracy, chance)
    return Trivial(f"always predicting {quoted(problem.labels[best])}", constant, accuracy, chance)


def _every_label(summary: Summary, settings: Settings, weights: Array) -> float:
    f_beta, counts = catalogue.f_score(settings.beta), summary.outcomes.counts
    true = counts.tp + counts.fn
    rest, averaging = (counts.fp + counts.tn) * (true > 0), summary.recipe.problem.averaging
    if averaging == "samples":
        assert summary.cells
        own = summary.cells.truth.sum(axis=0)
        scores = f_beta(Counts(own, np.count_nonzero(true) - own, 0 * own, 0 * own))
        return float(np.average(scores, weights=summary.cells.weights))
    if averaging == "micro":
        true, rest, weights = true.sum(keepdims=True), rest.sum(keepdims=True), np.ones(1)
    return float(np.nansum(weights * f_beta(Counts(true, rest, 0 * true, 0 * true))))

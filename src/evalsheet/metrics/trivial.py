"""What a model must beat: the best score among rules that ignore the input."""

import numpy as np

from evalsheet.arrays import Array
from evalsheet.metrics.catalogue import Ratio, f_score
from evalsheet.metrics.measure import Settings
from evalsheet.results import Trivial
from evalsheet.tally.outcomes import Counts
from evalsheet.tally.summary import Summary
from evalsheet.wording import quoted


def trivial_of(summary: Summary, settings: Settings) -> Trivial | None:
    problem, counts = summary.recipe.problem, summary.outcomes.counts
    true, f_beta = counts.true, f_score(settings.beta)
    if not true.any():
        return None
    shares = true / (true + counts.rest)
    weights = true if problem.averaging in ("weighted", "micro") else (true > 0).astype(float)
    weights = weights / weights.sum()
    # A guess in proportion to the classes has each class's share as its precision and its recall.
    guessing = float(np.sum(weights * shares))
    if problem.positive is not None:
        chance = float(shares[problem.positive])
    elif problem.averaging == "micro":
        chance = float(shares[: len(problem.classes)].mean())
    else:
        chance = guessing
    if problem.task == "multilabel":
        rules = {"always predicting every label": _every_label(summary, f_beta, weights)}
        if problem.averaging == "samples" and summary.cells:  # a row rightly left empty scores 1
            empty = ~summary.cells.truth.any(axis=0)
            rules["predicting no label"] = float(np.average(empty, weights=summary.cells.weights))
        return Trivial(*max(rules.items(), key=lambda rule: rule[1]), None, chance)
    accuracy, always = float(shares.max()), f_beta(Counts.all_flagged(true, counts.rest))
    if problem.averaging == "binary":
        assert problem.positive is not None
        rule = f"always predicting {quoted(problem.labels[problem.positive])}"
        return Trivial(rule, float(always[problem.positive]), accuracy, chance)
    best = int(shares.argmax())
    constant = accuracy if problem.averaging == "micro" else float(weights[best] * always[best])
    if guessing > constant:
        return Trivial("guessing in proportion to the classes", guessing, accuracy, chance)
    return Trivial(f"always predicting {quoted(problem.labels[best])}", constant, accuracy, chance)


def _every_label(summary: Summary, f_beta: Ratio, weights: Array) -> float:
    """The headline if each row were given every label that occurs."""
    counts, averaging = summary.outcomes.counts, summary.recipe.problem.averaging
    true, rest = counts.true, np.where(counts.true > 0, counts.rest, 0)
    if averaging == "samples":
        assert summary.cells
        own = summary.cells.truth.sum(axis=0)
        scores = f_beta(Counts.all_flagged(own, np.count_nonzero(true) - own))
        return float(np.average(scores, weights=summary.cells.weights))
    if averaging == "micro":
        return float(f_beta(Counts.all_flagged(true.sum(), rest.sum())))
    return float(np.nansum(weights * f_beta(Counts.all_flagged(true, rest))))

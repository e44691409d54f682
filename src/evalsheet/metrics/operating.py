"""Operating points: what a threshold should optimise, and results at other thresholds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from evalsheet.arrays import Array, ratio, stride
from evalsheet.config import Config
from evalsheet.inputs.rows import Problem, Rows
from evalsheet.metrics import catalogue
from evalsheet.metrics.from_counts import CountMetrics
from evalsheet.metrics.intervals import interval, z_value
from evalsheet.metrics.measure import Measure, Settings
from evalsheet.metrics.scorecard import estimates_of
from evalsheet.results import Average, Estimate
from evalsheet.tally.outcomes import Counts, collapse, outcomes_of
from evalsheet.tally.steps import Objective, Steps
from evalsheet.tally.summary import Summary

TOP_SHARES = (0.01, 0.05, 0.1, 0.2)
FOLDS, REPEATS, CROSS_FIT_STEPS = 10, 3, 1000
AT_A_THRESHOLD = ("f_beta", "precision", "recall", "specificity", "selection_rate", "expected_cost")
_TWO_SIDES = Problem("binary", ["negative", "positive"], 1, "binary")


@dataclass(frozen=True)
class Goal:
    """The config's tuning objective, as something to maximise."""

    formula: catalogue.Ratio
    sign: int = 1
    min_precision: float | None = None
    min_recall: float | None = None

    @classmethod
    def of(cls, config: Config) -> "Goal":
        tuning = config.tuning
        limits = tuning.min_precision, tuning.min_recall
        if tuning.objective == "cost":
            assert config.costs
            return cls(catalogue.cost_per_row(config.costs), -1, *limits)
        formula = catalogue.METRICS[tuning.objective].ratio
        assert formula
        return cls(formula(config.headline_beta), 1, *limits)

    def __call__(self, counts: Counts) -> Array:
        value = self.sign * self.formula(counts)
        if self.formula == catalogue.precision:  # of equal precisions, the one with most recall
            value = value + 1e-11 * catalogue.recall(counts)
        limits = (catalogue.precision, self.min_precision), (catalogue.recall, self.min_recall)
        for formula, least in limits:
            if least is not None:
                value = np.where(formula(counts) >= least - 1e-12, value, np.nan)
        return value


def youden(counts: Counts) -> Array:
    return catalogue.recall(counts) + catalogue.specificity(counts) - 1


def usual_objectives(config: Config) -> dict[str, Objective]:
    """What someone might have tuned a threshold for. "tuned" is what this config would."""
    f_scores = {
        name: catalogue.f_score(beta) for name, beta in (("f0.5", 0.5), ("f1", 1), ("f2", 2))
    }
    return {"tuned": Goal.of(config), **f_scores, "youden": youden}


def at_threshold(rows: Rows, threshold: float, model: str, settings: Settings) -> list[Estimate]:
    """The main results if `threshold` were used. `rows` are as `ranking_rows` gives them."""
    assert rows.scores is not None
    cells = collapse(replace(rows, prediction=(rows.scores[0] >= threshold).view(np.int8)))
    measures = CountMetrics(outcomes_of(cells, 2), _TWO_SIDES, settings).measures(
        lambda metric, kind: metric in AT_A_THRESHOLD and kind in ("binary", None)
    )
    z = z_value(settings.confidence)
    return [row for measure in measures for row in estimates_of(measure, model, _TWO_SIDES, z)]


def top_thresholds(steps: Steps) -> Iterator[tuple[float, float]]:
    """For each of the top shares, the highest threshold that flags at least that much."""
    flagged = catalogue.selection_rate(steps.sweep)
    for share in TOP_SHARES:
        yield share, float(steps.score[np.argmax(flagged >= share - 1e-12)])


def restated(summary: Summary, prevalence: float, model: str, settings: Settings) -> list[Estimate]:
    """Precision, NPV and cost where the positive rate is `prevalence`, all else being equal."""
    problem, z = summary.recipe.problem, z_value(settings.confidence)
    metrics = CountMetrics(summary.outcomes, problem, settings)
    found = {m.metric: m for m in metrics.measures(lambda name, kind: kind == "binary")}
    odds, rows = prevalence / (1 - prevalence), []
    for name, source in (("precision", "lr_plus"), ("npv", "lr_minus")):
        top, bottom = found[source].parts
        # Both are monotone in a likelihood ratio, so its interval carries over.
        low = interval(found[source], z)[0]
        inverse_low = interval(replace(found[source], parts=(bottom, top)), z)[0]
        chance = [
            ratio(odds * top.value, odds * top.value + bottom.value),
            odds * low / (odds * low + 1),
            odds / (odds + inverse_low),
        ]
        figures = chance if name == "precision" else [1 - chance[0], 1 - chance[2], 1 - chance[1]]
        rows.append(_restated_row(model, name, figures, summary.total))
    if settings.costs:
        weights = (
            prevalence * settings.costs.false_negative,
            (1 - prevalence) * settings.costs.false_positive,
        )
        errors = found["lr_minus"].parts[0], found["lr_plus"].parts[1]  # misses and false alarms
        figures = _sum_of(errors, weights, z)
        rows.append(_restated_row(model, "expected_cost", figures, summary.total))
    return rows


def _sum_of(rates: tuple[Measure, Measure], weights: tuple[float, float], z: float) -> list[Array]:
    """A weighted sum of two independent rates, with Zou and Donner's interval."""
    value = weights[0] * rates[0].value + weights[1] * rates[1].value
    gaps = [w * (np.array(interval(r, z)) - r.value) for w, r in zip(weights, rates, strict=True)]
    below, above = np.hypot(*gaps)
    return [value, (value - below).clip(0), value + above]


def _restated_row(model: str, metric: str, figures: list[Array], n: int) -> Estimate:
    value, low, high = (float(figure[0]) for figure in figures)
    average: Average | None = None if metric == "expected_cost" else "binary"
    if np.isnan(value):
        reason = "It needs rows of both classes, and a row with that prediction."
        return Estimate(model, metric, average, None, None, None, None, None, None, n, reason)
    return Estimate(model, metric, average, None, None, value, low, high, "mover-wilson", n)


def cross_fitted(steps: Steps, objective: Objective, seed: int) -> Counts:
    """The counts when each tenth of the rows gets a threshold tuned on the other nine.

    Folds are dealt from each step's counts, so the cost does not depend on the number of rows.
    """
    starts = np.arange(0, len(steps.score), stride(len(steps.score), CROSS_FIT_STEPS))
    count, weight = (np.add.reduceat(a, starts, axis=1) for a in (steps.count, steps.weight))
    random = np.random.default_rng(seed)
    dealt = random.multinomial(count.astype(np.int64), [1 / FOLDS] * FOLDS, (REPEATS, *count.shape))
    # Running totals from the top, by side, repeat, fold and step.
    held_out = (dealt * ratio(weight, count, 0)[..., None]).transpose(1, 0, 3, 2).cumsum(axis=-1)
    fp, tp = weight.cumsum(axis=-1)[:, None, None] - held_out
    values = objective(Counts(tp, fp, tp[..., -1:] - tp, fp[..., -1:] - fp))
    values = np.nan_to_num(values, nan=-np.inf)
    # As in tuning: midway between the last row flagged and the first that is not.
    first = values.argmax(axis=-1)[..., None]
    same = np.isclose(tp + fp, np.take_along_axis(tp + fp, first, axis=-1), rtol=1e-12, atol=0)
    chosen = np.minimum(first + (same.sum(axis=-1, keepdims=True) - 1) // 2, len(starts) - 1)
    fp, tp = np.take_along_axis(held_out, chosen[None], axis=-1).sum(axis=(1, 2, 3)) / REPEATS
    negatives, positives = steps.totals
    return Counts(tp, fp, positives - tp, negatives - fp)

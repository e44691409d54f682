"""Every metric: its name, meaning, direction and range, and its formula if it is one of counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from evalsheet.arrays import Array, ratio
from evalsheet.config.schema import Costs
from evalsheet.tally.outcomes import TN, Counts

Coefficients = tuple[float, float, float, float]
"""Of TP, FP, FN and TN."""
ALL: Coefficients = (1, 1, 1, 1)


@dataclass(frozen=True)
class Ratio:
    """One weighted sum of the four counts over another.

    That one form gives the point estimate, the sweep over thresholds, and each row's influence.

    >>> float(f_score(2)(Counts(tp=12, fp=3, fn=8, tn=77)).round(4))
    0.6316
    """

    hit: Coefficients
    base: Coefficients

    def __call__(self, counts: Counts) -> Array:
        return ratio(weighted_sum(self.hit, counts), weighted_sum(self.base, counts))


def weighted_sum(coefficients: Coefficients, counts: Counts) -> Array:
    # Without multiplying by 0 or 1: a sweep's counts can be millions long.
    terms = [c if k == 1 else k * c for k, c in zip(coefficients, counts, strict=True) if k]
    return sum(terms[1:], terms[0])


@cache
def f_score(beta: float) -> Ratio:
    # From the counts, not from precision and recall, so that an all-wrong model scores 0.
    recall_weight = beta**2 / (1 + beta**2)
    return Ratio((1, 0, 0, 0), (1, 1 / (1 + beta**2), recall_weight, 0))


def cost_per_row(costs: Costs) -> Ratio:
    return Ratio((0, costs.false_positive, costs.false_negative, 0), ALL)


precision = Ratio((1, 0, 0, 0), (1, 1, 0, 0))
recall = Ratio((1, 0, 0, 0), (1, 0, 1, 0))
specificity = Ratio((0, 0, 0, 1), (0, 1, 0, 1))
npv = Ratio((0, 0, 0, 1), (0, 0, 1, 1))
selection_rate = Ratio((1, 1, 0, 0), ALL)
error_rate = Ratio((0, 1, 1, 0), ALL)


def margins(counts: Counts) -> Array:
    """Each class's terms of the five sums from which MCC and kappa follow."""
    true, predicted = counts.true, counts.predicted
    return np.array([counts.tp, true, true * predicted, true**2, predicted**2])


def mcc(sums: Array) -> Array:
    right, total, chance, true, predicted = sums
    return ratio(right * total - chance, np.sqrt((total**2 - true) * (total**2 - predicted)))


def kappa(sums: Array) -> Array:
    right, total, chance, _, _ = sums
    return ratio(right * total - chance, total**2 - chance)


@dataclass(frozen=True)
class Metric:
    title: str
    meaning: str
    undefined: str = "There are no rows to compute it from."
    ratio: Callable[[float], Ratio] | None = None
    """Given beta. Such a metric is reported for each class and under each average."""
    by_class: bool = False
    higher_is_better: bool | None = True
    needs_negatives: bool = False
    """Spans and boxes have no true negatives."""
    most: float = 1


def _of_counts(
    title: str, meaning: str, undefined: str, formula: Ratio, higher: bool | None = True
) -> Metric:
    return Metric(
        title,
        meaning,
        undefined,
        lambda _: formula,
        by_class=True,
        higher_is_better=higher,
        needs_negatives=formula.base[TN] > 0,
    )


def _f(title: str, meaning: str, beta: float | None) -> Metric:
    undefined = "The class neither occurs nor is predicted."
    return Metric(title, meaning, undefined, lambda own: f_score(beta or own), by_class=True)


def _coco(title: str, meaning: str, by_class: bool = False) -> Metric:
    return Metric(title, meaning, "There are no such objects.", by_class=by_class)


_NEVER_OCCURS = "The class never occurs."
_ONE_SIDED = "It needs rows both of the class and of the rest."
_NOT_PROBABILITIES = "The class scores of some rows do not add up to 1."

METRICS: dict[str, Metric] = {
    "precision": _of_counts(
        "Precision",
        "Of the rows predicted as the class, the share that are it: TP / (TP + FP). "
        "Also called the positive predictive value.",
        "The class is never predicted.",
        precision,
    ),
    "recall": _of_counts(
        "Recall",
        "Of the rows of the class, the share that are found: TP / (TP + FN). "
        "Also called sensitivity.",
        _NEVER_OCCURS,
        recall,
    ),
    "f_beta": _f(
        "F-beta",
        "The harmonic mean of precision and recall, with recall counting beta times as much.",
        None,
    ),
    "f1": _f("F1", "The harmonic mean of precision and recall: 2 TP / (2 TP + FP + FN).", 1),
    "f2": _f("F2", "The F score that leans towards recall.", 2),
    "f0.5": _f("F0.5", "The F score that leans towards precision.", 0.5),
    "specificity": _of_counts(
        "Specificity",
        "Of the rows outside the class, the share that are not flagged: TN / (TN + FP).",
        "Every row is of the class.",
        specificity,
    ),
    "npv": _of_counts(
        "Negative predictive value",
        "Of the rows not flagged, the share that are outside the class: TN / (TN + FN).",
        "Every row is predicted as the class.",
        npv,
    ),
    "selection_rate": _of_counts(
        "Selection rate", "The share of rows predicted as the class.", "", selection_rate, None
    ),
    "lr_plus": Metric(
        "Positive likelihood ratio",
        "How much a flag multiplies the odds of the class: recall / (1 − specificity).",
        "There is no false positive to divide by, or the class never occurs.",
        by_class=True,
        most=np.inf,
    ),
    "lr_minus": Metric(
        "Negative likelihood ratio",
        "How much a clear result multiplies the odds of the class: (1 − recall) / specificity.",
        "There is no true negative to divide by, or the class never occurs.",
        by_class=True,
        higher_is_better=False,
        most=np.inf,
    ),
    "accuracy": Metric("Accuracy", "The share of rows predicted rightly."),
    "balanced_accuracy": Metric("Balanced accuracy", "The mean recall of the classes that occur."),
    "mcc": Metric(
        "Matthews correlation",
        "The correlation of prediction with truth: 0 is chance, 1 is perfect.",
        "The truth or the predictions hold only one class.",
    ),
    "kappa": Metric(
        "Cohen's kappa",
        "Agreement with the truth beyond chance: 0 is chance, 1 is perfect.",
        "Truth and predictions hold one and the same class.",
    ),
    "average_precision": Metric(
        "Average precision",
        "The area under the precision-recall steps. A random ranking scores the prevalence.",
        _NEVER_OCCURS,
        by_class=True,
    ),
    "roc_auc": Metric(
        "ROC AUC",
        "The chance that a row of the class outscores a row outside it. Random is 0.5.",
        _ONE_SIDED,
        by_class=True,
    ),
    "log_loss": Metric(
        "Log loss",
        "The mean negative log of the probability given to the truth. Lower is better.",
        _NOT_PROBABILITIES,
        most=np.inf,
        higher_is_better=False,
    ),
    "brier": Metric(
        "Brier score",
        "The mean squared error of the probabilities. Lower is better.",
        _NOT_PROBABILITIES,
        most=2,
        higher_is_better=False,
    ),
    "ece": Metric(
        "Calibration error",
        "The mean gap between predicted probability and observed rate, over ten bins of equal "
        "mass. With several classes, of the top class. Lower is better.",
        higher_is_better=False,
    ),
    "expected_cost": Metric(
        "Expected cost",
        "The cost of false alarms and misses, per row.",
        higher_is_better=False,
        most=np.inf,
    ),
    "hamming_loss": Metric(
        "Hamming loss", "The share of all label decisions that are wrong.", higher_is_better=False
    ),
    "subset_accuracy": Metric("Subset accuracy", "The share of rows with every label right."),
    "map": _coco("mAP", "Mean average precision over classes and IoU 0.50 to 0.95.", True),
    "map_50": _coco("mAP at IoU 0.50", "Mean average precision with a loose overlap.", True),
    "map_75": _coco("mAP at IoU 0.75", "Mean average precision with a tight overlap.", True),
    "map_small": _coco("mAP, small", "mAP for objects under 32 × 32 pixels."),
    "map_medium": _coco("mAP, medium", "mAP for objects from 32 × 32 to 96 × 96 pixels."),
    "map_large": _coco("mAP, large", "mAP for objects over 96 × 96 pixels."),
    "mar_1": _coco("mAR at 1", "Mean recall with one detection per image and class."),
    "mar_10": _coco("mAR at 10", "Mean recall with ten detections per image and class."),
    "mar_100": _coco("mAR at 100", "Mean recall with a hundred detections per image and class."),
    "mar_small": _coco("mAR, small", "Mean recall for objects under 32 × 32 pixels."),
    "mar_medium": _coco("mAR, medium", "Mean recall for objects from 32 × 32 to 96 × 96 pixels."),
    "mar_large": _coco("mAR, large", "Mean recall for objects over 96 × 96 pixels."),
}


def metric_title(name: str, beta: float | None) -> str:
    return f"F{beta:g}" if name == "f_beta" and beta else METRICS[name].title

"""Point estimates from scikit-learn, for one model on one set of rows.

An undefined value is NaN. Where scikit-learn would give a stand-in for one, such as an MCC of 0
for a single class, the case is settled here before it is called.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from math import nan
from typing import Any

import numpy as np
from sklearn import metrics

from evalsheet.arrays import Array, ratio, sigmoid
from evalsheet.config import Config
from evalsheet.inputs.rows import Problem, Rows

MOST_SQUARE_CLASSES = 5000
"""scikit-learn's MCC and kappa hold the whole confusion matrix in memory."""

_RANKED = {
    "average_precision": metrics.average_precision_score,
    "roc_auc": metrics.roc_auc_score,
}
# What scikit-learn has no function for by class, as a numerator and a denominator of its counts.
_OF_COUNTS: dict[str, Callable[..., tuple[Array, Array]]] = {
    "specificity": lambda tn, fp, fn, tp: (tn, tn + fp),
    "npv": lambda tn, fp, fn, tp: (tn, tn + fn),
    "selection_rate": lambda tn, fp, fn, tp: (tp + fp, tn + fp + fn + tp),
    "lr_plus": lambda tn, fp, fn, tp: (tp * (fp + tn), fp * (tp + fn)),
    "lr_minus": lambda tn, fp, fn, tp: (fn * (fp + tn), tn * (tp + fn)),
}


def with_threshold(rows: Rows, problem: Problem, thresholds: list[float]) -> Rows:
    """The rows, predicted by a threshold for each line of scores, or by one for all."""
    assert rows.scores is not None
    flagged = rows.scores >= np.array(thresholds)[:, None]
    if problem.positive is None:
        return replace(rows, prediction=np.pad(flagged, ((0, len(problem.unknown)), (0, 0))))
    return replace(rows, prediction=np.where(flagged[0], problem.positive, 1 - problem.positive))


def rankings(rows: Rows, problem: Problem) -> dict[int, tuple[Array, Array]]:
    """By class: which rows are of it, and their scores for it."""
    if rows.scores is None:
        return {}
    codes = range(len(rows.scores)) if problem.positive is None else [problem.positive]
    return {
        code: (rows.truth[code] if rows.truth.ndim == 2 else rows.truth == code, scores)
        for code, scores in zip(codes, rows.scores, strict=True)
    }


def pooled(rows: Rows, problem: Problem) -> tuple[Array, Array, Array]:
    """All classes' rankings as one: the truth, the scores and the weights."""
    truth, scores = zip(*rankings(rows, problem).values(), strict=True)
    return np.concatenate(truth), np.concatenate(scores), np.tile(rows.weights, len(scores))


class Reference:
    def __init__(
        self, rows: Rows, problem: Problem, config: Config, score_type: str | None = None
    ) -> None:
        self.rows, self.problem, self.config, self.score_type = rows, problem, config, score_type
        self.codes = {label: code for code, label in enumerate(problem.labels)}
        self.truth, self.prediction, self.weights = _as_samples(rows)
        self.betas = {"f_beta": config.headline_beta, "f1": 1.0, "f2": 2.0, "f0.5": 0.5}
        self._f_scores, self._by_class = cache(self._call_f_scores), cache(self._class_values)

    def value(self, metric: str, average: str | None, label: str | None) -> float | None:
        """None for a metric that cannot be recomputed."""
        if label is None and average is None:
            return self._overall(metric)
        if metric not in ("precision", "recall", *self.betas, *_OF_COUNTS, *_RANKED):
            return None
        if label is not None or average == "binary":
            code = self.problem.positive if label is None else self.codes.get(label)
            return nan if code is None else float(self._by_class(metric)[code])
        if metric in _RANKED:
            return self._ranked_average(metric, average)
        if metric in _OF_COUNTS:
            return self._counts_average(metric, average)
        return self._f_score(metric, average)

    @cached_property
    def counts(self) -> Array:
        """Lines for TN, FP, FN and TP, with a column for each label."""

        def count(weights: Array | None) -> Array:
            matrices = self._call(
                metrics.multilabel_confusion_matrix, weights, labels=range(len(self.codes))
            )
            return matrices.reshape(-1, 4).T

        counts = count(self.weights)
        # Some cells are found by subtraction, which leaves a residue where they should be empty.
        return counts if self.rows.weight is None else np.where(count(None) > 0, counts, 0.0)

    @cached_property
    def sizes(self) -> Array:
        return self.counts[2] + self.counts[3]

    @cached_property
    def seen(self) -> Array:
        """The labels that are true or predicted somewhere. An average is over these."""
        return np.flatnonzero(self.counts[1:].any(axis=0))

    def _call(self, function: Callable[..., Any], weights: Array | None, **options: Any) -> Any:
        return function(self.truth, self.prediction, sample_weight=weights, **options)

    def _class_values(self, metric: str) -> Array:
        if metric in _OF_COUNTS:
            return ratio(*_OF_COUNTS[metric](*self.counts))
        if metric not in _RANKED:
            return self._f_score(metric, None)
        values = np.full(len(self.codes), nan)
        for code, (truth, scores) in rankings(self.rows, self.problem).items():
            values[code] = _ranked(metric, truth, scores, self.rows.weights)
        return values

    def _f_score(self, metric: str, average: str | None) -> Any:
        position = {"precision": 0, "recall": 1}.get(metric, 2)
        return self._f_scores(self.betas.get(metric, self.config.headline_beta), average)[position]

    def _call_f_scores(self, beta: float, average: str | None) -> Any:
        """Precision, recall and F."""
        if average == "samples":
            return self._over_samples(beta)
        if average and not (self.sizes.any() if average == "weighted" else self.seen.size):
            return nan, nan, nan
        return self._call(
            metrics.precision_recall_fscore_support,
            self.weights,
            beta=beta,
            labels=self.seen if average else range(len(self.codes)),
            average=average,
            zero_division=nan if average in (None, "micro") else self.config.zero_division,
        )

    def _over_samples(self, beta: float) -> list[float]:
        """A row that is rightly left without labels scores 1."""
        used = (self.truth | self.prediction).any(axis=1)
        if not used.any():
            return [1.0] * 3
        scores = metrics.precision_recall_fscore_support(
            self.truth[used],
            self.prediction[used],
            sample_weight=self.weights[used],
            beta=beta,
            average="samples",
            zero_division=self.config.zero_division,
        )
        share = self.weights[used].sum() / self.weights.sum()
        return [float(share * score + 1 - share) for score in scores[:3]]

    def _counts_average(self, metric: str, average: str | None) -> float:
        if average == "micro":
            return float(ratio(*_OF_COUNTS[metric](*self.counts[:, self.seen].sum(axis=1))))
        values = np.nan_to_num(self._by_class(metric), nan=self.config.zero_division)
        return self._mean(values, self.seen, average)

    def _ranked_average(self, metric: str, average: str | None) -> float:
        if average == "micro" and self.rows.scores is not None:
            return _ranked(metric, *pooled(self.rows, self.problem))
        values = self._by_class(metric)
        return self._mean(values, np.flatnonzero(~np.isnan(values)), average)

    def _mean(self, values: Array, codes: Array, average: str | None) -> float:
        weights = self.sizes[codes] if average == "weighted" else np.ones(len(codes))
        return float(ratio(np.sum(weights * values[codes]), weights.sum()))

    def _overall(self, metric: str) -> float | None:
        match metric:
            case "accuracy" | "subset_accuracy":
                return self._call(metrics.accuracy_score, self.weights)
            case "balanced_accuracy":
                return self._mean(self._by_class("recall"), np.flatnonzero(self.sizes), "macro")
            case "hamming_loss":
                dilution = self.truth.shape[-1] / len(self.codes)  # by the spare label
                return self._call(metrics.hamming_loss, self.weights) * dilution
            case "mcc" | "kappa" if len(self.seen) <= MOST_SQUARE_CLASSES:
                return self._agreement(metric)
            case "log_loss" | "brier" if self.rows.scores is not None:
                return self._loss(metrics.log_loss if metric == "log_loss" else _brier)
            case "ece" if forecast := self._forecast():
                return _calibration_error(*forecast, self.rows.weights)
            case "expected_cost" if costs := self.config.costs:
                _, fp, fn, _ = counts = self.counts[:, self.problem.positive]
                return (fp * costs.false_positive + fn * costs.false_negative) / counts.sum()
        return None

    def _agreement(self, metric: str) -> float:
        if metric == "kappa":
            function, is_defined = metrics.cohen_kappa_score, len(self.seen) > 1
        else:
            function = metrics.matthews_corrcoef
            is_defined = np.ptp(self.truth) and np.ptp(self.prediction)
        return self._call(function, self.weights) if is_defined else nan

    def _loss(self, function: Callable[..., float]) -> float:
        rows, problem, classes = self.rows, self.problem, 2
        assert rows.scores is not None
        if problem.has_threshold:
            truth, scores, weights = pooled(rows, problem)
        else:
            truth, scores, weights = rows.truth, rows.scores.T, rows.weights
            classes = len(rows.scores)
        chance = self._chance(scores)
        # Rounded probabilities may miss a total of 1 by this much. Beyond it there is no loss.
        if chance.ndim == 2 and np.abs(chance.sum(1) - 1).max() > min(0.005 * classes, 0.1) + 1e-9:
            return nan
        return function(truth.astype(int), chance, sample_weight=weights, labels=range(classes))

    def _chance(self, scores: Array) -> Array:
        return (sigmoid(scores) if self.score_type == "logit" else scores).astype(float)

    def _forecast(self) -> tuple[Array, Array] | None:
        """Whether each row is positive, or else predicted rightly, and the chance given to that."""
        rows = self.rows
        if rows.confidence is not None:
            return rows.truth == rows.prediction, rows.confidence.astype(float)
        if rows.scores is None:
            return None
        top = rows.scores.argmax(axis=0) if self.problem.positive is None else self.problem.positive
        return rows.truth == top, self._chance(rows.scores.max(axis=0))


def _calibration_error(happened: Array, chance: Array, weights: Array) -> float:
    """On bins of equal mass, which scikit-learn has no function for. Ties share a bin."""
    bins = min(max(len(chance) // 10, 1), 10)
    _, tie = np.unique(-chance, return_inverse=True)
    mass = np.bincount(tie, weights) / weights.sum()
    of_tie = (bins * (mass.cumsum() - mass / 2) + 1e-9).astype(int)
    gaps = np.bincount(of_tie[tie], weights * (happened - chance))
    return float(np.abs(gaps).sum() / weights.sum())


def _brier(truth: Array, chance: Array, **options: Any) -> float:
    return metrics.brier_score_loss(truth, chance, pos_label=1, **options)


def _ranked(metric: str, truth: Array, scores: Array, weights: Array) -> float:
    if not truth.any() or (metric == "roc_auc" and truth.all()):
        return nan
    return float(_RANKED[metric](truth, scores, sample_weight=weights))


def _as_samples(rows: Rows) -> tuple[Array, Array, Array]:
    """The truth, the predictions and the weights, in the shapes that scikit-learn takes."""
    assert rows.prediction is not None
    if rows.truth.ndim == 2:
        # A spare, empty label: scikit-learn takes a matrix of one column for a binary task.
        truth, prediction = (np.pad(m.T, ((0, 0), (0, 1))) for m in (rows.truth, rows.prediction))
        return truth, prediction, rows.weights
    # Equal rows become one with their weights summed, which spares a sort in every call.
    radix = int(rows.prediction.max()) + 1
    pairs, pair = np.unique(rows.truth.astype(int) * radix + rows.prediction, return_inverse=True)
    return pairs // radix, pairs % radix, np.bincount(pair, rows.weights)

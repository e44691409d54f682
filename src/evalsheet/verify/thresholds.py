"""Whether the stored thresholds are those that the config asks for."""

import numpy as np
from sklearn.metrics import roc_curve

from evalsheet.arrays import Array, ratio
from evalsheet.config import Config
from evalsheet.inputs.dataset import Predictions
from evalsheet.inputs.meaning.scheme import Scheme
from evalsheet.inputs.rows import concatenate
from evalsheet.results import Threshold
from evalsheet.verify.reference import pooled, rankings
from evalsheet.verify.verification import TOLERANCE, Ledger
from evalsheet.wording import quoted


def expected_source(config: Config, predictions: Predictions, scheme: Scheme) -> str | None:
    """Where the model's threshold should come from. None if it has no threshold."""
    setting = predictions.model.threshold
    if setting is not None:
        return config.tuning.split if setting == "tune" else "config"
    return "default" if scheme.problem.has_threshold and not predictions.outputs.labels else None


def check_thresholds(
    ledger: Ledger,
    config: Config,
    predictions: Predictions,
    scheme: Scheme,
    stored: list[Threshold],
) -> None:
    setting = predictions.model.threshold
    if setting == "tune":
        _check_tuned(ledger, config, predictions, scheme, stored)
        return
    if setting is None:
        setting = 0.0 if predictions.outputs.score_type == "logit" else 0.5
    if isinstance(setting, dict):
        by_code = {
            scheme.book.named(label, config, "threshold"): setting[label] for label in setting
        }
        given = [by_code[code] for code in sorted(by_code)]
    else:
        given = [setting]
    for row, value in zip(stored, given, strict=False):
        ledger.compare("threshold", _name(row), row.value, value)


def _name(row: Threshold) -> str:
    label = "" if row.label is None else f" for {quoted(row.label)}"
    return f"The threshold of {quoted(row.model)}{label}"


def _check_tuned(
    ledger: Ledger,
    config: Config,
    predictions: Predictions,
    scheme: Scheme,
    stored: list[Threshold],
) -> None:
    split, problem = config.tuning.split, scheme.problem
    rows = concatenate(getattr(predictions, split))
    if config.tuning.per_label:
        tuned_on = [(*ranking, rows.weights) for ranking in rankings(rows, problem).values()]
    else:
        tuned_on = [pooled(rows, problem)]
    optima = 0
    for row, ranking in zip(stored, tuned_on, strict=False):
        if fault := _shortfall(config, row.value, *ranking):
            ledger.faults.append(
                f"{_name(row)}, {row.value:.12g}, is no optimum of the {split} rows: {fault}."
            )
        else:
            optima += 1
    if optima == len(tuned_on):
        ledger.found.confirmed.append(
            f"{'Each' if optima > 1 else 'The'} tuned threshold of "
            f"{quoted(predictions.model.name)} is an optimum of the {split} rows."
        )


def _shortfall(
    config: Config, threshold: float, truth: Array, scores: Array, weights: Array
) -> str | None:
    """Why the threshold is not among the best, if it is not."""
    alarms, recall, cuts = roc_curve(truth, scores, sample_weight=weights, drop_intermediate=False)
    positives, negatives = weights[truth].sum(), weights[~truth].sum()
    tp, fp = np.nan_to_num(recall) * positives, np.nan_to_num(alarms) * negatives
    fn, square, tuning = positives - tp, config.headline_beta**2, config.tuning
    values = {
        "precision": ratio(tp, tp + fp),
        "recall": recall,
        "f_beta": ratio((1 + square) * tp, (1 + square) * tp + square * fn + fp),
    }
    if costs := config.costs:
        values["cost"] = -(fp * costs.false_positive + fn * costs.false_negative) / weights.sum()
    goal, at = values[tuning.objective], np.count_nonzero(cuts >= threshold) - 1
    for name, least in (("precision", tuning.min_precision), ("recall", tuning.min_recall)):
        if least is not None:
            if not values[name][at] >= least - TOLERANCE:
                return f"its {name} is {values[name][at]:.6g}, under the limit of {least:g}"
            goal = np.where((values[name] >= least) | (cuts == cuts[at]), goal, np.nan)
    goal = np.nan_to_num(goal, nan=-np.inf)
    best = int(goal.argmax())
    if goal[at] >= goal[best] - TOLERANCE * max(abs(goal[best]), 1):
        return None
    return (
        f"its {tuning.objective} is {abs(values[tuning.objective][at]):.6g}, and that at "
        f"{cuts[best]:.12g} is {abs(goal[best]):.6g}"
    )

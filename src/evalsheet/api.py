"""The Python API: a config, arrays or a fitted estimator in, an `Evaluation` out."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from evalsheet.config import load_config
from evalsheet.errors import EvalsheetError
from evalsheet.evaluation import Evaluation
from evalsheet.inputs.formats.records import arrow_column
from evalsheet.pipeline import run_pipeline


def evaluate(
    config: str | os.PathLike[str] | Mapping[str, Any] | Any = None,
    *,
    validation: Any = None,
    client: Any = None,
    **keys: Any,
) -> Evaluation:
    """Evaluate a config file, a dict with the same keys, a prediction file or a DataFrame.

    Keyword arguments are config keys, and override the config's. A DataFrame can stand for any
    file. `validation` goes with a prediction file or a DataFrame, and holds rows to tune on.
    `client` is a `dask.distributed.Client` to tally on.

    >>> counts = {"tp": 80, "fp": 5, "fn": 20, "tn": 895}
    >>> evaluate({"domain": "spam_filter", "predictions": [{"name": "filter", "counts": counts}]})
    <Evaluation of filter: F0.5 0.909 (0.853 to 0.945). No warnings>
    """
    if validation is not None:
        config = {"predictions": [{"test": config, "validation": validation}]}
    loaded = load_config({} if config is None else config, **keys)
    return Evaluation.of(run_pipeline(loaded, client), loaded.folder)


def evaluate_arrays(
    y_true: Any,
    y_pred: Any = None,
    y_score: Any = None,
    *,
    sample_weight: Any = None,
    validation: tuple[Any, Any] | None = None,
    **keys: Any,
) -> Evaluation:
    """Evaluate arrays, matched by position. Other keyword arguments are config keys.

    `validation` is the `y_true` and `y_score` of other rows, for `threshold="tune"`.
    A matrix of scores needs `classes` in the order of its columns, unless it is a DataFrame
    whose columns are the classes. A matrix as `y_true` makes the task multilabel.

    >>> evaluate_arrays([0, 1, 1, 0, 1], [0, 1, 0, 0, 1]).metric("recall").value
    0.6666666666666666
    """
    if y_pred is None and y_score is None:
        raise EvalsheetError("Pass `y_pred`, `y_score` or both.")
    if _is_matrix(y_true):
        keys = {"task": "multilabel"} | keys
    test, columns = _table(
        keys, truth=y_true, prediction=y_pred, score=y_score, weight=sample_weight
    )
    tuning_rows = validation and _table(keys, truth=validation[0], score=validation[1])[0]
    return evaluate(test, validation=tuning_rows, **{"columns": columns} | keys)


def _table(keys: Mapping[str, Any], **arrays: Any) -> tuple[pa.Table, dict[str, Any]]:
    """Arrays by role as one table, and the `columns` that describe it."""
    data: dict[str, Any] = {}
    columns: dict[str, Any] = {}
    for role, values in arrays.items():
        if values is None:
            columns[role] = None
        elif (lines := _matrix_columns(role, values, keys)) is None:
            data[role], columns[role] = _column(values), role
        else:
            data |= {f"{role} {label}": _column(line) for label, line in lines.items()}
            columns[role] = {label: f"{role} {label}" for label in lines}
    if len(lengths := {len(column) for column in data.values()}) > 1:
        raise EvalsheetError(f"The arrays differ in length: {sorted(lengths)}.")
    return pa.table(data), columns


def _is_matrix(values: Any) -> bool:
    shape: Any = getattr(values, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def _column(values: Any) -> pa.Array:
    if not hasattr(values, "__len__") or getattr(values, "ndim", 1) not in (1, 2):
        raise EvalsheetError("Each array must have one value, or one row of values, per case.")
    return arrow_column(np.asarray(values).ravel() if hasattr(values, "shape") else list(values))


def _matrix_columns(role: str, values: Any, keys: Mapping[str, Any]) -> dict[str, Any] | None:
    """A matrix's columns by class, or None if `values` is one column."""
    if hasattr(values, "toarray"):
        values = values.toarray()
    if role == "score" and not hasattr(values, "shape"):
        values = np.asarray(values)
    if not _is_matrix(values):
        return None
    shape = values.shape
    names = getattr(values, "columns", keys.get("classes"))
    if names is None and (role != "score" or keys.get("task") == "multilabel"):
        names = range(shape[1])
    if names is None or len(names) != shape[1]:
        raise EvalsheetError(
            f"The {role} matrix has {shape[1]} columns. Pass `classes` with the class of each in "
            "order, such as the estimator's `classes_`."
        )
    return dict(zip(map(str, names), np.asarray(values).T, strict=True))


def evaluate_estimator(
    estimator: Any,
    x: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    validation: tuple[Any, Any] | None = None,
    **keys: Any,
) -> Evaluation:
    """Evaluate a fitted scikit-learn classifier on the test rows `x` and `y`.

    `validation` is the `x` and `y` of other rows, for `threshold="tune"`.

    >>> from sklearn.linear_model import LogisticRegression
    >>> model = LogisticRegression().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    >>> evaluate_estimator(model, [[0.5], [2.5]], [0, 1]).metric("roc_auc").value
    1.0
    """
    predicted = estimator.predict(x)
    defaults: dict[str, Any] = {"title": f"Evaluation of {type(estimator).__name__}"}
    if is_multilabel := _is_matrix(np.asarray(y)):
        defaults["classes"] = list(getattr(y, "columns", range(np.shape(y)[1])))
    else:
        defaults["classes"] = list(estimator.classes_)
    if not hasattr(estimator, "predict_proba") and hasattr(estimator, "decision_function"):
        defaults["score_type"] = "rank"

    def scored(x: Any, y: Any) -> tuple[Any, Any]:
        scores = _scores(estimator, x)
        if is_multilabel or scores is None:
            return np.asarray(y) if is_multilabel else y, scores
        import pandas  # named columns, so that `classes` is free to order or rename them

        return y, pandas.DataFrame(scores, columns=estimator.classes_)

    truth, scores = scored(x, y)
    options = {"sample_weight": sample_weight, "validation": validation and scored(*validation)}
    return evaluate_arrays(truth, predicted, scores, **options | defaults | keys)


def _scores(estimator: Any, x: Any) -> Any:
    """A column for each class, or None."""
    if hasattr(estimator, "predict_proba"):
        scores = estimator.predict_proba(x)
        is_pair_per_label = isinstance(scores, list)
        return np.column_stack([pair[:, -1] for pair in scores]) if is_pair_per_label else scores
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(x)
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    return None


def scorer(domain: str = "general", **keys: Any) -> Callable[..., float]:
    """A scikit-learn scorer of the headline that a report with these config keys would have.

    >>> from sklearn.dummy import DummyClassifier
    >>> always = DummyClassifier(strategy="constant", constant=1).fit([[0], [0]], [0, 1])
    >>> round(scorer("medical_screening")(always, [[0]] * 10, [1] * 3 + [0] * 7), 3)
    0.682
    """
    from sklearn.metrics import make_scorer

    if "threshold" in keys:
        raise EvalsheetError(
            "A scorer judges the estimator's own predictions. For another threshold, wrap the "
            "estimator in scikit-learn's `FixedThresholdClassifier`."
        )
    keys["domain"] = domain
    load_config({"predictions": "unused"}, **keys)  # so that a typo fails here, not in each fold
    return make_scorer(_headline, **keys)


def _headline(y_true: Any, y_pred: Any, sample_weight: Any = None, **keys: Any) -> float:
    value = evaluate_arrays(y_true, y_pred, sample_weight=sample_weight, **keys).metric().value
    return float(keys.get("zero_division", 0)) if value is None else value

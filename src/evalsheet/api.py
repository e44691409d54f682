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
    config: str | os.PathLike[str] | Mapping[str, Any] | Any, *, client: Any = None, **keys: Any
) -> Evaluation:
    """Evaluate a config file, a dict with the same keys, a prediction file or a DataFrame.

    Keyword arguments are config keys, and override the config's. A DataFrame can stand for any
    file. `client` is a `dask.distributed.Client` to tally on.

    >>> counts = {"tp": 80, "fp": 5, "fn": 20, "tn": 895}
    >>> evaluate({"domain": "spam_filter", "predictions": [{"name": "filter", "counts": counts}]})
    <Evaluation of filter: F0.5 0.909 (0.853 to 0.945), passed>
    """
    loaded = load_config(config, **keys)
    return Evaluation.of(run_pipeline(loaded, client), loaded.folder)


def evaluate_arrays(
    y_true: Any, y_pred: Any = None, y_score: Any = None, *, sample_weight: Any = None, **keys: Any
) -> Evaluation:
    """Evaluate arrays, matched by position. Other keyword arguments are config keys.

    A matrix of scores needs `classes` in the order of its columns, unless it is a DataFrame
    whose columns are the classes. A matrix as `y_true` makes the task multilabel.

    >>> evaluate_arrays([0, 1, 1, 0, 1], [0, 1, 0, 0, 1]).metric("recall").value
    0.6666666666666666
    """
    arrays = {"truth": y_true, "prediction": y_pred, "score": y_score, "weight": sample_weight}
    if y_pred is None and y_score is None:
        raise EvalsheetError("Pass `y_pred`, `y_score` or both.")
    if _is_matrix(y_true):
        keys = {"task": "multilabel"} | keys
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
    return evaluate({"predictions": pa.table(data), "columns": columns} | keys)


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
    estimator: Any, x: Any, y: Any, *, sample_weight: Any = None, **keys: Any
) -> Evaluation:
    """Evaluate a fitted scikit-learn classifier on the test rows `x` and `y`.

    >>> from sklearn.linear_model import LogisticRegression
    >>> model = LogisticRegression().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    >>> evaluate_estimator(model, [[0.5], [2.5]], [0, 1]).metric("roc_auc").value
    1.0
    """
    scores, defaults = None, {"title": f"Evaluation of {type(estimator).__name__}"}
    is_multilabel = np.ndim(y) == 2 and np.shape(y)[1] > 1
    labels = list(range(np.shape(y)[1]) if is_multilabel else estimator.classes_)
    if hasattr(estimator, "predict_proba"):
        scores = estimator.predict_proba(x)
        if isinstance(scores, list):  # a pair of columns for each label
            scores = np.column_stack([pair[:, -1] for pair in scores])
    elif hasattr(estimator, "decision_function"):
        scores, defaults["score_type"] = estimator.decision_function(x), "rank"
        if scores.ndim == 1:
            scores = np.column_stack([-scores, scores])
    if is_multilabel:
        y, labels = np.asarray(y), list(getattr(y, "columns", keys.get("classes", labels)))
    elif scores is not None:
        import pandas  # named columns, so that `classes` is free to order or rename them

        scores = pandas.DataFrame(scores, columns=labels)
    known: dict[str, Any] = {"classes": labels}
    return evaluate_arrays(
        y, estimator.predict(x), scores, sample_weight=sample_weight, **defaults | known | keys
    )


def scorer(domain: str = "general", **keys: Any) -> Callable[..., float]:
    """A scikit-learn scorer of the headline that a report with these config keys would have.

    >>> from sklearn.dummy import DummyClassifier
    >>> always = DummyClassifier(strategy="constant", constant=1).fit([[0], [0]], [0, 1])
    >>> round(scorer("medical_screening")(always, [[0]] * 10, [1] * 3 + [0] * 7), 3)
    0.682
    """
    from sklearn.metrics import make_scorer

    keys["domain"] = domain
    load_config({"predictions": "unused"}, **keys)  # so that a typo fails here, not in each fold
    return make_scorer(_headline, **keys)


def _headline(y_true: Any, y_pred: Any, sample_weight: Any = None, **keys: Any) -> float:
    value = evaluate_arrays(y_true, y_pred, sample_weight=sample_weight, **keys).metric().value
    return float(keys.get("zero_division", 0)) if value is None else value

"""Evaluate plain arrays, by making them the columns of a table."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np
import pyarrow as pa

from evalsheet.api.configs import evaluate
from evalsheet.errors import EvalsheetError
from evalsheet.evaluation import Evaluation
from evalsheet.inputs.formats.records import arrow_column

_ROLES = {"y_true": "truth", "y_pred": "prediction", "y_score": "score", "sample_weight": "weight"}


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

    A matrix of scores needs `classes` in the order of its columns, unless it is a DataFrame
    whose columns are the classes. A matrix as `y_true` makes the task multilabel.
    `validation` is the `y_true` and `y_score` of other rows, for `threshold="tune"`.

    >>> evaluate_arrays([0, 1, 1, 0, 1], [0, 1, 0, 0, 1]).metric("recall").value
    0.6666666666666666
    """
    if y_pred is None and y_score is None:
        raise EvalsheetError("Pass `y_pred`, `y_score` or both.")
    if is_matrix(y_true):
        keys = {"task": "multilabel"} | keys
    test, columns = _table(
        keys, y_true=y_true, y_pred=y_pred, y_score=y_score, sample_weight=sample_weight
    )
    model: dict[str, Any] = {"test": test, "columns": columns}
    if validation is not None:
        if sample_weight is not None:
            raise EvalsheetError("To tune with weights, pass frames to `evaluate`.")
        model["validation"], _ = _table(keys, y_true=validation[0], y_score=validation[1])
        del columns["prediction"]  # these rows have none, and the test rows' are found by name
    return evaluate({"predictions": [model]}, **keys)


def is_matrix(values: Any) -> bool:
    shape: Any = getattr(values, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def _table(keys: Mapping[str, Any], **arrays: Any) -> tuple[pa.Table, dict[str, Any]]:
    """The arrays as one table, and the `columns` that describe it."""
    data: dict[str, Any] = {}
    columns: dict[str, Any] = {}
    for name, given in arrays.items():
        role, values = _ROLES[name], _dense(name, given)
        if values is None:
            columns[role] = None
        elif is_matrix(values):
            labels = _column_labels(name, values, keys)
            columns[role] = {label: f"{name} {label}" for label in labels}
            lines = map(_column, np.asanyarray(values).T)
            data |= dict(zip(columns[role].values(), lines, strict=True))
        else:
            data[name], columns[role] = _column(values), name
    if len(lengths := {len(column) for column in data.values()}) > 1:
        raise EvalsheetError(f"The arrays differ in length: {sorted(lengths)}.")
    return pa.table(data), columns


def _dense(name: str, values: Any) -> Any:
    if values is None:
        return None
    if hasattr(values, "toarray"):
        return values.toarray()
    is_ordered = hasattr(values, "__len__") and not isinstance(values, Mapping | Set | str)
    if not is_ordered or getattr(values, "ndim", 1) not in (1, 2):
        raise EvalsheetError(f"`{name}` must list one value, or one row of values, per case.")
    return np.asarray(values) if name == "y_score" and not hasattr(values, "shape") else values


def _column(values: Any) -> pa.Array:
    if np.ma.is_masked(values):
        return arrow_column(values.ravel().tolist())  # with None where it is masked
    return arrow_column(np.asarray(values).ravel() if hasattr(values, "shape") else list(values))


def _column_labels(name: str, matrix: Any, keys: Mapping[str, Any]) -> list[str]:
    """The class of each of a matrix's columns."""
    width, labels = matrix.shape[1], getattr(matrix, "columns", None)
    if labels is None or (hasattr(labels, "step") and "classes" in keys):  # pandas' 0, 1, 2...
        labels = keys.get("classes")
    if labels is None and keys.get("task") == "multilabel":
        labels = range(width)
    if labels is None or len(labels) != width:
        raise EvalsheetError(
            f"`{name}` has {width} columns. Pass `classes` with the class of each in order, such "
            "as the estimator's `classes_`."
        )
    return list(map(str, labels))

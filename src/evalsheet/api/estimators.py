"""Evaluate a fitted scikit-learn classifier, once or in a search."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from evalsheet.api.arrays import evaluate_arrays, is_matrix
from evalsheet.config import load_config
from evalsheet.evaluation import Evaluation
from evalsheet.inputs.values.cells import canonical, is_missing_word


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
    if is_matrix(predicted):
        labels = list(getattr(y, "columns", keys.get("classes", range(predicted.shape[1]))))
    else:
        labels = _classes(estimator, y)

    def named(values: Any) -> Any:
        """So that `classes` is free to order or rename the columns."""
        import pandas

        dense = values.toarray() if hasattr(values, "toarray") else values
        is_bare = np.ndim(dense) == 2 and np.shape(dense)[1] > 1 and not hasattr(dense, "columns")
        return pandas.DataFrame(dense, columns=labels) if is_bare else dense

    def scored(rows: Any) -> Any:
        scores = _scores(estimator, rows, keys.get("score_type"))
        if scores is None:
            return None
        # A class that it was never trained on gets the least score.
        least, untrained = min(scores.min(), 0), len(labels) - scores.shape[1]
        return named(np.pad(scores, ((0, 0), (0, untrained)), constant_values=least))

    options: dict[str, Any] = {
        "title": f"Evaluation of {type(estimator).__name__}",
        "classes": labels,
        "score_type": None if hasattr(estimator, "predict_proba") else "rank",
        "sample_weight": sample_weight,
        "validation": validation and (named(validation[1]), scored(validation[0])),
    }
    return evaluate_arrays(named(y), named(predicted), scored(x), **options | keys)


def _classes(estimator: Any, y: Any) -> list[Any]:
    """The estimator's, then those that only the test rows have."""
    known = {canonical(str(label)): label for label in estimator.classes_}
    found = {canonical(str(label)) for label in set(np.ravel(y).tolist())} - set(known)
    return [*known.values(), *sorted(label for label in found if not is_missing_word(label))]


def _scores(estimator: Any, x: Any, score_type: str | None) -> Any:
    """A column for each class, or None."""
    if hasattr(estimator, "predict_proba"):
        scores = estimator.predict_proba(x)
        if not isinstance(scores, list):
            return scores
        # A matrix per label, which lacks the column of 1s if the label was never trained on.
        pairs = zip(scores, estimator.classes_, strict=True)
        return np.column_stack([own[:, seen == 1].sum(axis=1) for own, seen in pairs])
    if not hasattr(estimator, "decision_function"):
        return None
    scores = estimator.decision_function(x)
    if scores.ndim == 1:
        # Two logits count by their difference, and a rank by the positive class's own.
        margin = scores / 2 if score_type == "logit" else scores
        return np.column_stack([-margin, margin])
    return None if _scores_pairs(estimator) else scores


def _scores_pairs(estimator: Any) -> bool:
    """Whether its columns set classes against each other, one pair at a time."""
    chosen = getattr(estimator, "best_estimator_", estimator)
    settings = chosen.get_params().items() if hasattr(chosen, "get_params") else ()
    return any(key.endswith("decision_function_shape") and own == "ovo" for key, own in settings)


def scorer(domain: str = "general", **keys: Any) -> Callable[..., float]:
    """A scikit-learn scorer of the headline that a report with these config keys would have.

    >>> from sklearn.dummy import DummyClassifier
    >>> always = DummyClassifier(strategy="constant", constant=1).fit([[0], [0]], [0, 1])
    >>> round(scorer("medical_screening")(always, [[0]] * 10, [1] * 3 + [0] * 7), 3)
    0.682
    """
    keys["domain"] = domain
    load_config({"predictions": "unused"}, **keys)  # so that a typo fails here, not in each fold
    return functools.partial(_headline, **keys)


def _headline(estimator: Any, x: Any, y: Any, sample_weight: Any = None, **keys: Any) -> float:
    value = evaluate_estimator(estimator, x, y, sample_weight=sample_weight, **keys).metric().value
    return float(keys.get("zero_division", 0)) if value is None else value

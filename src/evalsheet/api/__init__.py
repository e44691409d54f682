"""The Python API: a config, arrays or a fitted estimator in, an `Evaluation` out."""

from evalsheet.api.arrays import evaluate_arrays
from evalsheet.api.configs import evaluate
from evalsheet.api.estimators import evaluate_estimator, scorer

__all__ = ["evaluate", "evaluate_arrays", "evaluate_estimator", "scorer"]

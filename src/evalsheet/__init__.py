"""Model evaluation reports: every figure with its interval, and every known pitfall checked."""

import importlib
from typing import TYPE_CHECKING, Any

from evalsheet.about import VERSION as __version__  # noqa: N811
from evalsheet.errors import EvalsheetError

if TYPE_CHECKING:
    from evalsheet.api import evaluate, evaluate_arrays, evaluate_estimator, scorer
    from evalsheet.evaluation import Evaluation

__all__ = [
    "EvalsheetError",
    "Evaluation",
    "__version__",
    "evaluate",
    "evaluate_arrays",
    "evaluate_estimator",
    "scorer",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `evalsheet --help` does not wait for NumPy.
    if name not in __all__:
        raise AttributeError(f"module 'evalsheet' has no attribute {name!r}")
    module = "evalsheet.evaluation" if name == "Evaluation" else "evalsheet.api"
    return getattr(importlib.import_module(module), name)

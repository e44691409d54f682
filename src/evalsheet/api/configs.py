"""Evaluate a config, a file or a frame."""

import os
from collections.abc import Mapping
from typing import Any

from evalsheet.config import load_config
from evalsheet.evaluation import Evaluation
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

    >>> counts = {"tp": 80, "fp": 5, "fn": 20, "tn": 195}
    >>> evaluate({"domain": "spam_filter", "predictions": [{"name": "filter", "counts": counts}]})
    <Evaluation of filter: F0.5 0.909 (0.852 to 0.946). No warnings>
    """
    if validation is not None:
        config = {"predictions": [{"test": config, "validation": validation}]}
    loaded = load_config({} if config is None else config, **keys)
    return Evaluation.of(run_pipeline(loaded, client), loaded.folder)

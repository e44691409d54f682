"""Recompute a run's figures, and say which agree and which were left out."""

import warnings
from importlib.metadata import version
from importlib.util import find_spec
from math import nan

import sklearn

from evalsheet.config import Config
from evalsheet.results import Results
from evalsheet.verify.classification import check_classification
from evalsheet.verify.estimates import Estimates
from evalsheet.verify.spans import check_spans
from evalsheet.verify.verification import TOLERANCE, Ledger
from evalsheet.wording import counted, listing


def check_figures(ledger: Ledger, config: Config, results: Results) -> None:
    beta = config.beta or config.policy.beta
    ledger.compare(None, "Beta", results.beta, nan if beta is None else beta)
    found, estimates = ledger.found, Estimates(ledger, results)
    # It warns of what the report's own checks cover, such as a class that is never predicted.
    with (
        warnings.catch_warnings(action="ignore", category=UserWarning),
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        library = _check_task(estimates, config, results)
    estimates.check_unclaimed()
    for row in results.differences:
        estimates.check_difference(row)
    if ledger.agreed:
        figures = listing(counted(number, kind) for kind, number in ledger.agreed.most_common())
        found.confirmed.append(
            f"Recomputed with {library}, and equal within {TOLERANCE:g}: {figures}."
        )
    if skipped := estimates.skipped:
        found.not_checked.append(
            f"{counted(skipped.total(), 'figure')} could not be recomputed: "
            f"{listing(skipped, most=20)}."
        )
    found.not_checked.append(
        "Intervals, p-values, the checks' findings, the points of charts, trivial rules' scores, "
        "and results at a top share are not recomputed."
    )


def _check_task(estimates: Estimates, config: Config, results: Results) -> str:
    """Check every model's estimates, and name the library that recomputed them."""
    library = f"scikit-learn {sklearn.__version__}"
    if config.task == "spans":
        check_spans(estimates, config, results)
    elif config.task != "detection":
        check_classification(estimates, config, results)
    elif find_spec("pycocotools"):
        from evalsheet.verify.detection import check_detection

        check_detection(estimates, config, results)
        return f"pycocotools {version('pycocotools')} and {library}"
    else:
        for model in results.models:
            estimates.leave(model.name, "recomputing boxes needs `pip install pycocotools`")
    return library

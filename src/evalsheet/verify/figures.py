"""Recompute a run's figures, and say which agree and which were left out."""

import warnings

import sklearn

from evalsheet.config import Config
from evalsheet.errors import EvalsheetError
from evalsheet.results import Results
from evalsheet.verify.classification import check_classification
from evalsheet.verify.estimates import Estimates
from evalsheet.verify.verification import TOLERANCE, Ledger, Verification
from evalsheet.wording import counted, listing


def check_figures(found: Verification, config: Config, results: Results) -> None:
    if [model.name for model in config.predictions] != [model.name for model in results.models]:
        raise EvalsheetError("The stored models are not the config's.")
    ledger = Ledger(found)
    estimates = Estimates(ledger, results)
    # It warns of what the report's own checks cover, such as a class that is never predicted.
    with (
        warnings.catch_warnings(action="ignore", category=UserWarning),
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        library = _check_task(estimates, config, results)
    estimates.check_unclaimed()
    for row in results.differences:
        estimates.check_difference(row)
    _check_gates(estimates, config, results)
    if ledger.agreed:
        figures = listing(counted(number, kind) for kind, number in ledger.agreed.most_common())
        found.confirmed.append(
            f"Recomputed with {library}, and equal within {TOLERANCE:g}: {figures}."
        )
    if skipped := estimates.skipped:
        found.not_checked.append(
            f"{counted(skipped.total(), 'figure')} that {library} cannot recompute: "
            f"{listing(skipped, most=20)}."
        )
    found.not_checked.append(
        "Intervals, p-values, the checks' findings, the points of charts, trivial rules' scores, "
        "and results at a top share or another prevalence are not recomputed."
    )


def _check_task(estimates: Estimates, config: Config, results: Results) -> str:
    """Check every model's estimates, and name the library that recomputed them."""
    check_classification(estimates, config, results)
    return f"scikit-learn {sklearn.__version__}"


def _check_gates(estimates: Estimates, config: Config, results: Results) -> None:
    found = estimates.ledger.found
    if len(config.gates) != len(results.gates):
        raise EvalsheetError("The stored gates are not the config's.")
    if results.passed and not all(gate.passed for gate in results.gates):
        found.mismatches.append("The evaluation is stored as passed, though a gate failed.")
    if left := [
        stored.criterion
        for gate, stored in zip(config.gates, results.gates, strict=True)
        if not estimates.check_gate(gate, stored, config.baseline)
    ]:
        found.not_checked.append(
            f"{counted(len(left), 'gate')} on slices, on an interval's end or without a "
            f"recomputed value, not judged again: {listing(left)}."
        )

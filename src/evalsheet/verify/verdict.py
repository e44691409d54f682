"""Whether the gates and the verdict follow from the stored estimates, which are checked apart."""

import math

from evalsheet.config import Config, Gate
from evalsheet.errors import EvalsheetError
from evalsheet.results import Difference, Estimate, GateResult, Results
from evalsheet.verify.verification import TOLERANCE, Ledger
from evalsheet.wording import counted, quoted, slice_name

LOWER_IS_BETTER = ("brier", "ece", "expected_cost", "hamming_loss", "log_loss", "lr_minus")
_SEVERITIES = ("warning", "error", "never")


def check_verdict(ledger: Ledger, config: Config, results: Results) -> None:
    if len(config.gates) != len(results.gates):
        raise EvalsheetError("The stored gates are not the config's.")
    before = len(ledger.faults)
    for gate, stored in zip(config.gates, results.gates, strict=True):
        _check_gate(ledger, gate, stored, results)
    failing = _SEVERITIES[_SEVERITIES.index(config.fail_on) :]
    passed = all(gate.passed for gate in results.gates) and not any(
        (own.model, own.status) == (results.models[0].name, "flagged") and own.severity in failing
        for own in results.findings
    )
    if passed != results.passed:
        ledger.faults.append(
            f"The evaluation is stored as {_outcome(results.passed)}, but by its gates and "
            f"findings it {_outcome(passed)}."
        )
    if len(ledger.faults) == before:
        ledger.found.confirmed.append(
            f"The evaluation {_outcome(passed)}, as follows from the stored estimates, findings "
            f"and {counted(len(results.gates), 'gate')}."
        )


def _outcome(passed: bool) -> str:
    return "passed" if passed else "failed"


def _check_gate(ledger: Ledger, gate: Gate, stored: GateResult, results: Results) -> None:
    values = [_judged_value(gate, row) for row in _judged_rows(gate, stored, results)]
    if not values or any(map(math.isnan, values)):
        value, margin = math.nan, -math.inf
    elif gate.min is not None:
        value = min(values)
        margin = value - gate.min
    else:
        value = max(values)
        margin = (gate.max or gate.max_drop or 0) - value
    name = f"The gate {quoted(stored.criterion, most=200)}"
    ledger.compare(None, name, stored.value, value)
    if abs(margin) > TOLERANCE and stored.passed != (margin > 0):
        ledger.faults.append(
            f"{name} is stored as {_outcome(stored.passed)}, but it {_outcome(margin > 0)}."
        )


def _judged_rows(gate: Gate, stored: GateResult, results: Results) -> list[Estimate | Difference]:
    key = gate.model or results.models[0].name, gate.metric, stored.average, stored.label
    columns = [gate.slice] if gate.slice else []
    return [
        row
        for row in (results.metrics if gate.max_drop is None else results.differences)
        if (row.model, row.metric, row.average, row.label) == key
        and list(row.slice or {}) == columns
        and slice_name(row.slice or {}) not in stored.not_judged
    ]


def _judged_value(gate: Gate, row: Estimate | Difference) -> float:
    """What is held against the limit: the estimate, its bad end, or the drop from the baseline."""
    is_loss_of_score = gate.max_drop is not None and gate.metric not in LOWER_IS_BETTER
    bad_end = row.low if gate.min is not None or is_loss_of_score else row.high
    value = bad_end if gate.use == "bound" else row.value
    return math.nan if value is None else -value if is_loss_of_score else value

"""Whether the gates and the verdict follow from the stored estimates, which are checked apart."""

import math
from collections.abc import Sequence

import numpy as np

from evalsheet.arrays import Array
from evalsheet.config import Config, Gate
from evalsheet.errors import EvalsheetError
from evalsheet.results import Difference, Estimate, GateResult, Results
from evalsheet.verify.verification import TOLERANCE, Ledger
from evalsheet.wording import quoted, slice_name

LOWER_IS_BETTER = ("brier", "ece", "expected_cost", "hamming_loss", "log_loss", "lr_minus")


def check_verdict(ledger: Ledger, config: Config, results: Results) -> None:
    if len(config.gates) != len(results.gates):
        raise EvalsheetError("The stored gates are not the config's.")
    before = len(ledger.faults)
    for gate, stored in zip(config.gates, results.gates, strict=True):
        _check_gate(ledger, gate, stored, results)
    passed = all(gate.passed for gate in results.gates) and not any(
        own.model == results.models[0].name and own.reaches(config.fail_on)
        for own in results.findings
    )
    if passed != results.passed:
        ledger.faults.append(
            f"The evaluation is stored as {_outcome(results.passed)}, but by its gates and "
            f"findings it {_outcome(passed)}."
        )
    if len(ledger.faults) == before:
        ledger.found.confirmed.append(
            f"The evaluation {_outcome(passed)}, as follows from its stored estimates and findings."
        )


def _outcome(passed: bool) -> str:
    return "passed" if passed else "failed"


def _check_gate(ledger: Ledger, gate: Gate, stored: GateResult, results: Results) -> None:
    values = _judged_values(gate, stored, results)
    if not values.size or np.isnan(values).any():
        value, margin = math.nan, -math.inf
    elif gate.min is not None:
        value = values.min()
        margin = value - gate.min
    else:
        value = values.max()
        margin = (gate.max or gate.max_drop or 0) - value
    name = f"The gate {quoted(stored.criterion, most=200)}"
    ledger.compare(None, name, stored.value, value)
    if abs(margin) > TOLERANCE and stored.passed != (margin > 0):
        ledger.faults.append(
            f"{name} is stored as {_outcome(stored.passed)}, but it {_outcome(margin > 0)}."
        )


def _judged_values(gate: Gate, stored: GateResult, results: Results) -> Array:
    """What is held against the limit, in each slice: a value, its bad end, or a drop."""
    model = gate.model or results.models[0].name
    sign = 1 if gate.max_drop is None or gate.metric in LOWER_IS_BETTER else -1
    bad_end = "low" if gate.min is not None or sign < 0 else "high"
    field = bad_end if gate.use == "bound" else "value"

    def read(rows: Sequence[Estimate | Difference], name: str | None) -> dict[str, float]:
        key = name, gate.metric, stored.average, stored.label, [gate.slice] if gate.slice else []
        return {
            slice_name(row.slice or {}): math.nan if row.value is None else getattr(row, field)
            for row in rows
            if (row.model, row.metric, row.average, row.label, list(row.slice or {})) == key
            and slice_name(row.slice or {}) not in stored.not_judged
        }

    values = read(results.metrics, model)
    if gate.max_drop is not None and gate.use == "bound":
        values = dict.fromkeys(values, math.nan) | read(results.differences, model)
    elif gate.max_drop is not None:
        # Of models that are not paired, only some can be compared. The gate fails for the rest.
        is_paired = any(own.paired for own in results.comparisons if own.model == model)
        is_comparable = is_paired or stored.value is not None
        base = read(results.metrics, results.baseline) if is_comparable else {}
        values = {name: value - base.get(name, math.nan) for name, value in values.items()}
    return sign * np.array(list(values.values()), float)

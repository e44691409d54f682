"""Gates: acceptance criteria, judged on unrounded values."""

from collections.abc import Callable
from typing import NamedTuple

from evalsheet.checks.case import Case
from evalsheet.config import Config, Gate
from evalsheet.metrics.catalogue import METRICS, metric_title
from evalsheet.metrics.scorecard import Scorecard
from evalsheet.results import Difference, Estimate, GateResult
from evalsheet.wording import figure, listing, quoted, slice_name, suggestion

# A recall of exactly 4 in 5 must meet 0.8, whatever the last bit of the arithmetic.
_ROUNDING = 1e-12
_OF_NEGATIVES = ("specificity", "npv")


class Reading(NamedTuple):
    """The number that a gate judges, and by how much it clears the limit."""

    value: float | None
    margin: float
    reason: str = ""


def validate_gates(config: Config) -> None:
    """Refuse gates that could never be judged, before any data is read."""
    names = [model.name for model in config.predictions]
    columns = [slicing[0] for slicing in config.slices if len(slicing) == 1]
    for index, gate in enumerate(config.gates):
        fault = None
        if gate.metric not in METRICS:
            fault = f"no metric {quoted(gate.metric)}. {suggestion(gate.metric, METRICS)}"
        elif gate.model not in (None, *names):
            fault = f"no model {quoted(gate.model or '')}. {suggestion(gate.model or '', names)}"
        elif gate.slice not in (None, *columns):
            fault = f"list {quoted(gate.slice or '')} under `slices`, to gate on it."
        elif gate.max_drop is not None and config.baseline in (None, gate.model or names[0]):
            fault = "`max_drop` needs another model as the baseline."
        elif gate.max_drop is not None and METRICS[gate.metric].higher_is_better is None:
            fault = f"{gate.metric} has no better direction. Use `min` or `max`."
        if fault:
            raise config.error(fault, "gates", index)


def judge_gates(
    config: Config, cases: list[Case], label_of: Callable[[str, int], str]
) -> list[GateResult]:
    """`label_of` gives the class that a gate's label names, or raises."""
    results = []
    for index, gate in enumerate(config.gates):
        case = next(case for case in cases if gate.model in (None, case.name))
        if gate.label is not None:
            gate = gate.model_copy(update={"label": label_of(gate.label, index)})
        results.append(_judge(gate, case))
    return results


def _judge(gate: Gate, case: Case) -> GateResult:
    estimate = _estimate(gate, case.card)
    not_judged: list[str] = []
    if gate.slice is None:
        reading = _read(gate, case, case.card)
        message = reading.reason or f"It is {_shown(reading, gate)}."
    else:
        reading, message, not_judged = _over_slices(gate, case)
    average = estimate.average if estimate else gate.average
    return GateResult(
        gate.metric,
        case.name,
        reading.value,
        reading.margin >= -_ROUNDING,
        average,
        gate.label,
        gate.slice,
        _criterion(gate, case, average),
        message,
        not_judged,
    )


def _estimate(gate: Gate, card: Scorecard) -> Estimate | None:
    if gate.label is not None or gate.average:
        return card.find(gate.metric, gate.average, gate.label)
    return card.main(gate.metric)


def _read(gate: Gate, case: Case, card: Scorecard) -> Reading:
    estimate = _estimate(gate, card)
    if estimate is None:
        return _undefined("It cannot be computed from these inputs, for that average or class.")
    if estimate.value is None:
        return _undefined(f"It is undefined. {estimate.reason}")
    if gate.max_drop is None:
        value = _end(estimate, gate, lower=gate.min is not None)
        return Reading(value, value - gate.min if gate.min is not None else (gate.max or 0) - value)
    key = estimate.metric, estimate.average, estimate.label, estimate.slice
    rows = (d for d in case.differences if (d.metric, d.average, d.label, d.slice) == key)
    if (difference := next(rows, None)) is None or difference.value is None:
        unpaired = case.comparison.basis if case.comparison and not case.comparison.paired else ""
        return _undefined(f"There is no paired difference from the baseline. {unpaired}".strip())
    higher = bool(METRICS[gate.metric].higher_is_better)
    drop = _end(difference, gate, lower=higher) * (-1 if higher else 1) + 0.0
    return Reading(drop, gate.max_drop - drop)


def _undefined(reason: str) -> Reading:
    return Reading(None, -float("inf"), reason)


def _end(row: Estimate | Difference, gate: Gate, lower: bool) -> float:
    value = row.value if gate.use == "estimate" else row.low if lower else row.high
    assert value is not None
    return value


def _over_slices(gate: Gate, case: Case) -> tuple[Reading, str, list[str]]:
    """The worst slice's reading, a sentence, and the slices that could not be judged."""
    column = gate.slice or ""
    readings = {
        slice_name(card.slice): _read(gate, case, card)
        for card in case.slices
        if card.slice and list(card.slice) == [column] and _has_class(gate, case, card)
    }
    every = (slice_name(own) for own in case.all_slices if list(own) == [column])
    not_judged = [name for name in every if name not in readings]
    if not readings:
        reason = "No slice is large enough, and has the class, to be judged."
        return _undefined(reason), reason, not_judged
    order = sorted(readings, key=lambda name: readings[name].margin)
    failing = [name for name in order if readings[name].margin < -_ROUNDING]
    shown = listing(f"{name} ({_shown(readings[name], gate)})" for name in failing or order[:1])
    message = f"It fails where {shown}." if failing else f"The worst slice is {shown}."
    return readings[order[0]], message, not_judged


def _has_class(gate: Gate, case: Case, card: Scorecard) -> bool:
    """Whether the slice has the rows that the metric is about."""
    estimate, problem, rows = _estimate(gate, card), case.problem, card.summary.outcomes.rows
    if estimate is None or not (estimate.label is not None or estimate.average == "binary"):
        return True
    code = problem.positive if estimate.label is None else problem.labels.index(estimate.label)
    has_class, has_rest = bool(rows.tp[code] + rows.fn[code]), bool(rows.fp[code] + rows.tn[code])
    if gate.metric in ("roc_auc", "lr_plus", "lr_minus"):
        return has_class and has_rest
    return gate.metric == "selection_rate" or (
        has_rest if gate.metric in _OF_NEGATIVES else has_class
    )


def _shown(reading: Reading, gate: Gate) -> str:
    """The value, with as many decimals as it takes to differ from a limit that it misses."""
    limit = next(limit for limit in (gate.min, gate.max, gate.max_drop) if limit is not None)
    decimals = 3
    while reading.value is not None and reading.margin < -_ROUNDING and decimals < 12:
        if round(reading.value, decimals) != round(limit, decimals):
            break
        decimals += 1
    if gate.max_drop is None or reading.value is None:
        return figure(reading.value, decimals)
    return f"{'worse' if reading.value > 0 else 'better'} by {figure(abs(reading.value), decimals)}"


def _criterion(gate: Gate, case: Case, average: str | None) -> str:
    subject = metric_title(gate.metric, case.settings.beta)
    if gate.label is not None:
        subject += f" of {quoted(gate.label)}"
    elif average not in (None, "binary"):
        subject += f" ({average})"
    if gate.max_drop is not None:
        rule = f"at most {gate.max_drop:g} worse than {quoted(case.config.baseline or '')}"
    else:
        rule = f"at least {gate.min:g}" if gate.min is not None else f"at most {gate.max:g}"
    bound = ", at the unfavourable end of its interval" if gate.use == "bound" else ""
    return f"{subject} {rule}{f' in every slice of {gate.slice}' if gate.slice else ''}{bound}"

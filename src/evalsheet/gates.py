"""Gates: acceptance criteria, judged on unrounded values."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evalsheet.checks.case import Case
from evalsheet.config import Config, Gate
from evalsheet.metrics.catalogue import METRICS, metric_title
from evalsheet.metrics.scorecard import Scorecard
from evalsheet.results import Difference, Estimate, GateResult
from evalsheet.wording import DECIMALS, figure, listing, quoted, slice_name, suggestion

# A recall of exactly 4 in 5 must meet 0.8, whatever the last bit of the arithmetic.
_ROUNDING = 1e-12
_MOST_DECIMALS = 12


class Reading(NamedTuple):
    """The number that a gate judges, and by how much it clears the limit."""

    value: float | None
    margin: float
    reason: str = ""

    @property
    def passes(self) -> bool:
        return self.margin >= -_ROUNDING


def validate_gates(config: Config) -> None:
    """Refuse gates that could never be judged, before any data is read."""
    for index, gate in enumerate(config.gates):
        if fault := _fault(gate, config):
            raise config.error(fault, "gates", index)


def _fault(gate: Gate, config: Config) -> str | None:
    names = [model.name for model in config.predictions]
    if gate.metric not in METRICS:
        return f"no metric {quoted(gate.metric)}. {suggestion(gate.metric, METRICS)}"
    if gate.model is not None and gate.model not in names:
        return f"no model {quoted(gate.model)}. {suggestion(gate.model, names)}"
    if gate.slice is not None and [gate.slice] not in config.slices:
        return f"list {quoted(gate.slice)} under `slices`, to gate on it."
    if gate.max_drop is not None and config.baseline in (None, gate.model or names[0]):
        return "`max_drop` needs another model as the baseline."
    if gate.max_drop is not None and METRICS[gate.metric].higher_is_better is None:
        return f"{gate.metric} has no better direction. Use `min` or `max`."
    if gate.metric.startswith(("map", "mar")) and config.task != "detection":
        return f"`{gate.metric}` is for the detection task."
    # A per cent typed as a limit would pass, or fail, whatever the model.
    limit, most = _limit(gate), METRICS[gate.metric].most
    if abs(limit) >= (most if gate.min is None else most + 1):
        return f"`{gate.metric}` is at most {most:g}. For {limit:g}%, write {limit / 100:g}."
    return None


def judge_gates(
    config: Config, cases: list[Case], label_of: Callable[[str, int], str]
) -> list[GateResult]:
    """`label_of` gives the class that a gate's label names, or raises."""
    results, by_name = [], {case.name: case for case in cases}
    for index, gate in enumerate(config.gates):
        case = cases[0] if gate.model is None else by_name[gate.model]
        if gate.label is not None:
            gate = gate.model_copy(update={"label": label_of(gate.label, index)})
        results.append(_judge(gate, case, by_name.get(config.baseline or "", case)))
    return results


def _judge(gate: Gate, case: Case, baseline: Case) -> GateResult:
    estimate = _estimate(gate, case.card)
    not_judged: list[str] = []
    if gate.slice is None:
        reading = _read(gate, case, case.card, baseline)
        lead = "It is" if gate.use == "estimate" else "At that end, it is"
        message = reading.reason or f"{lead} {_shown(reading, gate)}."
    else:
        reading, message, not_judged = _over_slices(gate, case, baseline)
    average = estimate.average if estimate else gate.average
    return GateResult(
        gate.metric,
        case.name,
        reading.value,
        reading.passes,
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


def _read(gate: Gate, case: Case, card: Scorecard, baseline: Case) -> Reading:
    estimate = _estimate(gate, card)
    if estimate is None:
        return _undefined("It cannot be computed from these inputs, for that average or class.")
    if estimate.value is None:
        return _undefined(f"It is undefined. {estimate.reason}")
    if gate.max_drop is None:
        value = _end(estimate, gate, lower=gate.min is not None)
        return Reading(value, _margin(gate, value))
    higher = bool(METRICS[gate.metric].higher_is_better)
    change = _change(gate, case, estimate, baseline, lower=higher)
    if change is not None:
        drop = (-change if higher else change) + 0.0  # no negative zero
        return Reading(drop, _margin(gate, drop))
    if case.comparison and not case.comparison.paired:
        return _undefined(f"It needs the baseline's rows to be these. {case.comparison.basis}")
    return _undefined("Its difference from the baseline is undefined, or has no interval.")


def _change(gate: Gate, case: Case, own: Estimate, baseline: Case, lower: bool) -> float | None:
    """The model's value minus the baseline's, if the two were scored on the same rows."""
    if gate.use == "bound":
        key = own.metric, own.average, own.label, own.slice
        rows = (d for d in case.differences if (d.metric, d.average, d.label, d.slice) == key)
        difference = next(rows, None)
        if difference is None or difference.value is None:
            return None
        return _end(difference, gate, lower)
    cards = [card for card in (baseline.card, *baseline.slices) if card.slice == own.slice]
    other = cards[0].find(own.metric, own.average, own.label) if cards else None
    if other is None or other.value is None or own.value is None or not _comparable(case, baseline):
        return None
    return own.value - other.value


def _comparable(case: Case, baseline: Case) -> bool:
    """Counts cannot be paired, but they can show that each class has as many rows."""
    if case.comparison and case.comparison.paired:
        return True
    has_counts = any(
        model.counts and model.name in (case.name, baseline.name)
        for model in case.config.predictions
    )
    ours, theirs = (own.summary.outcomes.counts for own in (case, baseline))
    return has_counts and np.array_equal(ours.true, theirs.true)


def _limit(gate: Gate) -> float:
    return next(limit for limit in (gate.min, gate.max, gate.max_drop) if limit is not None)


def _margin(gate: Gate, value: float) -> float:
    return _limit(gate) - value if gate.min is None else value - _limit(gate)


def _undefined(reason: str) -> Reading:
    return Reading(None, -float("inf"), reason)


def _end(row: Estimate | Difference, gate: Gate, lower: bool) -> float:
    bound = row.low if lower else row.high
    value = row.value if gate.use == "estimate" else bound
    assert value is not None
    return value


def _over_slices(gate: Gate, case: Case, baseline: Case) -> tuple[Reading, str, list[str]]:
    """The worst slice's reading, a sentence, and the slices that could not be judged."""
    column = gate.slice or ""
    readings = {
        slice_name(card.slice): _read(gate, case, card, baseline)
        for card in case.slices
        if card.slice and list(card.slice) == [column] and _has_class(gate, case, card)
    }
    every = (slice_name(own) for own in case.all_slices if list(own) == [column])
    not_judged = [name for name in every if name not in readings]
    if not readings:
        reason = "No slice is large enough, and has the class, to be judged."
        return _undefined(reason), reason, not_judged
    order = sorted(readings, key=lambda name: readings[name].margin)
    failing = [name for name in order if not readings[name].passes]
    shown = listing(f"{name} ({_shown(readings[name], gate)})" for name in failing or order[:1])
    message = f"It fails where {shown}." if failing else f"The worst slice is {shown}."
    return readings[order[0]], message, not_judged


def _has_class(gate: Gate, case: Case, card: Scorecard) -> bool:
    """Whether the slice has the rows that the metric is about."""
    estimate, problem, rows = _estimate(gate, card), case.problem, card.summary.outcomes.rows
    if estimate is None or not (estimate.label is not None or estimate.average == "binary"):
        return True
    code = problem.positive if estimate.label is None else problem.labels.index(estimate.label)
    has_class, has_rest = bool(rows.true[code]), bool(rows.rest[code])
    if gate.metric in ("roc_auc", "lr_plus", "lr_minus"):
        return has_class and has_rest
    if gate.metric in ("specificity", "npv"):
        return has_rest
    return has_class or gate.metric == "selection_rate"


def _shown(reading: Reading, gate: Gate) -> str:
    """The value, with as many decimals as it takes to fall on its own side of the limit."""
    value, decimals = reading.value, DECIMALS
    if value is None:
        return figure(value)
    # `figure` shows more decimals than asked for, where they would round to 0 or 1.
    while (shown := round(value, decimals)) != value and (
        (abs(shown) in (0, 1) and decimals < _MOST_DECIMALS)
        or Reading(value, _margin(gate, shown)).passes != reading.passes
    ):
        decimals += 1
    if gate.max_drop is None:
        return figure(value, decimals)
    if abs(value) < _ROUNDING:
        return "unchanged"
    return f"{'worse' if value > 0 else 'better'} by {figure(abs(value), decimals)}"


def _criterion(gate: Gate, case: Case, average: str | None) -> str:
    subject = metric_title(gate.metric, case.settings.beta)
    if gate.label is not None:
        subject += f" of {quoted(gate.label)}"
    elif average not in (None, "binary"):
        subject += f" ({average})"
    if case.name != case.config.predictions[0].name:
        subject += f" for {quoted(case.name)}"
    where = f" in every slice of {gate.slice}" if gate.slice else ""
    bound = ", at the unfavourable end of its interval" if gate.use == "bound" else ""
    return f"{subject} {_rule(gate, case.config)}{where}{bound}"


def _rule(gate: Gate, config: Config) -> str:
    if gate.max_drop is None:
        return f"{'at most' if gate.min is None else 'at least'} {_limit(gate):.15g}"
    baseline = quoted(config.baseline or "")
    if gate.max_drop < 0:
        return f"at least {-gate.max_drop:.15g} better than {baseline}"
    return f"at most {gate.max_drop:.15g} worse than {baseline}"

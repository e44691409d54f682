"""Hold stored estimates, differences and counts against recomputed values."""

from collections import Counter, defaultdict
from collections.abc import Callable
from math import nan

from evalsheet.errors import EvalsheetError
from evalsheet.inputs.rows import Problem
from evalsheet.results import (
    Difference,
    Estimate,
    ModelReport,
    Results,
    RowAccount,
    Scenario,
    Slice,
)
from evalsheet.verify.reference import Reference
from evalsheet.verify.verification import Ledger
from evalsheet.wording import quoted, quoted_listing, slice_name

Recompute = Callable[[str, str | None, str | None], float | None]
"""From a metric, an average and a label to the value: NaN if undefined, None if unknown."""
Place = tuple[str, frozenset[tuple[str, str]]]
"""A model and a slice."""


class Estimates:
    """The stored estimates that are still to check, and the values recomputed so far."""

    def __init__(self, ledger: Ledger, results: Results) -> None:
        self.ledger = ledger
        self.waiting: dict[Place, list[Estimate]] = defaultdict(list)
        self.values: dict[tuple[Place, str, str | None, str | None], float] = {}
        self.skipped: Counter[str] = Counter()
        """By metric: the estimates and differences that could not be recomputed."""
        for row in results.metrics:
            self.waiting[_place(row.model, row.slice)].append(row)

    def check(self, model: str, slice_: Slice | None, recompute: Recompute) -> None:
        place = _place(model, slice_)
        for row in self.waiting.pop(place, ()):
            value = recompute(row.metric, row.average, row.label)
            self._compare("estimate", _name(row), row, value)
            if value is not None:
                self.values[place, row.metric, row.average, row.label] = value

    def check_scenario(self, scenario: Scenario, setting: str, recompute: Recompute) -> None:
        for row in scenario.metrics:
            value = recompute(row.metric, row.average, row.label)
            name = f"{_name(row)} at a {setting} of {scenario.setting:g}"
            self._compare("estimate", name, row, value)

    def leave(self, model: str, reason: str) -> None:
        self.waiting.pop(_place(model, None), None)
        self.ledger.found.not_checked.append(
            f"No figure of {quoted(model)} was recomputed: {reason}."
        )

    def check_unclaimed(self) -> None:
        """What is still waiting is of a model or a slice that has no rows."""
        for rows in self.waiting.values():
            for row in rows:
                self._compare("estimate", _name(row), row, nan)

    def check_difference(self, row: Difference) -> None:
        ours, theirs = (
            self.values.get((_place(model, row.slice), row.metric, row.average, row.label))
            for model in (row.model, row.baseline)
        )
        name = f"{_name(row)}, less that of {quoted(row.baseline)}"
        value = None if ours is None or theirs is None else ours - theirs
        self._compare("difference", name, row, value)

    def _compare(
        self, kind: str, name: str, row: Estimate | Difference, value: float | None
    ) -> None:
        if value is None:
            self.skipped[row.metric] += 1
        else:
            self.ledger.compare(kind, name, row.value, value)


def _place(model: str, slice_: Slice | None) -> Place:
    return model, frozenset((slice_ or {}).items())


def _name(row: Estimate | Difference) -> str:
    average = f"{row.average} " if row.average not in (None, "binary") else ""
    label = "" if row.label is None else f" for {quoted(row.label)}"
    where = f" where {slice_name(row.slice)}" if row.slice else ""
    return f"The {average}{row.metric} of {quoted(row.model)}{label}{where}"


def require_classes(results: Results, problem: Problem) -> None:
    positive = None if problem.positive is None else problem.classes[problem.positive]
    if problem.classes != results.classes:
        raise EvalsheetError(
            f"The classes are stored as {quoted_listing(results.classes)}, but the inputs have "
            f"{quoted_listing(problem.classes)}."
        )
    if positive != results.positive:
        raise EvalsheetError("The stored positive class is not the config's.")


def check_accounts(ledger: Ledger, report: ModelReport, accounts: list[RowAccount]) -> None:
    stored = {account.split: account for account in report.accounts}
    for account in accounts:
        for fate in ("read", "used", "dropped"):
            name = f"The number of {account.split} rows {fate} for {quoted(report.name)}"
            recorded = getattr(stored.get(account.split), fate, None)
            ledger.compare("count", name, recorded, getattr(account, fate))


def check_counts(ledger: Ledger, report: ModelReport, whole: Reference) -> None:
    stored = {row.label: row for row in report.counts}
    for label, (_, *cells) in zip(whole.problem.labels, whole.counts.T.tolist(), strict=True):
        for cell, value in zip(("fp", "fn", "tp"), cells, strict=True):
            name = f"The {cell.upper()} count of {quoted(report.name)} for {quoted(label)}"
            ledger.compare("count", name, getattr(stored.get(label), cell, None), value)

"""What a check is: a rule, its cut-offs, and an explanation that is written once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalsheet.checks.case import Case
from evalsheet.results import CheckNote, Finding, Severity, Status, Task

CLASSIFICATION: tuple[Task, ...] = ("binary", "multiclass", "multilabel")
COUNTED: tuple[Task, ...] = (*CLASSIFICATION, "spans")
EVERY_TASK: tuple[Task, ...] = (*COUNTED, "detection")


@dataclass(frozen=True)
class Outcome:
    status: Status
    message: str
    evidence: dict[str, Any]
    severity: Severity | None = None
    """Where it differs from the check's usual one."""


def flagged(message: str, severity: Severity | None = None, /, **evidence: Any) -> Outcome:
    return Outcome("flagged", message, evidence, severity)


def passed(message: str, **evidence: Any) -> Outcome:
    return Outcome("passed", message, evidence)


def flagged_if(is_fault: bool, message: str, **evidence: Any) -> Outcome:
    """For a message that reads the same either way."""
    return Outcome("flagged" if is_fault else "passed", message, evidence)


def not_checked(reason: str) -> Outcome:
    return Outcome("not_checked", reason, {})


@dataclass(frozen=True)
class Check:
    name: str
    severity: Severity
    note: CheckNote
    tasks: tuple[Task, ...]
    rule: Callable[..., Outcome]

    @property
    def settings(self) -> dict[str, float]:
        """The cut-offs that a config can change: the rule's keyword-only parameters."""
        return self.rule.__kwdefaults__ or {}

    def finding(self, case: Case) -> Finding:
        outcome = self.rule(case, **case.config.checks.get(self.name, {}))
        waiver = case.config.waive.get(self.name) if outcome.status == "flagged" else None
        return Finding(
            self.name,
            case.name,
            "waived" if waiver else outcome.status,
            outcome.severity or self.severity,
            outcome.message,
            {key: _plain(value) for key, value in outcome.evidence.items()},
            waiver,
        )


def _plain(value: Any) -> Any:
    """A value as JSON can hold it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return None if isinstance(value, float) and not np.isfinite(value) else value


def check(
    name: str,
    severity: Severity,
    *,
    title: str,
    cause: str,
    detects: str,
    why: str,
    remedy: str,
    tasks: tuple[Task, ...] = CLASSIFICATION,
) -> Callable[[Callable[..., Outcome]], Check]:
    """Findings that share a `cause` are shown together. `detects` may name settings in braces."""

    def wrap(rule: Callable[..., Outcome]) -> Check:
        described = detects.format(**(rule.__kwdefaults__ or {}))
        return Check(name, severity, CheckNote(title, cause, described, why, remedy), tasks, rule)

    return wrap

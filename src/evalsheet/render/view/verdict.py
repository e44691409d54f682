"""The outcome of a run, in the words that head every document."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from evalsheet.results import Finding, Results
from evalsheet.wording import counted, listing


@dataclass
class Verdict:
    tone: Literal["neutral", "passed", "warning", "failed"]
    title: str
    detail: str


def verdict_of(results: Results) -> Verdict:
    own = [finding for finding in results.findings if finding.model == results.models[0].name]
    detail = " ".join(_details(results, own))
    if not results.passed:
        causes = _tally(finding for finding in own if finding.reaches(results.fail_on))
        if failed := sum(not gate.passed for gate in results.gates):
            causes.insert(0, counted(failed, "gate"))
        return Verdict("failed", f"Failed on {listing(causes)}", detail)
    # Only gates earn the word "passed": without them, nothing says how good is good enough.
    if raised := listing(_tally(own)):
        title = f"Passed, with {raised}" if results.gates else f"{raised} to review"
        return Verdict("warning", title, detail)
    if results.gates:
        return Verdict("passed", "Passed", detail)
    return Verdict("neutral", "No warnings", detail)


def _details(results: Results, own: list[Finding]) -> Iterator[str]:
    gates = len(results.gates)
    if failed := sum(not gate.passed for gate in results.gates):
        yield f"{failed} of {counted(gates, 'gate')} failed."
    elif gates:
        yield f"{gates} of {counted(gates, 'gate')} passed."
    else:
        yield "No gates were set, so the model is not judged against a target."
    ran = sum(finding.status != "not_checked" for finding in own)
    yield f"{ran} of {len(own)} checks could run."
    for account in results.models[0].accounts:
        if account.dropped and results.task != "detection":  # there, the cap is part of the metric
            yield f"{account.dropped:,} of {account.read:,} {account.split} rows were dropped."
    if waived := sum(finding.status == "waived" for finding in own):
        yield f"The config waives {counted(waived, 'finding')}."
    if results.fail_on != "error" and _tally(own):
        yield f"The config sets fail_on to {results.fail_on}."


def _tally(findings: Iterable[Finding]) -> list[str]:
    numbers = Counter(finding.severity for finding in findings if finding.status == "flagged")
    return [counted(numbers[kind], kind) for kind in ("error", "warning") if numbers[kind]]

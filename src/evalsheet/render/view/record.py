"""The tables that put a run on record: its gates, checks, rows, methods, inputs and frameworks."""

import re
from collections.abc import Iterator

from evalsheet.render.lookup import Lookup
from evalsheet.render.view.summary import SEVERITIES
from evalsheet.render.view.table import MOST_ROWS, Cell, Table, count, cut_note, name
from evalsheet.results import Finding, GateResult
from evalsheet.wording import listing, quoted

NOT_PROVIDED = "not provided"


def _status(word: str) -> Cell:
    return Cell(word.replace("_", " ").capitalize(), "status", style=word)


def gate_name(gate: GateResult) -> str:
    """Without the limit, so that a CI system keeps the gate's history when the limit moves."""
    return f"{gate.model}: " + re.sub(r"(at least|at most) -?\d[\d.e+-]*", r"\1 …", gate.criterion)


def gate_sentence(gate: GateResult) -> str:
    skipped = f" Not judged: {listing(gate.not_judged)}." if gate.not_judged else ""
    return gate.message + skipped


def gates(run: Lookup) -> Iterator[Table]:
    yield Table(
        "Gates, judged on unrounded values",
        ["Criterion", "Outcome", "Result"],
        [
            [Cell(g.criterion), _status("passed" if g.passed else "failed"), Cell(gate_sentence(g))]
            for g in run.results.gates
        ],
    )


def _outcome(finding: Finding) -> str:
    return finding.severity if finding.status == "flagged" else finding.status


def _findings(run: Lookup, caption: str, findings: list[Finding]) -> Table:
    order = [*SEVERITIES, "waived", "passed", "not_checked"]
    rows = []
    for finding in sorted(findings, key=lambda finding: order.index(_outcome(finding))):
        waiver = f" Waived because: {finding.waiver}" if finding.status == "waived" else ""
        said = Cell(finding.message + waiver, style="prose")
        title, outcome = run.results.check_notes[finding.check].title, _status(_outcome(finding))
        if finding.status == "passed":
            outcome.text = (
                "Not found"  # a title names the pitfall, which "passed" would seem to affirm
            )
        rows.append([Cell(title, detail=finding.check), outcome, said])
    return Table(caption, ["Pitfall", "Outcome", "What was seen"], rows, style="checks")


def checks(run: Lookup) -> Iterator[Table]:
    for model in run.results.models:
        own = [finding for finding in run.results.findings if finding.model == model.name]
        if model is run.subject:
            yield _findings(run, f"Every check of {quoted(model.name)}", own)
        else:
            raised = [finding for finding in own if finding.status in ("flagged", "waived")]
            caption = f"Findings on {quoted(model.name)}, which do not count in the verdict"
            yield _findings(run, caption, raised)


def accounts(run: Lookup) -> Iterator[Table]:
    lines = [(model, row) for model in run.results.models for row in model.accounts]
    noun = {"spans": "sentence", "detection": "detection"}.get(run.results.task, "row")
    yield Table(
        f"Where every {noun} went",
        ["Model", "Split", "Source", "Read", "Used", "Dropped", "Skipped"],
        [
            [
                *(name(model.name), Cell(row.split), Cell(row.source, "code")),
                *map(count, (row.read, row.used, row.dropped, row.skipped)),
            ]
            for model, row in lines
        ],
        "Skipped lines, such as empty ones, hold no data."
        if any(row.skipped for _, row in lines)
        else "",
    )


def columns(run: Lookup) -> Iterator[Table]:
    """Those that the config names. A note tells of any that were inferred."""
    rows = [
        [name(model["name"]), Cell(", ".join(named), "code")]
        for model in run.results.provenance.config["predictions"]
        if "test" in model
        and (named := [_role(*entry) for entry in model["columns"].items() if entry[1]])
    ]
    yield Table("The columns that were read", ["Model", "Columns"], rows)


def _role(role: str, column: str | dict[str, str]) -> str:
    return f"{role}: {column if isinstance(column, str) else listing(column.values())}"


def glossary(run: Lookup) -> Iterator[Table]:
    notes = run.results.metric_notes
    rows = [[Cell(notes[m].title), Cell(notes[m].meaning)] for m in run.distinct(*notes)]
    yield Table("What each measure says", ["Measure", "Meaning"], rows, style="measures")


def interval_methods(run: Lookup) -> Iterator[Table]:
    yield Table(
        "How the intervals were made",
        ["Method", "How it works"],
        [[Cell(method, "code"), Cell(note)] for method, note in run.results.method_notes.items()],
        "results.json names the method of each estimate.",
        style="measures",
    )


def _inputs(run: Lookup, most: int | None) -> Table:
    files = run.results.provenance.inputs
    rows = [
        [Cell(file.path, "code"), count(file.size), Cell(file.sha256 or "not a file", "code")]
        for file in files[:most]
    ]
    note = cut_note(len(files), "the first") if most else ""
    return Table("Inputs", ["File", "Bytes", "SHA-256"], rows, note, style="inputs")


def inputs(run: Lookup) -> Iterator[Table]:
    yield _inputs(run, MOST_ROWS)


def all_inputs(run: Lookup) -> Iterator[Table]:
    yield _inputs(run, None)


def frameworks(run: Lookup) -> Iterator[Table]:
    for framework in run.results.frameworks:
        rows = [
            [
                Cell(clause.clause),
                Cell(clause.asks),
                Cell("\n".join(clause.evidence) or "–", style="prose"),
                Cell("\n".join(clause.missing) or "–", style="prose gap"),
            ]
            for clause in framework.clauses
        ]
        columns = ["Clause", "Asks for", "Evidence towards it", NOT_PROVIDED.capitalize()]
        yield Table(framework.name, columns, rows, f"Edition: {framework.edition}", style="clauses")

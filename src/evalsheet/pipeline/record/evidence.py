"""What a framework's clause can ask for, and whether a run holds it.

Evidence starts with the section of the audit document that shows it. A gap names the config key
that would fill it.
"""

from collections.abc import Callable
from typing import NamedTuple

from evalsheet.results import Finding, Results
from evalsheet.wording import counted, listing, percent


class Answer(NamedTuple):
    is_held: bool
    text: str


Need = Callable[[Results], Answer]

_PROSE = {
    "card.description": ("Intended use", "what the model is"),
    "card.developer": ("Intended use", "who built the model"),
    "card.version": ("Intended use", "the model's version"),
    "card.intended_use": ("Intended use", "the purpose"),
    "card.intended_users": ("Intended use", "the intended users"),
    "card.out_of_scope": ("Intended use", "uses that are out of scope"),
    "card.factors": ("Intended use", "groups and conditions that may matter"),
    "card.ethical_considerations": ("Intended use", "risks and mitigations"),
    "card.caveats": ("Intended use", "known limits"),
    "audit.oversight": ("Intended use", "human oversight"),
    "audit.monitoring": ("Intended use", "monitoring in use"),
    "card.evaluation_data": ("Data", "the origin of the test data"),
    "card.training_data": ("Data", "the training data"),
    "audit.reference_standard": ("Data", "how the true labels were made"),
    "audit.sample_size": ("Data", "the reason for the sample size"),
    "audit.criteria_rationale": ("Acceptance criteria", "when and why the criteria were set"),
    "audit.metric_rationale": ("Methods", "why the metrics suit the system"),
}


def _held(section: str, what: str) -> Answer:
    return Answer(True, f"{section}: {what}")


def _lacking(what: str, remedy: str) -> Answer:
    return Answer(False, f"{what} ({remedy})")


def _prose(key: str, section: str, what: str) -> Need:
    part, name = key.split(".")
    return lambda results: (
        _held(section, what)
        if getattr(results, part).get(name, "").strip()
        else _lacking(what, f"set {key}")
    )


def _always(section: str, what: str) -> Need:
    return lambda _: _held(section, what)


def _from_scores(results: Results, what: str, remedy: str) -> Answer:
    if results.task in ("spans", "detection"):
        return _lacking(what, f"not computed for {results.task}")
    return _lacking(what, remedy)


def _finding(results: Results, check: str) -> Finding | None:
    """The check's outcome on the subject, if it ran."""
    key = check, results.models[0].name
    own = (f for f in results.findings if (f.check, f.model) == key and f.status != "not_checked")
    return next(own, None)


def _performance(results: Results) -> Answer:
    return _held("Summary", f"the main metrics, with {percent(results.confidence)} intervals")


def _intervals_95(results: Results) -> Answer:
    if results.confidence == 0.95:
        return _held("Methods", "two-sided 95% intervals")
    return _lacking("95% intervals", "set confidence to 0.95")


def _sensitivity_specificity(results: Results) -> Answer:
    what, subject = "sensitivity and specificity", results.models[0].name
    defined = {
        row.metric
        for row in results.metrics
        if (row.model, row.average, row.slice) == (subject, "binary", None)
        and row.value is not None
    }
    if {"recall", "specificity"} <= defined:
        return _held("Summary", what)
    return _lacking(what, "set positive, on a binary task with rows of both classes")


def _gates(results: Results) -> Answer:
    gates = [gate for gate in results.gates if gate.model == results.models[0].name]
    if not gates:
        return _lacking("acceptance criteria", "set gates")
    return _held("Acceptance criteria", f"{sum(gate.passed for gate in gates)} of {len(gates)} met")


def _row_accounts(results: Results) -> Answer:
    test = next(account for account in results.models[0].accounts if account.split == "test")
    return _held("Data", f"{test.read:,} read for the test, and {test.used:,} used")


def _confusion(results: Results) -> Answer:
    if results.models[0].confusion:
        return _held("Confusion matrix", "the counts")
    return _lacking("a confusion matrix", f"not computed for {results.task}")


def _curves(results: Results) -> Answer:
    if any(curve.model == results.models[0].name for curve in results.curves):
        return _held("Curves", "performance across thresholds")
    return _from_scores(results, "curves", "set columns.score, with rows of two classes or more")


def _threshold(results: Results) -> Answer:
    sources = (row.source for row in results.thresholds if row.model == results.models[0].name)
    if source := next(sources, None):
        origin = {"default": "the default", "config": "fixed in the config"}
        return _held("Threshold", origin.get(source, f"tuned on the {source} rows"))
    if results.positive is None and results.task != "multilabel":
        return _held("Methods", "how predictions are scored, with no threshold to choose")
    return _lacking("the threshold behind the labels", "set columns.score and threshold")


def _calibration(results: Results) -> Answer:
    if results.models[0].calibration:
        return _held("Calibration", "predicted against observed rates")
    if results.task == "multilabel":
        return _lacking("calibration", "not computed for multilabel")
    return _from_scores(results, "calibration", "set columns.score to probabilities")


def _clinical_utility(results: Results) -> Answer:
    if results.models[0].decision_curve:
        return _held("Threshold", "the decision curve")
    return _lacking(
        "a decision curve", "set a clinical domain, on a binary task with probabilities"
    )


def _comparison(results: Results) -> Answer:
    subject = results.models[0].name
    if any(row.paired and subject in (row.model, row.baseline) for row in results.comparisons):
        return _held("Comparison", "paired differences between models")
    return _lacking("a benchmark", "add a model scored on the same rows to predictions")


def _slices(results: Results) -> Answer:
    asked = results.provenance.config.get("slices", [])
    sizes = [size for size in results.models[0].slices if list(size.slice) in asked]
    measured = [size for size in sizes if size.measured]
    if not measured:
        return _lacking("results for subgroups", "lower min_slice_rows" if sizes else "set slices")
    columns = listing(dict.fromkeys(column for size in measured for column in size.slice))
    small = len(sizes) - len(measured)
    rest = f", and {small:,} too small to measure" if small else ""
    return _held("Slices", f"{counted(len(measured), 'subgroup')} by {columns}{rest}")


def _slice_gaps(results: Results) -> Answer:
    if (finding := _finding(results, "slice-gap")) is None:
        return _lacking("a test for gaps between subgroups", "set slices, with enough rows in each")
    outcome = "none" if finding.status == "passed" else "a gap"
    return _held("Checks", f"the test for gaps between subgroups found {outcome}")


def _clean(check: str, what: str, to_run: str, to_pass: str) -> Need:
    """A waiver lets a run pass, but makes no evidence of what the check found lacking."""

    def need(results: Results) -> Answer:
        if (finding := _finding(results, check)) is None:
            return _lacking(f"a check for {what}", to_run)
        if finding.status == "passed":
            return _held("Checks", f"no sign of {what}")
        return _lacking(f"{check} found signs of {what}", to_pass)

    return need


def _checks(results: Results) -> Answer:
    statuses = [f.status for f in results.findings if f.model == results.models[0].name]
    ran = counted(len(statuses) - statuses.count("not_checked"), "check")
    flagged, waived = statuses.count("flagged"), statuses.count("waived")
    return _held("Checks", f"{ran} run, {flagged} flagged and {waived} waived")


def _provenance(results: Results) -> Answer:
    if all(file.sha256 for file in results.provenance.inputs):
        return _held("Provenance", "the inputs' hashes, the config and library versions")
    return _lacking("a hash of every input", "give predictions as files, not DataFrames")


NEEDS: dict[str, Need] = {
    "performance": _performance,
    "intervals_95": _intervals_95,
    "sensitivity_specificity": _sensitivity_specificity,
    "by_class": _always("Results by class", "each class's size and metrics"),
    "gates": _gates,
    "row_accounts": _row_accounts,
    "confusion": _confusion,
    "curves": _curves,
    "threshold": _threshold,
    "calibration": _calibration,
    "clinical_utility": _clinical_utility,
    "comparison": _comparison,
    "slices": _slices,
    "slice_gaps": _slice_gaps,
    "no_test_tuning": _clean(
        "test-set-tuning",
        "tuning on the test rows",
        "set columns.score, on a task with a threshold",
        "give the model separate validation rows, with threshold: tune",
    ),
    "separate_groups": _clean(
        "group-leakage",
        "groups shared by the validation and test rows",
        "set columns.group, and give the model validation rows",
        "split test and validation by columns.group",
    ),
    "checks": _checks,
    "methods": _always("Methods", "each metric's definition, and how intervals are computed"),
    "provenance": _provenance,
    "sign_off": _always("Sign-off", "a block for the responsible persons to date and sign"),
} | {key.split(".")[1]: _prose(key, *place) for key, place in _PROSE.items()}

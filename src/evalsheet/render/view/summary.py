"""What a reviewer reads first: the verdict, the headline, and what the findings are."""

from collections import defaultdict
from dataclasses import dataclass

from evalsheet.render.lookup import Lookup
from evalsheet.render.view.table import Cell, difference, estimate
from evalsheet.render.view.verdict import Verdict, verdict_of
from evalsheet.results import Average, Finding, item_noun
from evalsheet.wording import counted, figure, percent, quoted

SEVERITIES = ("error", "warning", "note")
_SOURCES = {
    "default": "the default",
    "config": "fixed in the config",
    "validation": "tuned on validation rows",
    "test": "tuned on the test rows",
}
_LEADS = {
    "macro": "On average over the classes, of",
    "micro": "With all classes together, of",
    "weighted": "With the classes weighted by size, of",
}


@dataclass
class Summary:
    verdict: Verdict
    headline_title: str
    headline: Cell
    figures: dict[str, Cell]
    settings: dict[str, str]
    size: str
    plain: str
    meaning: str
    trivial: str
    change: str
    flagged: list[Finding]
    """The subject's, worst first."""
    findings: list[list[Finding]]
    """The same by cause, for each cause with an error or a warning. `notes` holds the rest."""
    notes: list[Finding]
    waived: list[Finding]
    failing: list[Finding]


def summarise(run: Lookup) -> Summary:
    results = run.results
    own = [finding for finding in results.findings if finding.model == run.subject.name]
    flagged = sorted(
        (finding for finding in own if finding.status == "flagged"),
        key=lambda finding: SEVERITIES.index(finding.severity),
    )
    by_cause = defaultdict(list)
    for finding in flagged:
        by_cause[results.check_notes[finding.check].cause].append(finding)
    leading = [group for group in by_cause.values() if group[0].severity != "note"]
    return Summary(
        verdict=verdict_of(results),
        headline_title=full_title(run, results.headline),
        headline=estimate(run.metric(results.headline)),
        figures={_tile_title(run, m): estimate(run.metric(m)) for m in key_metrics(run)[1:]},
        settings=_settings(run),
        size=_size(run),
        plain=_plain(run),
        meaning=_meaning(run),
        trivial=_trivial(run),
        change=_change(run),
        flagged=flagged,
        findings=leading,
        notes=[finding for group in by_cause.values() if group not in leading for finding in group],
        waived=[finding for finding in own if finding.status == "waived"],
        failing=[finding for finding in own if finding.reaches(results.fail_on)],
    )


def key_metrics(run: Lookup) -> list[str]:
    """The headline, and the few figures that belong beside it."""
    results = run.results
    if results.task == "detection":
        others = ["map_50", "precision", "recall", "mar_100"]
    else:
        last = ["specificity"] if results.clinical else ["accuracy", "subset_accuracy"]
        others = ["precision", "recall", "average_precision", *last]
    return [results.headline, *(name for name in others if run.metric(name))]


def full_title(run: Lookup, metric: str) -> str:
    """A metric's title, with the average that it is shown under."""
    row, title = run.metric(metric), run.title(metric)
    return title if row is None or row.average in (None, "binary") else f"{title}, {row.average}"


def _tile_title(run: Lookup, metric: str) -> str:
    is_sensitivity = (
        metric == "recall" and run.results.clinical and run.results.averaging == "binary"
    )
    return full_title(run, metric) + (" (sensitivity)" if is_sensitivity else "")


def _meaning(run: Lookup) -> str:
    results, beta = run.results, run.results.beta or 1
    if results.headline != "f_beta":
        return results.metric_notes[results.headline].meaning
    side = (
        "counting both alike"
        if beta == 1
        else f"leaning to {'recall' if beta > 1 else 'precision'}"
    )
    return f"{run.title('f_beta')} blends precision and recall, {side}. It runs from 0 to 1."


def _settings(run: Lookup) -> dict[str, str]:
    results = run.results
    settings = {
        "Domain": results.domain.replace("_", " "),
        "Beta": f"{results.beta:g}" if results.beta and results.headline == "f_beta" else None,
        "Averaging": results.averaging,
        "Positive class": results.positive,
        "Threshold": threshold_of(run, run.subject.name),
    }
    if costs := results.provenance.config.get("costs"):
        alarm, miss = costs["false_positive"], costs["false_negative"]
        settings["Costs"] = f"{alarm:g} for a false alarm, {miss:g} for a miss"
    if results.task == "spans":
        settings["Scoring"] = run.subject.decision.removesuffix(".")
    if results.task == "detection":
        settings["Least IoU"] = "0.5, for precision and recall"
    return {name: value for name, value in settings.items() if value is not None}


def threshold_of(run: Lookup, model: str) -> str | None:
    own = [row for row in run.results.thresholds if row.model == model]
    if not own:
        return "none: the predicted labels were given" if run.results.positive else None
    value = threshold_text(own[0].value) if len(own) == 1 else "one per label"
    return f"{value}, {_SOURCES[own[0].source]}"


def threshold_text(value: float) -> str:
    """Short, and marked where that makes it inexact: a rounded threshold flags other rows.

    >>> threshold_text(0.5), threshold_text(0.139781), threshold_text(0.999996)
    ('0.5', '≈0.1398', '0.999996')
    """
    short = f"{value:.4g}"
    if float(short) == value:
        return short
    return repr(value) if abs(float(short)) == 1 else f"≈{short}"


def _size(run: Lookup) -> str:
    results, rows = run.results, sum(counts.rows for counts in run.subject.counts)
    if results.task == "multilabel":
        rows = run.subject.accounts[0].used
    classes = counted(len(results.classes), "label" if results.task == "multilabel" else "class")
    noun = f"{'weighted ' if results.weighted else ''}test {item_noun(results.task)}"
    return f"{counted(rows, noun)}, {classes}"


def _plain(run: Lookup) -> str:
    results = run.results
    # An average that stands a 0 or a 1 in for an undefined share is no count of cases.
    is_filled = results.averaging == "samples" or any(
        (row.tp + row.fn > 0) != (row.tp + row.fp > 0) for row in run.subject.counts
    )
    average: Average | None = "micro" if is_filled and results.averaging != "binary" else None
    found, flagged = (run.metric(name, average=average) for name in ("recall", "precision"))
    recall, precision = (row and row.value for row in (found, flagged))
    real = {"spans": "spans", "detection": "objects", "multilabel": "labels"}.get(results.task)
    if results.averaging == "binary" and results.positive:
        real = f"{quoted(results.positive)} cases"
    lead = _LEADS.get((found and found.average) or "", "Of")
    finds = f"{lead} 100 real {real or 'cases'}, it finds {_of_100(recall or 0)}."
    right = _of_100(precision or 0)
    flags = f"Of 100 that it flags, {right} {'is' if right == '1' else 'are'} right."
    return " ".join(
        [
            "There is no real case to find." if recall is None else finds,
            "It flags nothing." if precision is None else flags,
        ]
    )


def _of_100(share: float) -> str:
    """
    >>> _of_100(0.857), _of_100(0.9996), _of_100(1), _of_100(0.002)
    ('86', '99.96', '100', '0.2')
    """
    whole = round(100 * share)
    return percent(share).removesuffix("%") if whole in (0, 100) else str(whole)


def _trivial(run: Lookup) -> str:
    if (trivial := run.subject.trivial) is None:
        return ""
    title = run.title(run.results.headline)
    said = f"With no skill at all, {trivial.rule} scores {title} {figure(trivial.headline)}."
    if trivial.average_precision is not None and run.metric("average_precision"):
        said += f" A random ranking has average precision {figure(trivial.average_precision)}."
    return said


def _change(run: Lookup) -> str:
    results = run.results
    if results.baseline in (None, run.subject.name):
        return ""
    assert results.baseline is not None
    against, title = f"Against {quoted(results.baseline)}", run.title(results.headline)
    if (gap := run.difference(results.headline)) is None:
        theirs = figure(run.value(results.headline, results.baseline))
        return f"{against}, whose {title} is {theirs}, no paired comparison is possible."
    if gap.value is None:
        return f"{against}, the change in {title} is undefined."
    cell = difference(gap)
    outcome = {None: "within chance", gap.model: "a clear gain"}.get(gap.better, "a clear loss")
    return f"{against}, {title} changes by {cell.text} ({cell.detail}): {outcome}."

"""The tables of the subject's scores: by class, by average and overall."""

from collections.abc import Iterator
from typing import get_args

from evalsheet.render.lookup import Lookup
from evalsheet.render.view.table import (
    MOST_ROWS,
    Cell,
    Table,
    count,
    cut_note,
    estimate,
    interval,
    lowest_first,
    name,
)
from evalsheet.results import Average, item_noun
from evalsheet.wording import amount, percent, plural, quoted

_AVERAGES: dict[Average, str] = {
    "binary": "Positive class only",
    "macro": "Macro: each class alike",
    "weighted": "Weighted: by class size",
    "micro": "Micro: counts pooled",
    "samples": "Samples: each row alike",
}
_DIAGNOSTIC = {
    "recall": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Positive predictive value",
    "npv": "Negative predictive value",
    "lr_plus": "Positive likelihood ratio",
    "lr_minus": "Negative likelihood ratio",
}
_CALIBRATION = ("brier", "log_loss", "ece")
_SPAN_ERRORS = {
    "missed": ("Missed", "A true span that no predicted span touches."),
    "spurious": ("Spurious", "A predicted span that touches no true span."),
    "wrong_type": ("Wrong type", "The right tokens, under another type."),
    "wrong_boundary": ("Wrong boundary", "It overlaps a true span, with other ends."),
}


def _columns(run: Lookup) -> list[str]:
    return run.distinct("precision", "recall", "f_beta", "f1", "average_precision", "roc_auc")


def classes(run: Lookup) -> Iterator[Table]:
    results, shown = run.results, run.subject.counts
    metrics = run.distinct("map", "map_50", "map_75") + _columns(run)
    metrics = [m for m in metrics if any(run.metric(m, label=row.label) for row in shown)]
    note = cut_note(len(shown), f"those with the lowest {run.title(results.headline)}")
    if note:
        shown = sorted(
            shown, key=lambda c: lowest_first(run.value(results.headline, None, c.label))
        )
    rows = [
        [name(c.label), count(c.rows), *(estimate(run.metric(m, label=c.label)) for m in metrics)]
        for c in shown[:MOST_ROWS]
    ]
    titles = [run.title(metric).replace("mAP", "AP") for metric in metrics]  # one class has no mean
    yield Table(
        f"Each class's results, with {percent(results.confidence)} intervals",
        ["Class", plural(item_noun(results.task)).capitalize(), *titles],
        rows,
        note,
        [at for at, row in enumerate(shown) if row.label == results.positive],
    )


def averages(run: Lookup) -> Iterator[Table]:
    kinds = [kind for kind in get_args(Average) if run.metric("recall", average=kind)]
    metrics = [m for m in _columns(run) if run.metric(m, average="macro")]
    yield Table(
        "The same results under each way of averaging",
        ["Average", *map(run.title, metrics)],
        [
            [Cell(_AVERAGES[kind]), *(estimate(run.metric(m, average=kind)) for m in metrics)]
            for kind in kinds
        ],
        "The headline's averaging is in bold." if run.results.averaging else "",
        [at for at, kind in enumerate(kinds) if kind == run.results.averaging],
    )


def _measures(
    run: Lookup, caption: str, titles: dict[str, str], average: Average | None = None
) -> Table:
    rows = []
    for metric, title in titles.items():
        if row := run.metric(metric, average=average):
            value = estimate(row)
            value.detail = ""
            meaning = Cell(run.results.metric_notes[metric].meaning, style="aside")
            rows.append([Cell(title), value, Cell(interval(row), "number", style="aside"), meaning])
    columns = ["Measure", "Value", f"{percent(run.results.confidence)} interval", "Meaning"]
    return Table(caption, columns, rows, style="measures")


def diagnostic(run: Lookup) -> Iterator[Table]:
    if not run.results.clinical or run.results.positive is None:
        return
    own = next(row for row in run.subject.counts if row.label == run.results.positive)
    tn = sum(row.tp + row.fn for row in run.subject.counts) - own.tp - own.fp - own.fn
    fractions = {
        "recall": (own.tp, own.fn),
        "specificity": (tn, own.fp),
        "precision": (own.tp, own.fp),
        "npv": (tn, own.fn),
    }
    titles = dict(_DIAGNOSTIC)
    if not run.results.weighted:
        for metric, (right, wrong) in fractions.items():
            titles[metric] += f", {amount(right)}/{amount(right + wrong)}"
    yield _measures(run, f"Diagnostic accuracy for {quoted(own.label)}", titles, "binary")


def overall(run: Lookup) -> Iterator[Table]:
    """Every metric that is neither of one class nor an average."""
    titles = {
        metric: run.title(metric)
        for metric in run.results.metric_notes
        if (row := run.metric(metric)) and row.average is None and metric not in _CALIBRATION
    }
    yield _measures(run, "Measures of the whole test set", titles)


def calibration(run: Lookup) -> Iterator[Table]:
    titles = {metric: run.title(metric) for metric in run.distinct(*_CALIBRATION)}
    yield _measures(run, "How good the probabilities are", titles)


def span_errors(run: Lookup) -> Iterator[Table]:
    rows = [
        [Cell(_SPAN_ERRORS[kind][0]), count(number), Cell(_SPAN_ERRORS[kind][1], style="aside")]
        for kind, number in (run.subject.span_errors or {}).items()
    ]
    yield Table("The kinds of error", ["Error", "Spans", "Meaning"], rows)

"""The tables of results by slice and by fold."""

from collections.abc import Iterator

from evalsheet.render.lookup import Lookup
from evalsheet.render.view.summary import full_title
from evalsheet.render.view.table import (
    MOST_ROWS,
    Table,
    count,
    cut_note,
    difference,
    estimate,
    forest,
    lowest_first,
    name,
)
from evalsheet.results import SliceSize
from evalsheet.wording import figure, quoted, slice_name

_DETAILS = ("precision", "recall", "specificity", "average_precision", "roc_auc", "selection_rate")


def slices(run: Lookup) -> Iterator[Table]:
    parts = [part for part in run.subject.slices if not part.fold]
    yield _forest(run, "Slice", parts)
    measured = [part for part in _shown(run, parts) if part.measured]
    metrics = [m for m in _DETAILS if any(run.metric(m, slice=part.slice) for part in measured)]
    yield Table(
        "The main measures in each slice",
        ["Slice", *(full_title(run, metric) for metric in metrics)],
        [
            [name(slice_name(p.slice)), *(estimate(run.metric(m, slice=p.slice)) for m in metrics)]
            for p in measured
        ],
    )


def folds(run: Lookup) -> Iterator[Table]:
    yield _forest(run, "Fold", [part for part in run.subject.slices if part.fold])


def _shown(run: Lookup, parts: list[SliceSize]) -> list[SliceSize]:
    def score(part: SliceSize) -> float:
        row = run.metric(run.results.headline, slice=part.slice)
        return lowest_first(row.value if row else None)

    return parts if len(parts) <= MOST_ROWS else sorted(parts, key=score)[:MOST_ROWS]


def _forest(run: Lookup, kind: str, parts: list[SliceSize]) -> Table:
    headline, shown = run.results.headline, _shown(run, parts)
    title, whole = full_title(run, headline), run.value(headline)
    scores = [run.metric(headline, slice=part.slice) for part in shown]
    bars, start, end = forest(scores, whole)
    columns = {
        kind: [name(slice_name(part.slice)) for part in shown],
        "Rows": [count(part.rows) for part in shown],
        "Positives": [count(part.positives) for part in shown],
        title: list(map(estimate, scores)),
        "": bars,
    }
    if run.results.positive is None:
        del columns["Positives"]
    gaps = [run.difference(headline, slice=part.slice) for part in shown]
    if any(gaps):
        columns[f"Minus {quoted(run.results.baseline or '', 20)}"] = list(map(difference, gaps))
    notes = [f"The whole test set scores {figure(whole)}."]
    if kind == "Slice":
        notes.append(
            "An F score moves with the share of positives, so compare recall and specificity too."
        )
    if not all(part.measured for part in shown):
        notes.append("A dash marks too few rows to measure.")
    notes.append(cut_note(len(parts), f"those with the lowest {title}"))
    table = Table.of_columns(f"{title} by {kind.lower()}", columns, " ".join(notes).strip())
    table.scale = figure(start), figure(end), "the whole test set"
    return table

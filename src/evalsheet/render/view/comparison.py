"""The tables that set models side by side."""

from collections.abc import Iterator

from evalsheet.render.lookup import Lookup
from evalsheet.render.view.summary import full_title, key_metrics, threshold_of
from evalsheet.render.view.table import Cell, Table, difference, estimate, forest, name
from evalsheet.results import Comparison, Difference
from evalsheet.wording import counted, figure, quoted, signed

MOST_IN_FULL = 3
"""With more comparisons than this, the later ones show the headline only."""
LEAST_P = 0.001


def models(run: Lookup) -> Iterator[Table]:
    results, metrics = run.results, key_metrics(run)
    if len(results.models) < 2:
        return
    names = [model.name for model in results.models]
    columns = {"Model": [name(f"{n} (baseline)" if n == results.baseline else n) for n in names]}
    for metric in metrics:
        columns[full_title(run, metric)] = [estimate(run.metric(metric, own)) for own in names]
    if results.thresholds:
        columns["Threshold"] = [Cell(threshold_of(run, own) or "–", style="aside") for own in names]
    unpaired = (row for row in results.comparisons if not row.paired)
    note = " ".join(
        f"{quoted(row.model)} has no paired difference. {row.basis}" for row in unpaired
    )
    yield Table.of_columns("Each model on the test rows", columns, note)


def differences(run: Lookup) -> Iterator[Table]:
    paired = [row for row in run.results.comparisons if row.paired]
    metrics = run.distinct(*key_metrics(run), "roc_auc", "brier")
    for row in paired[:MOST_IN_FULL]:
        gaps = {full_title(run, m): gap for m in metrics if (gap := run.difference(m, row.model))}
        caption = f"{quoted(row.model)} minus {quoted(row.baseline)}"
        yield _forest(caption, "Measure", gaps, f"{row.basis} {_right_alone(run, row)}".strip())
    headline = run.results.headline
    rest = {r.model: g for r in paired[MOST_IN_FULL:] if (g := run.difference(headline, r.model))}
    yield _forest(f"Other models' {run.title(headline)}, minus the baseline's", "Model", rest, "")


def _right_alone(run: Lookup, row: Comparison) -> str:
    if row.only_model_right is None or row.only_baseline_right is None:
        return ""
    noun = "row" if run.results.unit == "group" else run.results.unit
    return (
        f"Only {quoted(row.model)} is right on {counted(row.only_model_right, noun)}, and only "
        f"{quoted(row.baseline)} on {row.only_baseline_right:,}."
    )


def _forest(caption: str, first: str, gaps: dict[str, Difference], note: str) -> Table:
    bars, start, end = forest(gaps.values(), 0)
    return Table(
        caption,
        [first, "Difference", "", "p-value", "Better"],
        [
            [name(title), difference(gap), bar, _p_value(gap), _better(gap)]
            for (title, gap), bar in zip(gaps.items(), bars, strict=True)
        ],
        f"A model is called better only where the interval excludes zero. {note}",
        scale=(signed(start), signed(end), "no difference"),
    )


def _better(gap: Difference) -> Cell:
    return name(gap.better or ("–" if gap.value is None else "too close"))


def _p_value(gap: Difference) -> Cell:
    if gap.p_value is None:
        return Cell("–", "number")
    return Cell(f"<{LEAST_P}" if gap.p_value < LEAST_P else figure(gap.p_value), "number")

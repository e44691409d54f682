"""The tables of operating points: the threshold in use, and what others would give."""

from collections.abc import Iterator

from evalsheet.render.lookup import Lookup
from evalsheet.render.view.summary import threshold_text
from evalsheet.render.view.table import MOST_ROWS, Cell, Table, cut_note, estimate, name
from evalsheet.results import Scenario
from evalsheet.wording import figure, quoted


def _scenarios(run: Lookup, caption: str, first: str, lines: list[Scenario], note: str) -> Table:
    metrics = [row.metric for row in lines[0].metrics] if lines else []
    rows = [[Cell(line.name), *map(estimate, line.metrics)] for line in lines]
    if run.results.averaging != "binary":
        caption += f", for the class {quoted(run.results.positive or '')}"
    return Table(caption, [first, *map(run.title, metrics)], rows, note)


def operating_points(run: Lookup) -> Iterator[Table]:
    points = run.subject.operating_points
    table = _scenarios(run, "Test results at each threshold", "Threshold", points, "")
    for row, point in zip(table.rows, points, strict=True):
        row[0].text += f", {threshold_text(point.setting)}"
    if len(points) > 1:
        table.marked, table.note = [len(points) - 1], "The threshold in use is in bold."
    yield table


def label_thresholds(run: Lookup) -> Iterator[Table]:
    own = [t for t in run.results.thresholds if t.model == run.subject.name]
    rows = [[name(t.label), Cell(repr(t.value), "code")] for t in own if t.label is not None]
    caption, note = "The threshold of each label", cut_note(len(rows), "the first")
    yield Table(caption, ["Label", "Threshold"], rows[:MOST_ROWS], note)


def optima(run: Lookup) -> Iterator[Table]:
    yield Table(
        "Where each F score peaks on the validation rows",
        ["Score", "Threshold", "Value on the validation rows"],
        [
            [
                Cell(run.title(best.metric)),
                Cell(threshold_text(best.threshold), "number"),
                Cell(figure(best.value), "number"),
            ]
            for best in run.subject.optima
        ],
        "These are of the positive class. A peak is optimistic, since the same rows chose it.",
        style="narrow",
    )


def top_shares(run: Lookup) -> Iterator[Table]:
    caption = "What flagging only the highest scores would catch"
    note = "Tied scores stay together, so the selection rate can differ from the share."
    yield _scenarios(run, caption, "Flagged", run.subject.top_shares, note)


def restated(run: Lookup) -> Iterator[Table]:
    if (scenario := run.subject.restated) is None:
        return
    note = "This assumes that recall and specificity stay as they are on the test rows."
    table = _scenarios(run, "At the prevalence expected in use", "Prevalence", [scenario], note)
    measured = (run.metric(row.metric, average=row.average) for row in scenario.metrics)
    table.rows.insert(0, [Cell("As in the test rows"), *map(estimate, measured)])
    table.style = "narrow"
    yield table

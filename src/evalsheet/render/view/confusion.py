"""The confusion matrix, or what stands in for it where it would be too wide or has no meaning."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator

from evalsheet.render.lookup import Lookup
from evalsheet.render.view.table import MOST_ROWS, Cell, Table, count, cut_note, name
from evalsheet.results import Confusion
from evalsheet.wording import amount, percent

MOST_CLASSES = 10
MOST_HEADER_CHARACTERS = 60
"""Where the labels are longer than this together, the columns go by number."""
TOP_CONFUSIONS = 20
SHADES = 5


def confusion(run: Lookup) -> Iterator[Table]:
    matrix = run.subject.confusion
    if matrix is None:
        table = _errors(run)
    else:
        table = _matrix(matrix) if len(matrix.labels) <= MOST_CLASSES else _commonest(matrix)
    if run.results.weighted:
        table.note += " The counts are sums of weights."
    yield table


def _cells(matrix: Confusion) -> tuple[dict[tuple[int, int], float], Counter[int]]:
    cells = dict(zip(zip(matrix.truth, matrix.prediction, strict=True), matrix.count, strict=True))
    totals: Counter[int] = Counter()
    for (truth, _), weight in cells.items():
        totals[truth] += weight  # type: ignore[assignment]
    return cells, totals


def _matrix(matrix: Confusion) -> Table:
    cells, totals = _cells(matrix)
    labels, codes = matrix.labels, range(len(matrix.labels))
    headers = labels
    if sum(map(len, labels)) > MOST_HEADER_CHARACTERS:
        headers = [f"({code + 1})" for code in codes]
        labels = [f"{header} {label}" for header, label in zip(headers, labels, strict=True)]

    def cell(truth: int, prediction: int) -> Cell:
        weight = cells.get((truth, prediction), 0)
        share = weight / totals[truth] if weight else 0
        style = f"shade-{math.ceil(share * SHADES)}" + (" hit" if truth == prediction else "")
        return Cell(amount(weight), "number", percent(share) if weight else "", style=style)

    return Table(
        "True classes in rows, predicted classes in columns",
        ["True class", *headers],
        [[name(labels[truth]), *(cell(truth, code) for code in codes)] for truth in codes],
        "Each cell gives its count and its share of the row. The diagonal, in bold, is right.",
        style="matrix narrow" if len(labels) <= 3 else "matrix",
    )


def _commonest(matrix: Confusion) -> Table:
    cells, totals = _cells(matrix)
    wrong = [pair for pair in cells if pair[0] != pair[1]]
    rows = [
        [
            name(matrix.labels[truth]),
            name(matrix.labels[prediction]),
            count(cells[truth, prediction]),
            Cell(percent(cells[truth, prediction] / totals[truth]), "number"),
        ]
        for truth, prediction in heapq.nlargest(TOP_CONFUSIONS, wrong, key=cells.__getitem__)
    ]
    return Table(
        "The commonest confusions",
        ["True class", "Predicted as", "Count", "Share of the true class"],
        rows,
        f"These are {len(rows)} of {len(wrong):,}. results.json has the whole matrix.",
    )


def _errors(run: Lookup) -> Table:
    shown = run.subject.counts
    if note := cut_note(len(shown), "those with the most errors"):
        shown = sorted(shown, key=lambda row: -(row.fp + row.fn))[:MOST_ROWS]
    return Table(
        "Hits and errors by class",
        ["Class", "Found (TP)", "Not found (FN)", "False alarms (FP)"],
        [[name(row.label), count(row.tp), count(row.fn), count(row.fp)] for row in shown],
        note,
    )

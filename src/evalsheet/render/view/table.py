"""A table as plain data, which the HTML and the Markdown templates both know how to show."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from evalsheet.results import Difference, Estimate
from evalsheet.wording import amount, figure, shortened, signed

MOST_ROWS = 30
"""Longer tables show their worst rows. All rows are in results.json and metrics.csv."""
MOST_NAME_CHARACTERS = 80


@dataclass
class Bar:
    """One line of a forest plot, in per cent of the cell's width."""

    value: float
    low: float
    high: float
    reference: float | None


@dataclass
class Cell:
    text: str
    kind: Literal["text", "number", "code", "status", "bar"] = "text"
    detail: str = ""
    """In small print: an interval, say."""
    reason: str | None = None
    """Why there is no value."""
    style: str = ""
    bar: Bar | None = None


@dataclass
class Table:
    """The first cell of a row names it."""

    caption: str
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""
    marked: list[int] = field(default_factory=list)
    """The rows to stand out."""
    style: str = ""
    scale: tuple[str, str, str] | None = None
    """The values at the ends of the bars' column, and what its upright line marks."""

    @classmethod
    def of_columns(cls, caption: str, columns: dict[str, list[Cell]], note: str) -> "Table":
        return cls(
            caption, list(columns), list(map(list, zip(*columns.values(), strict=True))), note
        )

    @property
    def kinds(self) -> list[str]:
        return [cell.kind for cell in self.rows[0]]

    @property
    def footnote(self) -> str:
        reasons = dict.fromkeys(cell.reason for row in self.rows for cell in row if cell.reason)
        return " ".join(filter(None, [self.note, "Undefined:" if reasons else "", *reasons]))


def name(label: str) -> Cell:
    return Cell(shortened(label, MOST_NAME_CHARACTERS))


def count(value: float | None) -> Cell:
    return Cell("–" if value is None else amount(value), "number")


def estimate(row: Estimate | None) -> Cell:
    if row is None:
        return Cell("–", "number")
    return Cell(figure(row.value), "number", interval(row), row.reason)


def difference(row: Difference | None) -> Cell:
    if row is None:
        return Cell("–", "number")
    ends = "" if row.low is None else f"{signed(row.low)} to {signed(row.high)}"
    return Cell(signed(row.value), "number", ends)


def interval(row: Estimate) -> str:
    if row.low is None:
        return ""
    high = "∞" if row.high is None else figure(row.high)
    return f"{figure(row.low)}{' to ' if row.low < 0 else '–'}{high}"


def forest(
    rows: Iterable[Estimate | Difference | None], reference: float | None
) -> tuple[list[Cell], float, float]:
    """A bar for each row, on one scale, and the ends of that scale."""
    triples = [(row.value, row.low, row.high) if row else (None, None, None) for row in rows]
    points = [x for triple in [*triples, (reference,)] for x in triple if x is not None] or [0]
    start, end = min(points), max(points)

    def place(x: float) -> float:
        return round(100 * (x - start) / (end - start), 1) if end > start else 50

    line = None if reference is None else place(reference)
    cells = [Cell("", "bar") for _ in triples]
    for cell, (value, low, high) in zip(cells, triples, strict=True):
        if value is not None and low is not None and high is not None:
            cell.bar = Bar(place(value), place(low), place(high), line)
    return cells, start, end


def cut_note(total: int, which: str) -> str:
    """Says which rows a table has, if it cannot have all."""
    if total <= MOST_ROWS:
        return ""
    return f"Only {MOST_ROWS} of {total:,} are shown: {which}. results.json has all."


def lowest_first(value: float | None) -> float:
    """A sort key under which undefined values come last."""
    return float("inf") if value is None else value

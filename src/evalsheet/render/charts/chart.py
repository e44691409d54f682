"""A chart as plain data."""

from dataclasses import dataclass, field
from typing import Literal

Range = tuple[float, float]
Style = Literal["line", "steps", "points", "area"]


@dataclass
class Series:
    name: str
    x: list[float]
    y: list[float]
    style: Style = "line"
    mark: tuple[float, float] | None = None
    spread: list[Range] | None = None


@dataclass
class Guide:
    """A grey line to read the series against, with a label at its last point."""

    x: list[float]
    y: list[float]
    label: str = ""
    is_faint: bool = False


@dataclass
class Chart:
    title: str
    caption: str
    x_label: str
    y_label: str
    series: list[Series]
    guides: list[Guide] = field(default_factory=list)
    x_range: Range = (0, 1)
    y_range: Range = (0, 1)

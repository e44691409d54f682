"""What each task hands on to the stages that all tasks share."""

from collections.abc import Callable
from dataclasses import dataclass, field

from evalsheet.checks.case import Case
from evalsheet.config import Config
from evalsheet.inputs.meaning.classes import Codebook
from evalsheet.inputs.rows import Problem
from evalsheet.metrics.measure import Settings
from evalsheet.results import ClassCounts, Curve, ModelReport, Threshold
from evalsheet.tally.summary import Summary

MOST_CURVES = 6
"""With more classes, only the worst get curves."""

Progress = Callable[[str], None]


@dataclass
class ModelRun:
    case: Case
    report: ModelReport
    thresholds: list[Threshold] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    paired: bool = False
    """Whether its units are the baseline's, in the same order."""
    pairing: str = ""


@dataclass
class Run:
    problem: Problem
    book: Codebook
    models: list[ModelRun]
    unit: str
    weighted: bool = False
    notes: list[str] = field(default_factory=list)
    conventions: list[str] = field(default_factory=list)

    def label_of(self, label: str, config: Config, gate: int) -> str:
        return self.book.labels[self.book.named(label, config, "gates", gate, "label")]


def settings_of(config: Config) -> Settings:
    return Settings(config.headline_beta, config.confidence, config.zero_division, config.costs)


def class_counts(summary: Summary) -> list[ClassCounts]:
    counts, rows = summary.outcomes.counts, summary.outcomes.rows
    columns = rows.true.astype(int), counts.tp, counts.fp, counts.fn
    lines = zip(summary.recipe.problem.labels, *(c.tolist() for c in columns), strict=True)
    return [ClassCounts(*line) for line in lines]

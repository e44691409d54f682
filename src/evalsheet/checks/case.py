"""All that is known about one model, as the checks and gates see it."""

from dataclasses import dataclass, field

from evalsheet.arrays import Array
from evalsheet.config import Config
from evalsheet.inputs.dataset import Overlap
from evalsheet.inputs.rows import Problem
from evalsheet.metrics.catalogue import metric_title
from evalsheet.metrics.measure import Settings
from evalsheet.metrics.scorecard import Scorecard
from evalsheet.results import Comparison, Difference, Estimate, Slice, Source, Trivial
from evalsheet.tally.summary import Summary


@dataclass(frozen=True)
class Decision:
    """How scores become predictions. No threshold means the given labels, or the top class."""

    threshold: float | Array | None = None
    source: Source | None = None
    description: str = "The predicted labels are as given."


@dataclass(frozen=True)
class TagFacts:
    """Spans: what the tags show, token by token."""

    accuracy: float
    majority: float
    """The share of the commonest true tag."""


@dataclass
class Case:
    config: Config
    settings: Settings
    card: Scorecard
    decision: Decision = field(default_factory=Decision)
    trivial: Trivial | None = None
    validation: Summary | None = None
    overlap: Overlap = field(default_factory=Overlap)
    all_slices: list[Slice] = field(default_factory=list)
    slices: list[Scorecard] = field(default_factory=list)
    """Those that are large enough to measure."""
    folds: list[Scorecard] = field(default_factory=list)
    comparison: Comparison | None = None
    differences: list[Difference] = field(default_factory=list)
    """From the baseline."""
    tags: TagFacts | None = None
    lead: Difference | None = None
    """Among three or more paired models: the best one's lead over the runner-up."""

    @property
    def name(self) -> str:
        return self.card.model

    @property
    def summary(self) -> Summary:
        return self.card.summary

    @property
    def problem(self) -> Problem:
        return self.summary.recipe.problem

    @property
    def headline(self) -> Estimate:
        estimate = self.card.main("map" if self.problem.task == "detection" else "f_beta")
        assert estimate
        return estimate

    @property
    def headline_difference(self) -> Difference | None:
        wanted = self.headline.metric, self.headline.average, None, None
        rows = (d for d in self.differences if (d.metric, d.average, d.label, d.slice) == wanted)
        return next(rows, None)

    @property
    def f_name(self) -> str:
        return metric_title("f_beta", self.settings.beta)

    @property
    def headline_name(self) -> str:
        if self.problem.task == "detection":
            return "mAP"
        averaging = self.problem.averaging
        return self.f_name if averaging == "binary" else f"{averaging} {self.f_name}"

    def value(self, metric: str) -> float | None:
        """A metric under the headline's averaging, or None if it is absent or undefined."""
        estimate = self.card.main(metric)
        return estimate.value if estimate else None

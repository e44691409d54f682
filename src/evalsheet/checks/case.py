"""All that is known about one model, as the checks and gates see it."""

from dataclasses import dataclass, field

import numpy as np

from evalsheet.arrays import Array
from evalsheet.config import Config
from evalsheet.inputs.dataset import Overlap
from evalsheet.inputs.rows import Problem
from evalsheet.metrics.catalogue import metric_title
from evalsheet.metrics.measure import Settings
from evalsheet.metrics.scorecard import Scorecard
from evalsheet.results import Comparison, Difference, Estimate, Slice, Source, Trivial, item_noun
from evalsheet.tally.summary import Summary
from evalsheet.wording import quoted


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
        return self.averaged("f_beta", self.f_name)

    @property
    def positive_f_name(self) -> str:
        """The positive class's F score, told apart from a headline that is an average."""
        problem = self.problem
        if problem.positive is None or problem.averaging == "binary":
            return self.f_name
        return f"{self.f_name} of {quoted(problem.labels[problem.positive])}"

    @property
    def instance(self) -> str:
        """What a class's size counts."""
        return item_noun(self.problem.task)

    @property
    def by_weight(self) -> str:
        """What to say after a share of the rows."""
        cells = self.summary.cells
        return "" if cells is None or cells.weight is None else " by weight"

    @property
    def default_thresholds(self) -> tuple[float, ...]:
        """Where people cut such scores without tuning. A rank may be a margin or a share."""
        score_type = self.summary.recipe.score_type or ""
        return {"probability": (0.5,), "logit": (0.0,)}.get(score_type, (0.0, 0.5))

    @property
    def uses_default_threshold(self) -> bool:
        """Whether by omission, as typed in the config, or as binary labels imply."""
        decision, facts = self.decision, self.summary.facts
        if decision.source is None:
            low, high = facts.highest_cleared, facts.lowest_flagged
            fits = any(low <= own <= high for own in self.default_thresholds)
            return fits and self.summary.positive_steps is not None
        is_fixed = decision.source in ("default", "config")
        return is_fixed and any(np.all(decision.threshold == t) for t in self.default_thresholds)

    @property
    def shares_threshold(self) -> bool:
        """Whether several labels are cut at one threshold, by design."""
        threshold = self.decision.threshold
        if threshold is None or len(self.summary.class_steps) < 2:
            return False
        is_typed_alike = self.decision.source == "config" and np.ptp(threshold) == 0
        return np.ndim(threshold) == 0 or bool(is_typed_alike)

    def averaged(self, metric: str, title: str) -> str:
        """The title of `value(metric)`, with its average where it has one."""
        estimate = self.card.main(metric)
        average = estimate.average if estimate else None
        return title if average in (None, "binary") else f"{average} {title}"

    def value(self, metric: str) -> float | None:
        """A metric under the headline's averaging, or None if it is absent or undefined."""
        estimate = self.card.main(metric)
        return estimate.value if estimate else None

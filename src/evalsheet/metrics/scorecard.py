"""All of one model's measures on one set of rows, and the result rows that they become."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from evalsheet.inputs.rows import Problem
from evalsheet.metrics.calibration import calibration_error
from evalsheet.metrics.catalogue import METRICS
from evalsheet.metrics.from_boxes import BoxMetrics
from evalsheet.metrics.from_counts import CountMetrics
from evalsheet.metrics.from_means import loss_measures, sample_measures
from evalsheet.metrics.from_rankings import RankingMetrics
from evalsheet.metrics.intervals import interval, z_value
from evalsheet.metrics.measure import Kind, Measure, Settings, Wanted, everything
from evalsheet.results import Average, Estimate, Slice, nearest_averages
from evalsheet.tally.summary import Summary


def measure_all(
    summary: Summary, settings: Settings, wanted: Wanted = everything, paired: bool = False
) -> Iterator[Measure]:
    """Every wanted measure. `paired` keeps each one's influence, to compare it with another's."""
    problem, rows = summary.recipe.problem, summary.rows
    by_row = paired or (rows is not None and rows.group is not None)
    if summary.matches:
        yield from BoxMetrics(summary.matches, summary.outcomes).measures(wanted)
    yield from CountMetrics(summary.outcomes, problem, settings).measures(wanted)
    if problem.task == "multilabel" and summary.cells:
        yield from sample_measures(summary.cells, settings, wanted)
    yield from RankingMetrics(summary, by_row).measures(wanted)
    yield from loss_measures(summary, wanted, by_row)
    if summary.calibration_key is not None and wanted("ece", None):
        yield calibration_error(summary, summary.calibration_key, by_row)


def row_keys(measure: Measure, problem: Problem) -> list[tuple[Average | None, str | None]]:
    """The average and the label of each of a measure's elements."""
    if measure.kind != "class":
        return [(measure.kind, None)]
    if problem.positive is not None and len(measure.value) == 1:  # only its scores are ranked
        return [(None, problem.labels[problem.positive])]
    return [(None, label) for label in problem.labels[: len(measure.value)]]


def estimates_of(
    measure: Measure, model: str, problem: Problem, z: float, slice_: Slice | None = None
) -> list[Estimate]:
    low, high = interval(measure, z)
    columns = (array.tolist() for array in (measure.value, low, high, measure.n))
    name, reason = measure.metric, METRICS[measure.metric].undefined
    return [
        Estimate(model, name, average, label, slice_, None, None, None, None, round(n), reason)
        if math.isnan(value)
        else Estimate(model, name, average, label, slice_, value, lo, hi, measure.method, round(n))
        for (average, label), value, lo, hi, n in zip(
            row_keys(measure, problem), *columns, strict=True
        )
    ]


@dataclass
class Scorecard:
    model: str
    summary: Summary
    slice: Slice | None = None
    estimates: list[Estimate] = field(default_factory=list)
    _index: dict[tuple[str, Kind, str | None], Estimate] = field(default_factory=dict)

    def add(self, measures: Iterable[Measure], settings: Settings) -> "Scorecard":
        z, problem = z_value(settings.confidence), self.summary.recipe.problem
        for measure in measures:
            for row in estimates_of(measure, self.model, problem, z, self.slice):
                self.estimates.append(row)
                self._index[row.metric, row.average, row.label] = row
        return self

    def find(
        self, metric: str, average: Average | None = None, label: str | None = None
    ) -> Estimate | None:
        return self._index.get((metric, average, label))

    def main(self, metric: str) -> Estimate | None:
        """The metric under the headline's averaging, or as near to that as it comes."""
        kinds = nearest_averages(self.summary.recipe.problem.averaging)
        return next(filter(None, (self.find(metric, kind) for kind in kinds)), None)

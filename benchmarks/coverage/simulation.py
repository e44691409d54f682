"""Draw samples from a scenario's populations, and count the intervals that hold the truth."""

import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks.coverage.populations import POPULATION, SEPARATIONS, Population, Scenario
from evalsheet.metrics.compare import difference, on_shared_units
from evalsheet.metrics.intervals import interval, z_value
from evalsheet.metrics.operating import restated
from evalsheet.metrics.scorecard import measure_all
from evalsheet.tally.steps import StepRule
from evalsheet.tally.summary import summarise

CONFIDENCE, LEAST_COVERAGE, MOST_WIDTH = 0.95, 0.92, 1.2
PREVALENCE = 0.02
"""At which binary results are restated."""


def figures(scenario, models):
    """For each metric and average: lines of values, lower ends and upper ends."""
    settings, wanted = scenario.settings, partial(_is_distinct, scenario)
    summaries = [summarise([rows], scenario.recipe, StepRule())[scenario.key] for rows in models]
    if scenario.paired:
        both = (measure_all(s, settings, wanted, paired=True) for s in on_shared_units(*summaries))
        pairs = ((a, b) for a, b in zip(*both, strict=True) if a.influence)
        return {(a.metric, a.kind): difference(a, b, CONFIDENCE)[0][:3] for a, b in pairs}
    measures, z = measure_all(summaries[0], settings, wanted), z_value(CONFIDENCE)
    found = {(m.metric, m.kind): np.array([m.value, *interval(m, z)]) for m in measures}
    if scenario.is_binary:
        for row in restated(summaries[0], PREVALENCE, "", settings):
            found[row.metric, "restated"] = np.array([[row.value], [row.low], [row.high]], float)
    return found


def _is_distinct(scenario, metric, kind):
    """Leave out what repeats another figure, such as a micro F score, which is the accuracy."""
    if metric == "f_beta":
        return False
    if kind == "micro" and not scenario.multilabel:
        return metric in ("average_precision", "roc_auc")
    if scenario.is_binary:  # its averages are computed as those of more classes are
        return kind in ("binary", None) or (metric, kind) == ("f1", "macro")
    return True


@dataclass(frozen=True)
class Result:
    """One metric under one average in one scenario, with an element for each population.

    The intervals of a metric's classes are counted together.
    """

    scenario: Scenario
    metric: str
    kind: str | None
    printed: np.ndarray
    """The share of estimates with an interval. An undefined value has none."""
    held: np.ndarray
    """The share with an interval that holds the truth."""
    widths: np.ndarray
    """The mean width, over the width that the estimates' true spread calls for."""

    @property
    def coverage(self):
        return self.held.sum() / self.printed.sum()

    @property
    def minimum(self):
        """In any one population where the metric is mostly defined."""
        usual = self.printed >= 0.5
        return np.min(self.held[usual] / self.printed[usual], initial=1)

    @property
    def width(self):
        """Without the near-perfect model, whose few errors are a small sample at any size."""
        return self.widths[:-1].mean()

    @property
    def name(self):
        return f"`{self.metric}`" + (f" {self.kind}" if self.kind else "")


def simulate(scenario, effort=1.0, seed=0, size=POPULATION):
    random = np.random.default_rng([seed, zlib.crc32(scenario.name.encode())])
    found = defaultdict(list)
    for separation in SEPARATIONS:
        population = Population(scenario, separation, random, size)
        repeats = range(round(scenario.repeats * effort))
        samples = [figures(scenario, population.sample()) for _ in repeats]
        for key, (truth, _, _) in figures(scenario, population.models).items():
            found[key].append(_judged(truth, *np.stack([own[key] for own in samples], axis=1)))
    return [Result(scenario, *key, *np.transpose(own)) for key, own in found.items()]


def _judged(truth, value, low, high):
    printed = ~np.isnan(value) & ~np.isnan(truth)
    held = (low <= truth) & (truth <= high)
    needed = 2 * z_value(CONFIDENCE) * value.std(axis=0, ddof=1).mean()
    return printed.mean(), held.mean(), (high - low).mean() / needed if needed else np.nan

"""A finished tally: small, and all that the metrics need."""

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from evalsheet.arrays import Array
from evalsheet.inputs.rows import Rows
from evalsheet.tally.bands import steps_of
from evalsheet.tally.boxes import Matches
from evalsheet.tally.facts import Facts
from evalsheet.tally.losses import Moments
from evalsheet.tally.outcomes import Outcomes, outcomes_of
from evalsheet.tally.ranking import BAND_SCORES, Ranking
from evalsheet.tally.spans import Validity
from evalsheet.tally.steps import MOST_STEPS, StepRule, Steps
from evalsheet.tally.tally import TOP_CLASS, Recipe, SliceKey, Tally, merge, tally_rows

POOLED = -2
"""The key of the ranking of all classes' scores together, for the micro average."""
DECILES = tuple(np.arange(1, 10) / 10)
THREADS = min(os.cpu_count() or 1, 4)
MOST_THREADED_SCORES = 20_000_000
"""Other threads cannot reuse the memory that a part gives up, so they would double the peak."""

T = TypeVar("T")


@dataclass(frozen=True)
class Summary:
    recipe: Recipe
    outcomes: Outcomes
    total: int
    """The number of rows, sentences or images."""
    cells: Rows | None = None
    steps: dict[int, Steps] = field(default_factory=dict)
    losses: dict[str, Moments] = field(default_factory=dict)
    facts: Facts = field(default_factory=Facts)
    rows: Rows | None = None
    validity: Validity | None = None
    """Of the tags, in the spans task."""
    matches: Matches | None = None
    """Of the boxes, in the detection task."""
    places: dict[bool, list[Array]] = field(default_factory=dict, compare=False)
    """Where the rows fall among the steps: found once, however many models are compared."""

    @property
    def class_steps(self) -> dict[int, Steps]:
        return {code: steps for code, steps in self.steps.items() if code >= 0}

    @property
    def positive_steps(self) -> Steps | None:
        positive = self.recipe.problem.positive
        return None if positive is None else self.steps.get(positive)

    @property
    def calibration_key(self) -> int | None:
        """The ranking whose scores are probabilities of its positives, if there is one."""
        if TOP_CLASS in self.steps:
            return TOP_CLASS
        return self.recipe.problem.positive if self.recipe.has_probabilities else None


Summaries = dict[SliceKey, Summary]


def in_threads(function: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
    """Map on several cores: NumPy's sorts and sums release the interpreter's lock."""
    pool = ThreadPoolExecutor(THREADS)
    try:
        return list(pool.map(function, *arguments))
    finally:
        pool.shutdown(cancel_futures=True)


def summarise(parts: list[Rows], recipe: Recipe, rule: StepRule) -> Summaries:
    """Empties `parts` as it goes, so that the scores are in memory only once."""

    def tally_part(index: int) -> dict[SliceKey, Tally]:
        rows, parts[index] = parts[index], Rows(np.empty(0))
        return tally_rows(rows, recipe)

    indices = range(len(parts))
    scores = sum(rows.scores.size for rows in parts if rows.scores is not None)
    # Many small slices are Python's work, which threads only slow down.
    in_parallel = len(parts) > 1 and not recipe.slicings and scores <= MOST_THREADED_SCORES
    map_all = in_threads if in_parallel else map
    tallies = merge(map_all(tally_part, indices), recipe)
    parts.clear()
    summaries = {}
    for key in list(tallies):
        tally = tallies.pop(key)
        if len(tally.rankings) > 1:
            _compact(tally.rankings, map_all)
        steps = _steps(rankings_with_rules(key, tally, recipe, rule))
        summaries[key] = finish(tally, recipe, steps)
    return summaries


def _compact(rankings: dict[int, Ranking], map_codes: Callable[..., Iterable[None]]) -> None:
    """Else the pooled ranking has a run for each class and chunk, and each band cuts them all."""

    def one(code: int) -> None:
        rankings[code] = rankings[code].compact()

    list(map_codes(one, list(rankings)))


def _steps(jobs: Mapping[int, tuple[Ranking, StepRule]]) -> dict[int, Steps]:
    def one(key: int) -> Steps:
        return steps_of(*jobs[key], in_threads)

    is_large = len(jobs) > 1 and sum(len(ranking) for ranking, _ in jobs.values()) > BAND_SCORES
    map_all = in_threads if is_large else map
    return dict(zip(jobs, map_all(one, jobs), strict=True))


def rankings_with_rules(
    key: SliceKey, tally: Tally, recipe: Recipe, rule: StepRule
) -> dict[int, tuple[Ranking, StepRule]]:
    """Every ranking to summarise. `rule` is for the classes' rankings over all rows."""
    classes = {code: ranking for code, ranking in tally.rankings.items() if code >= 0}
    plain = StepRule(most=max(MOST_STEPS // max(len(classes), 1), 256))
    own = plain if key else replace(rule, most=plain.most)
    if recipe.problem.positive is not None and recipe.has_probabilities:
        own = replace(own, shares=(*own.shares, *DECILES), calibrate=recipe.score_type)
    jobs = {code: (ranking, own) for code, ranking in classes.items()}
    if TOP_CLASS in tally.rankings:
        calibrated = StepRule(shares=DECILES, calibrate="probability")
        jobs[TOP_CLASS] = tally.rankings[TOP_CLASS], calibrated
    if len(classes) > 1 and (not key or recipe.problem.averaging == "micro"):
        jobs[POOLED] = Ranking.merge(list(classes.values())), replace(own, most=4096)
    return jobs


def finish(tally: Tally, recipe: Recipe, steps: dict[int, Steps]) -> Summary:
    outcomes = outcomes_of(tally.cells, len(recipe.problem.labels))
    return Summary(
        recipe,
        outcomes,
        tally.cells.total,
        tally.cells,
        steps,
        tally.losses,
        tally.facts,
        tally.rows,
    )

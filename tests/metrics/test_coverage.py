"""A quick, seeded part of the simulation in benchmarks/coverage/."""

import numpy as np
import pytest

from benchmarks.coverage.populations import SCENARIOS, SEPARATIONS
from benchmarks.coverage.simulation import CONFIDENCE, LEAST_COVERAGE, MOST_WIDTH, simulate

BY_NAME = {scenario.name: scenario for scenario in SCENARIOS}
SAMPLES = 150
NOISE = np.sqrt(CONFIDENCE * (1 - CONFIDENCE) / SAMPLES)


def quickly(name):
    scenario = BY_NAME[name]
    return simulate(scenario, SAMPLES / len(SEPARATIONS) / scenario.repeats, size=30_000)


@pytest.mark.parametrize(
    "name",
    [
        "1% class: 10 positives",
        "20 classes, 200 rows",
        "Weights: 20 positives in 100",
        "8 groups of about 25",
        "Paired: 40 positives in 200",
    ],
)
def test_intervals_hold_the_truth(name):
    coverages = {result.name: result.coverage for result in quickly(name)}
    assert np.mean(list(coverages.values())) > LEAST_COVERAGE
    assert {k: v for k, v in coverages.items() if v < LEAST_COVERAGE - 2 * NOISE} == {}


def test_on_a_large_sample_intervals_are_as_wide_as_the_spread():
    widths = [result.width for result in quickly("10,000 positives in 20,000")]
    assert 1 / MOST_WIDTH < np.median(widths) < MOST_WIDTH
    assert max(widths) < 1.4  # from so few samples, the spread is itself uncertain

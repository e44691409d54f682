"""How often the 95% intervals hold the truth: `python -m benchmarks.coverage [--effort 1]`.

Each scenario has synthetic populations, from a weak model to a near-perfect one. The truth is
a metric's value on a whole population. Samples are drawn from it with replacement and go
through the code that a report uses, so the truth has no simulation error.
"""

import argparse
from collections import defaultdict

import numpy as np

from benchmarks.coverage.populations import SCENARIOS
from benchmarks.coverage.simulation import LEAST_COVERAGE, MOST_WIDTH, simulate


def table(title, groups, name_of):
    """A Markdown table with a line for each group of results."""
    yield f"| {title} | Mean | Lowest | Where | Minimum | Width | Near-perfect |"
    yield "|---|--:|--:|---|--:|--:|--:|"
    for name, results in groups.items():
        worst = min(results, key=lambda result: result.coverage)
        mean = np.mean([result.coverage for result in results])
        minimum = min(result.minimum for result in results)
        large = [(result.width, result.widths[-1]) for result in results if result.scenario.large]
        widths = [f"{width:.2f}" for width in np.nanmax(large, axis=0)] if large else ["", ""]
        cells = f"{mean:.1%}", f"{worst.coverage:.1%}", name_of(worst), f"{minimum:.0%}", *widths
        yield f"| {name} | {' | '.join(cells)} |"


def misses(results):
    for result in results:
        place = f"{result.name} in “{result.scenario.name}”"
        if result.coverage < LEAST_COVERAGE:
            yield f"- {place} covers {result.coverage:.1%}."
        if result.scenario.large and result.width > MOST_WIDTH:
            yield f"- {place} is {result.width:.2f} times as wide as it need be."


def report(results):
    by_scenario, by_metric = defaultdict(list), defaultdict(list)
    for result in results:
        by_scenario[result.scenario.name].append(result)
        by_metric[f"`{result.metric}`"].append(result)
    print(*table("Scenario", by_scenario, lambda result: result.name), "", sep="\n")
    print(*table("Metric", by_metric, lambda result: result.scenario.name), "", sep="\n")
    missed = list(misses(results))
    print(f"Short of the target: {len(missed)} of {len(results):,} results.", "", *missed, sep="\n")


def main():
    parser = argparse.ArgumentParser(__package__, description=__doc__)
    parser.add_argument("--effort", type=float, default=1.0, help="scales the number of samples")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="run the scenarios with this in their name")
    options = parser.parse_args()
    chosen = [scenario for scenario in SCENARIOS if options.only in scenario.name]
    report([result for own in chosen for result in simulate(own, options.effort, options.seed)])


if __name__ == "__main__":
    main()

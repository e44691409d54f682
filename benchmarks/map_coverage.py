"""How often mAP's 95% interval holds the truth: `python -m benchmarks.map_coverage`.

The truth is the figure on a synthetic population of images. Samples are drawn from it with
replacement. Boxes are matched within an image, so the population's matches serve every sample.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.support.task_data import scenes
from evalsheet.metrics.from_boxes import BoxMetrics
from evalsheet.metrics.intervals import interval, z_value
from evalsheet.tally.boxes import Verdicts, match_boxes

POPULATION, DETECTIONS = 20_000, 30
JITTERS = {"weak": 0.12, "strong": 0.03}
SAMPLES = [(30, 1), (50, 5), (200, 20), (1000, 20), (300, 80)]
"""Images and classes."""
FIGURES = ("map", "map_50", "mar_100")


def _copies(owner, times):
    """Each entry's position, once for each time that its owner is drawn, and which time that is."""
    repeats = times[owner]
    at = np.repeat(np.arange(len(owner)), repeats)
    return at, np.arange(len(at)) - (repeats.cumsum() - repeats)[at]


def resample(matches, images, random):
    times = np.bincount(random.integers(matches.images, size=images), minlength=matches.images)
    cells, cell_copy = _copies(matches.image, times)
    found, copy = _copies(matches.cell, times[matches.image])
    near = np.flatnonzero(np.isin(found, matches.near, kind="table"))
    columns = np.searchsorted(matches.near, found[near])
    own = matches.sizes["all"]
    verdicts = Verdicts(
        own.objects[cells], own.hit[:, columns], own.alarm[:, columns], own.stray[found]
    )
    return replace(
        matches,
        images=images,
        image=(times.cumsum() - times)[matches.image[cells]] + cell_copy,
        label=matches.label[cells],
        cell=np.searchsorted(cells, matches.cell[found]) + copy,
        score=matches.score[found],
        rank=matches.rank[found],
        near=near,
        sizes={"all": verdicts},
    )


def figures(matches):
    """A line for each figure: its value, and the ends of its interval."""
    metrics = BoxMetrics(matches, matches.outcomes(0.5))
    measures = metrics.measures(lambda name, kind: name in FIGURES and kind is None)
    return np.array([np.r_[own.value, *interval(own, z_value(0.95))] for own in measures])


def coverage(population, images, repeats, random):
    """For each figure: the share of intervals that hold the truth, and their relative width."""
    truth = figures(population)[:, 0]
    samples = [figures(resample(population, images, random)) for _ in range(repeats)]
    value, low, high = np.moveaxis(samples, -1, 0)
    ideal = 2 * z_value(0.95) * value.std(axis=0)
    return ((low <= truth) & (truth <= high)).mean(axis=0), (high - low).mean(axis=0) / ideal


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=400, help="samples for each row")
    repeats, random = parser.parse_args().repeats, np.random.default_rng(0)
    print("| Model | Images | Classes |", *(f"`{name}` |" for name in FIGURES), "Width of `map` |")
    print("|---" * (len(FIGURES) + 4) + "|")
    for model, jitter in JITTERS.items():
        populations = {
            classes: match_boxes(*scenes(random, POPULATION, classes, DETECTIONS, jitter))
            for classes in dict.fromkeys(classes for _, classes in SAMPLES)
        }
        for images, classes in SAMPLES:
            held, width = coverage(populations[classes], images, repeats, random)
            shares = (f"{share:.1%} |" for share in held)
            print(f"| {model} | {images:,} | {classes} |", *shares, f"{width[0]:.2f} |", flush=True)


if __name__ == "__main__":
    main()

"""Match detections to true boxes by COCO's rules, at each overlap and for each size of object."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from evalsheet.arrays import Array, distinct
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.coco import Annotations, Boxes, Detections
from evalsheet.tally.outcomes import FN, FP, TP, Outcomes
from evalsheet.tally.units import Units

OVERLAPS = np.linspace(0.5, 0.95, 10)
SIZES = {"all": (0, 1e10), "small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, 1e10)}
CAP = 100
"""The most detections that count, in one image and of one class."""


@dataclass(frozen=True)
class Verdicts:
    """For objects of one size. A detection that is neither a hit nor an alarm is ignored."""

    objects: Array
    """The number of them in each cell."""
    hit: Array
    alarm: Array
    """A line for each overlap, and a column for each detection that is near a true box."""
    stray: Array
    """Which of all detections are alarms for being near no true box."""


@dataclass(frozen=True)
class Matches:
    """A cell is a class in an image. Cells are in order of class, detections of class and score."""

    images: int
    classes: int
    image: Array
    label: Array
    """Of each cell."""
    cell: Array
    score: Array
    rank: Array
    """Of each detection. The best in its cell has rank 0."""
    near: Array
    """The positions of the detections that are near a true box."""
    sizes: dict[str, Verdicts]

    def at_half_overlap(self) -> tuple[Array, Array]:
        """Which detections are hits, and which are alarms, at IoU 0.5."""
        verdicts = self.sizes["all"]
        hit, alarm = np.zeros_like(verdicts.stray), verdicts.stray.copy()
        hit[self.near], alarm[self.near] = verdicts.hit[0], verdicts.alarm[0]
        return hit, alarm

    @cached_property
    def edges(self) -> Array:
        """Where each class's detections start, and where the last one's end."""
        return np.searchsorted(self.label[self.cell], np.arange(self.classes + 1))

    def outcomes(self, threshold: float) -> Outcomes:
        """At IoU 0.5, of the detections that reach the threshold."""
        tp, fp = (self.cell[own & (self.score >= threshold)] for own in self.at_half_overlap())
        missed = self.sizes["all"].objects - np.bincount(tp, minlength=len(self.image))
        fn = np.repeat(np.arange(len(missed)), missed)
        cell, kind = np.r_[tp, fp, fn], np.repeat([TP, FP, FN], [len(tp), len(fp), len(fn)])
        units = Units.plain(self.images)
        return Outcomes.from_events(
            units, self.classes, self.image[cell], self.label[cell], kind, units.weight
        )


def match_boxes(truth: Annotations, found: Detections) -> Matches:
    image, label = np.r_[truth.image, found.image], np.r_[truth.label, found.label]
    first, cells = distinct([label, image])
    true_cell, cell = np.split(cells, [len(truth.image)])
    order, rank = _ranked(found, cell)
    cell, box = cell[order], found.box[order]
    near = np.flatnonzero(_is_near(truth, true_cell, box, cell))
    usual = _partners(truth, true_cell, box[near], cell[near], SIZES["all"])
    sizes = {}
    for size, limits in SIZES.items():
        counts, fits = _within(truth, limits) & ~truth.is_crowd, _within(found, limits)[order]
        objects, crowds, others = (
            np.bincount(true_cell[mask], minlength=len(first))
            for mask in (counts, truth.is_crowd, ~counts & ~truth.is_crowd)
        )
        # Boxes that count are matched first. Only where a size changes that order can it change
        # the partners.
        asked, partner = ((others > 0) & (objects + crowds > 0))[cell[near]], usual.copy()
        partner[:, asked] = _partners(truth, true_cell, box[near[asked]], cell[near[asked]], limits)
        hit, alarm = (partner >= 0) & counts[partner], (partner < 0) & fits[near]
        fits[near] = False
        sizes[size] = Verdicts(objects, hit, alarm, fits)
    shape = len(truth.images), len(truth.classes)
    return Matches(*shape, image[first], label[first], cell, found.score[order], rank, near, sizes)


def _within(boxes: Boxes, limits: tuple[float, float]) -> Array:
    return (boxes.area >= limits[0]) & (boxes.area <= limits[1])


def _ranked(found: Detections, cell: Array) -> tuple[Array, Array]:
    """The detections under the cap in the order of `Matches`, and their ranks."""
    order = np.lexsort((found.image, -found.score, found.label))
    by_cell, sizes = np.argsort(cell[order], kind="stable"), np.bincount(cell)
    rank = np.empty_like(order)
    rank[by_cell] = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return order[rank < CAP], rank[rank < CAP]


def _is_near(truth: Annotations, true_cell: Array, box: Array, cell: Array) -> Array:
    """Which detections might match. Most cannot, and hotcoco is slow to say so of each."""
    by_cell = np.argsort(true_cell)
    at, end = (np.searchsorted(true_cell[by_cell], cell, side) for side in ("left", "right"))
    is_near, left = np.zeros(len(cell), bool), np.flatnonzero(at < end)
    while left.size:  # each turn tries every detection against one more box of its cell
        other = by_cell[at[left]]
        a, b = box[left].T, truth.box[other].T
        sides = np.minimum(a[:2] + a[2:], b[:2] + b[2:]) - np.maximum(a[:2], b[:2])
        shared, own = sides.clip(0).prod(axis=0), a[2] * a[3]
        union = np.where(truth.is_crowd[other], own, own + b[2] * b[3] - shared)
        is_near[left] = shared > 0.99 * OVERLAPS[0] * union  # with room for rounding
        at[left] += 1
        left = left[~is_near[left] & (at[left] < end[left])]
    return is_near


def _partners(
    truth: Annotations, true_cell: Array, box: Array, cell: Array, limits: tuple[float, float]
) -> Array:
    """At each overlap, the true box that each detection takes, or -1. The best comes first."""
    try:
        import hotcoco
    except ImportError as error:
        raise EvalsheetError(
            "The detection task needs hotcoco. In the folder of evalsheet's source, run: "
            'pip install ".[detection]"'
        ) from error
    partner = np.full((len(OVERLAPS), len(cell)), -1)
    if not len(cell):
        return partner
    # Each cell goes as an image of one category, and every id starts from 1: 0 means no match.
    at, ones = np.flatnonzero(np.isin(true_cell, cell)), np.ones(len(cell))
    objects = hotcoco.COCO.from_arrays(
        [{"id": own} for own in np.unique(cell + 1).tolist()],
        [{"id": 1, "name": "object"}],
        true_cell[at] + 1,
        np.ones_like(at),
        truth.box[at],
        ids=at + 1,
        area=truth.area[at],
        iscrowd=truth.is_crowd[at],
    )
    falling = 1 / ones.cumsum()  # scores that keep the detections in this order
    matcher = hotcoco.COCOeval(
        objects, objects.load_res(np.c_[cell + 1, box, falling, ones]), "bbox"
    )
    matcher.params.area_rng, matcher.params.area_rng_lbl = [list(limits)], ["all"]
    matcher.evaluate()
    cells = list(filter(None, matcher.eval_imgs))
    order = np.fromiter(chain.from_iterable(own["dtIds"] for own in cells), np.intp) - 1
    for overlap, line in enumerate(partner):
        ids = chain.from_iterable(own["dtMatches"][overlap] for own in cells)
        line[order] = np.fromiter(ids, np.intp) - 1
    return partner

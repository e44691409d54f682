"""The twelve COCO figures, with each image's influence on them, and the curves at IoU 0.5."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product

import numpy as np

from evalsheet.arrays import Array, ratio
from evalsheet.metrics import catalogue
from evalsheet.metrics.catalogue import METRICS
from evalsheet.metrics.curves import points_to_keep
from evalsheet.metrics.influence import ClassInfluence
from evalsheet.metrics.measure import Measure, Wanted, averaged, one
from evalsheet.results import Curve
from evalsheet.tally.boxes import CAP, Matches
from evalsheet.tally.outcomes import Counts, Outcomes

RECALLS = np.linspace(0, 1, 101)
SPLITS = 2
HALVING = 2 ** (2 / 3) - 1
"""The share by which AP's bias grows on half the images, as it goes with n ** (-2 / 3)."""

_EVERY = slice(None)
PRECISIONS = {
    "map": ("all", _EVERY),
    "map_50": ("all", slice(0, 1)),
    "map_75": ("all", slice(5, 6)),
    **{f"map_{size}": (size, _EVERY) for size in ("small", "medium", "large")},
}
"""The size of object and the overlaps."""
MEAN_RECALLS = {
    **{f"mar_{most}": ("all", most) for most in (1, 10, CAP)},
    **{f"mar_{size}": (size, CAP) for size in ("small", "medium", "large")},
}
"""The size of object and the most detections in a cell."""


@dataclass(frozen=True)
class ClassBoxes:
    """One class's detections that are near a true box, the best first."""

    hit: Array
    alarm: Array
    """A line for each overlap."""
    strays_above: Array
    objects: int

    @cached_property
    def sweep(self) -> tuple[Array, Array]:
        """The hits and the alarms down to each detection."""
        return self.hit.cumsum(axis=1), self.alarm.cumsum(axis=1) + self.strays_above

    def average_precision(self) -> float:
        """At each of the recalls, the best precision there or further on."""
        tp, fp = self.sweep
        envelope = np.maximum.accumulate((tp / np.maximum(tp + fp, 1))[:, ::-1], axis=1)[:, ::-1]
        # Each hit stands for the recalls that it is the first to reach.
        reached = np.searchsorted(RECALLS, np.arange(1, self.objects + 1) / self.objects, "right")
        recalls = np.diff(reached, prepend=0)[tp[self.hit] - 1]
        return float(np.sum(envelope[self.hit] * recalls)) / len(RECALLS) / len(tp)

    def influences(self) -> tuple[float, Array, Array]:
        """AP without interpolation, and what leaving a detection out does to it.

        The arrays are for each detection here, and for a stray just above each or below them all.
        """
        hit, (tp, fp) = self.hit, self.sweep
        flagged = np.maximum(tp + fp, 1)
        precision, change = tp / flagged, hit / flagged / np.maximum(flagged - 1, flagged / 2)
        # Leaving a detection out changes the precision of every hit from there down.
        lost, gained = ((change * side)[:, ::-1].cumsum(axis=1)[:, ::-1] for side in (tp, fp))
        own = (precision + gained - change * fp) / _others(self.objects)
        near = (hit * own - self.alarm * lost / self.objects).mean(axis=0)
        step_sum = float(np.sum(precision[hit])) / len(hit) / self.objects
        return step_sum, near, np.r_[-lost.mean(axis=0) / self.objects, 0]


def _others(objects: Array | int) -> Array:
    """How many objects remain when one is left out, kept above zero."""
    return np.maximum(objects - 1, 0.5)


class BoxMetrics:
    """`outcomes` lends its units, which are the images."""

    def __init__(self, matches: Matches, outcomes: Outcomes) -> None:
        self.matches, self.outcomes = matches, outcomes
        self.objects = cache(lambda size: self._by_class(matches.sizes[size].objects))

    def measures(self, wanted: Wanted) -> Iterator[Measure]:
        for name in PRECISIONS | MEAN_RECALLS:
            per_class = METRICS[name].by_class and wanted(name, "class")
            if per_class or wanted(name, None):
                compute = self._precision if name in PRECISIONS else self._recall
                by_class, influence = compute(name)
                if wanted(name, None):
                    yield self._mean(by_class, influence)
                if per_class:
                    yield by_class

    def _by_class(self, per_cell: Array) -> Array:
        return np.bincount(self.matches.label, per_cell, self.matches.classes)

    def _precision(self, name: str) -> tuple[Measure, ClassInfluence]:
        matches, (size, _) = self.matches, PRECISIONS[name]
        value, step_sum = np.full((2, matches.classes), np.nan)
        moves = np.zeros(len(matches.cell))
        for code, own, near, boxes in self._classes(name, np.ones(matches.images, bool)):
            value[code] = boxes.average_precision()
            step_sum[code], of_near, of_stray = boxes.influences()
            stray = matches.sizes[size].stray[own]
            moves[own] = stray * of_stray[np.searchsorted(near, np.arange(len(stray)))]
            moves[own][near] = of_near
        measure, influence = self._measure(name, size, value, step_sum, matches.cell, moves)
        return replace(measure, bias=(self._on_halves(name) - value) / HALVING), influence

    def _on_halves(self, name: str) -> Array:
        """Each class's mean AP on halves of the images.

        AP runs high on few objects, since interpolation takes the best of noisy precisions.
        Its further rise on half of them gives the size of that bias.
        """
        total = np.zeros(self.matches.classes)
        for bit, side in product(range(SPLITS), (0, 1)):
            half = ((np.arange(self.matches.images) >> bit) & 1) == side
            for code, _, _, boxes in self._classes(name, half):
                total[code] += boxes.average_precision() * boxes.objects
        return ratio(total, SPLITS * self.objects(PRECISIONS[name][0]))

    def _classes(self, name: str, images: Array) -> Iterator[tuple[int, slice, Array, ClassBoxes]]:
        """Each class with objects in these images: its detections, and which of them are near."""
        matches, (size, overlaps) = self.matches, PRECISIONS[name]
        verdicts, cells = matches.sizes[size], images[matches.image]
        objects, is_kept = self._by_class(verdicts.objects * cells), cells[matches.cell]
        for code in np.flatnonzero(objects).tolist():
            own = slice(*matches.edges[code : code + 2])
            columns = np.arange(*np.searchsorted(matches.near, [own.start, own.stop]))
            columns = columns[is_kept[matches.near[columns]]]
            near = matches.near[columns] - own.start
            hit, alarm = verdicts.hit[overlaps, columns], verdicts.alarm[overlaps, columns]
            strays = (verdicts.stray[own] & is_kept[own]).cumsum()[near]
            yield code, own, near, ClassBoxes(hit, alarm, strays, int(objects[code]))

    def _recall(self, name: str) -> tuple[Measure, ClassInfluence]:
        matches, (size, most) = self.matches, MEAN_RECALLS[name]
        cell, objects = matches.cell[matches.near], self.objects(size)
        found = matches.sizes[size].hit.mean(axis=0) * (matches.rank[matches.near] < most)
        label = matches.label[cell]
        value = ratio(np.bincount(label, found, matches.classes), objects)
        return self._measure(name, size, value, value, cell, found / _others(objects)[label])

    def _measure(
        self, name: str, size: str, value: Array, mean: Array, cell: Array, moves: Array
    ) -> tuple[Measure, ClassInfluence]:
        """Detections move the figure by `moves`, and each object dilutes its class's `mean`."""
        matches, objects = self.matches, self.objects(size)
        in_cell = matches.sizes[size].objects
        dilution = in_cell * np.nan_to_num(mean / _others(objects))[matches.label]
        extra = np.bincount(cell, moves, len(in_cell)) - dilution
        influence = ClassInfluence(
            self.outcomes, np.zeros(matches.classes), matches.image, matches.label, extra
        )
        support = ratio(objects**2, self._by_class(in_cell**2), 0)
        measure = Measure(name, "class", value, influence.spread(), support, objects, influence)
        # Near a perfect score the variance shows nothing of what one more miss would cost.
        return replace(measure, unseen=ratio(1, support, 0)), influence

    def _mean(self, by_class: Measure, influence: ClassInfluence) -> Measure:
        occurs = by_class.n > 0
        shares = ratio(occurs, occurs.sum(), 0)
        value = float(ratio(np.nansum(by_class.value), occurs.sum()))
        whole = replace(influence, extra=influence.extra * shares[influence.label]).summed()
        measure = averaged(by_class, None, shares, value, whole.spread(), whole)
        return replace(measure, n=one(self.matches.images))


def range_over_ties(matches: Matches) -> tuple[float, float]:
    """mAP at IoU 0.5 with the hits last, and with them first, among equal scores."""
    hit, alarm = matches.at_half_overlap()
    objects, by_class = np.bincount(matches.label, matches.sizes["all"].objects), []
    for code in np.flatnonzero(objects):
        own = np.arange(*matches.edges[code : code + 2])
        tie = np.cumsum(np.diff(matches.score[own], prepend=np.inf) != 0)
        hits, alarms = tie[hit[own]], tie[alarm[own]]
        line = np.ones((1, len(hits)), bool)
        by_class.append(
            [
                ClassBoxes(line, ~line, above, int(objects[code])).average_precision()
                for above in (alarms.searchsorted(hits, "right"), alarms.searchsorted(hits))
            ]
        )
    low, high = np.mean(by_class, axis=0)
    return low, high


def box_curves(
    matches: Matches, model: str, labels: dict[int, str], beta: float, mark: float
) -> Iterator[Curve]:
    """For these classes, points on the curves at IoU 0.5, with the one at the threshold `mark`."""
    hit, alarm = matches.at_half_overlap()
    for code, label in labels.items():
        own = np.flatnonzero((matches.label[matches.cell] == code) & (hit | alarm))
        ends = np.flatnonzero(np.diff(matches.score[own], append=np.inf))  # ties go together
        if not ends.size:
            yield Curve(model, label, None, [], [], [], [])
            continue
        score, tp = matches.score[own[ends]], hit[own].cumsum()[ends]
        objects = matches.sizes["all"].objects[matches.label == code].sum()
        sweep = Counts(tp, ends + 1 - tp, objects - tp, np.zeros_like(tp))
        precision, recall = catalogue.precision(sweep), catalogue.recall(sweep)
        at = points_to_keep([recall, precision], score, mark)
        lines = score, precision, recall, catalogue.f_score(beta)(sweep)
        yield Curve(model, label, None, *(line[at].tolist() for line in lines))

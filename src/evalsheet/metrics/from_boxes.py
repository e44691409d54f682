"""The twelve COCO figures, with each image's influence on them, and the curves at IoU 0.5."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np

from evalsheet.arrays import Array, ratio
from evalsheet.metrics import catalogue
from evalsheet.metrics.catalogue import METRICS
from evalsheet.metrics.curves import spaced_points
from evalsheet.metrics.influence import ClassInfluence
from evalsheet.metrics.measure import Measure, Wanted, averaged, one
from evalsheet.results import Curve
from evalsheet.tally.boxes import CAP, Matches
from evalsheet.tally.outcomes import Counts, Outcomes

RECALLS = np.linspace(0, 1, 101)
MOST_LIFT = 2.0
"""In standard errors, how far chance alone can raise AP through COCO's interpolation."""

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
class ClassAP:
    """One class's average precision, as a mean over some overlaps."""

    value: float
    step_sum: float
    """The same without interpolation. The influences, of leaving a detection out, are on this."""
    near: Array
    stray: Array
    """The influence of an alarm just above each near detection, and then of one below them all."""


def class_ap(hit: Array, alarm: Array, strays_above: Array, objects: int) -> ClassAP:
    """`hit` and `alarm` have a line for each overlap, with the best detection first."""
    tp, fp = hit.cumsum(axis=1), alarm.cumsum(axis=1) + strays_above
    flagged = np.maximum(tp + fp, 1)
    precision = np.c_[tp / flagged, np.zeros(len(tp))]
    envelope = np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]
    value = np.mean(
        [
            line[np.searchsorted(own / objects, RECALLS)]
            for line, own in zip(envelope, tp, strict=True)
        ]
    )
    step_sum = np.sum(precision[:, :-1] * hit) / len(hit) / objects
    without = np.maximum(flagged - 1, flagged / 2)
    change = hit / flagged / without
    lost, gained = ((change * side)[:, ::-1].cumsum(axis=1)[:, ::-1] for side in (tp, fp))
    own = (tp / flagged + gained - change * fp) / _others(objects)
    near = (hit * own - alarm * lost / objects).mean(axis=0)
    return ClassAP(float(value), float(step_sum), near, np.r_[-lost.mean(axis=0) / objects, 0])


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
                by_class, influence = (self._precision if name in PRECISIONS else self._recall)(
                    name
                )
                yield from [self._mean(by_class, influence)] if wanted(name, None) else []
                yield from [by_class] if per_class else []

    def _by_class(self, per_cell: Array) -> Array:
        return np.bincount(self.matches.label, per_cell, self.matches.classes)

    def _precision(self, name: str) -> tuple[Measure, ClassInfluence]:
        matches, (size, overlaps) = self.matches, PRECISIONS[name]
        verdicts, objects = matches.sizes[size], self.objects(size)
        edges = np.searchsorted(matches.label[matches.cell], np.arange(matches.classes + 1))
        value, step_sum = np.full((2, matches.classes), np.nan)
        moves = np.zeros(len(matches.cell))
        for code, (start, stop) in enumerate(pairwise(edges)):
            if objects[code]:
                own = slice(*np.searchsorted(matches.near, [start, stop]))
                near, stray = matches.near[own] - start, verdicts.stray[start:stop]
                hit, alarm = verdicts.hit[overlaps, own], verdicts.alarm[overlaps, own]
                ap = class_ap(hit, alarm, stray.cumsum()[near], objects[code])
                value[code], step_sum[code] = ap.value, ap.step_sum
                moves[start:stop] = stray * ap.stray[np.searchsorted(near, np.arange(stop - start))]
                moves[start + near] = ap.near
        measure, influence = self._measure(name, size, value, step_sum, matches.cell, moves)
        # Interpolation takes the best precision further on, so it gains from noise. Where
        # precision truly rises with recall, the rest of that gain belongs to the figure.
        lift = np.minimum(value - step_sum, MOST_LIFT * np.sqrt(measure.spread.variance))
        return replace(measure, bias=lift - self._by_class(influence.extra)), influence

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
        return Measure(
            name, "class", value, influence.spread(), support, objects, influence
        ), influence

    def _mean(self, by_class: Measure, influence: ClassInfluence) -> Measure:
        occurs = by_class.n > 0
        shares = ratio(occurs, occurs.sum(), 0)
        value = float(ratio(np.nansum(by_class.value), occurs.sum()))
        whole = replace(influence, extra=influence.extra * shares[influence.label]).summed()
        measure = averaged(by_class, None, shares, value, whole.spread(), whole)
        return replace(measure, n=one(self.matches.images))


def box_curves(
    matches: Matches, model: str, labels: dict[int, str], beta: float, mark: float
) -> Iterator[Curve]:
    """For these classes, points on the curves at IoU 0.5, with the one at the threshold `mark`."""
    hit, alarm = matches.at_half_overlap()
    for code, label in labels.items():
        own = np.flatnonzero((matches.label[matches.cell] == code) & (hit | alarm))
        ends = np.flatnonzero(np.diff(matches.score[own], append=np.inf))  # ties go together
        if not ends.size:
            continue
        score, tp = matches.score[own[ends]], hit[own].cumsum()[ends]
        objects = matches.sizes["all"].objects[matches.label == code].sum()
        sweep = Counts(tp, ends + 1 - tp, objects - tp, 0 * tp)
        precision, recall = catalogue.precision(sweep), catalogue.recall(sweep)
        at = spaced_points([recall, precision, ratio(score - score[-1], np.ptp(score), 0)])
        if score[0] >= mark:
            at = np.union1d(at, np.count_nonzero(score >= mark) - 1)
        lines = score, precision, recall, catalogue.f_score(beta)(sweep)
        yield Curve(model, label, None, *(line[at].tolist() for line in lines))

"""Reload a detection task, and check each model's figures against the COCO API."""

import contextlib
import io
from functools import partial
from math import nan
from typing import Any

import numpy as np
from pycocotools.coco import COCO  # type: ignore[import-untyped]
from pycocotools.cocoeval import COCOeval  # type: ignore[import-untyped]

from evalsheet.arrays import Array
from evalsheet.config import Config
from evalsheet.inputs.coco import Annotations, Boxes, Detections, read_annotations, read_detections
from evalsheet.inputs.formats import read_options
from evalsheet.inputs.rows import Problem, Rows
from evalsheet.inputs.sources import single_source
from evalsheet.results import Results
from evalsheet.verify.estimates import Estimates, check_counts, require_classes
from evalsheet.verify.reference import Reference
from evalsheet.wording import quoted

SUMMARY = (
    "map map_50 map_75 map_small map_medium map_large "
    "mar_1 mar_10 mar_100 mar_small mar_medium mar_large"
).split()
"""In the order of `COCOeval.stats`."""
OVERLAPS = {"map": slice(None), "map_50": 0, "map_75": 5}


def check_detection(estimates: Estimates, config: Config, results: Results) -> None:
    options, ledger = read_options(config), estimates.ledger
    truth = read_annotations(single_source(config.truth, config.folder), options)
    problem = Problem("detection", truth.classes, None, "micro")
    require_classes(results, problem)
    stored = {row.model: row.value for row in results.thresholds}
    for model, report in zip(config.predictions, results.models, strict=True):
        threshold = model.threshold if isinstance(model.threshold, float) else 0.5
        name = f"The threshold of {quoted(model.name)}"
        ledger.compare("threshold", name, stored.get(model.name), threshold)
        found = read_detections(single_source(model.test, config.folder), options, truth)
        coco = _evaluated(truth, found)
        whole = Reference(_as_rows(coco, threshold), problem, config)
        estimates.check(model.name, None, partial(_value, coco, whole))
        check_counts(ledger, report, whole)


def _evaluated(truth: Annotations, found: Detections) -> Any:
    with contextlib.redirect_stdout(io.StringIO()):
        objects = _indexed(truth, truth, "iscrowd", truth.is_crowd)
        coco = COCOeval(objects, _indexed(truth, found, "score", found.score), "bbox")
        coco.evaluate()
        coco.accumulate()
        coco.summarize()
    return coco


def _indexed(truth: Annotations, boxes: Boxes, key: str, values: Array) -> Any:
    names = ("image_id", "category_id", "bbox", "area", key)
    columns = (own.tolist() for own in (boxes.image, boxes.label, boxes.box, boxes.area, values))
    coco = COCO()
    coco.dataset = {
        "images": [{"id": code} for code in range(len(truth.images))],
        "categories": [{"id": code} for code in range(len(truth.classes))],
        # From 1, since the COCO API takes an id of 0 for no match.
        "annotations": [
            dict(zip(names, row, strict=True), id=number)
            for number, row in enumerate(zip(*columns, strict=True), 1)
        ],
    }
    coco.createIndex()
    return coco


def _as_rows(coco: Any, threshold: float) -> Rows:
    """A row for each hit, false alarm and miss at IoU 0.5. One more code stands for no object."""
    nothing, pairs = len(coco.params.catIds), []
    for cell in coco.evalImgs:
        if cell and cell["aRng"] == coco.params.areaRng[0]:
            counted = (np.array(cell["dtScores"]) >= threshold) & (cell["dtIgnore"][0] == 0)
            label, hits = cell["category_id"], np.count_nonzero(cell["dtMatches"][0][counted])
            pairs += [(label, label)] * hits + [(nothing, label)] * int(counted.sum() - hits)
            pairs += [(label, nothing)] * int(np.sum(cell["gtIgnore"] == 0) - hits)
    return Rows(*np.array(pairs).T)


def _value(
    coco: Any, whole: Reference, metric: str, average: str | None, label: str | None
) -> float | None:
    if metric not in SUMMARY:
        return whole.value(metric, average, label)
    if label is None:
        value = coco.stats[SUMMARY.index(metric)]
    elif metric in OVERLAPS and label in whole.codes:
        value = coco.eval["precision"][OVERLAPS[metric], :, whole.codes[label], 0, -1].mean()
    else:
        return nan
    return nan if value < 0 else float(value)  # -1 marks a figure without objects

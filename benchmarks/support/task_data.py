"""Synthetic predictions for the multilabel, spans and detection benchmarks."""

import json

import numpy as np
import pyarrow as pa
from pyarrow import csv

from evalsheet.arrays import log_odds, sigmoid
from evalsheet.inputs.coco import Annotations, Detections

TYPES = np.array(["PER", "LOC", "ORG", "MISC"])


def write_multilabel(path, random, rows, labels):
    """A column of flags and a column of full-precision scores for each label."""
    rates = np.geomspace(0.2, 0.005, labels)[:, None]
    truth = random.random((labels, rows)) < rates
    scores = sigmoid(log_odds(rates) + 2.5 * random.normal(2.5 * (truth - 0.5)))
    columns = {f"is_{code}": line.view(np.int8) for code, line in enumerate(truth)}
    csv.write_csv(pa.table(columns | {f"p_{code}": line for code, line in enumerate(scores)}), path)


def write_conll(path, random, tokens):
    """Sentences of about 20 tokens in IOB2, with 3% of the predicted tags changed at random."""
    piece = np.cumsum(random.random(tokens) < 0.6)  # a run of tokens: one span, or none
    opens = np.diff(piece, prepend=-1) > 0
    kind, is_span = random.choice(TYPES, tokens + 1)[piece], random.random(tokens + 1)[piece] < 0.17
    truth = np.where(is_span, np.where(opens, "B-", "I-") + kind, "O")
    noise = random.choice(["O", *("B-" + TYPES), *("I-" + TYPES)], tokens)
    predicted = np.where(random.random(tokens) < 0.03, noise, truth)
    breaks = np.where(opens & (random.random(tokens) < 1 / 12), "\n", "")
    words = "word" + random.zipf(1.5, tokens).astype(str)
    path.write_text("".join((breaks + words + " " + truth + " " + predicted + "\n").tolist()))


def scenes(random, images, classes, detections, jitter=0.08, objects=7):
    """True boxes, and the same number of detections in each image.

    Images differ in difficulty, so that the errors within one go together.
    """
    shares = 1 / np.arange(2, classes + 2)
    shares /= shares.sum()
    image = np.repeat(np.arange(images), random.poisson(objects, images))
    label, box = random.choice(classes, len(image), p=shares), _boxes(random, len(image))
    names, is_crowd = [f"class {code}" for code in range(classes)], random.random(len(box)) < 0.01
    ids = ({code: code for code in range(size)} for size in (images, classes))
    truth = Annotations(image, label, box, box[:, 2] * box[:, 3], is_crowd, "truth", *ids, names)

    difficulty = random.lognormal(0, 0.4, images)
    source = np.repeat(np.arange(len(image)), random.poisson(3, len(image)))
    error = jitter * difficulty[image[source]] * random.lognormal(0, 0.6, len(source))
    moved = box[source] + error[:, None] * box[source][:, [2, 3, 2, 3]] * random.normal(
        size=(len(source), 4)
    )
    room = (detections - np.bincount(image[source], minlength=images)).clip(0)
    stray = np.repeat(np.arange(images), room)
    found = np.r_[moved.clip(1), _boxes(random, len(stray))]
    score = sigmoid(random.normal(np.r_[1.5 - 12 * error, np.full(len(stray), -3.5)]))
    labels = np.r_[label[source], random.choice(classes, len(stray), p=shares)]
    area = found[:, 2] * found[:, 3]
    return truth, Detections(np.r_[image[source], stray], labels, found, area, score, "found")


def _boxes(random, count):
    sides = random.lognormal(4, 0.8, (count, 1)) * random.lognormal(0, 0.3, (count, 2))
    return np.c_[random.uniform(1, 400, (count, 2)), sides]


def write_coco(truth_path, found_path, truth, found):
    def records(boxes, **more):
        columns = {"image_id": boxes.image, "category_id": boxes.label, "bbox": boxes.box.round(2)}
        lists = [column.tolist() for column in (columns | more).values()]
        return [dict(zip(columns | more, row, strict=True)) for row in zip(*lists, strict=True)]

    ids = np.arange(len(truth.area)) + 1
    content = {
        "images": [{"id": own} for own in truth.images],
        "categories": [{"id": code, "name": name} for code, name in enumerate(truth.classes)],
        "annotations": records(truth, id=ids, area=truth.area, iscrowd=truth.is_crowd * 1),
    }
    truth_path.write_text(json.dumps(content))
    found_path.write_text(json.dumps(records(found, score=found.score.round(5))))

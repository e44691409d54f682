"""Synthetic inputs for every task, and audit folders made from them."""

import json
from unittest import mock

import numpy as np
import pandas as pd

import evalsheet
from evalsheet import storage
from evalsheet.render.formats import FORMATS

ANIMALS = ["ant", "bee", "cat", "dog"]
TAGS = ["O", "O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC"]


def table(seed, rows=120):
    """Columns for a binary, a multiclass and a multilabel task. Rounding makes scores tie."""
    random = np.random.default_rng(seed)

    def logits(signal):
        return (1.5 * signal - 1 + random.normal(size=signal.shape)).round(1)

    def chance(signal):
        return (1 / (1 + np.exp(-logits(signal)))).round(2)

    truth = random.random(rows) < 0.35
    animal = random.choice(4, rows, p=[0.5, 0.3, 0.17, 0.03])
    tagged = random.random((4, rows)) < [[0.5], [0.3], [0.2], [0.1]]
    odds = np.exp(logits(np.eye(4)[:, animal]))
    columns = {
        "id": [f"{seed}-{row}" for row in range(rows)],
        "y_true": 1 * truth,
        "y_score": chance(truth),
        "old": chance(0.5 * truth),
        "logit": logits(truth),
        "flag": 1 * (chance(truth) > 0.5),
        "weight": random.choice([0, 0.25, 1, 3.5], rows, p=[0.05, 0.3, 0.45, 0.2]),
        "site": random.choice(["north", "south", "isle"], rows, p=[0.6, 0.36, 0.04]),
        "age": random.integers(20, 90, rows),
        "fold": np.arange(rows) % 2,
        "patient": 1000 * seed + random.integers(50, size=rows),
        "animal": np.take(ANIMALS, animal),
        "guess": np.where(random.random(rows) < 0.1, "eel", np.take(ANIMALS, odds.argmax(0))),
        "tags": [";".join(np.compress(row, ANIMALS)) for row in tagged.T],
        "guessed_tags": [";".join(np.compress(row, ANIMALS)) for row in chance(tagged).T > 0.5],
    }
    for prefix, lines in {"p": odds / odds.sum(0), "is": 1 * tagged, "s": chance(tagged)}.items():
        columns |= {f"{prefix}_{name}": line for name, line in zip(ANIMALS, lines, strict=True)}
    return pd.DataFrame(columns)


def write_tables(folder, seed=1, rows=120):
    test = table(seed, rows)
    (folder / "shards").mkdir(parents=True, exist_ok=True)
    gaps = test.assign(y_score=test.y_score.mask(test.index % 17 == 0))
    files = {
        "test.csv": test,
        "validation.csv": table(seed + 1, rows),
        "truth.csv": test[["id", "y_true"]][::-1],
        "scores.csv": test[["id", "y_score", "old"]],
        "gaps.csv": gaps,
        "shards/part-1.csv": test[: rows // 2],
        "shards/part-2.csv": test[rows // 2 :],
    }
    for name, frame in files.items():
        frame.to_csv(folder / name, index=False)


def write_sentences(folder):
    random = np.random.default_rng(0)
    parts = [["O"], ["B-PER"], ["B-PER", "I-PER"], ["B-LOC", "I-LOC", "I-LOC"]]
    truth = [[tag for at in random.integers(4, size=4) for tag in parts[at]] for _ in range(40)]

    def noisy(share):
        tags = [*TAGS, "B-ORG"]
        return [[random.choice(tags) if random.random() < share else t for t in s] for s in truth]

    def conll(*columns):
        sentences = (zip(*own, strict=True) for own in zip(*columns, strict=True))
        return "\n".join("".join(f"w {' '.join(tags)}\n" for tags in own) for own in sentences)

    (folder / "both.txt").write_text(conll(truth, noisy(0.2)))
    for name, share in {"gold": 0, "new": 0.1, "old": 0.3}.items():
        (folder / f"{name}.txt").write_text(conll(noisy(share)))


def write_boxes(folder):
    random = np.random.default_rng(0)
    objects = [
        {
            "image_id": int(random.integers(8)),
            "category_id": int(random.integers(2)),
            "bbox": [*random.uniform(0, 200, 2), *random.uniform(10, 150, 2)],
            "iscrowd": int(random.random() < 0.1),
        }
        for _ in range(40)
    ]
    truth = {
        "images": [{"id": image} for image in range(9)],
        "categories": [{"id": code, "name": name} for code, name in enumerate(ANIMALS[:3])],
        "annotations": objects,
    }
    (folder / "objects.json").write_text(json.dumps(truth))
    for name, noise in {"new": 5, "old": 12}.items():
        found = [
            own | {"bbox": abs(random.normal(own["bbox"], noise)).tolist(), "score": score}
            for own in objects
            for score in random.random(random.integers(3)).round(1)
        ]
        (folder / f"{name}.json").write_text(json.dumps(found))


def audit(project, config):
    """Evaluate a config's text, and write an audit folder with a stand-in for the slow PDF."""
    (project / "config.yaml").write_text(config)
    return store(evalsheet.evaluate(project / "config.yaml"), project / "report")


def store(evaluation, folder):
    files = {"results.json": storage.results_json(evaluation), "audit.pdf": b"%PDF"}
    with mock.patch.dict(FORMATS, audit=lambda renderer: files):
        evaluation.save(folder, ["audit"])
    return folder

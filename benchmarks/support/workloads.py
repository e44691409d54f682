"""Seeded synthetic inputs, written once to a temporary folder and then used again."""

import json
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv, feather, parquet

from benchmarks.support import task_data

SHARD_ROWS = 2_000_000
CACHE = Path(tempfile.gettempdir()) / "evalsheet-benchmarks"
"""Delete this folder after changing how an input is made."""


def prepared(writer, size, **options):
    """The config.yaml of what `writer(folder, size, **options)` writes. It returns the keys."""
    name = "-".join([writer.__name__, str(size), *(f"{k}={v}" for k, v in options.items())])
    folder = CACHE / name
    if not (config := folder / "config.yaml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        config.write_text(json.dumps(apart(writer, folder, size, **options)))
    return config


def apart(function, *arguments, **options):
    """Call in another process: on Linux, this one's peak memory counts towards each child's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments, **options).result()


def save(columns, path):
    table, suffix = pa.table(columns), "".join(path.suffixes)
    if suffix in (".csv", ".csv.gz"):
        with pa.output_stream(path) as file:
            csv.write_csv(table, file, csv.WriteOptions(quoting_style="none"))
    elif suffix in (".json", ".jsonl"):
        table.to_pandas().to_json(
            path, orient="records", lines=suffix == ".jsonl", double_precision=15
        )
    elif suffix == ".xlsx":
        table.to_pandas().to_excel(path, index=False)
    else:
        {".parquet": parquet.write_table, ".feather": feather.write_feather}[suffix](table, path)
    return path.name


def scored(rows, share=0.05, seed=0, model=0):
    """Calibrated probabilities with ROC AUC 0.89. Models of one seed share their truth."""
    truth = np.random.default_rng(seed).random(rows) < share
    evidence = 1.7 * (np.random.default_rng([seed, model + 1]).normal(size=rows) + 1.7 * truth)
    odds = share / (1 - share) * np.exp(evidence - 1.7**2 / 2)
    return {"y_true": truth.astype(np.int8), "y_score": odds / (1 + odds)}


def labelled(rows, seed=0):
    columns = scored(rows, seed=seed)
    return {"y_true": columns["y_true"], "y_pred": (columns["y_score"] >= 0.5).astype(np.int8)}


def named(prefix, codes):
    return np.char.add(prefix, codes.astype(str))


def draws(most, rows):
    return np.random.default_rng(99).integers(0, most, rows)


def binary(folder, rows, suffix="csv", share=0.05):
    return {"predictions": save(scored(rows, share), folder / f"test.{suffix}")}


def labels(folder, rows):
    return {"predictions": save(labelled(rows), folder / "test.csv")}


def text_labels(folder, rows):
    truth = draws(20, rows)
    guess = np.where(labelled(rows)["y_true"], truth[::-1], truth)
    columns = {"y_true": named("intent ", truth), "y_pred": named("intent ", guess)}
    return {"predictions": save(columns, folder / "test.csv")}


def weighted(folder, rows):
    file = save(scored(rows) | {"w": (draws(1000, rows) + 1) / 7}, folder / "test.csv")
    return {"predictions": file, "columns": {"weight": "w"}}


def grouped(folder, rows):
    file = save(scored(rows) | {"user": named("u", draws(rows // 5, rows))}, folder / "test.csv")
    return {"predictions": file, "columns": {"group": "user"}}


def sliced(folder, rows, slices):
    file = save(scored(rows) | {"site": named("site ", draws(slices, rows))}, folder / "test.csv")
    return {"predictions": file, "slices": ["site"]}


def tuned(folder, rows):
    validation = save(scored(rows, seed=1), folder / "validation.csv")
    model = {"test": binary(folder, rows)["predictions"], "validation": validation}
    return {"predictions": [model], "threshold": "tune"}


def joined(folder, rows):
    columns, ids = scored(rows), named("case-", np.arange(rows))
    order = np.random.default_rng(1).permutation(rows)
    test = {"id": ids[order], "y_score": columns["y_score"][order]}
    truth = save({"id": ids, "y_true": columns["y_true"]}, folder / "truth.csv")
    return {"predictions": save(test, folder / "test.csv"), "truth": truth}


def compared(folder, rows, models):
    ids = {"id": np.arange(rows)}
    files = [save(ids | scored(rows, model=m), folder / f"model{m}.csv") for m in range(models)]
    return {"predictions": files}


def multiclass(folder, rows, classes, suffix="csv"):
    truth, logits = draws(classes, rows), np.random.default_rng(0).normal(size=(classes, rows))
    logits[truth, np.arange(rows)] += 2.5
    odds = np.exp(2.5 * logits)
    scores = {f"p_{code}": line for code, line in enumerate(odds / odds.sum(axis=0))}
    file = save({"y_true": truth} | scores, folder / f"test.{suffix}")
    return {"predictions": file, "columns": {"score": "p_{class}"}}


def multilabel(folder, rows, labels=20):
    task_data.write_multilabel(folder / "test.csv", np.random.default_rng(0), rows, labels)
    columns = {"truth": "is_{class}", "score": "p_{class}"}
    return {"predictions": "test.csv", "task": "multilabel", "columns": columns}


def spans(folder, tokens):
    task_data.write_conll(folder / "test.conll", np.random.default_rng(0), tokens)
    return {"predictions": "test.conll", "task": "spans"}


def detection(folder, images):
    boxes = task_data.scenes(np.random.default_rng(0), images, classes=80, detections=100)
    task_data.write_coco(folder / "truth.json", folder / "test.json", *boxes)
    return {"predictions": "test.json", "truth": "truth.json", "task": "detection"}


def shards(folder, rows, kind):
    """`kind` is "labels", "scores" or "scores with ids"."""
    (folder / "test").mkdir(exist_ok=True)
    for seed, start in enumerate(range(0, rows, SHARD_ROWS)):
        numbers = np.arange(start, min(start + SHARD_ROWS, rows))
        columns = (labelled if kind == "labels" else scored)(len(numbers), seed=seed)
        columns |= {"id": numbers} if kind == "scores with ids" else {}
        save(columns, folder / "test" / f"{seed}.parquet")
    return {"predictions": "test"}

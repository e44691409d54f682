"""Seeded predictions, and ways to evaluate and to compare them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import evalsheet


def binary_frame(rows=300, seed=0, decimals=None):
    """`decimals` makes scores tie."""
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < 0.3).astype(int)
    score = expit(1.6 * truth + random.normal(size=rows) - 1.2)
    score = score if decimals is None else score.round(decimals)
    return pd.DataFrame({"y_true": truth, "y_score": score} | _extras(random, rows))


def multiclass_frame(rows=300, seed=0, classes=4):
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(1, classes + 1)
    truth = random.choice(classes, rows, p=shares / shares.sum())
    scores = softmax(1.4 * np.eye(classes)[truth] + random.normal(size=(rows, classes)), axis=1)
    columns = {f"p_{code}": scores[:, code] for code in range(classes)}
    return pd.DataFrame({"y_true": truth} | columns | _extras(random, rows))


def _extras(random, rows):
    return {
        "w": random.lognormal(0, 0.7, rows),
        "site": random.choice(["north", "south"], rows),
        "patient": random.integers(rows // 5, size=rows),
    }


def evaluate(frame, columns=None, **keys):
    score = {"score": "p_{class}"} if "p_0" in frame else {}
    return evalsheet.evaluate({"predictions": frame, "columns": score | (columns or {})} | keys)


def of_counts(tp, fp, fn, tn, **keys):
    counts = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    return evalsheet.evaluate({"predictions": [{"name": "test", "counts": counts}]} | keys)


def figures(evaluation, field="value", slice=None):
    """One field of every estimate, by metric, average and label. NaN stands for null."""
    return {
        (row.metric, row.average, row.label): np.array(getattr(row, field), float).item()
        for row in evaluation.metrics
        if row.slice == slice
    }


def close(expected, tolerance=1e-9):
    return pytest.approx(expected, rel=tolerance, abs=tolerance, nan_ok=True)

"""Evaluations that are hard to lay out or to escape."""

from functools import cache

import numpy as np
import pandas as pd

import evalsheet
from evalsheet.about import EXAMPLES

EXAMPLE_NAMES = sorted(path.parent.name for path in EXAMPLES.glob("*/config.yaml"))
AWKWARD = [
    "<script>alert(1)</script>",
    "$5 to $9 $$",
    "__label__spam",
    "@octocat #12 www.example.org",
    "a|b `c` *d* [e](f)",
    "=1+1",
    "::error::x ##[error]y",
    "bell\x07 tab\x0b &amp;",
]
WORLD = ["Tiếng Việt", "猫和狗", "قطة"]
LONG = [f"{number} " + "Pneumonoultramicroscopicsilicovolcanoconiosis" * 3 for number in range(10)]


def scored(labels, rows=300, **keys):
    """Two synthetic models with a score for each label, and a slice that uses the labels too."""
    random = np.random.default_rng(0)
    truth = np.arange(rows) % len(labels)
    models, site = [], random.choice(labels[:3], rows)
    for name, skill in zip(labels[:2], (2.5, 2), strict=True):
        odds = np.exp(random.normal(size=(rows, len(labels))) + skill * np.eye(len(labels))[truth])
        frame = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True)).add_prefix("p")
        frame = frame.assign(y_true=np.array(labels)[truth], site=site)
        models.append({"name": name, "test": frame.assign(id=range(rows))})
    columns = {"score": {label: f"p{code}" for code, label in enumerate(labels)}}
    config = {"predictions": models, "columns": columns, "slices": ["site"], "title": labels[0]}
    return evalsheet.evaluate(config | keys)


def awkward():
    text = " ".join(AWKWARD) + "\n---\n# Heading"
    return scored(
        AWKWARD,
        card={"name": text, "description": text, "dataset": text},
        gates=[{"metric": "recall", "label": label, "min": 0.99} for label in AWKWARD[:7]],
        waive={"no-better-than-trivial": text, "miscalibration": text},
    )


HARD = {
    "awkward": awkward,
    "world": lambda: scored(WORLD),
    "long": lambda: scored(LONG),
    "long-binary": lambda: scored(LONG[:2], positive=LONG[0], domain="medical_screening"),
    "many": lambda: scored([f"class {number}" for number in range(1000)], rows=3000),
    "one-row": lambda: evalsheet.evaluate_arrays([1], y_score=[0.7]),
    "no-positives": lambda: evalsheet.evaluate_arrays([0] * 5, y_score=[0.1] * 5),
    "tied": lambda: evalsheet.evaluate_arrays([0, 1] * 5, y_score=[7] * 10, threshold=7),
}


@cache
def sample(name):
    return HARD[name]() if name in HARD else evalsheet.evaluate(EXAMPLES / name / "config.yaml")

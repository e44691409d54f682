"""Synthetic predictions for `benchmarks.checks`.

Optima come from scikit-learn's curves, as a user would get them, and not from evalsheet.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from sklearn.metrics import precision_recall_curve, roc_curve

from evalsheet.arrays import log_odds, sigmoid

DOMAINS = {"general": 1, "medical_screening": 2, "spam_filter": 0.5}


@dataclass(frozen=True)
class Binary:
    """A calibrated model whose classes' evidence is normal, `separation` deviations apart."""

    positives: int
    prevalence: float
    separation: float

    @classmethod
    def sound(cls, random):
        """A rarer class gets a stronger model, or accuracy would rightly be said to hide F1."""
        prevalence, least = random.choice([(0.5, 1.8), (0.4, 2), (0.3, 2.4), (0.2, 3), (0.1, 3.8)])
        positives = random.choice([50, 100, 300, 1000])
        return cls(int(positives), prevalence, least + random.uniform(0, 0.8))

    @classmethod
    def tunable(cls, random):
        """ROC AUC from 0.76 to 0.99."""
        positives, prevalence = random.choice([100, 100, 300, 1000]), random.choice([0.5, 0.3, 0.1])
        return cls(int(positives), prevalence, random.uniform(1, 3.3))

    def draw(self, random):
        rows = round(self.positives / self.prevalence)
        truth = random.permutation(np.arange(rows) < self.positives).astype(int)
        return {"y_true": truth, "y_score": self.score(truth, random.normal(size=rows))}

    def score(self, truth, noise):
        evidence = self.separation * (noise + self.separation * (truth - 0.5))
        return sigmoid(evidence + log_odds(np.array(self.prevalence)))


def optimum(rows, beta):
    """The threshold with the best F score or, without a beta, the best Youden's index."""
    if beta is None:
        alarms, recall, thresholds = roc_curve(rows["y_true"], rows["y_score"])
        return float(thresholds[np.argmax(recall - alarms)])
    precision, recall, thresholds = precision_recall_curve(rows["y_true"], rows["y_score"])
    scores = precision * recall / (beta**2 * precision + recall + 1e-300)
    return float(thresholds[np.argmax(scores[:-1])])


def labelled(rows, threshold):
    return rows | {"y_pred": (rows["y_score"] >= threshold).astype(int)}


def with_slices(random, rows):
    """Two columns that mean nothing: two even values, and eight uneven ones."""
    size, shares = len(next(iter(rows.values()))), 1 / np.arange(1, 9)
    site = random.choice(list("abcdefgh"), size, p=shares / shares.sum())
    return rows | {"sex": random.choice(["f", "m"], size), "site": site}


def config(test, validation=None, **keys):
    model = {"name": "model", "test": pa.table(test)}
    model |= {"validation": pa.table(validation)} if validation else {}
    return {"predictions": [model], **keys}


def sliced(random, test, validation=None, **keys):
    return config(with_slices(random, test), validation, slices=["sex", "site"], **keys)


def multiclass(random, sizes, separation):
    """Calibrated probabilities. `separation` may differ by class."""
    truth = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    evidence = random.normal(size=(len(truth), len(sizes))) + separation * np.eye(len(sizes))[truth]
    odds = np.exp(separation * evidence - np.square(separation) / 2) * sizes
    chances = odds / odds.sum(axis=1, keepdims=True)
    scores = {f"p_{k}": line for k, line in enumerate(chances.T)}
    return {"y_true": truth, "y_pred": chances.argmax(axis=1)} | scores


def multilabel(random, rows, separation):
    """Each label's own rows, and all of them as one table."""
    models = [Binary(round(rows * share), share, separation) for share in (0.5, 0.4, 0.25, 0.2)]
    labels = {f"l{k}": model.draw(random) for k, model in enumerate(models)}
    return labels, side_by_side(labels)


def side_by_side(labels):
    return {f"{key}_{label}": rows[key] for label, rows in labels.items() for key in rows}


MULTILABEL = {
    "task": "multilabel",
    "columns": {"truth": "y_true_{class}", "score": "y_score_{class}"},
}


def rivals(random, model, separations):
    """Models on the same rows, whose errors are correlated."""
    truth = model.draw(random)["y_true"]
    shared, entries = random.normal(size=len(truth)), []
    for index, separation in enumerate(separations):
        noise = 0.8 * shared + 0.6 * random.normal(size=len(truth))
        scores = replace(model, separation=separation).score(truth, noise)
        entries.append({"name": f"m{index}", "test": {"y_true": truth, "y_score": scores}})
    return entries


def paired(entries, extra=None, **keys):
    models = [own | {"test": pa.table(own["test"] | (extra or {}))} for own in entries]
    return {"predictions": models, **keys}


def multilabel_labels(random, labels, cuts):
    table = side_by_side({label: labelled(own, cuts[label]) for label, own in labels.items()})
    columns = MULTILABEL["columns"] | {"prediction": "y_pred_{class}"}
    return sliced(random, table, **MULTILABEL | {"columns": columns})


def scenario(table, title, check="sound"):
    """List a function that makes a config from a random generator."""

    def add(make):
        table[title] = check, make
        return make

    return add


def any_domain(random):
    return str(random.choice(list(DOMAINS)))

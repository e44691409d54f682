"""Small configs for the checks' tests."""

import numpy as np
import pyarrow as pa

import evalsheet


def counts(tp, fp, fn, tn, **keys):
    cells = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    return {"predictions": [{"name": "model", "counts": cells}], **keys}


def table(header, repeats):
    """Columns from a header such as "y_true y_pred", and how often each row occurs."""
    rows = [row for row, times in repeats.items() for _ in range(times)]
    return {
        name: np.array(own)
        for name, own in zip(header.split(), zip(*rows, strict=True), strict=True)
    }


def repeated(header, repeats, **keys):
    return {"predictions": pa.table(table(header, repeats)), **keys}


def labels(repeats, **keys):
    return repeated("y_true y_pred", repeats, **keys)


def scores(repeats, **keys):
    return repeated("y_true y_score", repeats, **keys)


def models(names, repeats, **keys):
    """Each row is the truth, then each model's label."""
    test = pa.table(table(f"y_true {names}", repeats))
    entries = [{"name": n, "test": test, "columns": {"prediction": n}} for n in names.split()]
    return {"predictions": entries, **keys}


def finding(config, check):
    """The subject's."""
    return next(own for own in evalsheet.evaluate(config).findings if own.check == check)

"""Synthetic rows, a stand-in for a cluster, and the comparison with a local run."""

import pickle
from concurrent.futures import Future

import numpy as np
import pandas as pd

import evalsheet


def binary(rows=3000, seed=0, decimals=12):
    random = np.random.default_rng(seed)
    truth = random.random(rows) < 0.3
    score = 1 / (1 + np.exp(1 - 1.5 * truth - random.normal(size=rows)))
    return pd.DataFrame(
        {
            "id": [f"row {seed}-{number}" for number in range(rows)],
            "y_true": truth.astype(int),
            "y_score": score.round(decimals),
            "w": random.integers(0, 40, rows) / 7,
            "site": np.sort(random.choice(list("abc"), rows)),  # no shard has every site
            "fold": random.integers(0, 2, rows),
        }
    )


def multiclass():
    frame, random = binary().drop(columns="y_score"), np.random.default_rng(1)
    truth = np.sort(random.integers(0, 3, len(frame)))  # no shard has every class
    odds = np.exp(random.normal(size=(len(frame), 3)) + np.eye(3)[truth])
    frame[["p_x", "p_y", "p_z"]] = odds / odds.sum(axis=1, keepdims=True)
    return frame.assign(y_true=np.array(list("xyz"))[truth])


def write_shards(frame, folder, number):
    folder.mkdir(exist_ok=True)
    for at, rows in enumerate(np.array_split(np.arange(len(frame)), number)):
        frame.iloc[rows].to_csv(folder / f"{at}.csv", index=False)
    return str(folder)


def assert_same(ours, local):
    one, other = (evaluation.to_frame().astype({"slice": str}) for evaluation in (ours, local))
    ends, other_ends = (np.array([f.pop("low"), f.pop("high")], float) for f in (one, other))
    pd.testing.assert_frame_equal(one, other, rtol=1e-11, atol=1e-13)
    assert not np.any(np.abs(ends - other_ends) > 0.05 * np.diff(other_ends, axis=0) + 1e-12)
    assert ours.thresholds == local.thresholds
    assert ours.notes == local.notes
    assert ours.models[0].accounts == local.models[0].accounts
    assert ours.models[0].slices == local.models[0].slices
    assert [(f.check, f.status) for f in ours.findings] == [
        (f.check, f.status) for f in local.findings
    ]


def both_ways(client, **config):
    ours = evalsheet.evaluate(config, client=client)
    assert_same(ours, evalsheet.evaluate(config))
    return ours


class Inline:
    """A client that runs each task at once, and fails one that changes its inputs."""

    def __init__(self):
        self.tasks = 0

    def nthreads(self):
        return {"here": 2}

    def run(self, *_, **__):
        return {}

    def submit(self, task, *futures, key):
        inputs, future = [future.result() for future in futures], Future()
        before = pickle.dumps(inputs)
        future.set_result(task(*inputs))
        assert pickle.dumps(inputs) == before, f"{key} changed its inputs"
        self.tasks += 1
        return future

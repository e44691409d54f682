"""Runs on real worker processes, on loopback, against local runs and scikit-learn."""

import logging
import os
import pickle
import signal
import socket
import sys
from concurrent.futures import Future

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import evalsheet
from evalsheet import EvalsheetError
from evalsheet.config import load_config
from evalsheet.inputs.sources import Source
from evalsheet.pipeline import cluster
from evalsheet.pipeline.cluster import ids, summary
from evalsheet.pipeline.cluster.shards import _read
from evalsheet.pipeline.cluster.workers import Held, Workers

distributed = pytest.importorskip("distributed")
LOOPBACK = {"host": "127.0.0.1", "silence_logs": logging.CRITICAL, "dashboard_address": None}
LOOPBACK["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as local,
        cluster.connect(local.scheduler_address) as connected,
    ):
        yield connected


@pytest.fixture
def short_bands(monkeypatch):
    """Make small inputs take the path of large ones: many bands, buckets and stages."""
    monkeypatch.setattr(summary, "BAND_SCORES", 500)
    monkeypatch.setattr(summary, "BUCKET_SCORES", 3000)
    monkeypatch.setattr(ids, "BUCKET_IDS", 1000)
    monkeypatch.setattr("evalsheet.pipeline.cluster.workers.FAN", 3)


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


@pytest.fixture
def shards(tmp_path):
    def write_shards(frame, name="test", number=4):
        (folder := tmp_path / name).mkdir()
        for at, rows in enumerate(np.array_split(np.arange(len(frame)), number)):
            frame.iloc[rows].to_csv(folder / f"{at}.csv", index=False)
        return str(folder)

    return write_shards


def assert_same(ours, local):
    one, other = (
        evaluation.to_frame().astype({"slice": str}).drop(columns=["low", "high", "method"])
        for evaluation in (ours, local)
    )
    pd.testing.assert_frame_equal(one, other, rtol=1e-11, atol=1e-13)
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


@pytest.mark.parametrize("decimals", [1, 12])
def test_weighted_rankings_are_exact_across_bands(client, shards, short_bands, decimals):
    frame = binary(decimals=decimals)
    ours = both_ways(
        client,
        predictions=[{"test": shards(frame), "validation": shards(binary(seed=1), "tuning", 2)}],
        columns={"weight": "w", "fold": "fold"},
        slices=["site"],
        threshold="tune",
    )
    references = {"roc_auc": roc_auc_score, "average_precision": average_precision_score}
    for name, reference in references.items():
        expected = reference(frame.y_true, frame.y_score, sample_weight=frame.w)
        assert ours.metric(name).value == pytest.approx(expected, rel=1e-12)


def test_tuning_on_the_test_rows(client, shards, short_bands):
    both_ways(client, predictions=shards(binary()), threshold="tune", tuning={"split": "test"})


def test_multiclass(client, shards, short_bands):
    columns = {"score": "p_{class}", "weight": "w"}
    both_ways(client, predictions=shards(multiclass()), columns=columns, slices=["site"])


def test_labels_alone(client, shards):
    frame = binary().eval("y_pred = y_score > 0.4")[["y_true", "y_pred", "site"]]
    both_ways(client, predictions=shards(frame), slices=["site"])


def test_dropped_rows_and_an_empty_shard(client, shards, write):
    frame = binary(400)
    frame.loc[:99, "y_score"] = frame.loc[[150, 350], "id"] = None
    folder = shards(frame)
    frame[:0].to_parquet(f"{folder}/9.parquet")
    ours = both_ways(client, predictions=folder, missing="drop")
    assert ours.metric("accuracy").n == 298


def test_a_bad_cell_gives_the_local_error(client, shards):
    frame = binary(400).astype({"y_score": str})
    frame.loc[[150, 350], "y_score"] = "high"
    with pytest.raises(EvalsheetError, match=r"1\.csv, line 52, column .y_score"):
        evalsheet.evaluate(shards(frame), client=client)


@pytest.mark.parametrize("split", ["test", "validation"])
def test_ids_that_repeat_across_shards_are_refused(client, shards, short_bands, split):
    frames = {"test": binary(), "validation": binary(seed=1)}
    frames[split].loc[[1600, 2999], "id"] = list(frames[split].id[[3, 800]])
    model = {name: shards(frame, name) for name, frame in frames.items()}
    message = rf"2 rows with a repeated id, first .row .-3. at line 102 of \S*{split}/2\.csv and "
    with pytest.raises(EvalsheetError, match=message):
        evalsheet.evaluate({"predictions": [model]}, client=client)


def tuning_finding(evaluation):
    return next(finding for finding in evaluation.findings if finding.check == "test-set-tuning")


@pytest.fixture
def rescored(shards):
    """Validation rows of which 300 are test rows with other scores: only their ids tell."""
    test = binary(1000)
    validation = pd.concat([binary(500, seed=1), test[200:500].eval("y_score = y_score ** 2")])
    shuffled = validation.sample(frac=1, random_state=0)
    return [{"test": shards(test), "validation": shards(shuffled, "tuning"), "threshold": "tune"}]


def test_ids_shared_with_the_validation_rows_are_flagged(client, rescored):
    assert "share 300 ids" in tuning_finding(both_ways(client, predictions=rescored)).message


def test_many_shared_ids_are_sampled_and_the_report_says_so(client, rescored, monkeypatch):
    monkeypatch.setattr(ids, "MOST_SHARED", 100)
    ours = evalsheet.evaluate({"predictions": rescored}, client=client)
    assert tuning_finding(ours).status == "flagged"
    assert any(note.startswith("300 ids are in both") for note in ours.notes)


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ({"task": "multilabel"}, "the multilabel task"),
        ({"domain": "ner"}, "the spans task"),
        ({"predictions": ["a.csv", "b.csv"]}, "several models"),
        ({"predictions": [{"name": "a", "counts": dict(tp=1, fp=1, fn=1, tn=1)}]}, "`counts`"),  # noqa: C408
        ({"predictions": binary(10)}, "a DataFrame"),
        ({"truth": "truth.csv"}, "a separate `truth` file"),
        ({"columns": {"group": "site"}}, "`columns.group`"),
        ({"repeated_ids": "drop"}, "`repeated_ids: drop`"),
    ],
)
def test_other_features_are_refused_by_name(client, keys, name):
    with pytest.raises(EvalsheetError, match=f"cluster does not support {name}"):
        cluster.run_on_cluster(load_config({"predictions": "a.csv"} | keys), client, print)


class Inline:
    """A client that runs each task at once, and fails one that changes its inputs."""

    def __init__(self):
        self.tasks = 0

    def nthreads(self):
        return {"here": 2}

    def run(self, *_, **__):
        return {}

    def submit(self, task, *futures, pure):
        inputs, future = [future.result() for future in futures], Future()
        before = pickle.dumps(inputs)
        future.set_result(task(*inputs))
        assert pickle.dumps(inputs) == before, f"{task.__name__} changed its inputs"
        self.tasks += 1
        return future


def test_every_task_can_be_run_again(rescored, short_bands):
    both_ways(Inline(), predictions=rescored, columns={"weight": "w"}, slices=["site"])


def test_slices_add_no_tasks(shards):
    folder, plain, sliced = shards(binary().eval("cell = index % 200")), Inline(), Inline()
    evalsheet.evaluate(folder, client=plain, slices=["fold"])
    evalsheet.evaluate(folder, client=sliced, slices=["cell"], min_slice_rows=100)
    assert sliced.tasks == plain.tasks


def test_an_exchange_delivers_in_order_with_far_fewer_tasks_than_pairs(monkeypatch):
    monkeypatch.setattr("evalsheet.pipeline.cluster.workers.FAN", 4)
    workers, buckets = Workers(Inline()), range(61)
    loads = [workers.submit(lambda s=shard: {b: [s] for b in buckets}) for shard in range(64)]
    delivered = workers.fetch(workers.exchange(loads, buckets))
    assert delivered == [{bucket: list(range(64))} for bucket in buckets]
    assert workers.client.tasks < 61 * 64 / 3


def test_dask_sees_the_size_of_the_arrays_in_a_result():
    from dask.sizeof import sizeof

    assert sizeof(Held({"nested": [np.zeros(10_000)]})) == pytest.approx(80_000, rel=0.01)


@pytest.mark.parametrize("form", ["csv", "json"])
def test_the_client_gets_a_small_share_of_the_data(tmp_path, monkeypatch, form):
    frame = binary(20_000, decimals=2)
    save = frame.to_csv if form == "csv" else lambda path: frame.to_json(path, orient="records")
    save(path := tmp_path / f"test.{form}")
    fetch, sizes = Workers.fetch, []

    def measured(self, futures):
        sizes.extend(future.result().size for future in futures)
        return fetch(self, futures)

    monkeypatch.setattr(Workers, "fetch", measured)
    evalsheet.evaluate(path, client=Inline())
    assert 0 < sum(sizes) < len(frame)  # under a byte for each row


def test_a_worker_must_find_the_clients_file(write):
    path = write("test.csv", "y_true,y_pred\n1,1\n")
    for source, found in ((path, "another file"), (path.with_name("gone.csv"), "no file")):
        with pytest.raises(EvalsheetError, match=f"a worker finds {found}"):
            _read(Source("test.csv", source), 999, None, None)


def test_a_worker_with_another_version_is_refused(shards, monkeypatch):
    monkeypatch.setattr(Inline, "run", lambda *_, **__: {"old": "0.0.0"})
    with pytest.raises(EvalsheetError, match=r"The worker old has evalsheet 0\.0\.0"):
        evalsheet.evaluate(shards(binary(40)), client=Inline())


def test_connecting_without_dask(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with (
        pytest.raises(EvalsheetError, match=r'pip install "\.\[dask\]"'),
        cluster.connect("unused"),
    ):
        pass


def test_connecting_where_nothing_answers(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(EvalsheetError, match="No Dask scheduler"), cluster.connect(address):
            pass


def test_connecting_to_a_scheduler_without_workers(monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.1)
    with (
        distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty,
        pytest.raises(EvalsheetError, match="has no workers"),
        cluster.connect(empty.scheduler_address),
    ):
        pass


def test_a_worker_killed_mid_run_changes_nothing(client, shards, short_bands, monkeypatch):
    cut, killed = summary._sorted_into_bands, []

    def kill_then_cut(workers, tallied, routes):
        holder = client.who_has(tallied)[tallied[0].key][0]  # has the only copy of its rankings
        killed.append(client.run(os.getpid, workers=[holder])[holder])
        os.kill(killed[0], signal.SIGKILL)
        return cut(workers, tallied, routes)

    monkeypatch.setattr(summary, "_sorted_into_bands", kill_then_cut)
    both_ways(client, predictions=shards(binary()), columns={"weight": "w"}, slices=["site"])
    assert len(killed) == 1

"""Runs on real worker processes, on loopback, against local runs and scikit-learn."""

import logging
import os
import signal
import socket
import sys

import psutil
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import evalsheet
from evalsheet import EvalsheetError, cli
from evalsheet.pipeline import cluster
from evalsheet.pipeline.cluster import summary
from tests.pipeline.cluster.samples import assert_same, binary, both_ways, multiclass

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


def test_the_cluster_listens_on_loopback_alone(client):
    pids = [os.getpid(), *client.run(os.getpid).values()]
    sockets = [own for pid in pids for own in psutil.Process(pid).net_connections()]
    assert {own.laddr.ip for own in sockets if own.status == "LISTEN"} == {"127.0.0.1"}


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


def test_multiclass(client, shards, short_bands):
    columns = {"score": "p_{class}", "weight": "w"}
    both_ways(client, predictions=shards(multiclass()), columns=columns, slices=["site"])


def test_ids_meet_across_workers(client, rescored):
    evaluation = both_ways(client, predictions=rescored)
    assert any("share 300 ids" in finding.message for finding in evaluation.findings)


def test_a_bad_cell_gives_the_local_error(client, shards):
    frame = binary(400).astype({"y_score": str})
    frame.loc[[150, 350], "y_score"] = "high"
    with pytest.raises(EvalsheetError, match=r"1\.csv, line 52, column .y_score"):
        evalsheet.evaluate(shards(frame), client=client)


def test_the_command_from_a_folder_that_is_not_the_workers(client, shards, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    local = evalsheet.evaluate(shards(binary()))
    options = ["--scheduler", client.scheduler.address, "--format", "json"]
    monkeypatch.setattr(sys, "argv", ["evalsheet", "report", "test", *options])
    with distributed.get_task_stream(client) as tasks, pytest.raises(SystemExit, match="0"):
        cli.main()
    assert tasks.data
    assert_same(evalsheet.Evaluation.load("report"), local)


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

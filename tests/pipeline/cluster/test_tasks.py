"""The cluster's tasks, each run at once in this process."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalsheet
from evalsheet import EvalsheetError
from evalsheet.config import load_config
from evalsheet.inputs.sources import Source
from evalsheet.pipeline import cluster
from evalsheet.pipeline.cluster import ids, summary
from evalsheet.pipeline.cluster.shards import _read
from evalsheet.pipeline.cluster.workers import Held, Workers
from tests.pipeline.cluster.samples import Inline, binary, both_ways, write_shards

distributed = pytest.importorskip("distributed")


@settings(max_examples=8)
@given(
    rows=st.integers(30, 400),
    number=st.integers(1, 9),
    band=st.integers(3, 300),
    decimals=st.sampled_from([0, 1, 12]),
    weight=st.sampled_from(["w", None]),
)
def test_any_cut_into_shards_and_bands_gives_the_local_figures(
    tmp_path_factory, monkeypatch, rows, number, band, decimals, weight
):
    monkeypatch.setattr(summary, "BAND_SCORES", band)
    monkeypatch.setattr(summary, "BUCKET_SCORES", 4 * band)
    folder = write_shards(binary(rows, rows, decimals), tmp_path_factory.mktemp("test"), number)
    tuned = {"threshold": "tune", "tuning": {"split": "test"}}
    both_ways(Inline(), predictions=folder, columns={"weight": weight}, slices=["site"], **tuned)


def test_labels_alone(shards):
    frame = binary().eval("y_pred = y_score > 0.4")[["y_true", "y_pred", "site"]]
    both_ways(Inline(), predictions=shards(frame), slices=["site"])


def test_dropped_rows_and_an_empty_shard(shards):
    frame = binary(400)
    frame.loc[:99, "y_score"] = frame.loc[[150, 350], "id"] = None
    folder = shards(frame)
    frame[:0].to_parquet(f"{folder}/9.parquet")
    ours = both_ways(Inline(), predictions=folder, missing="drop")
    assert ours.metric("accuracy").n == 298


@pytest.mark.parametrize("split", ["test", "validation"])
def test_ids_that_repeat_across_shards_are_refused(shards, short_bands, split):
    frames = {"test": binary(), "validation": binary(seed=1)}
    frames[split].loc[[1600, 2999], "id"] = list(frames[split].id[[3, 800]])
    model = {name: shards(frame, name) for name, frame in frames.items()}
    message = rf"2 rows with a repeated id, first .row .-3. at line 102 of \S*{split}/2\.csv and "
    with pytest.raises(EvalsheetError, match=message):
        evalsheet.evaluate({"predictions": [model]}, client=Inline())


def tuning_finding(evaluation):
    return next(finding for finding in evaluation.findings if finding.check == "test-set-tuning")


def test_many_shared_ids_are_sampled_and_the_report_says_so(rescored, monkeypatch):
    monkeypatch.setattr(ids, "MOST_SHARED", 100)
    ours = evalsheet.evaluate({"predictions": rescored}, client=Inline())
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
def test_other_features_are_refused_by_name(keys, name):
    with pytest.raises(EvalsheetError, match=f"cluster does not support {name}"):
        cluster.run_on_cluster(load_config({"predictions": "a.csv"} | keys), Inline(), print)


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


def test_a_task_that_kills_every_worker_is_named(shards, monkeypatch):
    def submit(*_, key):
        raise distributed.KilledWorker(key, None, 3)

    monkeypatch.setattr(Inline, "submit", submit)
    with pytest.raises(EvalsheetError, match=r"the task read-\w+ died.*smaller shards"):
        evalsheet.evaluate(shards(binary(40)), client=Inline())

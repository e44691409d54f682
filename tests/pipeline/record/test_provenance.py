import hashlib
import json
import platform
import shutil
import subprocess
from datetime import UTC, datetime
from importlib.metadata import version

import pandas as pd
import pytest

import evalsheet
from evalsheet import EvalsheetError, storage
from evalsheet.config import load_config
from evalsheet.pipeline import run_pipeline

ROWS = "id,y_true,y_score,y_pred\n" + "".join(
    f"row-{n}-id,{n % 2},{(n % 2 * 30 + n) / 80},{int(n > 20)}\n" for n in range(40)
)
FRAMEWORK = "{name: Ours, edition: First, clauses: [{clause: A, asks: Gates., needs: [gates]}]}"


@pytest.fixture(autouse=True)
def rows(write, monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    return write("test.csv", ROWS)


def test_each_input_is_hashed_once_with_the_config_first(run, tmp_path):
    config = """
    predictions:
      - {name: new, test: shards, validation: validation.csv}
      - {name: old, test: test.csv, validation: validation.csv}
    audit: {frameworks: [ours.yaml, fda]}
    columns: {id: null}
    """
    files = {"shards/10.csv": ROWS, "shards/2.csv": ROWS + "\n", "validation.csv": ROWS}
    inputs = run(config, files | {"ours.yaml": FRAMEWORK}).provenance.inputs
    names = "config.yaml shards/2.csv shards/10.csv validation.csv test.csv ours.yaml".split()
    assert [file.path for file in inputs] == names
    for file in inputs:
        content = (tmp_path / file.path).read_bytes()
        assert (file.sha256, file.size) == (hashlib.sha256(content).hexdigest(), len(content))


def test_a_frame_has_no_hash(rows):
    (file,) = evalsheet.evaluate(pd.read_csv(rows)).provenance.inputs
    assert (file.path, file.sha256) == ("DataFrame", None)


def test_results_hold_no_absolute_path_and_no_row(run, tmp_path):
    config = f"""
    predictions: [{{test: {tmp_path}/te*.csv, validation: {tmp_path}/shards}}]
    truth: {tmp_path}/truth.csv
    domain: {tmp_path}/domain.yaml
    logo: {tmp_path}/logo.svg
    templates: {tmp_path}/theme
    audit: {{frameworks: [{tmp_path}/ours.yaml]}}
    """
    files = {
        "shards/1.csv": ROWS,
        "truth.csv": ROWS,
        "domain.yaml": "{name: ours, beta: 2, why: Misses cost more.}",
        "logo.svg": "<svg/>",
        "theme/extra.css": "",
        "ours.yaml": FRAMEWORK,
    }
    text = json.dumps(run(config, files).to_dict())
    assert tmp_path.name not in text
    assert "row-7-id" not in text


@pytest.mark.parametrize(
    "config",
    [
        "{predictions: test.csv, classes: {1: ill, 0: well}, positive: 1, beta: 2}",
        "{predictions: test.csv, columns: {id: null, prediction: null}, domain: spam_filter}",
        "{threshold: 0.3, predictions: [test.csv, {name: given, test: test.csv, threshold: null}]}",
        "{threshold: 0.3, predictions: [test.csv, {counts: {tp: 1, fp: 2, fn: 3, tn: 0}}]}",
        "{predictions: test.csv, slices: [y_pred], gates: [{metric: f1, min: 0, slice: y_pred}]}",
    ],
)
def test_the_stored_config_gives_the_same_results_again(run, tmp_path, config):
    first = run(config)
    again = run_pipeline(load_config(first.to_dict()["provenance"]["config"], tmp_path))
    assert again.provenance.config == first.provenance.config
    again.provenance = first.provenance
    assert storage.results_json(again) == storage.results_json(first)


def test_source_date_epoch_gives_the_same_bytes_from_any_folder(write, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    stored = set()
    for folder in ("one", "deep/other"):
        write(f"{folder}/test.csv", ROWS)
        evaluation = evalsheet.evaluate(write(f"{folder}/config.yaml", "predictions: test.csv"))
        stored.add(storage.results_json(evaluation))
    assert evaluation.provenance.created == "2023-11-14T22:13:20Z"
    assert len(stored) == 1


def test_without_it_the_time_is_now(rows):
    before = datetime.now(UTC).replace(microsecond=0)
    created = datetime.fromisoformat(evalsheet.evaluate(rows).provenance.created)
    assert before <= created <= datetime.now(UTC)


@pytest.mark.parametrize("epoch", ["yesterday", "1.5", "1" + "0" * 30])
def test_an_epoch_that_is_no_time_is_refused(rows, monkeypatch, epoch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", epoch)
    with pytest.raises(EvalsheetError, match="SOURCE_DATE_EPOCH"):
        evalsheet.evaluate(rows)


def test_the_versions_are_those_installed(rows):
    versions = evalsheet.evaluate(rows).provenance.versions
    assert versions.pop("python") == platform.python_version()
    assert {"evalsheet", "numpy"} <= set(versions)
    assert versions == {name: version(name) for name in versions}


@pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")
def test_the_commit_is_that_of_the_configs_folder_if_it_has_one(run, tmp_path, monkeypatch):
    def git(*words):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *words]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    for name in ("GIT_DIR", "GIT_INDEX_FILE"):  # a hook sets these
        monkeypatch.delenv(name, raising=False)
    git("init", "--quiet")
    assert run("predictions: test.csv").provenance.git_commit is None
    git("commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", "Start")
    assert run("predictions: test.csv").provenance.git_commit == git("rev-parse", "HEAD")
    monkeypatch.setenv("PATH", "")
    assert run("predictions: test.csv").provenance.git_commit is None


@pytest.mark.parametrize("change", [lambda path: path.write_text(ROWS[:-9]), lambda p: p.unlink()])
def test_an_input_that_changes_during_the_run_is_refused(rows, change):
    def progress(stage):
        if stage.startswith("Comparing"):
            change(rows)

    with pytest.raises(EvalsheetError, match="changed while it was read"):
        run_pipeline(load_config(rows), progress=progress)


@pytest.mark.parametrize("key", ["logo", "templates"])
def test_a_missing_logo_or_theme_is_refused_before_any_row_is_read(rows, key):
    with pytest.raises(EvalsheetError, match=f"`{key}`: no"):
        run_pipeline(load_config(rows, **{key: "absent"}), progress=pytest.fail)

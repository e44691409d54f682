"""The command, as a process."""

import json
import os
import pty
import re
import signal
import subprocess
import sys

import pytest

import evalsheet
from evalsheet.about import EXAMPLES
from evalsheet.checks import CHECKS
from evalsheet.cli.examples import list_examples
from evalsheet.cli.explaining import explanation, overview
from evalsheet.metrics.catalogue import METRICS

ROWS = {"header": "label,predicted", "repeat": {"spam,spam": 8, "spam,ham": 2, "ham,ham": 10}}


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_demo(command, tmp_path):
    done = command("demo")
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(r"F2 +0\.\d{3}  0\.\d{3}–0\.\d{3}", done.stdout)
    assert sorted(files_in(tmp_path / "report")) == ["report.html", "results.json"]


def test_a_failed_run_still_writes_its_report(command, tmp_path):
    done = command("demo", "test-tuned", "--format", "json")
    assert done.returncode == 1
    assert "[test-set-tuning]" in done.stdout
    assert (tmp_path / "report/results.json").is_file()


def test_a_file_needs_no_config(command, write, tmp_path):
    write("mail.csv", ROWS)
    done = command(
        "report", "mail.csv", "--positive", "spam", "--domain", "spam_filter", "-f", "json"
    )
    assert "truth: label" in done.stdout
    assert re.search(r"F0.5 +0.952", done.stdout)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["report", "absent.yaml"], "absent.yaml"),
        (["report", "mail.csv"], "positive"),
        (["report", "mail.csv", "--format", "pfd"], "No format “pfd”"),
        (["report", "mail.csv", "--positive", "spam", "--out", "mail.csv"], "Could not write"),
        (["render", "mail.csv"], "not valid JSON"),
        (["demo", "irs"], "Did you mean “iris”"),
        (["verify", "."], "no manifest.json"),
    ],
)
def test_bad_input_exits_2_and_leaves_nothing(arguments, words, command, write, tmp_path):
    write("mail.csv", ROWS)
    done = command(*arguments)
    assert done.returncode == 2
    assert words in done.stderr
    assert "Traceback" not in done.stderr
    assert os.listdir(tmp_path) == ["mail.csv"]


def test_init_writes_a_config_that_runs_and_never_overwrites(command, write, tmp_path):
    write("data/run.csv", "y_true,y_score\n1,0.9\n0,0.2\n")
    assert command("init", "data/run.csv").returncode == 0
    assert evalsheet.evaluate(tmp_path / "data/run.yaml").metric().value == 1
    write("data/run.yaml", "mine")
    assert command("init", "data/run.csv").returncode == 2
    assert (tmp_path / "data/run.yaml").read_text() == "mine"


def test_two_runs_and_a_later_render_give_the_same_bytes(command, tmp_path):
    every = ["--format", "html,json,pdf,csv,markdown,junit,card,audit"]
    for out, seed in {"one": "1", "two": "2"}.items():
        fixed = os.environ | {"SOURCE_DATE_EPOCH": "1800000000", "PYTHONHASHSEED": seed}
        command("demo", "digit-nine", "--out", out, *every, env=fixed, check=True)
    command("render", "one/results.json", "--out", "three", check=True)
    first = files_in(tmp_path / "one")
    assert len(first) == 12
    for other in ("two", "three"):
        assert [
            name for name, data in files_in(tmp_path / other).items() if first[name] != data
        ] == []

    inputs = ["--inputs", EXAMPLES / "digit-nine"]
    assert command("verify", "three", *inputs).returncode == 0
    results = json.loads(first["results.json"])
    results["metrics"][0]["value"] += 0.001
    (tmp_path / "three/results.json").write_text(json.dumps(results))
    done = command("verify", "three", *inputs)
    assert done.returncode == 1
    assert "recomputed as" in " ".join(done.stdout.split())


def test_labels_cannot_steer_a_runner_or_a_terminal(command, write):
    label = "::error::x ##[group]\x1b[2J"
    write("a.csv", f'y_true,y_pred\n"{label}",b\nb,b\n')
    write("a.yaml", json.dumps({"predictions": "a.csv", "positive": "b", "title": f"\n{label}"}))
    for done in (
        command("report", "a.yaml", "-f", "json"),
        command("report", "a.csv", "-f", "json"),
    ):
        assert "error::x" in done.stdout + done.stderr
        assert not re.search(r"^\s*::|##\[|\x1b", done.stdout + done.stderr, re.MULTILINE)


def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing(tmp_path):
    os.mkfifo(tmp_path / "never.yaml")
    screen, terminal = pty.openpty()
    line = [sys.executable, "-m", "evalsheet", "report", "never.yaml"]
    options = {"env": os.environ | {"TERM": "xterm"}, "start_new_session": True}
    with subprocess.Popen(line, cwd=tmp_path, stderr=terminal, **options) as process:
        os.close(terminal)
        shown = b""
        while b"Starting" not in shown:
            shown += os.read(screen, 1000)
        os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 130
    assert os.listdir(tmp_path) == ["never.yaml"]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "numpy|pydantic|rich"),
        (["demo"], "pandas|scipy|sklearn|weasyprint"),
        (["demo", "sepsis", "--format", "json"], "pandas|scipy|sklearn|matplotlib"),
    ],
)
def test_a_run_imports_only_what_it_needs(arguments, unwanted, command):
    done = command(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, check=True)
    assert "typer" in done.stderr
    assert re.findall(rf"\| +({unwanted})$", done.stderr, re.MULTILINE) == []


def test_version(command):
    assert command("--version").stdout == f"evalsheet {evalsheet.__version__}\n"


def test_everything_listed_can_be_explained():
    names = re.findall(r"(?m)^  (\S+)", overview())
    assert {*CHECKS, *METRICS, "fraud"} <= set(names)
    assert all(explanation(name).startswith(name) for name in names)
    with pytest.raises(evalsheet.EvalsheetError, match="Did you mean “recall”"):
        explanation("recal")


def test_the_examples_describe_themselves():
    assert re.search("iris +Two models on three classes", list_examples())


def test_neither_a_closed_pipe_nor_an_old_console_changes_the_status(command, tmp_path):
    line = [sys.executable, "-m", "evalsheet", "demo", "--format", "json"]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0
    assert command(*line[3:], env=os.environ | {"PYTHONIOENCODING": "latin-1"}).returncode == 0

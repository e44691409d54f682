"""action.yml, linted, and with its shell steps run as a runner would run them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.github.server import TOKEN, serving

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
CONFIG = """
predictions: [{name: screen, counts: {tp: 80, fp: 5, fn: 20, tn: 895}}]
gates: [{metric: recall, min: %s}]
"""


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_passes_the_recipe_and_the_actions_own_steps(tmp_path, write):
    recipe = (ROOT / "docs/recipes/github.yml").read_text()
    assert "OWNER/evalsheet@main" in recipe
    write(".github/workflows/recipe.yml", recipe.replace("OWNER/evalsheet@main", "./"))
    # It reads only an action's inputs and outputs, so the steps go in as a workflow too.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: output["value"] for name, output in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": list(STEPS.values())}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    write(".github/workflows/steps.yml", yaml.safe_dump(workflow))
    shutil.copy(ROOT / "action.yml", tmp_path)
    (tmp_path / ".git").mkdir()
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr, done.returncode) == ("", "", 0)


def test_no_expression_is_pasted_into_a_script_and_other_actions_are_pinned():
    for step in STEPS.values():
        assert "${{" not in step.get("run", "")
        assert "run" in step or re.search("@[0-9a-f]{40}$", step["uses"])


@pytest.fixture
def github():
    with serving() as server:
        yield server


@pytest.fixture
def job(tmp_path, write, github):
    """Run the steps after the installation, for which this environment stands in."""
    program = write(
        "temp/evalsheet/bin/evalsheet", f'#!/bin/sh\nexec "{sys.executable}" -m evalsheet "$@"\n'
    )
    program.chmod(0o755)

    def run_job(config, pull_request="7", **inputs):
        write("evalsheet.yaml", config)
        inputs = {"formats": "junit", "token": TOKEN} | inputs
        context = {"github.event.pull_request.number": pull_request} | {
            f"inputs.{name}": inputs.get(name, own["default"])
            for name, own in ACTION["inputs"].items()
        }
        page, log = write("temp/summary", ""), ""
        shared = {k: v for k, v in os.environ.items() if not k.startswith(("GITHUB_", "GH_"))}
        shared |= github.environment() | {"RUNNER_TEMP": tmp_path / "temp"}
        del shared["GITHUB_TOKEN"]
        for name in ("report", "comment", "gate"):
            step, output = STEPS[name], write("temp/output", "")
            own = {key: context[text.strip("${ }")] for key, text in step["env"].items()}
            done = subprocess.run(
                ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                env=shared | own | {"GITHUB_OUTPUT": output, "GITHUB_STEP_SUMMARY": page},
                cwd=tmp_path,
                capture_output=True,
                text=True,
            )
            log += done.stdout + done.stderr
            if done.returncode:
                break
            for key, value in (line.split("=", 1) for line in output.read_text().splitlines()):
                context[f"steps.{name}.outputs.{key}"] = value
        assert TOKEN not in log
        failed = name if done.returncode else None
        return SimpleNamespace(failed=failed, log=log, page=page.read_text())

    run_job.program = program
    return run_job


def test_a_failed_gate_fails_the_job_after_the_comment_and_a_fix_updates_it(job, github, tmp_path):
    options = {"out": "my report", "key": "gpu, large"}
    assert job(CONFIG % 0.9, **options).failed == "gate"
    assert "at least 0.9" in github.comments[0]["body"]
    assert (tmp_path / "my report/junit.xml").is_file()
    assert job(CONFIG % 0.7, **options).failed is None
    (comment,) = github.comments
    assert "at least 0.9" not in comment["body"]


@pytest.mark.parametrize("options", [{"pull_request": ""}, {"comment": "false", "formats": ""}])
def test_without_a_comment_the_summary_goes_to_the_jobs_page(job, github, tmp_path, options):
    done = job(CONFIG % 0.7, **options)
    assert (done.failed, github.requests) == (None, [])
    assert done.page == (tmp_path / "report/summary.md").read_text()


def test_a_forks_token_gives_one_summary_on_the_jobs_page(job, github):
    github.can_write = False
    done = job(CONFIG % 0.7)
    assert (done.failed, done.page.count("<!-- evalsheet:")) == (None, 1)


def test_a_comment_that_cannot_be_posted_is_only_a_warning(job):
    done = job(CONFIG % 0.7, token="expired")
    assert (done.failed, done.page.count("<!-- evalsheet:")) == (None, 1)
    assert "::warning" in done.log


def test_bad_input_fails_the_job_at_once(job, github):
    done = job("predictions: absent.csv")
    assert (done.failed, github.requests) == ("report", [])
    assert "absent.csv" in done.log


def test_a_crash_is_not_taken_for_a_failed_gate_with_an_older_summary(job, github, write):
    write("report/summary.md", "<!-- evalsheet:00 -->\nPassed\n")
    job.program.write_text("#!/bin/sh\nexit 1\n")
    assert (job(CONFIG % 0.7).failed, github.requests) == ("report", [])


def test_the_manual_names_every_input_and_output():
    manual = (ROOT / "docs/ci.md").read_text()
    assert [
        name for name in ACTION["inputs"] | ACTION["outputs"] if f"`{name}`" not in manual
    ] == []

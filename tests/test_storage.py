"""What a released version stored must keep opening. Never regenerate a folder in tests/stored/."""

import json
from pathlib import Path

import pytest

from evalsheet import EvalsheetError, Evaluation
from evalsheet.verify import verify

FOLDERS = sorted(Path(__file__).with_name("stored").glob("*/report"))


def holds(loaded, stored):
    """Whether nothing stored was lost. Later versions may add fields."""
    if isinstance(stored, dict):
        return all(key in loaded and holds(loaded[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(loaded) == len(stored) and all(map(holds, loaded, stored))
    return loaded == stored


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.parent.name)
def test_a_stored_audit_opens_whole_renders_and_verifies(folder, tmp_path):
    evaluation = Evaluation.load(folder)
    assert holds(evaluation.to_dict(), json.loads((folder / "results.json").read_bytes()))
    report, *_ = evaluation.save(tmp_path, ["html", "markdown", "card", "junit", "csv"])
    assert f"{evaluation.metric().value:.3f}" in report.read_text("utf-8")
    assert verify(folder).mismatches == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"models": []}, "no model"),
        ({"schema_version": 99}, "newer evalsheet"),
        ({"metrics": [{}]}, "metrics.0.model"),
    ],
)
def test_other_files_are_refused(change, message, write):
    stored = json.loads((FOLDERS[0] / "results.json").read_bytes())
    with pytest.raises(EvalsheetError, match=message):
        Evaluation.load(write("results.json", json.dumps(stored | change)))

"""Small inputs with known answers, from tests/cases/, run as `evalsheet report` runs them."""

import json
import sys
from pathlib import Path

import pytest
import yaml

from evalsheet.cli import main

FIGURES = ("value", "low", "high", "p_value")
CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.yaml"))
    for case in yaml.safe_load(path.read_text("utf-8"))
]


def selected(rows, wanted):
    keys = {"label": None, "slice": None} | wanted
    keys = {key: value for key, value in keys.items() if key not in (*FIGURES, "tol")}
    return [
        row
        for row in rows
        if all(row.get(key) == value for key, value in keys.items())
        and ("average" in wanted or row.get("average") in (None, "binary"))
    ]


def check_row(row, wanted):
    for key in wanted.keys() & FIGURES:
        if isinstance(wanted[key], list):
            assert wanted[key][0] <= row[key] <= wanted[key][1], (key, row)
        else:
            assert row[key] == pytest.approx(wanted[key], abs=wanted.get("tol", 1e-6)), (key, row)


def check_results(results, expect):
    for key, wanted in expect.get("report", {}).items():
        assert results[key] == wanted
    for table in ("metrics", "differences", "thresholds"):
        for wanted in expect.get(table, []):
            [row] = selected(results[table], wanted)
            check_row(row, wanted)
    for check, wanted in expect.get("findings", {}).items():
        seen = {finding["status"] for finding in results["findings"] if finding["check"] == check}
        assert (seen and "flagged" not in seen) if wanted == "quiet" else wanted in seen


@pytest.mark.parametrize("case", CASES)
def test_case(case, write, tmp_path, monkeypatch, capsys):
    for name, content in case.get("files", {}).items():
        write(name, content)
    write("config.yaml", case["config"])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", "evalsheet report config.yaml --format json,markdown".split())
    with pytest.raises(SystemExit) as ended:
        main()

    expect, said = case["expect"], " ".join(capsys.readouterr().err.lower().split())
    assert ended.value.code in ([expect["exit"]] if "exit" in expect else [0, 1]), said
    assert "traceback" not in said
    for words in expect.get("says", []):
        assert words.lower() in said
    if ended.value.code == 2:
        assert not Path("report").exists()
    else:
        check_results(json.loads(Path("report/results.json").read_bytes()), expect)

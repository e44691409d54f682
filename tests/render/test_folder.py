"""Writing files, and users' own templates."""

import os
from pathlib import Path

import pytest

from evalsheet import EvalsheetError
from evalsheet.storage import way_to_inputs

ROWS = "y_true,y_pred\n1,1\n0,1\n0,0\n"


def test_an_input_is_never_overwritten(run, tmp_path):
    evaluation = run("predictions: metrics.csv", {"metrics.csv": ROWS})
    with pytest.raises(EvalsheetError, match="is an input"):
        evaluation.save(tmp_path, ["json", "csv"])
    assert sorted(os.listdir(tmp_path)) == ["config.yaml", "metrics.csv"]
    assert (tmp_path / "metrics.csv").read_text() == ROWS


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_folder_as_it_was(fault, run, write, tmp_path, monkeypatch):
    evaluation, old = run("predictions: a.csv", {"a.csv": ROWS}), write("out/metrics.csv", "old")
    real_write = Path.write_bytes

    def failing_write(path, content):
        real_write(path, content[:5])
        if "results" in path.name:
            raise fault

    monkeypatch.setattr(Path, "write_bytes", failing_write)
    with pytest.raises((EvalsheetError, KeyboardInterrupt)):
        evaluation.save(tmp_path / "out", ["csv", "json"])
    assert os.listdir(old.parent) == ["metrics.csv"]
    assert old.read_text() == "old"


def page(run, tmp_path, templates, keys=""):
    files = {f"own/{name}": text for name, text in templates.items()}
    evaluation = run(f"predictions: a.csv\ntemplates: own\n{keys}", files | {"a.csv": ROWS})
    return evaluation.save(tmp_path / "out", ["html"])[0].read_text("utf-8")


def test_a_folder_overrides_any_section_or_the_stylesheet(run, write, tmp_path):
    write("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    templates = {
        "sections/methods.html": "<h2>Our way</h2>Recall is {{ metric('recall').value | figure }}",
        "sections/provenance.html": "",
        "custom.css": ":root { --accent: purple }",
    }
    html = page(run, tmp_path, templates, "logo: logo.svg\ntitle: A & B")
    assert '<a href="#methods">Our way</a>' in html
    assert "Recall is 1.000" in html
    assert "Provenance" not in html
    assert "--accent: purple" in html
    assert "<h1>A &amp; B</h1>" in html
    assert 'class="logo" src="data:image/svg+xml' in html


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n{% if %}", "sections/data.html, line 2"),
        ("{{ nothing }}", "'nothing' is undefined"),
        ("{{ tables('clases') }}", "Did you mean “classes”"),
        ("{{ metric.__func__.__globals__ }}", "unsafe"),
    ],
)
def test_a_faulty_template_is_named(text, message, run, tmp_path):
    with pytest.raises(EvalsheetError, match=message):
        page(run, tmp_path, {"sections/data.html": text})


def test_the_manifest_gives_away_no_absolute_path():
    assert way_to_inputs(Path("/home/me/run/report"), Path("/home/me/run")) == ".."
    assert way_to_inputs(Path("/srv/audits"), Path("/home/me/run")) is None

import json
import shutil

import pytest

import evalsheet
from evalsheet import EvalsheetError
from evalsheet.verify import verify
from tests.verify.folders import audit, store, table

SHARDS = "predictions: shards/part-*.csv"


@pytest.fixture
def report(project):
    return audit(project, SHARDS)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def test_a_whole_audit_verifies_until_its_pdf_changes(write, tmp_path):
    config = write("config.yaml", "predictions: [{counts: {tp: 44, fp: 1, fn: 7, tn: 168}}]")
    evalsheet.evaluate(config).save(tmp_path / "out", ["audit", "csv"])
    found = verify(tmp_path / "out")
    assert found.mismatches == []
    assert found.confirmed[0].endswith("audit.pdf, metrics.csv and results.json.")
    with (tmp_path / "out/audit.pdf").open("ab") as pdf:
        pdf.write(b"\n")
    (tmp_path / "out/metrics.csv").unlink()
    changed, missing = verify(tmp_path / "out").mismatches
    assert changed.startswith("The output audit.pdf has changed")
    assert missing.startswith("The output metrics.csv is missing")


def test_it_works_after_the_folder_and_its_inputs_moved_together(project, report):
    found = verify(project.rename(project.with_name("moved [2]")) / "report")
    assert found.mismatches == []
    assert "3 inputs is as recorded: config.yaml, shards/part-1.csv and" in found.confirmed[1]


def test_a_folder_that_moved_alone_is_told_where_its_inputs_are(project, report, tmp_path):
    moved = report.rename(tmp_path / "archive")
    with pytest.raises(EvalsheetError, match=r"none of its inputs, such as config\.yaml.*--inputs"):
        verify(moved)
    assert verify(moved, inputs=project).mismatches == []


def test_a_changed_row_is_named_before_the_figures_that_it_moves(project, report):
    edit(project / "shards/part-2.csv", "1-60,1,", "1-60,0,")
    file, figure, *rest = verify(report).mismatches
    assert file.startswith("The input shards/part-2.csv has changed")
    assert "stored as" in figure
    assert len(rest) == 20


def test_a_change_that_moves_no_figure_is_named_alone(project, report):
    edit(project / "config.yaml", "predictions", "# a remark\npredictions")
    (only,) = verify(report).mismatches
    assert only.startswith("The input config.yaml has changed")


def test_a_shard_that_was_added_or_removed_is_named(project, report):
    table(7).to_csv(project / "shards/part-3.csv", index=False)
    assert verify(report).mismatches[0].startswith("The file shards/part-3.csv was added")
    (project / "shards/part-1.csv").unlink()
    assert verify(report).mismatches[0].startswith("The input shards/part-1.csv is missing")


def test_an_input_that_no_longer_reads_is_a_mismatch_and_no_crash(project, report):
    (project / "shards/part-1.csv").write_bytes(b"\x00\xff")
    file, figures = verify(report).mismatches
    assert file.startswith("The input shards/part-1.csv has changed")
    assert figures.startswith("The figures could not be recomputed.")


def test_an_edited_figure_is_named_with_its_file(report):
    results = json.loads((report / "results.json").read_text())
    results["metrics"][0]["value"] = 0.999
    (report / "results.json").write_text(json.dumps(results))
    file, figure = verify(report).mismatches
    assert file.startswith("The output results.json has changed")
    assert results["metrics"][0]["metric"] in figure
    assert "stored as 0.999" in figure


@pytest.mark.parametrize("content", ["", "[]", '{"title": 1}'])
def test_broken_results_are_a_mismatch(report, content):
    (report / "results.json").write_text(content)
    assert len(verify(report).mismatches) == 2


@pytest.mark.parametrize(
    ("part", "complaint"),
    [("outputs", "has no hash of results.json"), ("inputs", "record different inputs")],
)
def test_an_emptied_manifest_does_not_verify(report, part, complaint):
    manifest = json.loads((report / "manifest.json").read_text())
    (report / "manifest.json").write_text(json.dumps(manifest | {part: []}))
    assert complaint in verify(report).mismatches[0]


def test_other_files_in_the_folder_are_not_vouched_for(report):
    shutil.copy(report / "results.json", report / "older.json")
    found = verify(report)
    assert found.mismatches == []
    assert found.not_checked[0] == "The manifest does not list older.json."


def test_rows_from_memory_are_said_to_be_unchecked(tmp_path):
    found = verify(store(evalsheet.evaluate({"predictions": table(1)}), tmp_path))
    assert found.mismatches == []
    assert "No figure was recomputed" in found.not_checked[-1]


def test_what_is_no_audit_folder_is_refused(report, tmp_path):
    with pytest.raises(EvalsheetError, match="--format audit"):
        verify(tmp_path)
    with pytest.raises(EvalsheetError, match="no such folder"):
        verify(report, inputs=tmp_path / "absent")
    (report / "manifest.json").write_text("{")
    with pytest.raises(EvalsheetError, match="not valid JSON"):
        verify(report)

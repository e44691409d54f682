"""The text formats, each read back by an independent parser."""

import csv
import re
from xml.etree import ElementTree

import pytest
from huggingface_hub import ModelCard
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import evalsheet
from evalsheet.render.escaping import for_markdown
from tests.render.samples import EXAMPLE_NAMES, HARD, sample, scored

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TEXT_FORMATS = ["html", "json", "csv", "markdown", "junit", "card"]


def saved(evaluation, folder, form):
    return evaluation.save(folder, [form])[0].read_text("utf-8")


def inline_kinds(markdown):
    return {child.type for token in GITHUB.parse(markdown) for child in token.children or []}


@pytest.mark.filterwarnings("ignore:No font")
@pytest.mark.parametrize("name", [*EXAMPLE_NAMES, *HARD])
def test_every_sample_renders_small_and_without_this_machine(name, tmp_path):
    evaluation = sample(name)
    for path in evaluation.save(tmp_path, TEXT_FORMATS):
        text = re.sub(r"base64,[\w+/]+", "", path.read_text("utf-8"))
        assert str(evaluation.folder) + "/" not in text
        assert not re.search(r"\b(nan|inf|None(?!:))\b", text), path.name
    assert (tmp_path / "report.html").stat().st_size < 500_000


@given(st.text(st.sampled_from([*"\\`*_{}[]()<>#+-.!|~$&;:/ \nab1"])))
def test_any_text_stays_text_in_markdown(text):
    [cell] = [t for t in GITHUB.parse(f"|h|\n|-|\n| {for_markdown(text)} |") if t.children][1:] or [
        None
    ]
    shown = "".join(child.content for child in cell.children) if cell else ""
    assert shown == " ".join(text.split())
    assert inline_kinds(f"x {for_markdown(text)}") == {"text"}


def test_the_summary_leads_with_what_decides_a_pull_request(tmp_path):
    lines = saved(sample("awkward"), tmp_path, "markdown").splitlines()
    top = "\n".join(lines[:15])
    assert re.fullmatch(r"<!-- evalsheet:[0-9a-f]+ -->", lines[0])
    assert all(words in top for words in ("❌ Failed", "changes by", "Failed gate", "And "))
    assert lines[15].startswith("<details>")


def test_labels_cannot_act_in_a_comment(tmp_path):
    text = saved(sample("awkward"), tmp_path, "markdown")
    assert inline_kinds(text) <= {"text", "strong_open", "strong_close", "softbreak"}
    assert not re.search(r"@\w|#\d|www\.|##\[|^\s*::", text, re.MULTILINE)


def test_the_summary_fits_in_a_comment(tmp_path):
    labels = [f"{number}{'<' * 70}" for number in range(40)]
    gates = [{"metric": "recall", "label": label, "min": 1} for label in labels] * 8
    text = saved(scored(labels, gates=gates), tmp_path, "markdown")
    assert len(text) < 65_536
    assert text.count("<details>") == text.count("</details>")
    assert "of 320 gates failed" in text


@pytest.mark.parametrize("name", ["awkward", "test-tuned", "sepsis"])
def test_junit_fails_exactly_when_the_run_does(name, tmp_path):
    evaluation = sample(name)
    root = ElementTree.fromstring(saved(evaluation, tmp_path, "junit"))
    assert (root.find(".//failure") is None) == evaluation.passed
    for suite in (root, *root):
        assert int(suite.get("tests")) == len(suite.findall(".//testcase"))
        assert int(suite.get("failures")) == len(suite.findall(".//failure"))


def test_the_csv_has_every_estimate_in_full_and_no_formula(tmp_path):
    evaluation = sample("awkward")
    rows = list(csv.DictReader(saved(evaluation, tmp_path, "csv").splitlines()))
    values = [float(row["value"]) if row["value"] else None for row in rows]
    assert values == [estimate.value for estimate in evaluation.metrics]
    assert not [cell for row in rows for cell in row.values() if re.match(r"[=@+]", cell)]


def test_the_hub_reads_the_card(tmp_path):
    evaluation = sample("sepsis")
    card = ModelCard(saved(evaluation, tmp_path, "card"))
    first = card.data.eval_results[0]
    assert (first.metric_value, first.metric_name) == (evaluation.metric().value, "F2")
    assert first.metric_args["low"] == evaluation.metric().low
    assert (first.task_type, card.data.license) == ("tabular-classification", "mit")
    assert len(re.findall(r"(?m)^## ", card.text)) == 9
    pictures = re.findall(r"!\[.*\]\((.*)\)", card.text)
    assert [(tmp_path / name).is_file() for name in pictures] == [True, True]


def test_a_card_invents_nothing(run, tmp_path):
    evaluation = run("predictions: holdout.csv", {"holdout.csv": "y_true,y_pred\n1,1\n0,1\n"})
    card = ModelCard(saved(evaluation, tmp_path / "out", "card"))
    assert card.data.eval_results[0].dataset_name == "holdout"
    assert "**Uses:** *not provided*" in card.text


def test_prose_cannot_end_the_front_matter_or_add_a_heading(tmp_path):
    card = ModelCard(saved(sample("awkward"), tmp_path, "card"))
    assert card.data.eval_results
    assert len(re.findall(r"(?m)^#+ ", card.text)) == 10
    assert inline_kinds(card.text.replace("<br>", " ")).isdisjoint(
        {"html_inline", "link_open", "code_inline"}
    )


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(evalsheet.EvalsheetError, match="Did you mean “markdown”"):
        sample("iris").save(tmp_path, ["markdwn"])

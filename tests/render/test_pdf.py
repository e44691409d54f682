import builtins
import hashlib
import json
import os
import shutil
import subprocess

import pypdfium2
import pytest
import yaml

import evalsheet
from evalsheet.render.charts.fonts import missing_glyphs
from tests.render.samples import WORLD, sample, scored

MARGIN = 14 / 25.4 * 72
NO_FONT_HAS = "\U00017f00"  # Tangut


def pages_of(evaluation, folder):
    [path] = evaluation.save(folder, ["pdf"])
    return list(pypdfium2.PdfDocument(path))


def text_of(page):
    return " ".join(page.get_textpage().get_text_range().split())


def test_page_one_answers_a_reviewer(tmp_path):
    evaluation = sample("breast-cancer")
    pages = pages_of(evaluation, tmp_path)
    headline = evaluation.metric()
    expected = [
        f"{headline.value:.3f} 95% interval {headline.low:.3f}–{headline.high:.3f}",
        "Beta 2",
        "Positive class malignant",
        "tuned on validation rows",
        "Average precision",
        "Of 100 real “malignant” cases",
        "With no skill at all",
        f"Page 1 of {len(pages)}",
    ]
    assert [words for words in expected if words not in text_of(pages[0])] == []
    assert len(pages) <= 8
    assert pages[0].get_size() == pytest.approx((595, 842), abs=1)


def test_the_charts_are_drawn(tmp_path):
    page = next(p for p in pages_of(sample("iris"), tmp_path) if "ROC curve" in text_of(p))
    pixels = page.render(scale=2, rev_byteorder=True).to_numpy()[..., :3]
    for line in ((0x00, 0x72, 0xB2), (0xD5, 0x5E, 0x00), (0x00, 0x9E, 0x73)):
        assert (pixels == line).all(axis=-1).sum() > 50


@pytest.mark.parametrize("name", ["long", "long-binary", "many", "awkward"])
def test_nothing_lies_in_the_side_margins(name, tmp_path):
    pages = pages_of(sample(name), tmp_path)
    assert len(pages) <= 14
    for page in pages:
        text = page.get_textpage()
        boxes = [text.get_rect(at) for at in range(text.count_rects())]
        assert min(box[0] for box in boxes) > MARGIN
        assert max(box[2] for box in boxes) < page.get_width() - MARGIN


@pytest.mark.filterwarnings("error:No font")
def test_vietnamese_chinese_and_arabic(tmp_path):
    if missing_glyphs("".join(WORLD)):
        pytest.skip("no Chinese font is installed")
    text = " ".join(map(text_of, pages_of(sample("world"), tmp_path)))
    assert "Tiếng Việt" in text
    assert "猫和狗" in text


def test_a_glyph_that_no_font_has_is_reported(tmp_path):
    evaluation = scored(["cat", NO_FONT_HAS], positive="cat")
    with pytest.warns(UserWarning, match=f"No font has “{NO_FONT_HAS}”.*fonts-noto"):
        evaluation.save(tmp_path, ["html"])
    with pytest.warns(UserWarning), pytest.raises(evalsheet.EvalsheetError, match="valid PDF/A"):  # noqa: PT030
        evaluation.save(tmp_path, ["audit"])


@pytest.mark.parametrize(
    ("platform", "advice"),
    [("linux", "apt install libpango"), ("darwin", "brew install"), ("win32", "pacman -S")],
)
def test_without_pango_the_rest_is_written(platform, advice, tmp_path, monkeypatch):
    evaluation, real_import = sample("spam-counts"), builtins.__import__

    def failing_import(name, *arguments, **options):
        if name == "weasyprint":
            monkeypatch.setattr("sys.platform", platform)
            raise OSError("cannot load library 'libgobject-2.0-0'")
        return real_import(name, *arguments, **options)

    monkeypatch.setattr(builtins, "__import__", failing_import)
    with pytest.raises(evalsheet.EvalsheetError, match=advice):
        evaluation.save(tmp_path, ["pdf", "html", "json"])
    assert sorted(os.listdir(tmp_path)) == ["report.html", "results.json"]


def test_a_pdf_loads_no_file(run, write, tmp_path):
    picture = write("private.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    evaluation = run(
        "predictions: [{counts: {tp: 1, fp: 1, fn: 1, tn: 1}}]\ntemplates: own",
        {"own/header.html": f'<img src="{picture.as_uri()}" alt="">'},
    )
    with pytest.raises(evalsheet.EvalsheetError, match="only embedded"):
        evaluation.save(tmp_path / "out", ["pdf"])


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    sample("sepsis").save(folder, ["audit"])
    return folder


def test_the_audit_holds_what_an_assessor_asks_for(audit):
    evaluation, document = sample("sepsis"), pypdfium2.PdfDocument(audit / "audit.pdf")
    text = " ".join(map(text_of, document))
    expected = [
        "Contents",
        evaluation.card["intended_use"],
        evaluation.gates[0].criterion,
        repr(evaluation.thresholds[0].value),
        "Not provided",
        hashlib.sha256((audit / "results.json").read_bytes()).hexdigest(),
        "Evidence towards",
        "Approved by",
        *(file.sha256 for file in evaluation.provenance.inputs),
        *(finding.check for finding in evaluation.findings),
    ]
    assert [words for words in expected if words not in text] == []
    assert "compliant" not in text.lower()
    assert document.is_tagged()

    attachments = map(document.get_attachment, range(document.count_attachments()))
    files = {file.get_name(): bytes(file.get_data()) for file in attachments}
    assert json.loads(files["results.json"]) == evaluation.to_dict()
    assert yaml.safe_load(files["config.yaml"])["positive"] == "sepsis"


@pytest.mark.skipif(not shutil.which("verapdf"), reason="veraPDF is not on PATH")
def test_the_audit_is_valid_pdf_a_3(audit):
    line = ["verapdf", "--format", "text", "--verbose", "--flavour", "3a", audit / "audit.pdf"]
    assert subprocess.run(line, capture_output=True, text=True).stdout.startswith("PASS")

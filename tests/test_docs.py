"""The docs' tables are current, their examples run, and their links lead somewhere."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from docs.generate import generated
from evalsheet.about import CONFIGS, EXAMPLES
from evalsheet.config import load_config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def schema(name):
    return json.loads((CONFIGS / f"{name}.schema.json").read_text("utf-8"))


def content(path, text):
    """Of a schema, its keys and their descriptions: pydantic's versions differ in the rest."""
    if path.suffix != ".json":
        return text
    models = {"": json.loads(text), **json.loads(text)["$defs"]}
    return {
        (name, key): field.get("description")
        for name, model in models.items()
        for key, field in model["properties"].items()
    }


def test_what_is_generated_is_current():
    stale = [
        path.name
        for path, text in generated().items()
        if content(path, path.read_text("utf-8")) != content(path, text)
    ]
    assert stale == [], "Run `make docs`."


@pytest.mark.parametrize(
    "text",
    [
        text
        for page in PAGES
        for text in blocks(page, "yaml")
        if re.search("(?m)^predictions:", text)
    ]
    + [path.read_text("utf-8") for path in sorted(EXAMPLES.glob("*/config.yaml"))]
    + [path.read_text("utf-8") for path in sorted(CONFIGS.glob("starters/*.yaml"))],
    ids=lambda text: text[:30],
)
def test_a_config_loads_and_fits_the_schema(text, write):
    assert load_config(write("config.yaml", text)).predictions
    jsonschema.validate(json.loads(json.dumps(yaml.safe_load(text))), schema("config"))


def test_the_schema_refuses_a_typo():
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"predictions": "a.csv", "domian": "fraud"}, schema("config"))


def test_results_fit_their_schema(sepsis):
    assert jsonschema.Draft202012Validator(schema("results")).is_valid(sepsis.to_dict())


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert "evalsheet" in names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from evalsheet.about import CONFIGS
from evalsheet.config import Config, load_config
from evalsheet.config.yaml_text import as_yaml, read_yaml
from tests.inputs.figures import assert_says, refusal


@pytest.fixture
def load(write):
    """Load some lines, which start on line 2 of a config."""
    return lambda text: load_config(write("config.yaml", f"predictions: test.csv\n{text}"))


def test_scalars_are_typed_by_the_schema(load):
    config = load(
        "classes: [010, 08, 1.10, 1:30, no, on, 2024-01-02]\npositive: no\nthreshold: 1e-3"
    )
    assert list(config.classes) == ["010", "08", "1.10", "1:30", "no", "on", "2024-01-02"]
    assert (config.positive, config.threshold) == ("no", 0.001)


def test_a_key_whose_entries_are_commented_out_keeps_its_default(load):
    config = load("gates:\n  # - {metric: f1, min: 0.9}\ncolumns:\ntuning:\n  split:\n")
    assert (config.gates, config.tuning.split) == ([], "validation")


def test_a_model_overrides_only_what_it_names(write):
    text = (
        "columns: {truth: t, score: s}\nthreshold: 0.3\npredictions:\n"
        "  - &a {test: a.csv, columns: {score: own, id: null}}\n"
        "  - {<<: [*a], test: b.csv, threshold: null}\n"
    )
    config = load_config(write("config.yaml", text))
    settings = [(m.name, m.columns.truth, m.columns.score, m.threshold) for m in config.predictions]
    assert settings == [("a", "t", "own", 0.3), ("b", "t", "own", None)]
    assert config.baseline == "b"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_loads(write, encoding):
    content = "predictions: test.csv\r\ntitle: Kết quả\r\n".encode(encoding)
    assert load_config(write("CONFIG.YML", content)).title == "Kết quả"


@pytest.mark.parametrize(
    ("text", "line", "phrase"),
    [
        ("averageing: macro", 2, "Did you mean “averaging”?"),
        ("Positive: a", 2, "Did you mean “positive”?"),
        ("columns:\n  truth: a\n  scores: b", 4, "Did you mean “score”?"),
        ("score: p", 2, "belongs under `columns`"),
        ("columns:\n  truth: a\n  positive: b", 4, "belongs at the top level"),
        ("gates:\n  - {metric: f1, min: 0.5}\n  - metirc: f1\n    min: 1", 4, "“metric”"),
        ("gates:\n  - {metric: f1}", 3, "exactly one of"),
        ("averaging: marco", 2, "Did you mean “macro”?"),
        ("formats: [html, pfd]", 2, "Did you mean “pdf”?"),
        ("domain: medical", 2, "medical_screening"),
        ("domain: {name: mine, why: because}", 2, "`domain.beta` is missing"),
        ("beta: 2\nbeta: 0.5", 3, "repeated"),
        ("beta: two", 2, "number"),
        ("beta: .nan", 2, "number"),
        ("confidence: 95", 2, "0.9999"),
        ("threshold: 0,5", 2, "a number, a mapping from label to number, or `tune`"),
        ("threshold: tune", 2, "`validation`"),
        ("classes: [a, null]", 2, "quotes"),
        ("columns: {score: {class}}", 2, "quoted pattern"),
        ("columns: {score: p_{class}}", 2, "quotes"),
        ("columns:\n\ttruth: a", 3, "Indent with spaces"),
        ("title:\xa0Spam\nbeta: 2", 3, "Line 2 has a no-break space"),
        ("encoding: ansi-ish", 2, "cp1252"),
        ("baseline: tset", 2, "Did you mean “test”?"),
        ("slice_edges: {age: [40]}", 2, "not in `slices`"),
        ("tuning: {objective: cost}", 2, "needs `costs`"),
    ],
)
def test_a_mistake_is_named_with_its_line(load, text, line, phrase):
    assert_says(refusal(load, text), f"config.yaml, line {line}:", phrase)


def test_a_dict_has_no_lines_but_the_same_advice():
    message = refusal(load_config, {"predictions": "test.csv", "treshold": 0.5})
    assert message == "Unknown key “treshold”. Did you mean “threshold”?"


def doubling(leaf):
    levels = (f"  - &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
    return f"title:\n  - &a0 {leaf}\n{''.join(levels)}"


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (doubling("x"), "aliases expand"),
        (f"title: [&a {'x' * 100_000}{', *a' * 1000}]", "aliases expand"),
        ("title: &a [*a]", "aliases expand"),
        ("title: " + "[" * 30 + "]" * 30, "20 levels deep"),
        ("title: " + "[" * 100_000, "nest"),
        (f"title: [{'a,' * 200_001}]", "200,000 values"),
        ("#" * 4_000_001, "4,000,000 bytes"),
    ],
    ids=[
        "aliases",
        "aliases of a long text",
        "a cycle",
        "nesting",
        "endless nesting",
        "values",
        "size",
    ],
)
def test_yaml_that_explodes_is_refused(load, text, phrase):
    assert_says(refusal(load, text), phrase)


def test_the_most_classes_fit_in_a_config(load):
    names = "".join(f"  {code}: class number {code}\n" for code in range(25_000))
    assert len(load(f"classes:\n{names}").classes) == 25_000


@given(st.text(max_size=8) | st.text("a1 -.:#/~_", max_size=4) | st.just("null"))
def test_any_text_survives_being_typed(write, text):
    typed = f"plain: {as_yaml(text)}\ninner: {as_yaml({text: [text, None]})}"
    content, _ = read_yaml(write("typed.yaml", typed))
    assert content == {"plain": text, "inner": {text: [text, None]}}


def test_the_schema_describes_every_key():
    schema = Config.model_json_schema()
    sections = [schema, *schema["$defs"].values()]
    keys = [(name, key) for section in sections for name, key in section["properties"].items()]
    assert [name for name, key in keys if not key.get("description")] == []


def test_the_schema_accepts_the_starters_and_refuses_a_typo():
    validator = jsonschema.Draft202012Validator(Config.model_json_schema())
    for path in (CONFIGS / "starters").glob("*.yaml"):
        validator.validate(yaml.safe_load(path.read_text(encoding="utf-8")))
    assert not validator.is_valid({"predictions": "test.csv", "treshold": 0.5})

import re

import pytest

import evalsheet
from evalsheet import EvalsheetError
from evalsheet.config.schema import Audit, Card
from evalsheet.pipeline.record.evidence import NEEDS
from evalsheet.pipeline.record.frameworks import built_in_frameworks
from evalsheet.render.documents import Renderer
from tests.verify import folders

EVERY = list(built_in_frameworks())
COUNTS = {"predictions": [{"counts": {"tp": 44, "fp": 1, "fn": 7, "tn": 168}}]}
SECTIONS = (
    "Summary, Acceptance criteria, Intended use, Data, Results by class, Confusion matrix, Curves, "
    "Threshold, Calibration, Comparison, Slices, Checks, Methods, Provenance, Sign-off"
).split(", ")
FULL = {
    "predictions": [
        {"name": "new", "test": "test.csv", "validation": "validation.csv", "threshold": "tune"},
        {"name": "old", "test": "test.csv", "columns": {"score": "old"}},
    ],
    "domain": "medical_screening",
    "columns": {"group": "patient"},
    "slices": ["site"],
    "gates": [{"metric": "recall", "min": 0.1}, {"metric": "precision", "min": 0.99}],
    "card": dict.fromkeys(Card.model_fields, "Some prose."),
    "audit": dict.fromkeys(Audit.model_fields, "Some prose.") | {"frameworks": EVERY},
}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    folders.write_tables(tmp_path)
    monkeypatch.chdir(tmp_path)


def clauses(config):
    return [own for framework in evalsheet.evaluate(config).frameworks for own in framework.clauses]


def test_the_built_in_frameworks_have_editions_and_claim_no_compliance():
    result = evalsheet.evaluate(FULL)
    names = {"EU AI Act", "FDA guidance", "NIST AI RMF", "SR 26-2", "TRIPOD+AI"}
    assert {framework.name for framework in result.frameworks} == names
    assert all(re.search(r"20\d\d|1\.0", framework.edition) for framework in result.frameworks)
    bare = evalsheet.evaluate(COUNTS, audit={"frameworks": EVERY})
    text = f"{result.frameworks} {bare.frameworks}"
    assert not re.search("complian|complies|conform|certif|satisf", text, re.IGNORECASE)


def test_a_full_run_lacks_only_what_no_evaluation_can_show():
    mapped = clauses(FULL)
    evidence = {text for clause in mapped for text in clause.evidence}
    assert len(evidence) == len(NEEDS)
    assert {text.split(": ")[0] for text in evidence} == set(SECTIONS)
    assert {"Acceptance criteria: 1 of 2 met", "Threshold: tuned on the validation rows"} < evidence
    assert "Slices: 2 subgroups by site, and 1 too small to measure" in evidence
    assert all(text.endswith("this evaluation)") for own in mapped for text in own.missing)


def test_the_audit_shows_the_prose_that_is_cited_as_evidence():
    prose = {
        part: {key: f"Prose for {key}." for key in keys if key in NEEDS}
        for part, keys in {"card": Card.model_fields, "audit": Audit.model_fields}.items()
    }
    page = Renderer(evalsheet.evaluate(COUNTS | prose)).text("audit.html")
    assert [text for part in prose.values() for text in part.values() if text not in page] == []


def test_every_interval_method_is_explained():
    for result in (evalsheet.evaluate(FULL), evalsheet.evaluate(FULL, columns={})):
        used = {row.method for row in result.metrics + result.differences} - {None}
        assert set(result.method_notes) == used


def test_bare_counts_are_evidence_of_little():
    result = evalsheet.evaluate(COUNTS)
    held = "performance intervals_95 sensitivity_specificity by_class row_accounts confusion checks"
    assert {name for name, need in NEEDS.items() if need(result).is_held} == {
        *held.split(),
        *("methods", "provenance", "sign_off"),
    }


def test_setting_the_key_that_a_gap_names_fills_it():
    bare = evalsheet.evaluate(COUNTS)
    keys = {name: re.search(r"set (card|audit)\.(\w+)\)", NEEDS[name](bare).text) for name in NEEDS}
    prose = {name: key.groups() for name, key in keys.items() if key}
    assert len(prose) > 10
    for name, (part, key) in prose.items():
        assert NEEDS[name](evalsheet.evaluate(COUNTS | {part: {key: "Some prose."}})).is_held
    assert not NEEDS["caveats"](evalsheet.evaluate(COUNTS, card={"caveats": " \n"})).is_held


@pytest.mark.parametrize(
    ("need", "keys"),
    [
        ("intervals_95", {"confidence": 0.9}),
        ("slices", {"columns": {"fold": "fold"}}),
        ("slices", {"slices": ["site"], "min_slice_rows": 500}),
        ("calibration", {"score_type": "rank", "threshold": 0.5}),
        ("provenance", {"predictions": folders.table(1)}),
        ("comparison", {"predictions": ["test.csv", *COUNTS["predictions"]]}),
        (
            "no_test_tuning",
            {
                "threshold": "tune",
                "tuning": {"split": "test"},
                "waive": {"test-set-tuning": "There are no other rows."},
            },
        ),
        (
            "separate_groups",
            {
                "predictions": [{"test": "shards/part-1.csv", "validation": "shards/part-2.csv"}],
                "columns": {"group": "patient"},
            },
        ),
    ],
)
def test_what_only_resembles_evidence_is_not_provided(need, keys):
    assert not NEEDS[need](evalsheet.evaluate({"predictions": "test.csv"} | keys)).is_held


@pytest.mark.parametrize(
    "config",
    [
        {"predictions": "test.csv", "columns": {"truth": "animal", "score": "p_{class}"}},
        {
            "predictions": "test.csv",
            "task": "multilabel",
            "columns": {"truth": "is_{class}", "score": "s_{class}"},
        },
        {"predictions": "both.txt", "task": "spans"},
        {"predictions": "new.json", "truth": "objects.json", "task": "detection"},
    ],
)
def test_every_clause_is_answered_for_every_task(tmp_path, config):
    folders.write_sentences(tmp_path)
    folders.write_boxes(tmp_path)
    mapped = clauses(config | {"audit": {"frameworks": EVERY}})
    assert all(own.evidence or own.missing for own in mapped)
    assert not any("specificity" in text for own in mapped for text in own.evidence)


def test_a_framework_of_ones_own(write):
    write(
        "ours.yaml",
        """
        name: House policy
        edition: 3
        clauses:
          - {clause: 4.10, asks: Limits., needs: [confusion, gates], elsewhere: [a review]}
        """,
    )
    (clause,) = clauses(COUNTS | {"audit": {"frameworks": ["ours.yaml", "ours.yaml"]}})
    assert (clause.clause, clause.evidence) == ("4.10", ["Confusion matrix: the counts"])
    assert clause.missing == [
        "acceptance criteria (set gates)",
        "a review (outside this evaluation)",
    ]


@pytest.mark.parametrize(
    ("entry", "content", "complaint"),
    [
        ("eu_ai_act", "", "Did you mean “eu-ai-act”"),
        ("absent.yaml", "", r"absent\.yaml"),
        ("ours.yaml", "", "A framework has a `name`"),
        ("ours.yaml", "name: A\nclauses: [{clause: a, asks: b}]", "check `edition`"),
        (
            "ours.yaml",
            "name: A\nedition: B\nclauses:\n  - {clause: a, asks: b, needs: [gate]}",
            "line 4: no evidence is called “gate”. Did you mean “gates”",
        ),
    ],
)
def test_a_wrong_framework_is_refused(write, entry, content, complaint):
    write("ours.yaml", content)
    with pytest.raises(EvalsheetError, match=complaint):
        evalsheet.evaluate(COUNTS, audit={"frameworks": [entry]})


def test_the_manual_names_every_framework_key_and_kind_of_evidence(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/audit.md").read_text()
    names = [*EVERY, *NEEDS, *Card.model_fields, *Audit.model_fields]
    assert [name for name in names if not re.search(rf"[`.]{name}`", manual)] == []

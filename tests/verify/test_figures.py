"""Right figures verify. Wrong ones are named, even where the manifest vouches for them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalsheet
from evalsheet.metrics.catalogue import METRICS
from evalsheet.verify import figures, verify
from evalsheet.verify.verdict import LOWER_IS_BETTER
from tests.verify.folders import audit, store, write_tables

TUNED = "predictions: [{test: test.csv, validation: validation.csv, threshold: tune}]\n"
ANIMALS = "predictions: test.csv\ncolumns: {truth: animal, %s}\n"
TAGGED = "task: multilabel\ncolumns: {truth: 'is_{class}', score: 's_{class}', weight: weight}\n"
COMPARED = """
predictions:
  - {name: new, test: test.csv, validation: validation.csv, threshold: tune}
  - {name: old, test: test.csv, threshold: 0.4, columns: {score: old}}
domain: medical_screening
costs: {false_positive: 1, false_negative: 8}
prevalence: 0.02
slices: [site]
gates:
  - {metric: recall, min: 0.5}
  - {metric: recall, min: 0.99, slice: site}
  - {metric: precision, min: 0.1, use: bound}
  - {metric: brier, max: 0.3, use: bound, slice: site}
  - {metric: roc_auc, max_drop: 0.01, use: bound}
  - {metric: log_loss, max_drop: 0, slice: site}
  - {metric: specificity, min: 0.1, label: 0, model: old}
  - {metric: hamming_loss, max: 0.5}
"""
CONFIGS = {
    "scores": "predictions: test.csv",
    "labels": "predictions: test.csv\ncolumns: {prediction: flag, score: null}",
    "labels and scores": "predictions: test.csv\ncolumns: {prediction: flag}",
    "logits": "predictions: test.csv\ncolumns: {score: logit}\nscore_type: logit",
    "ranks": "predictions: test.csv\ncolumns: {score: logit}\nscore_type: rank\nthreshold: 0.2",
    "positive first": "predictions: test.csv\npositive: 0\nclasses: {0: well, 1: ill}",
    "macro of two": "predictions: test.csv\naveraging: macro\nbeta: 3",
    "weights": TUNED + "columns: {weight: weight, group: patient}\nprevalence: 0.1",
    "slices": "predictions: test.csv\nslices: [[site, age]]\nslice_edges: {age: [50]}",
    "folds": "predictions: test.csv\ncolumns: {fold: fold, weight: weight}",
    "least cost": TUNED
    + "tuning: {objective: cost}\ncosts: {false_positive: 1, false_negative: 5}",
    "most recall": TUNED + "tuning: {objective: recall, min_precision: 0.7}",
    "tuned on test": "predictions: test.csv\nthreshold: tune\ntuning: {split: test}",
    "compared": COMPARED,
    "counts": """
        predictions:
          - {name: new, counts: {tp: 44, fp: 1, fn: 7, tn: 168}}
          - {name: never, counts: {tp: 0, fp: 0, fn: 51, tn: 169}}
        prevalence: 0.01
        gates: [{metric: recall, max_drop: 0}, {metric: recall, min: 0.9}]
    """,
    "other rows": """
        predictions: [test.csv, validation.csv]
        gates: [{metric: recall, max_drop: 0.9}]
    """,
    "separate truth": "predictions: scores.csv\ntruth: truth.csv",
    "folder of shards": "predictions: shards",
    "glob of shards": "predictions: shards/part-*.csv",
    "dropped rows": """
        predictions: [gaps.csv, {test: test.csv, columns: {score: old}}]
        missing: drop
    """,
    "multiclass": ANIMALS % "score: 'p_{class}', weight: weight" + "slices: [site]",
    "unknown label": ANIMALS % "prediction: guess, score: null" + "zero_division: 1",
    "confidence": ANIMALS % "prediction: guess, score: null, confidence: old",
    "multilabel": TAGGED + TUNED + "averaging: samples\nslices: [fold]",
    "one cut for all": TAGGED + TUNED + "tuning: {per_label: false}",
    "a cut for each": TAGGED
    + "predictions: test.csv\nthreshold: {dog: 0.7, ant: 0.3, bee: 0.4, cat: 0.5}",
    "label sets": """
        task: multilabel
        predictions: test.csv
        columns: {truth: tags, prediction: guessed_tags, score: null}
        label_separator: ;
    """,
    "spans": "predictions: both.txt\ndomain: ner",
    "strict spans": """
        predictions: [new.txt, old.txt]
        truth: gold.txt
        task: spans
        spans: {mode: strict}
    """,
    "boxes": """
        predictions: [new.json, {test: old.json, threshold: 0.3}]
        truth: objects.json
        domain: object_detection
        gates: [{metric: map, max_drop: 0.01}]
    """,
}
TASKS = ["compared", "counts", "multiclass", "multilabel", "strict spans", "boxes"]


def evaluated(project, name):
    return evalsheet.Evaluation.load(audit(project, CONFIGS[name]))


def mismatches(evaluation):
    """As if evalsheet had computed and stored these results."""
    return verify(store(evaluation, evaluation.folder / "report")).mismatches


@pytest.mark.parametrize("name", CONFIGS)
def test_an_untouched_folder_verifies_with_every_estimate_recomputed(project, name):
    evaluation = evaluated(project, name)
    found = verify(project / "report")
    assert found.mismatches == []
    others = [s for m in evaluation.models for s in (*m.operating_points, m.restated) if s]
    total = len(evaluation.metrics) + sum(len(scenario.metrics) for scenario in others)
    assert f" {total:,} estimates" in found.confirmed[-1]
    assert len(found.not_checked) == 1


@settings(max_examples=10)
@given(seed=st.integers(0, 1000), rows=st.integers(8, 30))
def test_few_rows_with_their_empty_classes_and_slices_verify(tmp_path, seed, rows):
    write_tables(tmp_path, seed, rows)
    config = f"{CONFIGS['multiclass']}\nclasses: [ant, bee, cat, dog]\nmin_slice_rows: 1"
    assert verify(audit(tmp_path, config)).mismatches == []


@pytest.mark.parametrize("name", TASKS)
def test_every_wrong_estimate_and_difference_is_counted(project, name):
    evaluation = evaluated(project, name)
    evaluation.gates, evaluation.provenance.config["gates"] = [], []
    evaluation.fail_on = evaluation.provenance.config["fail_on"] = "never"
    evaluation.passed = True
    rows = evaluation.metrics + evaluation.differences
    for row in rows:
        row.value = 0.0 if row.value is None else row.value * (1 + 1e-6) + 1e-6
    *named, rest = mismatches(evaluation)
    assert rest == f"Further figures that differ: {len(rows) - len(named):,}."


def test_a_wrong_estimate_is_named_with_both_values(project):
    evaluation = evaluated(project, "counts")
    evaluation.metric("specificity").value = 0.9
    assert mismatches(evaluation) == [
        f"The specificity of “new”: stored as 0.9, recomputed as {168 / 169:.12g}."
    ]


def test_each_other_kind_of_wrong_figure_is_named(project):
    evaluation = evaluated(project, "compared")
    report = evaluation.models[0]
    evaluation.metric("f1", slice={"site": "south"}).value = None
    evaluation.beta = 1
    evaluation.gates[0].value = 0.999
    report.accounts[0].used += 1
    report.counts[1].tp += 1
    report.confusion.count[0] += 1
    report.slices[0].rows += 1
    report.operating_points[0].metrics[0].value += 0.01
    report.restated.metrics[0].value += 0.01
    assert {sentence.split(": ")[0] for sentence in mismatches(evaluation)} == {
        "The f1 of “new” where site = south",
        "Beta",
        "The gate “Recall at least 0.5”",
        "The number of test rows used for “new”",
        "The TP count of “new” for “1”",
        "The count of “0” predicted as “0” by “new”",
        "The number of rows of “new” where site = isle",
        f"The {report.operating_points[0].metrics[0].metric} of “new” at a threshold of 0.5",
        "The precision of “new” at a prevalence of 0.02",
    }


def test_every_gate_is_judged_again(project):
    evaluation = evaluated(project, "compared")
    assert {gate.passed for gate in evaluation.gates} == {True, False}
    for gate in evaluation.gates:
        gate.passed = not gate.passed
    assert mismatches(evaluation) == [
        f"The gate “{gate.criterion}” is stored as "
        + ("passed, but it failed." if gate.passed else "failed, but it passed.")
        for gate in evaluation.gates
    ]


@pytest.mark.parametrize("name", ["counts", "tuned on test"])
def test_a_pass_in_spite_of_a_gate_or_a_finding_is_named(project, name):
    evaluation = evaluated(project, name)
    evaluation.passed = True
    assert mismatches(evaluation) == [
        "The evaluation is stored as passed, but by its gates and findings it failed."
    ]


def test_the_directions_are_the_catalogues():
    lower = {name for name, metric in METRICS.items() if metric.higher_is_better is False}
    assert set(LOWER_IS_BETTER) == lower


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("scores", "stored as 0.05, recomputed as 0.5"),
        ("a cut for each", "for “ant”: stored as 0.05, recomputed as 0.3"),
        ("boxes", "stored as 0.05, recomputed as 0.5"),
        ("least cost", "is no optimum of the validation rows: its cost is"),
        ("most recall", "under the limit of 0.7"),
    ],
)
def test_a_threshold_that_the_config_does_not_give_is_named(project, name, complaint):
    evaluation = evaluated(project, name)
    evaluation.thresholds[0].value = 0.05
    assert complaint in mismatches(evaluation)[0]


def test_tuning_on_the_test_rows_cannot_be_stored_as_validation(project):
    evaluation = evaluated(project, "tuned on test")
    evaluation.thresholds[0].source = "validation"
    assert "has another source in the config" in mismatches(evaluation)[0]


def test_boxes_without_pycocotools_are_said_to_be_left_out(project, monkeypatch):
    monkeypatch.setattr(figures, "find_spec", lambda name: None)
    found = verify(audit(project, CONFIGS["boxes"]))
    assert found.mismatches == []
    assert "pip install pycocotools" in found.not_checked[0]
    assert not any("Recomputed" in sentence for sentence in found.confirmed)

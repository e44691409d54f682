import pytest

from evalsheet import EvalsheetError

NEITHER = {
    "slices": "slices: [site]",
    "costs": "costs: {false_positive: 1, false_negative: 2}",
    "prevalence": "prevalence: 0.1",
    "positive": "positive: a",
    "classes": "classes: [a, b]",
    "missing": "missing: drop",
    "score_type": "score_type: logit",
    "tuning": "tuning: {min_recall: 0.5}",
    "columns.weight": "columns: {weight: w}",
    "columns.group": "columns: {group: document}",
}
MODELS = {
    "validation": "[{test: a.json, validation: a.json}]",
    "counts": "[{counts: {tp: 1, fp: 1, fn: 1, tn: 1}}]",
    "columns.fold": "[{test: a.json, columns: {fold: k}}]",
}


def refusal(run, config):
    with pytest.raises(EvalsheetError) as caught:
        run(config, {"a.json": "[]"})
    return str(caught.value)


@pytest.mark.parametrize(
    ("task", "key", "line"),
    [
        *((task, *entry) for task in ("spans", "detection") for entry in NEITHER.items()),
        ("spans", "threshold", "threshold: 0.5"),
        ("spans", "averaging", "averaging: samples"),
        ("multilabel", "spans", "spans: {scheme: IOB1}"),
        ("multilabel", "columns.confidence", "columns: {confidence: top}"),
        ("null", "spans", "spans: {mode: strict}"),
        ("null", "label_separator", "label_separator: ;"),
        ("multiclass", "tuning.per_label", "tuning: {per_label: false}"),
        ("detection", "averaging", "averaging: macro"),
        ("detection", "spans", "spans: {mode: strict}"),
        ("detection", "columns.truth", "columns: {truth: gold}"),
    ],
)
def test_a_key_that_cannot_be_honoured_is_refused_at_its_line(run, task, key, line):
    assert f"line 3: `{key}`" in refusal(run, f"task: {task}\npredictions: a.json\n{line}")


@pytest.mark.parametrize("task", ["spans", "detection"])
@pytest.mark.parametrize("key", MODELS)
def test_so_is_a_key_of_one_model(run, task, key):
    assert f"`{key}` does not apply" in refusal(run, f"task: {task}\npredictions: {MODELS[key]}")

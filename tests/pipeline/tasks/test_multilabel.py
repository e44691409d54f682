import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import evalsheet
from evalsheet import EvalsheetError

LABELS = ["art", "law", "local news", "sport"]
AVERAGES = ["micro", "macro", "weighted", "samples"]
PATTERNS = {"truth": "is_{class}", "score": "p_{class}"}


def draw(seed, rows=150):
    """Scores in hundredths, so that many tie."""
    random = np.random.default_rng(seed)
    truth = random.random((rows, len(LABELS))) < [0.5, 0.3, 0.2, 0.1]
    return truth, (0.3 * truth + 0.7 * random.random(truth.shape)).round(2)


def wide(**matrices):
    frames = (pd.DataFrame(m * 1, columns=LABELS).add_prefix(f"{k}_") for k, m in matrices.items())
    return pd.concat(frames, axis=1)


def scored(truth, scores):
    return wide(**{"is": truth, "p": scores})


def listed(truth, predicted, cell=list):
    sides = {"y_true": truth, "y_pred": predicted}
    names = np.array(LABELS)
    return pd.DataFrame({k: [cell(names[row].tolist()) for row in m] for k, m in sides.items()})


def evaluate(data, **keys):
    return evalsheet.evaluate({"task": "multilabel", "predictions": data} | keys)


def assert_counts_agree(result, truth, predicted, weight=None):
    for average in [*AVERAGES, None]:
        *expected, _ = metrics.precision_recall_fscore_support(
            truth,
            predicted,
            beta=result.beta,
            average=average,
            sample_weight=weight,
            zero_division=0,
        )
        if average == "samples":  # scikit-learn gives 0 to a row that is rightly left empty
            expected += np.average(~(truth | predicted).any(axis=1), weights=weight)
        keys = [{"average": average}] if average else [{"label": label} for label in LABELS]
        for name, values in zip(("precision", "recall", "f_beta"), expected, strict=True):
            ours = [result.metric(name, **key).value or 0 for key in keys]
            assert ours == pytest.approx(np.atleast_1d(values), abs=1e-12)
    overall = {"hamming_loss": metrics.hamming_loss, "subset_accuracy": metrics.accuracy_score}
    for name, formula in overall.items():
        expected = formula(truth, predicted, sample_weight=weight)
        assert result.metric(name).value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("suffix", "cell"),
    [
        ("jsonl", list),
        ("parquet", list),
        ("csv", list),
        ("csv", set),
        ("csv", lambda labels: str(np.array(labels))),
        ("csv", "|".join),
        ("csv", "; ".join),
        ("csv", ",".join),
    ],
)
def test_label_sets_in_one_cell(tmp_path, suffix, cell):
    truth, scores = draw(0)
    frame, path = listed(truth, scores >= 0.6, cell), tmp_path / f"test.{suffix}"
    if suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{suffix}")(path, index=False)
    assert_counts_agree(evaluate(path), truth, scores >= 0.6)


@pytest.mark.parametrize("averaging", AVERAGES)
def test_a_column_of_flags_per_label(averaging):
    truth, scores = draw(1)
    frame = wide(t=truth, p=scores >= 0.5).iloc[:, [3, 0, 2, 1, 5, 4, 7, 6]]
    columns = {"truth": "t_{class}", "prediction": "p_{class}"}
    result = evaluate(frame, columns=columns, averaging=averaging, beta=2)
    assert_counts_agree(result, truth, scores >= 0.5)
    assert result.metric() == result.metric("f_beta", average=averaging)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weighted", [False, True])
def test_scores_with_a_threshold_per_label(seed, weighted):
    truth, scores = draw(seed)
    cuts = dict(zip(LABELS, [0.4, 0.5, 0.6, 0.95], strict=True))
    weight = np.random.default_rng(seed).uniform(0.2, 3, len(truth)) if weighted else None
    columns = PATTERNS | ({"weight": "w"} if weighted else {})
    result = evaluate(scored(truth, scores).assign(w=weight), columns=columns, threshold=cuts)
    assert_counts_agree(result, truth, scores >= list(cuts.values()), weight)
    for name in ("average_precision", "roc_auc"):
        for average in ("micro", "macro", "weighted", None):
            formula = getattr(metrics, f"{name}_score")
            expected = formula(truth, scores, average=average, sample_weight=weight)
            keys = [{"average": average}] if average else [{"label": label} for label in LABELS]
            ours = [result.metric(name, **key).value for key in keys]
            assert ours == pytest.approx(np.atleast_1d(expected), abs=1e-12)


def test_true_lists_beside_columns_of_scores():
    truth, scores = draw(2)
    frame = wide(p=scores).assign(y_true=listed(truth, truth).y_true)
    assert_counts_agree(evaluate(frame, columns={"score": "p_{class}"}), truth, scores >= 0.5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("per_label", [True, False])
def test_tuning_finds_the_best_cut_on_the_validation_rows(seed, per_label):
    (truth, scores), (known, tuning) = draw(seed), draw(seed + 10)
    model = {"test": scored(truth, scores), "validation": scored(known, tuning)}
    result = evaluate([model], columns=PATTERNS, threshold="tune", tuning={"per_label": per_label})
    cuts = [row.value for row in result.thresholds]
    sides = zip(known.T, tuning.T, strict=True) if per_label else [(known.ravel(), tuning.ravel())]
    for cut, (own, score) in zip(cuts, sides, strict=True):
        precision, recall, _ = metrics.precision_recall_curve(own, score)
        best = np.max(2 * precision * recall / (precision + recall).clip(1e-12))
        assert metrics.f1_score(own, score >= cut) == pytest.approx(best)
    assert_counts_agree(result, truth, scores >= cuts)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["a|b", "a;b"], "what separates the labels"),
        (["a b", "b"], "a space may separate"),
        (["a/b", "b"], "a slash may separate"),
        (["0|1|1", "1|0|0"], "list of flags"),
        (["[1, 0]", "[0, 1]"], "list of flags"),
        (["0110", "1000"], "list of flags"),
        (["[1, 0, 1]", "[0, 0, 1]"], "list of flags"),
    ],
)
def test_cells_that_could_be_read_two_ways_are_refused(cells, message):
    with pytest.raises(EvalsheetError, match=message):
        evaluate(pd.DataFrame({"y_true": cells, "y_pred": cells}))


def test_rows_are_the_unit_of_uncertainty():
    """Copies of one label add decisions, but no evidence."""
    truth, scores = draw(0, rows=2000)
    truth, scores = (np.tile(matrix[:, :1], len(LABELS)) for matrix in (truth, scores))
    result = evaluate(scored(truth, scores), columns=PATTERNS)
    pooled, single = result.metric(average="micro"), result.metric(label="art")
    assert pooled.high - pooled.low == pytest.approx(single.high - single.low, rel=0.05)


def test_comparison_and_gates():
    truth, scores = draw(0, rows=400)
    new, old = scores >= 0.5, scores >= 0.3
    models = [{"name": n, "test": listed(truth, own)} for n, own in (("new", new), ("old", old))]
    gates = [{"metric": "f1", "max_drop": 0}, {"metric": "hamming_loss", "max": 0.01}]
    result = evaluate(models, gates=gates)
    [lead] = [d for d in result.differences if (d.metric, d.average) == ("f1", "micro")]

    def gain(rows):
        ours, theirs = (metrics.f1_score(truth[rows].ravel(), p[rows].ravel()) for p in (new, old))
        return ours - theirs

    resampled = [gain(rows) for rows in np.random.default_rng(0).integers(400, size=(150, 400))]
    assert lead.value == pytest.approx(gain(slice(None)))
    assert lead.high - lead.low == pytest.approx(2 * 1.96 * np.std(resampled), rel=0.2)
    assert [gate.passed for gate in result.gates] == [True, False]


def test_a_file_as_a_spreadsheet_saves_it(write):
    clean = "id,y_true,y_pred\n1,a|b,a\n2,,\n3,b,b|c\n"
    saved = '\ufeffid;y_true;y_pred\r\n1;"b | a";a|a\r\n2;;\r\n\r\n3;b|; c|b\r\n;;\r\n'
    first, second = (evaluate(write("test.csv", text)).metrics for text in (clean, saved))
    assert first == second

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics
from sklearn.datasets import load_iris, make_classification, make_multilabel_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC, LinearSVC

import evalsheet
from tests.render.samples import AWKWARD, sample

X, Y = make_classification(300, weights=[0.7], flip_y=0.2, random_state=0)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_any_frame_stands_for_a_file(frame):
    rows = frame({"y_true": [1, 1, 0, 0], "y_score": [0.9, 0.4, 0.6, 0.1]})
    assert evalsheet.evaluate(rows).metric("roc_auc").value == 0.75


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pd.Categorical, pl.Series])
def test_arrays_are_matched_by_position(kind):
    truth, predicted = ["a", "a", "b", "c"], ["a", "b", "b", "c"]
    value = evalsheet.evaluate_arrays(kind(truth), kind(predicted)).metric().value
    assert value == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Pass `y_pred`"),
        ({"y_pred": np.ones((2, 1, 1))}, "one row of values"),
        ({"y_pred": {"a": 1, "b": 0}}, "must list"),
        ({"y_pred": [1]}, "differ in length"),
        ({"y_score": [[0.1, 0.9], [0.8, 0.2]]}, "Pass `classes`"),
        ({"y_pred": [1, 0], "domian": "fraud"}, "Did you mean “domain”"),
    ],
)
def test_bad_arrays_are_refused(arguments, message):
    with pytest.raises(evalsheet.EvalsheetError, match=message):
        evalsheet.evaluate_arrays([1, 0], **arguments)


@pytest.mark.parametrize("model", [LogisticRegression(), LinearSVC()])
@pytest.mark.parametrize("positive", ["no", "yes"])
def test_an_estimator_is_scored_for_the_class_asked_for(model, positive):
    labels = np.array(["no", "yes"])[Y]
    evaluation = evalsheet.evaluate_estimator(model.fit(X, labels), X, labels, positive=positive)
    score = model.decision_function(X) * (1 if positive == "yes" else -1)
    assert evaluation.metric("average_precision").value == pytest.approx(
        metrics.average_precision_score(labels == positive, score)
    )
    assert evaluation.metric().value == pytest.approx(
        metrics.f1_score(labels, model.predict(X), pos_label=positive)
    )


def test_classes_can_rename_and_reorder_an_estimators():
    x, y = load_iris(return_X_y=True)
    model = LogisticRegression(max_iter=500).fit(x[:, :2], y)
    names = {2: "virginica", 0: "setosa", 1: "versicolor"}
    evaluation = evalsheet.evaluate_estimator(model, x[:, :2], y, classes=names)
    assert evaluation.metric("roc_auc", label="virginica").value == pytest.approx(
        metrics.roc_auc_score(y == 2, model.predict_proba(x[:, :2])[:, 2])
    )


def test_a_multilabel_estimator():
    x, y = make_multilabel_classification(200, random_state=0)
    model = RandomForestClassifier(5, max_depth=3, random_state=0).fit(x, y)
    assert evalsheet.evaluate_estimator(model, x, y).metric().value == pytest.approx(
        metrics.f1_score(y, model.predict(x), average="macro")
    )


def test_a_scorer_carries_the_domains_beta_into_a_search():
    scoring = {
        "ours": pickle.loads(pickle.dumps(evalsheet.scorer("medical_screening"))),
        "theirs": metrics.make_scorer(metrics.fbeta_score, beta=2),
    }
    search = GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring=scoring, refit="ours")
    scores = search.fit(X, Y).cv_results_
    assert scores["mean_test_ours"] == pytest.approx(scores["mean_test_theirs"])


def test_an_evaluation_loads_back_whole(sepsis, tmp_path):
    sepsis.save(tmp_path, ["json"])
    assert evalsheet.Evaluation.load(tmp_path).to_dict() == sepsis.to_dict()


def test_the_frame_and_the_lookup_agree(sepsis):
    frame = sepsis.to_frame().query("model == 'production' and metric == 'recall'")
    [value] = frame[frame["slice"] == {"site": "east"}].value
    assert sepsis.metric("recall", model="production", slice={"site": "east"}).value == value
    with pytest.raises(evalsheet.EvalsheetError, match="No such estimate"):
        sepsis.metric("recall", label="flu")


def test_figures_keep_every_label():
    figure = sample("awkward").figures()["roc"]
    names = [text.get_text() for text in figure.legends[0].get_texts()]
    assert len(names) == len(figure.axes[0].lines) // 2 == 6
    assert len(set(names) & set(AWKWARD)) >= 5
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_a_notebook_shows_the_report(sepsis):
    assert sepsis._repr_html_().startswith("<iframe")
    assert "&lt;h1&gt;Sepsis screen" in sepsis._repr_html_()


def test_using_it_changes_no_global_state():
    script = """
import gc, logging, warnings, matplotlib, numpy, pandas
state = lambda: (dict.copy(matplotlib.rcParams), list(warnings.filters), numpy.geterr(),
                 list(logging.root.handlers), gc.isenabled(), numpy.random.get_state()[2])
before = state()
import evalsheet
evaluation = evalsheet.evaluate_arrays([0, 1, 1], y_score=[0.2, 0.4, 0.9])
evaluation.figures(), evaluation._repr_html_()
assert state() == before
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_matrix_of_truth_needs_no_other_word():
    truth, scores = np.array([[1, 0], [0, 1], [1, 1]]), [[0.9, 0.6], [0.2, 0.7], [0.4, 0.8]]
    assert evalsheet.evaluate_arrays(truth, y_score=scores).metric().value == pytest.approx(
        metrics.f1_score(truth, np.array(scores) >= 0.5, average="macro")
    )


@pytest.mark.parametrize("name", ["run-1/test.csv", "run-*/test.csv"])
def test_a_file_outside_the_working_folder_does_not_give_its_place_away(name, write, tmp_path):
    write("run-1/test.csv", "y_true,y_pred\n1,1\n0,1\n")
    assert tmp_path.name not in str(evalsheet.evaluate(tmp_path / name).to_dict())


def test_an_estimator_is_tuned_on_validation_rows():
    model = LogisticRegression().fit(X[:100], Y[:100])
    other = X[100:200], Y[100:200]
    evaluation = evalsheet.evaluate_estimator(
        model, X[200:], Y[200:], validation=other, threshold="tune"
    )
    scores = model.predict_proba(other[0])[:, 1]
    best = max(metrics.f1_score(other[1], scores >= cut) for cut in scores)
    assert metrics.f1_score(other[1], scores >= evaluation.thresholds[0].value) == best


def test_a_scorer_can_take_a_threshold():
    model = LogisticRegression().fit(X, Y)
    expected = metrics.f1_score(Y, model.predict_proba(X)[:, 1] >= 0.3)
    assert evalsheet.scorer(threshold=0.3)(model, X, Y) == pytest.approx(expected)


def test_a_fold_that_lacks_a_class_keeps_its_average():
    x, y = load_iris(return_X_y=True)
    model, x, y = LogisticRegression(max_iter=500).fit(x[:, :2], y), x[:100, :2], y[:100]
    expected = metrics.f1_score(y, model.predict(x), average="macro")
    assert evalsheet.scorer()(model, x, y) == pytest.approx(expected)


def test_labels_keep_their_columns_in_any_order_and_when_never_trained_on():
    x, y = make_multilabel_classification(200, n_classes=3, random_state=0)
    model = RandomForestClassifier(5, max_depth=2, random_state=0).fit(x, y * [1, 1, 0])
    frame = pd.DataFrame(y, columns=list("abc"))
    evaluation = evalsheet.evaluate_estimator(model, x, frame, classes=list("cba"), threshold=0.5)
    recalls = [evaluation.metric("recall", label=label).value for label in "abc"]
    assert recalls == pytest.approx(metrics.recall_score(y, model.predict(x), average=None))


def test_a_margin_taken_as_a_logit_is_not_doubled():
    model = LinearSVC().fit(X, Y)
    expected = metrics.brier_score_loss(Y, 1 / (1 + np.exp(-model.decision_function(X))))
    evaluation = evalsheet.evaluate_estimator(model, X, Y, score_type="logit")
    assert evaluation.metric("brier").value == pytest.approx(expected)


def test_scores_of_pairs_of_classes_are_not_taken_for_classes():
    x, y = load_iris(return_X_y=True)
    evaluation = evalsheet.evaluate_estimator(SVC(decision_function_shape="ovo").fit(x, y), x, y)
    assert "roc_auc" not in evaluation.metric_notes


def test_a_masked_value_is_missing():
    truth = np.ma.array([1, 0, 1, 1], mask=[0, 0, 0, 1])
    assert evalsheet.evaluate_arrays(truth, [1, 0, 1, 0], missing="drop").metric().value == 1


def test_classes_name_the_columns_of_a_frame_that_has_no_names():
    scores = pd.DataFrame(np.eye(3)[::-1])
    assert evalsheet.evaluate_arrays([0, 1, 2], None, scores, classes=[2, 1, 0]).metric().value == 1


def test_a_class_that_was_never_trained_on_is_missed():
    x, y = load_iris(return_X_y=True)
    model = LogisticRegression().fit(x[:100], y[:100])
    expected = metrics.f1_score(y, model.predict(x), average="macro")
    assert evalsheet.scorer()(model, x, y) == pytest.approx(expected)


def test_tuning_is_never_ignored():
    with pytest.raises(evalsheet.EvalsheetError, match="does nothing without"):
        evalsheet.evaluate_arrays([1, 0], y_score=[0.9, 0.1], tuning={"min_recall": 0.9})

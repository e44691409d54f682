"""Every point estimate against scikit-learn's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit
from sklearn import metrics as sk

import evalsheet
from tests.metrics.samples import binary_frame, close, evaluate, figures, multiclass_frame

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
BETA = 3
AVERAGES = ("macro", "weighted", "micro")
weighted_or_not = pytest.mark.parametrize("weight", [None, "w"])


def from_labels(truth, predicted, weight, zero_division=0):
    """Everything that follows from the labels. NaN is undefined."""
    labels, found = np.union1d(truth, predicted), {}
    for average in (None, *AVERAGES):
        for name, beta in {"f_beta": BETA, "f1": 1, "f2": 2, "f0.5": 0.5}.items():
            three = sk.precision_recall_fscore_support(
                truth,
                predicted,
                beta=beta,
                average=average,
                sample_weight=weight,
                zero_division=zero_division if average else np.nan,
            )[:3]
            for metric, value in zip(("precision", "recall", name), three, strict=True):
                found |= keyed(metric, average, labels, value)
    for name, score in {
        "accuracy": sk.accuracy_score,
        "balanced_accuracy": sk.balanced_accuracy_score,
        "mcc": sk.matthews_corrcoef,
        "kappa": sk.cohen_kappa_score,
    }.items():
        found[name, None, None] = score(truth, predicted, sample_weight=weight)
    return found


def keyed(metric, average, labels, value):
    if average:
        return {(metric, average, None): value}
    return {(metric, None, str(label)): own for label, own in zip(labels, value, strict=True)}


def from_negatives(truth, predicted, weight):
    """Specificity and NPV are the recall and precision of the rest."""
    labels, found = np.unique(truth), {}
    is_true, is_predicted = truth[:, None] == labels, predicted[:, None] == labels
    sizes = np.average(is_true, axis=0, weights=weight)
    for name, score in {"specificity": sk.recall_score, "npv": sk.precision_score}.items():
        own = score(~is_true, ~is_predicted, average=None, sample_weight=weight)
        found |= keyed(name, None, labels, own)
        found[name, "macro", None], found[name, "weighted", None] = own.mean(), own @ sizes
        found[name, "micro", None] = score(
            ~is_true, ~is_predicted, average="micro", sample_weight=weight
        )
    pairs = zip(is_true.T, is_predicted.T, strict=True)
    plus, minus = np.transpose(
        [sk.class_likelihood_ratios(*p, sample_weight=weight) for p in pairs]
    )
    found |= keyed("lr_plus", None, labels, plus) | keyed("lr_minus", None, labels, minus)
    flagged = np.average(is_predicted, axis=0, weights=weight)
    return found | keyed("selection_rate", None, labels, flagged)


def from_scores(is_true, scores, weight, averages, labels):
    found = {}
    for name, score in {
        "average_precision": sk.average_precision_score,
        "roc_auc": sk.roc_auc_score,
    }.items():
        for average in averages:
            value = score(is_true, scores, average=average, sample_weight=weight)
            found |= keyed(name, average, labels, value if average else np.atleast_1d(value))
    return found


def losses(truth, scores, weight):
    return {
        ("log_loss", None, None): sk.log_loss(truth, scores, sample_weight=weight),
        ("brier", None, None): sk.brier_score_loss(truth, scores, sample_weight=weight),
    }


def all_but_calibration(evaluation):
    return {key: value for key, value in figures(evaluation).items() if key[0] != "ece"}


@weighted_or_not
@pytest.mark.parametrize("positive", [1, 0])
@pytest.mark.parametrize("decimals", [None, 1])
def test_every_binary_metric(weight, positive, decimals):
    frame = binary_frame(decimals=decimals)
    truth, score, w = frame.y_true.to_numpy(), frame.y_score.to_numpy(), frame.get(weight)
    predicted = np.where(score >= 0.5, positive, 1 - positive)
    expected = from_labels(truth, predicted, w) | from_negatives(truth, predicted, w)
    expected |= from_scores(truth == positive, score, w, [None], [positive])
    expected |= losses(truth == positive, score, w)
    expected |= {(m, "binary", None): v for (m, _, c), v in expected.items() if c == str(positive)}
    evaluation = evaluate(frame, {"weight": weight}, beta=BETA, positive=positive)
    assert all_but_calibration(evaluation) == close(expected)


@weighted_or_not
@pytest.mark.parametrize("group", [None, "patient"])
def test_every_multiclass_metric(weight, group):
    frame = multiclass_frame()
    truth, scores, w = frame.y_true.to_numpy(), frame.filter(like="p_").values, frame.get(weight)
    predicted = scores.argmax(axis=1)
    expected = from_labels(truth, predicted, w) | from_negatives(truth, predicted, w)
    expected |= from_scores(np.eye(4)[truth], scores, w, [None, *AVERAGES], range(4))
    evaluation = evaluate(frame, {"weight": weight, "group": group}, beta=BETA)
    assert all_but_calibration(evaluation) == close(expected | losses(truth, scores, w))


@weighted_or_not
def test_multilabel_metrics(weight):
    random = np.random.default_rng(0)
    truth = (random.random((200, 3)) < 0.4).astype(int)
    scores = (0.3 * truth + 0.7 * random.random((200, 3))).round(2)
    predicted, w = scores >= 0.5, random.random(200) + 0.1 if weight else None
    expected = from_scores(truth, scores, w, [None, *AVERAGES], range(3))
    for average in (None, *AVERAGES, "samples"):
        f1 = sk.f1_score(truth, predicted, average=average, sample_weight=w, zero_division=1)
        expected |= keyed("f1", average, range(3), f1)
    expected["hamming_loss", None, None] = sk.hamming_loss(truth, predicted, sample_weight=w)
    expected["subset_accuracy", None, None] = sk.accuracy_score(truth, predicted, sample_weight=w)
    found = figures(
        evalsheet.evaluate_arrays(truth, None, scores, sample_weight=w, task="multilabel")
    )
    assert {key: found[key] for key in expected} == close(expected)


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(1, 9)), min_size=1),
    st.integers(0, 1),
)
@settings(max_examples=20)
def test_small_samples_with_missing_classes(rows, zero_division):
    truth, predicted, weight = np.transpose(rows)
    keys = {"classes": range(4), "beta": BETA, "zero_division": zero_division}
    found = figures(evalsheet.evaluate_arrays(truth, predicted, sample_weight=weight / 7, **keys))
    with np.errstate(invalid="ignore"):
        expected = from_labels(truth, predicted, weight / 7, zero_division)
    if min(len(set(truth)), len(set(predicted))) == 1:  # scikit-learn says 0
        expected["mcc", None, None] = np.nan
    assert {key: found[key] for key in expected} == close(expected)


@pytest.mark.parametrize("field", ["value", "low", "high"])
def test_logits_give_what_their_probabilities_give(field):
    frame = binary_frame()
    logits = evaluate(frame.assign(y_score=logit(frame.y_score)), score_type="logit")
    assert figures(logits, field) == close(figures(evaluate(frame), field))


def test_multiclass_logits_go_through_the_softmax():
    frame = multiclass_frame()
    shifted = {name: np.log(frame[name]) + frame.w for name in frame.filter(like="p_")}
    logits = evaluate(frame.assign(**shifted), score_type="logit")
    assert figures(logits) == close(figures(evaluate(frame)))


def test_certain_errors_are_clipped_in_the_log_loss():
    truth, score = [0, 1, 1, 0], [1.0, 0.0, 1.0, 0.2]
    found = evalsheet.evaluate_arrays(truth, y_score=score).metric("log_loss")
    assert found.value == close(sk.log_loss(truth, score))


@weighted_or_not
def test_curves_are_scikit_learns(weight):
    frame = binary_frame(decimals=2)
    [curve] = evaluate(frame, {"weight": weight}).curves
    given = {"y_true": frame.y_true, "y_score": frame.y_score, "sample_weight": frame.get(weight)}
    alarms, recall, thresholds = sk.roc_curve(**given, drop_intermediate=False)
    assert curve.threshold == close(thresholds[1:])
    assert curve.recall == close(recall[1:])
    assert curve.false_positive_rate == close(alarms[1:])
    assert curve.precision == close(sk.precision_recall_curve(**given)[0][-2::-1])


@pytest.mark.parametrize(
    ("truth", "score", "undefined"),
    [
        ([0, 1, 1], [0.1, 0.2, 0.3], {"precision", "lr_plus", "mcc"}),
        ([0, 1, 1], [0.6, 0.7, 0.8], {"npv", "lr_minus", "mcc"}),
        ([0, 1, 1], [0.1, 0.7, 0.8], {"lr_plus"}),
        ([1, 1, 1], [0.1, 0.7, 0.8], {"specificity", "lr_plus", "lr_minus", "mcc", "roc_auc"}),
        (
            [0, 0, 0],
            [0.1, 0.7, 0.8],
            {"recall", "lr_plus", "lr_minus", "mcc", "roc_auc", "average_precision"},
        ),
    ],
)
def test_undefined_values_have_a_reason_and_no_interval(truth, score, undefined):
    rows = evalsheet.evaluate_arrays(truth, y_score=score, classes=[0, 1]).metrics
    assert {row.metric for row in rows if row.value is None and row.label is None} == undefined
    for row in rows:
        assert bool(row.reason) == (row.value is None) == (row.low is None) == (row.method is None)


def test_a_class_without_rows_is_left_out_of_the_mean_average_precision():
    frame = multiclass_frame().query("y_true < 3")
    own = [sk.average_precision_score(frame.y_true == k, frame[f"p_{k}"]) for k in range(3)]
    assert evaluate(frame).metric("average_precision").value == close(np.mean(own))

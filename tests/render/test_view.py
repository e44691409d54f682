"""What the documents say, against figures worked out by hand."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import evalsheet
from evalsheet.about import EXAMPLES
from evalsheet.render.charts.specs import chart_specs
from evalsheet.render.lookup import Lookup
from evalsheet.render.view import TABLES
from evalsheet.render.view.summary import summarise
from tests.render.samples import sample, scored


def counted(tp, fp, fn, tn, **keys):
    counts = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    return Lookup(evalsheet.evaluate({"predictions": [{"counts": counts}]}, **keys))


def texts(run, name):
    return [[cell.text for cell in row] for row in next(TABLES[name](run)).rows]


def test_the_plain_sentence_is_in_counts():
    assert summarise(counted(40, 10, 60, 890)).plain == (
        "Of 100 real “positive” cases, it finds 40. Of 100 that it flags, 80 are right."
    )
    assert summarise(counted(0, 0, 5, 5)).plain.endswith("it finds 0. It flags nothing.")
    assert "it finds 99.96." in summarise(counted(9996, 0, 4, 5)).plain


@pytest.mark.parametrize(
    ("counts", "least", "title"),
    [
        ((90, 10, 10, 90), None, "No warnings"),
        ((90, 10, 10, 90), 0.8, "Passed"),
        ((90, 10, 10, 90), 0.95, "Failed on 1 gate"),
        ((40, 10, 20, 900), None, "1 warning to review"),
        ((40, 10, 20, 900), 0.5, "Passed, with 1 warning"),
    ],
)
def test_only_gates_earn_the_word_passed(counts, least, title):
    gates = [{"metric": "recall", "min": least}] if least else []
    assert summarise(counted(*counts, gates=gates)).verdict.title == title


def test_the_matrix_has_the_truth_in_rows():
    assert texts(counted(40, 10, 60, 890), "confusion") == [
        ["negative", "890", "10"],
        ["positive", "60", "40"],
    ]


def test_an_undefined_value_says_why():
    table = next(TABLES["classes"](counted(0, 0, 5, 5)))
    assert table.rows[1][2].text == "undefined"
    assert "never predicted" in table.footnote


def test_many_classes_show_the_worst():
    truth = np.repeat(np.arange(50), 4)
    run = Lookup(evalsheet.evaluate_arrays(truth, np.where(truth == 41, 7, truth)))
    assert [row[0] for row in texts(run, "classes")[:2]] == ["41", "7"]
    assert "30 of 50" in next(TABLES["classes"](run)).note
    assert texts(run, "confusion") == [["41", "7", "4", "100%"]]


def test_no_winner_is_named_within_chance():
    run = Lookup(sample("iris"))
    assert run.difference("f_beta").low < 0
    assert summarise(run).change.endswith("within chance.")
    assert texts(run, "differences")[0][-1] == "too close"


def test_a_forest_plot_is_to_scale(sepsis):
    table = next(TABLES["slices"](Lookup(sepsis)))
    start, end = map(float, table.scale[:2])
    for row in table.rows:
        value = start + (end - start) * row[4].bar.value / 100
        assert value == pytest.approx(float(row[3].text), abs=0.002)


@pytest.fixture
def small():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=100)
    score = ((truth + 2 * random.random(100)) / 3).round(2)
    return truth, score, chart_specs(Lookup(evalsheet.evaluate_arrays(truth, y_score=score)))


def test_the_area_under_the_drawn_steps_is_average_precision(small):
    truth, score, charts = small
    [line] = charts["precision-recall"].series
    area = np.sum(np.diff(line.x) * line.y[1:])
    assert area == pytest.approx(average_precision_score(truth, score))


def test_a_step_of_the_threshold_chart_holds_between_scores(small):
    truth, score, charts = small
    recall = charts["threshold"].series[2]
    for left, right, height in zip(recall.x, recall.x[1:], recall.y[1:], strict=False):
        assert height == pytest.approx(np.mean(score[truth == 1] >= (left + right) / 2))


def test_a_contour_has_one_f_score(sepsis):
    for guide in chart_specs(Lookup(sepsis))["precision-recall"].guides[:4]:
        recall, precision = np.array(guide.x), np.array(guide.y)
        assert 5 * precision * recall / (4 * precision + recall) == pytest.approx(
            float(guide.label)
        )


def test_a_failed_verdict_names_its_cause():
    gates = [{"metric": "recall", "min": 0.9}]
    assert summarise(counted(40, 10, 20, 900, gates=gates)).verdict.title == "Failed on 1 gate"
    verdict = summarise(counted(40, 10, 20, 900, fail_on="warning")).verdict
    assert verdict.title == "Failed on 1 warning"
    assert "fail_on" in verdict.detail


def test_the_diagnostic_table_is_of_the_positive_class_under_any_headline():
    run = counted(40, 10, 60, 890, domain="medical_screening", averaging="macro")
    assert texts(run, "diagnostic")[0][:2] == ["Sensitivity, 40/100", "0.400"]
    assert "Recall, macro" in summarise(run).figures


def test_dropped_rows_are_in_the_verdict():
    run = Lookup(evalsheet.evaluate_arrays([1, 1, 0], [1, None, 0], missing="drop"))
    assert "1 of 3 test rows were dropped." in summarise(run).verdict.detail


def test_rows_with_nothing_to_find_are_not_counted_as_found():
    truth = np.array([[0, 0]] * 8 + [[1, 0], [0, 1]])
    run = Lookup(evalsheet.evaluate_arrays(truth, 0 * truth, averaging="samples"))
    assert (
        summarise(run).plain
        == "With all classes together, of 100 real labels, it finds 0. It flags nothing."
    )
    assert (run.subject.trivial.rule, run.subject.trivial.headline) == ("predicting no label", 0.8)


def test_a_class_that_never_occurs_does_not_halve_the_count():
    run = Lookup(evalsheet.evaluate_arrays([*"ab"] * 25, [*"ab" * 24, "a", "c"], classes=[*"abc"]))
    assert "it finds 98." in summarise(run).plain


def test_the_page_shows_the_figure_that_a_gate_judges():
    gates = [{"metric": "precision", "min": 0.5}]
    evaluation = evalsheet.evaluate(EXAMPLES / "detection/config.yaml", gates=gates)
    assert evaluation.metric("precision").value == evaluation.gates[0].value


def test_every_model_is_drawn_on_the_subjects_weakest_class():
    chart = chart_specs(Lookup(scored([*"abcdefghijklmnopqrst"])))["weakest-class"]
    assert [line.name for line in chart.series] == ["a", "b"]


def test_ranks_on_a_small_scale_fill_the_chart():
    keys = {"score_type": "rank", "threshold": 2e-9}
    evaluation = evalsheet.evaluate_arrays([0, 1], y_score=[1e-9, 3e-9], **keys)
    assert chart_specs(Lookup(evaluation))["threshold"].x_range == (1e-9, 3e-9)

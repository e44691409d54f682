"""Labels are text, and are bound to their scores and names by what they say."""

import pytest

import evalsheet
from tests.inputs.figures import assert_figures, assert_says, refusal

FRAUD = "y_true,p_fraud,p_ok\nfraud,.9,.1\nok,.2,.8\nok,.6,.4\nfraud,.5,.5\nok,.1,.9\n"


def test_the_positive_class_is_never_guessed_from_order(read):
    assert_says(refusal(read, FRAUD), "`positive: fraud` or `positive: ok`")


def test_the_positive_class_picks_its_own_column(read):
    assert_figures(read(FRAUD, positive="fraud"), {"roc_auc": 5 / 6, "average_precision": 5 / 6})


def test_a_misspelt_positive_class_gets_the_nearest(read):
    assert_says(refusal(read, FRAUD, positive="fruad"), "Did you mean “fraud”?")


@pytest.mark.parametrize("pair", ["0 1", "-1 1", "FALSE TRUE", "No Yes", "negative positive"])
def test_conventional_labels_say_which_is_positive(read, pair):
    no, yes = pair.split()
    evaluation = read(f"y_true,y_pred\n{yes},{yes}\n{yes},{no}\n{no},{no}\n")
    assert_figures(evaluation, {"recall": 0.5})


def test_score_columns_need_not_be_sorted(read):
    evaluation = read("y_true,low,high\nlow,.8,.2\nhigh,.3,.7\n", averaging="macro")
    assert evaluation.metric("log_loss").value == pytest.approx(0.2899, abs=1e-4)


def test_numeric_classes_are_in_natural_order_and_keep_their_columns(read):
    evaluation = read("y_true,p_1,p_10,p_2\n2,.1,.1,.8\n10,.1,.8,.1\n1,.8,.1,.1\n")
    assert evaluation.classes == ["1", "2", "10"]
    assert_figures(evaluation, {"accuracy": 1})


def test_display_names_follow_their_codes_past_an_absent_class(read):
    evaluation = read("y_true,y_pred\n0,0\n2,2\n2,0\n", classes={0: "ant", 1: "bee", 2: "fly"})
    assert evaluation.metric("recall", label="fly").value == 0.5
    assert evaluation.metric("recall", label="bee").value is None


def test_codes_on_one_side_meet_names_on_the_other(read):
    evaluation = read(
        "y_true,y_pred\nant,0\nbee,1\nfly,1\n", classes={0: "ant", 1: "bee", 2: "fly"}
    )
    assert_figures(evaluation, {"accuracy": 2 / 3})


def test_a_number_in_json_is_the_same_label_as_its_text(read):
    evaluation = read(
        '{"y_pred": 404}\n{"y_pred": "ok"}\n', "test.jsonl", "y_true\n404\nok\n", positive=404
    )
    assert_figures(evaluation, {"accuracy": 1})


@pytest.mark.parametrize("pair", [("01", "1"), ("1.1", "1.10"), ("007", "7"), ("1_2", "12")])
@pytest.mark.parametrize("name", ["test.csv", "test.jsonl"])
def test_codes_that_are_equal_as_numbers_stay_apart(read, pair, name):
    row = '"{0}","{0}"\n' if name == "test.csv" else '{{"y_true": "{0}", "y_pred": "{0}"}}\n'
    content = "y_true,y_pred\n" * (name == "test.csv") + "".join(map(row.format, pair))
    assert sorted(read(content, name, averaging="macro").classes) == sorted(pair)


def test_a_wrong_code_with_a_point_is_a_label_not_a_score(read):
    assert_figures(read("label,pred\n1.1,1.1\n1.2,1.2\n2.3,2.4\n"), {"accuracy": 2 / 3})


def test_spellings_that_were_merged_are_reported(read):
    assert_says(" ".join(read("y_true,y_pred\n1,1.0\n0,0\n").notes), "“1” and “1.0”")


def test_none_in_the_truth_alone_is_missing_unless_it_is_listed(read):
    content = "y_true,y_pred\nNone,mild\nmild,mild\nbad,bad\nworse,worse\n"
    assert_says(refusal(read, content), "line 2", "If “None” is a class, list it under `classes`")
    assert_figures(read(content, classes=["None", "mild", "bad", "worse"]), {"accuracy": 0.75})


def test_a_class_called_none_keeps_its_score_column(read):
    evaluation = read("label,p_None,p_mild,p_bad\nNone,.8,.1,.1\nmild,.1,.8,.1\nbad,.8,.1,.1\n")
    assert_figures(evaluation, {"accuracy": 2 / 3})


def test_true_labels_that_differ_only_in_case_are_ambiguous_unless_listed(read):
    content = "y_true,y_pred\na,A\nA,A\nb,b\n"
    assert_says(refusal(read, content), "“A” and “a” differ only in case", "`classes`")
    assert_figures(read(content, classes=["a", "A", "b"]), {"accuracy": 2 / 3})


def test_a_true_label_outside_the_list_is_refused(read):
    message = refusal(read, "y_true,y_pred\na,a\nc,b\nb,b\nc,a\n", classes="a,b", positive="a")
    assert_says(message, "line 3 and line 5 (2 rows in all)", "“c” is not in `classes`")


def test_a_prediction_that_is_no_class_counts_as_wrong(read):
    evaluation = read("y_true,y_pred\na,a\na,a\nb,b\nb,x\n", averaging="macro")
    assert evaluation.classes == ["a", "b"]
    assert_figures(evaluation, {"accuracy": 0.75})


def test_a_class_with_a_column_but_no_rows_is_undefined_alone(read):
    evaluation = read("y_true,p_a,p_b,p_c\na,.7,.2,.1\na,.5,.3,.2\nb,.2,.7,.1\nb,.3,.4,.3\n")
    assert evaluation.metric("roc_auc", label="c").value is None
    assert_figures(evaluation, {"roc_auc": 1})


def test_a_label_that_is_the_name_of_its_column_is_no_repeated_header(read):
    truth = "id,target\na,target\nb,nontarget\nc,target\n"
    evaluation = read(
        "id,y_pred\na,target\nb,nontarget\nc,nontarget\n", truth=truth, positive="target"
    )
    assert_figures(evaluation, {"recall": 0.5})


def test_labels_that_spell_the_header_are_rows(read):
    keys = {"columns": {"truth": "a", "prediction": "b"}, "positive": "a"}
    assert_figures(read("a,b\na,a\na,b\nb,a\nb,b\n", **keys), {"accuracy": 0.5, "recall": 0.5})


@pytest.mark.parametrize("junk", ["---,---", ".,.", ":---:,:---:"])
@pytest.mark.parametrize("rows", ["1,1\n0,0\n", "yes,yes\nno,no\n"])
def test_a_rule_or_a_lone_point_does_not_become_a_class(read, junk, rows):
    if junk == ".,." and "yes" in rows:  # among words, a label that both sides use is a class
        junk = ".,yes"
    assert_says(refusal(read, f"y_true,y_pred\n{junk}\n{rows}"), "line 2", "missing")


def test_names_that_contradict_their_codes_leave_the_positive_class_open(read):
    names = {0: "positive", 1: "negative"}
    assert_says(refusal(read, "y_true,y_pred\n1,1\n0,0\n", classes=names), "which class")


def test_a_stray_class_in_another_file_does_not_change_the_task(read, write):
    other = write("validation.csv", "y_true,y_pred\n1,1\n0,0\n2,1\n")
    assert_says(
        refusal(read, "y_true,y_pred\n1,1\n0,0\n", validation=other), "validation.csv", "“2”"
    )


def test_splits_on_two_scales_are_refused(read, write):
    other = write("validation.csv", "y_true,y_score\n1,90\n0,20\n")
    said = refusal(read, "y_true,y_score\n1,.9\n0,.2\n", validation=other, threshold="tune")
    assert_says(said, "validation.csv", "check their scales")


def test_two_logits_are_never_ranked_by_one(read):
    rows = "y_true,y_pred,logit_0,logit_1\n1,1,-9,-5\n0,0,7,2\n"
    assert_says(refusal(read, rows), "`score_type: logit`")
    evaluation = read(rows, score_type="logit", threshold=0.3)
    assert evaluation.metric("roc_auc").value == 1
    assert "logit minus" in evaluation.models[0].decision


@pytest.mark.parametrize("both", ["a|b", "\"['a', 'b']\"", "a;b"])
def test_sets_of_labels_are_not_taken_for_classes(read, both):
    rows = f"y_true,y_pred\na,a\nb,b\n{both},a\n"
    assert_says(refusal(read, rows), "`task: multilabel`")
    assert len(read(rows, task="multiclass").classes) == 3


def test_another_models_score_columns_do_not_change_the_task(write):
    ours = write("a.csv", "y_true,y_pred\n1,1\n0,0\n")
    theirs = write("b.csv", "y_true,p_0,p_1,p_2\n1,.1,.8,.1\n0,.8,.1,.1\n")
    with pytest.raises(evalsheet.EvalsheetError, match="has the class “2”"):
        evalsheet.evaluate(predictions=[ours, theirs])


def test_one_threshold_for_all_labels_needs_tuning(read):
    said = refusal(read, "y_true,y_pred\na|b,a\n", task="multilabel", tuning={"per_label": False})
    assert_says(said, "does nothing without")

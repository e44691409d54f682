"""Files as other tools write them. Figures are worked out by hand."""

import json
import re

import pytest
import yaml

from tests.inputs.figures import HALF_RECALLED, assert_figures, assert_says, refusal

# Binary layouts have the truth 1, 0, 1, 0, the scores .9, .2, .4, .45 and the labels 1, 0, 0, 0.
SCORED = HALF_RECALLED | {"roc_auc": 0.75}
BRIER = SCORED | {"brier": (0.01 + 0.04 + 0.36 + 0.2025) / 4}
TRUTH = "label\n1\n0\n1\n0\n"
# In every layout with three classes, the true class gets .8, .7 and .2.
THREE = {"accuracy": 2 / 3, "log_loss": 0.729752}


def lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


LAYOUTS = {
    "yardstick": (
        "truth,Class1,Class2,predicted\nClass1,.9,.1,Class1\nClass2,.2,.8,Class2\n"
        "Class1,.4,.6,Class2\nClass2,.45,.55,Class2\n",
        {"positive": "Class1"},
        BRIER,
    ),
    "yardstick without its scores": (
        "truth,Class1,Class2,predicted\nClass1,.9,.1,Class1\nClass2,.2,.8,Class2\n"
        "Class1,.4,.6,Class2\nClass2,.45,.55,Class2\n",
        {"positive": "Class1", "columns": {"score": None}},
        HALF_RECALLED,
    ),
    "yardstick with folds": (
        "obs,pred,VF,F,M,Resample\nVF,VF,.8,.1,.1,Fold01\nF,F,.2,.7,.1,Fold01\nM,F,.3,.5,.2,Fold02\n",
        {},
        THREE,
    ),
    "mlr": (
        "truth,2-4-d-injury,a&b,rot,response\n2-4-d-injury,.8,.1,.1,2-4-d-injury\n"
        "a&b,.2,.7,.1,a&b\nrot,.3,.5,.2,a&b\n",
        {},
        THREE,
    ),
    "bare columns, one for a class that never occurs": (
        "truth,a,b,c,d,age\na,.8,.1,.1,0,40\nb,.1,.7,.1,.1,50\nc,.2,.5,.2,.1,60\n",
        {},
        THREE,
    ),
    "R": ('"predictions","labels"\n.9,1\n.2,0\n.4,1\n.45,0\n', {}, BRIER),
    "R's write.table": (
        '"predictions" "labels"\n"1" .9 1\n"2" .2 0\n"3" .4 1\n"4" .45 0\n',
        {},
        BRIER,
    ),
    "ROCR": (
        "predictions,labels\n2.1,1\n-1.3,-1\n-.4,1\n-.2,-1\n",
        {"score_type": "rank", "threshold": 0},
        SCORED,
    ),
    "pROC": (
        "outcome,s100b,ndka\nPoor,9,1\nGood,2,2\nPoor,4,3\nGood,4.5,4\n",
        {"positive": "Poor", "columns": {"score": "s100b"}, "threshold": 5},
        SCORED,
    ),
    "MLJAR": ("target,prediction\n1,.9\n0,.2\n1,.4\n0,.45\n", {}, BRIER),
    "MLJAR with codes for names": (
        "target,prediction_ant,prediction_bee,prediction_fly\n2,.1,.1,.8\n0,.7,.2,.1\n1,.5,.2,.3\n",
        {"classes": {0: "ant", 1: "bee", 2: "fly"}},
        THREE,
    ),
    "AutoML Benchmark": (
        "a,b,c,predictions,truth\n.8,.2,9.1E-12,a,a\n.2,.7,.1,b,b\n.3,.5,.2,b,c\n",
        {},
        THREE,
    ),
    "Aequitas": (
        "entity_id,score,label_value,sex\n1,1.0,1,f\n2,0.0,0,m\n3,0.0,1,f\n4,0.0,0,m\n",
        {},
        HALF_RECALLED,
    ),
    "deciles": (
        "score,label\n9,1\n2,0\n4,1\n5,0\n",
        {"threshold": 6},
        SCORED,
    ),
    "pandas with its index": (",y_true,y_pred\n7,1,1\n3,0,0\n5,1,0\n1,0,0\n", {}, HALF_RECALLED),
    "probabilities called y_pred": ("y_true,y_pred\n1,.9\n0,.2\n1,.4\n0,.45\n", {}, BRIER),
    "a score named after the event": (
        "\ufeffid,text,label,event,prob_rumor,pred\na,x,1,3,.9,1\nb,y,0,3,.2,0\nc,z,1,4,.4,0\n"
        "d,w,0,4,.45,0\n",
        {},
        BRIER,
    ),
    "top-1 confidence": (
        "true_label,pred_label,confidence\n1,1,.7\n0,0,.8\n1,0,.6\n0,0,.55\n",
        {},
        SCORED | {"brier": (0.09 + 0.04 + 0.36 + 0.2025) / 4},
    ),
    "backslashes in names": (
        "filename,true,prob,pred\nc:\\a,1,.9,1\nc:\\n,0,.2,0\nc:\\t,1,.4,0\nc:\\,0,.45,0\n",
        {},
        BRIER,
    ),
    "features mixed in": (
        "Class,V1,CreditScore,AnomalyScore,AnomalyPrediction\n1,3,.1,.9,1\n0,4,.2,.2,0\n"
        "1,5,.3,.4,0\n0,6,.4,.45,0\n",
        {},
        BRIER,
    ),
    "a label on each line": ("1\n0\n0\n0\n\n", {"truth": "1\n0\n1\n0"}, HALF_RECALLED),
    "a label on each line, under any header": (
        "Survived\n1\n0\n0\n0\n",
        {"truth": "Survived\n1\n0\n1\n0\n"},
        HALF_RECALLED,
    ),
    "labels that are also the names of columns": (
        "other\ntarget\ntarget\nother\n",
        {"truth": "other\ntarget\nother\ntarget\n", "positive": "target"},
        {"recall": 0.5, "accuracy": 0.5},
    ),
    "a submission in another order": (
        "pairID,gold_label\nd,0\nc,0\nb,0\na,1\n",
        {"truth": "pairID,gold_label\na,1\nb,0\nc,1\nd,0\n"},
        HALF_RECALLED,
    ),
    "a submission with a name of its own": (
        "PassengerId,Survived\n4,.45\n3,.4\n2,.2\n1,.9\n",
        {"truth": "PassengerId,Survived\n1,1\n2,0\n3,1\n4,0\n"},
        BRIER,
    ),
    "ExplainaBoard": (
        json.dumps(
            {
                "user_defined_metadata_configs": {"a": 1},
                "predictions": [
                    {"true_label": t, "predicted_label": p}
                    for t, p in (("Yes", "Yes"), ("No", "No"), ("Maybe", "No"))
                ],
            }
        ),
        {"name": "test.json"},
        {"accuracy": 2 / 3},
    ),
    "Weka's CSV": (
        "=== Predictions on test data ===\n\ninst#,actual,predicted,error,prediction\n"
        "1,2:yes,2:yes,,.7\n2,1:no,1:no,,.8\n3,2:yes,1:no,+,.6\n4,1:no,1:no,,.55\n5,1:?,1:no,,1\n",
        {"positive": "2:yes", "missing": "drop"},
        SCORED,
    ),
    "Weka's text": (
        "=== Predictions on test data ===\n\n    inst#     actual  predicted error prediction\n"
        "        1        2:1        2:1       0.7\n        2        1:0        1:0       0.8\n"
        "        3        2:1        1:0   +   0.6\n        4        1:0        1:0       0.55\n\n",
        {"name": "test.txt", "positive": "2:1"},
        SCORED,
    ),
    "H2O": ("predict,p0,p1\n1,.1,.9\n0,.8,.2\n0,.6,.4\n0,.55,.45\n", {"truth": TRUTH}, BRIER),
    "tidymodels": (
        "kind,.pred_class,.pred_class_1,.pred_big cat,id,.row\nclass_1,class_1,.9,.1,Fold1,1\n"
        "big cat,big cat,.2,.8,Fold1,2\nclass_1,big cat,.4,.6,Fold2,3\n"
        "big cat,big cat,.45,.55,Fold2,4\n",
        {"positive": "class_1", "columns": {"truth": "kind", "id": None}},
        BRIER,
    ),
    "tidymodels with a pattern": (
        "truth,.pred_class,.pred_a,.pred_b,.pred_c\na,a,.8,.1,.1\nb,b,.2,.7,.1\nc,b,.3,.5,.2\n",
        {"columns": {"score": ".pred_{class}"}},
        THREE,
    ),
    "mlr3": (
        "row_ids,truth,response,prob.a,prob.b,prob.c\n1,a,a,.8,.1,.1\n2,b,b,.2,.7,.1\n3,c,b,.3,.5,.2\n",
        {},
        THREE,
    ),
    "PyCaret": (
        "age,target,prediction_label,prediction_score\n1,1,1,.7\n2,0,0,.8\n3,1,0,.6\n4,0,0,.55\n",
        {},
        SCORED,
    ),
    "PyCaret's raw scores": (
        "target,prediction_label,prediction_score_0,prediction_score_1\n1,1,.1,.9\n0,0,.8,.2\n"
        "1,0,.6,.4\n0,0,.55,.45\n",
        {},
        BRIER,
    ),
    "Ludwig": (
        "k_predictions,k_probabilities,k_probability,k_probabilities_<UNK>,k_probabilities_a,"
        'k_probabilities_b,k_probabilities_c\na,"[0, 0.8, 0.1, 0.1]",.8,0,.8,.1,.1\n'
        'b,"[0, 0.2, 0.7, 0.1]",.7,0,.2,.7,.1\nb,"[0, 0.3, 0.5, 0.2]",.5,0,.3,.5,.2\n',
        {"truth": "k\na\nb\nc\n", "columns": {"truth": "k"}},
        THREE,
    ),
    "Spark": (
        "label,rawPrediction,probability,prediction,predictedLabel\n"
        'yes,"[2.0,0.0]","[0.9,0.1]",0.0,yes\n'
        'no,"[0.0,2.0]","[0.2,0.8]",1.0,no\nyes,"[0.0,2.0]","[0.4,0.6]",1.0,no\n'
        'no,"[0.0,2.0]","[0.2,0.8]",1.0,no\n',
        {},
        HALF_RECALLED,
    ),
    "SageMaker": (
        lines(*({"score": s, "predicted_label": int(s > 0.5)} for s in (0.9, 0.2, 0.4, 0.45))),
        {"name": "test.json", "truth": TRUTH},
        BRIER,
    ),
    "SageMaker with unnamed scores": (
        json.dumps(
            {"predictions": [{"score": [0.3] * 3, "predicted_label": p} for p in (0, 1, 1)]}
        ),
        {"name": "test.json", "truth": "0\n1\n2\n"},
        {"accuracy": 2 / 3},
    ),
    "scores in an object": (
        lines(
            {"label": "a", "scores": {"a": 0.8, "b": 0.1, "c": 0.1}},
            {"label": "b", "scores": {"b": 0.7, "a": 0.2, "c": 0.1}},
            {"label": "c", "scores": {"b": 0.5, "a": 0.3, "c": 0.2}},
        ),
        {"name": "test.jsonl"},
        THREE,
    ),
    "run_glue": (
        "index\tprediction\n0\t1\n1\t0\n2\t0\n3\t0\n",
        {"name": "predict_results_cola.txt", "truth": TRUTH},
        HALF_RECALLED,
    ),
    "BERT": (
        "0.1\t0.9\n0.8\t0.2\n0.6\t0.4\n0.55\t0.45\n",
        {"name": "test_results.tsv", "truth": TRUTH, "columns": {"score": "column 2"}},
        BRIER,
    ),
    "numpy.savetxt": (
        "# y_true,y_score\n1.000e+00,9.0e-01\n0.000e+00,2.0e-01\n"
        "1.000e+00,4.0e-01\n0.000e+00,4.5e-01\n",
        {},
        BRIER,
    ),
    "fastText's labels": (
        "__label__a\n__label__b\n__label__b\n",
        {"name": "test.txt", "truth": "__label__a\n__label__b\n__label__c\n"},
        {"accuracy": 2 / 3},
    ),
}


@pytest.mark.parametrize(("content", "keys", "expected"), LAYOUTS.values(), ids=list(LAYOUTS))
def test_a_known_layout_is_read(read, content, keys, expected):
    assert_figures(read(content, **keys), expected)


# Each can be read in two ways: the first line that the message offers gives the figures.
AMBIGUOUS = {
    "two true labels": ("label,target,pred\n1,0,1\n0,1,0\n1,0,0\n0,1,0\n", {}, HALF_RECALLED),
    "Spark's index of the label": (
        "indexedLabel,label,prediction\n1,0,1\n0,1,0\n1,0,0\n0,1,0\n",
        {},
        HALF_RECALLED,
    ),
    "two predictions": (
        "label,pred,response,prob\n1,1,1,.9\n0,0,1,.2\n1,0,1,.4\n0,0,0,.45\n",
        {},
        BRIER,
    ),
    "two scores": ("label,prob,score\n1,.9,.1\n0,.2,.2\n1,.4,.3\n0,.45,.4\n", {}, BRIER),
    "two sets of scores": (
        "label,p_a,p_b,p_c,score_a,score_b,score_c\na,.8,.1,.1,1,2,3\nb,.2,.7,.1,1,2,3\n"
        "c,.3,.5,.2,1,2,3\n",
        {},
        THREE,
    ),
    "a score that is never under a half": (
        "label,pred,prob\n1,1,.9\n0,0,.6\n1,0,.7\n0,0,.75\n",
        {},
        SCORED,
    ),
    "a label that may be a copy of the truth": (
        "label,score\n1,.9\n0,.2\n0,.4\n0,.45\n",
        {"truth": TRUTH},
        BRIER,
    ),
    "row numbers in another order": (
        "row,pred\n3,0\n2,0\n1,0\n0,1\n",
        {"truth": "row,label\n0,1\n1,0\n2,1\n3,0\n"},
        HALF_RECALLED,
    ),
    "pandas' index in another order": (
        ",pred\n3,0\n2,0\n1,0\n0,1\n",
        {"truth": ",label\n0,1\n1,0\n2,1\n3,0\n"},
        HALF_RECALLED,
    ),
    "a lone score of some event": ("label,prob_rumor\n1,.9\n0,.2\n1,.4\n0,.45\n", {}, BRIER),
}


@pytest.mark.parametrize(("content", "keys", "expected"), AMBIGUOUS.values(), ids=list(AMBIGUOUS))
def test_an_ambiguous_layout_stops_with_a_line_that_settles_it(read, content, keys, expected):
    line = re.findall("`(columns: .*?)`", refusal(read, content, **keys))[0]
    assert_figures(read(content, **keys, **yaml.safe_load(line)), expected)


REFUSED = {
    "signed scores": ("predictions,labels\n2.1,1\n-1.3,-1\n", {}, ["score_type"]),
    "markers": ("outcome,s100b\nPoor,9\nGood,2\n", {}, ["s100b", "columns: {score: NAME}"]),
    "no truth": ("predict,p0,p1\n1,.1,.9\n", {}, ["no column of true labels", "`truth`"]),
    "codes against named scores": (
        "target,prediction_ant,prediction_bee\n0,.9,.1\n1,.2,.8\n",
        {},
        ["prediction_ant", "which is which"],
    ),
    "codes against names": ("label,pred\ncat,0\ndog,1\nemu,2\n", {}, ["none of “0”", "classes"]),
    "folds called id": (
        "truth,.pred_class,id\n1,1,Fold1\n0,1,Fold1\n",
        {},
        ["tidymodels", "id: null"],
    ),
    "confidence without its label": ("label,confidence\n1,.9\n0,.8\n", {}, ["prediction: NAME"]),
    "confidence in per cent": (
        "label,pred,confidence\n1,1,70\n0,0,80\n1,0,60\n0,0,55\n",
        {},
        ["score: confidence", "confidence: confidence"],
    ),
    "confidence called y_score": (
        "y_true,y_pred,y_score\n1,1,.7\n0,0,.8\n1,0,.6\n",
        {},
        ["confidence: y_score"],
    ),
    "one score for three classes": ("y_true,y_score\na,.7\nb,.8\nc,.6\n", {}, ["p_{class}"]),
    "a vector of scores": (
        'label,probability\n1,"[0.1,0.9]"\n0,"[0.8,0.2]"\n',
        {"columns": {"score": "probability"}},
        ["line 2", "a column per class"],
    ),
    "Google's lists of classes and scores": (
        lines(*[{"prediction": {"displayNames": ["a", "b"], "confidences": [0.9, 0.1]}}] * 4),
        {"name": "test.jsonl", "truth": TRUTH},
        ["prediction.displayNames", "no predicted labels"],
    ),
    "fastText's pairs": (
        "__label__a 0.9\n__label__b 0.8\n__label__b 0.7\n",
        {"name": "test.txt", "truth": "__label__a\n__label__b\n__label__c\n"},
        ["none of “__label__a 0.9”"],
    ),
    "a first line that may be a header": (
        "species\n" + "cat\ndog\nemu\n" * 20,
        {"truth": "species\n" + "cat\ndog\nemu\n" * 20},
        ["line 1", "header or a rare label"],
    ),
    "arrays": (b"\x93NUMPY", {"name": "y_test_pred.npy"}, ["pickles", "CSV"]),
}


@pytest.mark.parametrize(("content", "keys", "phrases"), REFUSED.values(), ids=list(REFUSED))
def test_a_layout_that_cannot_be_read_says_what_it_lacks(read, content, keys, phrases):
    assert_says(refusal(read, content, **keys), *phrases)


def test_the_report_says_what_was_inferred(read):
    notes = read("target,prediction\n1,.9\n0,.2\n").notes
    assert_says(" ".join(notes), "columns: {truth: target, score: prediction}")


def test_the_report_says_which_scores_went_unused(read):
    notes = read("label,pred,p_0,p_1,p_2\na,a,.8,.1,.1\nb,b,.2,.7,.1\nc,b,.3,.5,.2\n").notes
    assert_says(" ".join(notes), "“p_0”", "look like scores")


@pytest.mark.parametrize("prefix", ["", "logit_"])
def test_a_class_that_first_occurs_late_keeps_its_column(read, monkeypatch, prefix):
    monkeypatch.setattr("evalsheet.inputs.columns.sample.SAMPLE_ROWS", 2)
    content = f"label,{prefix}a,{prefix}b,{prefix}c\na,5,1,1\nb,1,5,1\nc,1,1,5\nc,5,1,1\n"
    assert_figures(read(content, score_type="logit"), {"accuracy": 0.75})


@pytest.mark.parametrize(
    "content",
    [
        "label,pred,prob\n" + "1,1,.9\n" * 20 + "0,1,.8\n" * 20 + "0,0,.2\n" * 40,
        "label,prediction\n" + "0,0.0\n" * 40 + "0,.8\n" * 20 + "1,.9\n" * 20,
    ],
    ids=["descending", "ascending"],
)
def test_a_file_sorted_by_score_is_not_judged_by_its_top(read, monkeypatch, content):
    monkeypatch.setattr("evalsheet.inputs.columns.sample.SAMPLE_ROWS", 30)
    assert_figures(read(content), {"accuracy": 0.75, "roc_auc": 1})


def test_a_feature_that_ends_like_a_class_is_no_score(read):
    evaluation = read("label,pred,pred_time_ms\ns,s,.3\nt,s,.2\n", positive="s")
    assert "roc_auc" not in {estimate.metric for estimate in evaluation.metrics}


def test_a_rare_flag_beside_bare_scores_is_no_class(read):
    content = "truth,a,b,vip\n" + "a,.9,.1,0\nb,.2,.8,0\n" * 200 + "a,.9,.1,1\n"
    assert read(content, positive="a").classes == ["a", "b"]


def test_models_whose_files_are_called_alike_are_named_after_their_folders(run):
    content = "target,prediction\n1,.9\n0,.2\n"
    files = {"forest/oof.csv": content, "linear/oof.csv": content}
    evaluation = run("predictions: [forest/oof.csv, linear/oof.csv]", files)
    assert [model.name for model in evaluation.models] == ["forest", "linear"]

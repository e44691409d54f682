"""Finding the score columns reads only the first rows, where later ones cannot change it."""

import pytest

from evalsheet import EvalsheetError, evaluate
from evalsheet.config import load_config
from evalsheet.inputs.columns.plan import plan_inputs


@pytest.mark.parametrize(
    ("first", "scores"),
    [
        ("y_true,p_a,p_b,p_c\na,0.5,0.3,0.2\nb,0.1,0.8,0.1\n", ["a", "b", "c"]),
        ("y_true,y_pred,note\na,a,x\nb,a,y\n", []),
    ],
)
def test_later_shards_are_not_opened(write, first, scores):
    write("test/2.csv", b"\0")
    [entry] = plan_inputs(load_config({"predictions": write("test/1.csv", first).parent}))
    assert entry.plan.layout.classes("score") == scores


def test_a_class_that_comes_late_keeps_its_scores(write):
    write("test/1.csv", "y_true,p_a,p_b,p_c\na,0.5,0.3,0.2\nb,0.1,0.8,0.1\n")
    folder = write("test/2.csv", "y_true,p_a,p_b,p_c\nc,0.2,0.2,0.6\n").parent
    assert evaluate({"predictions": folder}).metric("roc_auc", label="c").value == 1


def test_a_late_class_without_scores_is_refused(write):
    write("test/1.csv", "y_true,p_a,p_b,p_c\na,0.5,0.3,0.2\nb,0.1,0.8,0.1\n")
    folder = write("test/2.csv", "y_true,p_a,p_b,p_c\nlate,0.2,0.2,0.6\n").parent
    with pytest.raises(EvalsheetError, match="late"):
        evaluate({"predictions": folder})

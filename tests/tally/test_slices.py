"""Slices, their intersections and folds."""

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from tests.metrics.samples import binary_frame, close, evaluate, figures


def sizes(evaluation):
    return {tuple(size.slice.values()): size.rows for size in evaluation.models[0].slices}


def test_an_intersection_holds_the_rows_with_both_values():
    frame = binary_frame().assign(sex=lambda own: np.where(own.patient % 2, "f", "m"))
    evaluation = evaluate(frame, slices=[["site", "sex"]])
    assert sizes(evaluation) == frame.groupby(["site", "sex"]).size().to_dict()
    for (site, sex), own in frame.groupby(["site", "sex"]):
        found = figures(evaluation, slice={"site": site, "sex": sex})
        assert found["roc_auc", "binary", None] == close(roc_auc_score(own.y_true, own.y_score))
        assert found["selection_rate", "binary", None] == close(np.mean(own.y_score >= 0.5))


def test_blanks_are_a_slice_and_a_small_slice_shows_only_its_size():
    site = [None] * 20 + [""] * 10 + ["tiny"] * 9 + ["main"] * 261
    evaluation = evaluate(binary_frame().assign(site=site), slices=["site"])
    assert sizes(evaluation) == {("",): 30, ("tiny",): 9, ("main",): 261}
    assert {row.slice["site"] for row in evaluation.metrics if row.slice} == {"", "main"}


def test_a_number_on_an_edge_goes_to_the_band_above():
    age = np.repeat([39.9, 40, 64.9, 65, np.nan], [20, 40, 60, 80, 100])
    keys = {"slices": ["age"], "slice_edges": {"age": [40, 65]}}
    assert list(sizes(evaluate(binary_frame().assign(age=age), **keys)).values()) == [
        20,
        100,
        80,
        100,
    ]


def test_the_headline_pools_the_folds_and_each_is_shown():
    frame = binary_frame().assign(fold=np.repeat([1, 2, 3], [5, 95, 200]))
    evaluation, flagged = evaluate(frame, {"fold": "fold"}), frame.y_score >= 0.5
    assert figures(evaluation, "low") == close(figures(evaluate(frame), "low"))
    assert [size.fold for size in evaluation.models[0].slices] == [True] * 3
    for fold, own in frame.groupby("fold"):
        found = figures(evaluation, slice={"fold": str(fold)})["f1", "binary", None]
        assert found == close(f1_score(own.y_true, flagged[own.index]))

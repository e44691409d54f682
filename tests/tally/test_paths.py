"""The paths for large files, forced onto small ones, must give the small path's results."""

from dataclasses import asdict

import numpy as np
import pytest

import evalsheet
from evalsheet.pipeline.tasks import classification
from evalsheet.tally import bands, summary, tally
from tests.metrics.samples import binary_frame, close, evaluate, figures, multiclass_frame

ROWS = 4000


def in_chunks(patch):
    def summarise(parts, recipe, rule):
        cuts = [(p, at) for p in parts for at in np.split(np.arange(len(p)), [1, 700, 2500])]
        return summary.summarise([part.take(at) for part, at in cuts], recipe, rule)

    patch.setattr(classification, "summarise", summarise)


def in_bands(patch):
    for module in (bands, summary):
        patch.setattr(module, "BAND_SCORES", 900)
    patch.setattr("evalsheet.tally.ranking.SAMPLE_STRIDE", 16)


def in_coarse_steps(patch):
    patch.setattr(summary, "MOST_STEPS", 256)


def from_a_sample(patch):
    patch.setattr(tally, "SAMPLE_SCORES", 4000)


def all_at_once(patch):
    for path in (in_chunks, in_bands, in_coarse_steps, from_a_sample):
        path(patch)


def binary(weight, decimals):
    test, validation = (binary_frame(ROWS, seed, decimals) for seed in (0, 1))
    return evalsheet.evaluate(
        {
            "predictions": [{"name": "model", "test": test, "validation": validation}],
            "columns": {"weight": weight},
            "threshold": "tune",
            "domain": "medical_screening",
            "slices": ["site"],
        }
    )


def numbers(data):
    """Every number in some nested results, but for the intervals."""
    if isinstance(data, dict):
        data = [value for key, value in data.items() if key not in ("low", "high")]
    if isinstance(data, list):
        return [number for part in data for number in numbers(part)]
    return [data] if isinstance(data, int | float) else []


def assert_alike(large, small):
    for part in ("models", "metrics", "thresholds"):
        found, expected = ([asdict(row) for row in getattr(e, part)] for e in (large, small))
        assert numbers(found) == close(numbers(expected))
    for ours, theirs in zip(large.metrics, small.metrics, strict=True):
        slack = 0.05 * (theirs.high - theirs.low)
        assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high), abs=slack), ours


@pytest.mark.parametrize("path", [in_chunks, in_bands, in_coarse_steps, all_at_once])
@pytest.mark.parametrize(("weight", "decimals"), [(None, None), ("w", None), (None, 3), ("w", 1)])
def test_binary(monkeypatch, path, weight, decimals):
    small = binary(weight, decimals)
    path(monkeypatch)
    assert_alike(binary(weight, decimals), small)


@pytest.mark.parametrize("path", [in_chunks, from_a_sample, all_at_once])
@pytest.mark.parametrize("columns", [{}, {"weight": "w"}, {"group": "patient"}])
def test_multiclass(monkeypatch, path, columns):
    frame = multiclass_frame(ROWS)
    small = evaluate(frame, columns)
    path(monkeypatch)
    assert_alike(evaluate(frame, columns), small)


def test_coarse_curves_lie_on_the_true_ones(monkeypatch):
    all_at_once(monkeypatch)
    frame = binary_frame(ROWS)
    [curve] = evaluate(frame).curves
    flagged = frame.y_score.values >= np.array(curve.threshold)[:, None]
    assert curve.precision == close(flagged @ frame.y_true.values / flagged.sum(axis=1))


def test_a_file_read_in_chunks(monkeypatch, tmp_path):
    frame, path = binary_frame(ROWS), tmp_path / "test.parquet"
    frame.to_parquet(path, row_group_size=500)
    whole = evaluate(frame)
    monkeypatch.setattr("evalsheet.inputs.shard.CHUNK_ROWS", 500)
    assert figures(evalsheet.evaluate(path)) == close(figures(whole))


@pytest.mark.parametrize("make", [binary_frame, multiclass_frame])
@pytest.mark.parametrize("columns", [{}, {"weight": "w"}, {"group": "patient"}])
def test_a_slice_equals_a_run_on_its_rows(make, columns):
    frame = make()
    sliced = evaluate(frame, columns, slices=["site"])
    alone = evaluate(frame[frame.site == "south"], columns)
    for field in ("value", "low", "high", "n"):
        found, expected = figures(sliced, field, {"site": "south"}), figures(alone, field)
        assert {"f_beta", "roc_auc", "average_precision", "ece"} <= {key[0] for key in found}
        assert found == close({key: expected[key] for key in found})

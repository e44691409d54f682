"""Input past a limit is refused before it is held, and plain labels are never held."""

import lzma
import subprocess
import sys

import numpy as np
import pytest

from evalsheet.config import load_config
from evalsheet.inputs.columns.plan import plan_inputs
from evalsheet.inputs.dataset import read_input
from evalsheet.inputs.shard import MOST_CLASSES, MOST_SLICES
from tests.inputs.figures import assert_says, refusal


def rows(header, row, count):
    return f"{header}\n" + "".join(f"{row.format(n, n % 2)}\n" for n in range(1, count + 1))


@pytest.mark.parametrize("count", [100, MOST_CLASSES + 2])
@pytest.mark.parametrize(
    ("row", "column"),
    [("0.{0},{1}", "a"), ("r{0},{1}", "a"), ("{1},0.{0}", "b"), ("{1},r{0}", "b")],
)
def test_scores_or_ids_named_as_labels_are_refused(read, row, column, count):
    message = refusal(read, rows("a,b", row, count), columns={"truth": "a", "prediction": "b"})
    assert_says(message, f"column “{column}”")


def test_the_refusal_comes_before_the_rest_is_read(read, monkeypatch):
    monkeypatch.setattr("evalsheet.inputs.formats.delimited.BLOCK_BYTES", 2**16)
    monkeypatch.setattr("evalsheet.inputs.shard.CHUNK_ROWS", 1000)
    content = rows("y_true,y_pred", "r{0},{1}", 8 * MOST_CLASSES) + "a ragged row\n"
    assert_says(refusal(read, content), "more than 25,000 different labels")


def test_the_process_ends_after_a_refusal_in_the_middle_of_a_compressed_file(write):
    scores = np.random.default_rng(0).random(100_000)  # slow to unpack, so Arrow is still at it
    content = "".join(["y_true,y_pred\n", *(f"{s:.6f},{s:.0f}\n" for s in scores)]).encode()
    path = write("test.csv.xz", lzma.compress(content, preset=0) * 60)
    script = (
        f"import evalsheet\ntry: evalsheet.evaluate({str(path)!r})\n"
        "except Exception as error: print(error)"
    )
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert b"more than 25,000 different labels" in ended.stdout


def test_too_many_slices_are_refused_with_the_way_to_band_them(read):
    content = rows("age,y_true,y_pred", "{0},{1},{1}", MOST_SLICES + 1)
    assert_says(refusal(read, content, slices="age"), "10,000 slices", "slice_edges")


def test_a_record_past_the_limit_is_named(read, monkeypatch):
    monkeypatch.setattr("evalsheet.inputs.formats.delimited.BLOCK_BYTES", 4096)
    content = f"y_true,y_pred,text\n1,1,a\n0,0,{'b' * 20_000}\n1,1,c\n"
    assert_says(refusal(read, content), "line 3", "long texts")


def test_labels_without_ids_are_held_as_counts(write, monkeypatch):
    monkeypatch.setattr("evalsheet.inputs.formats.delimited.BLOCK_BYTES", 4096)
    monkeypatch.setattr("evalsheet.inputs.shard.CHUNK_ROWS", 500)
    config = load_config(write("test.csv", rows("label,pred", "{1},1", 10_000)))
    [shard] = read_input(config, *plan_inputs(config))
    assert (shard.read, [len(chunk.records) for chunk in shard.chunks]) == (10_000, [2])

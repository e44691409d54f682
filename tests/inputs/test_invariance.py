"""How the rows are stored never changes a point estimate."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalsheet
from tests.inputs.figures import estimates

WRITERS = {
    ".csv": lambda frame, path: frame.to_csv(path, index=False),
    ".txt": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", lineterminator="\r\n"),
    ".tsv.gz": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    ".parquet": lambda frame, path: frame.to_parquet(path, row_group_size=3),
    ".feather": lambda frame, path: frame.to_feather(path),
    ".jsonl": lambda frame, path: printed(frame).to_json(path, orient="records", lines=True),
    ".json": lambda frame, path: printed(frame).to_json(path, orient="records"),
    ".xlsx": lambda frame, path: printed(frame).to_excel(path, index=False),
}
NAMES = ["cat", "Big dog", "10", "2", "02", "1.5", "1.50", "猫", 'a,"b"', "x;y", "target", "-3"]
THRESHOLD = 0.7  # as a float32, it is a little less
few = settings(max_examples=20)


def printed(frame):
    """With each float32 as the decimal that it prints as."""
    narrow = frame.select_dtypes(np.float32)
    return frame.assign(**narrow.astype(str).astype(float))


@st.composite
def problems(draw):
    """Codes and float32 scores, many of them tied or on the threshold."""
    classes, rows = draw(st.integers(2, 4)), draw(st.integers(6, 25))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    columns = {"label": np.append(np.arange(classes), random.integers(classes, size=rows))[:rows]}
    outputs = draw(st.sampled_from(["pred", "scores", "both"]))
    if outputs != "scores":
        columns["pred"] = random.integers(classes, size=rows)
    if outputs != "pred" and classes == 2:
        scores = random.choice([0.1, 0.3, THRESHOLD, 0.9], rows)
        columns |= {0: 1 - scores, 1: scores}
    elif outputs != "pred":  # no ties within a row, where the order of the classes would decide
        shares = [0.7, 0.2, 0.1] if classes == 3 else [0.4, 0.3, 0.2, 0.1]
        columns |= enumerate(np.array([random.permutation(shares) for _ in range(rows)]).T)
    columns |= {"w": random.choice([0.5, 1, 2.25], rows), "site": random.choice(["n", "s"], rows)}
    return classes, columns, draw(st.booleans())


def stored(problem, names):
    """The frame and config keys of a problem whose classes have those names."""
    classes, columns, is_weighted = problem
    frame = pd.DataFrame(
        {
            f"p_{names[key]}" if isinstance(key, int) else key: (
                values.astype(np.float32) if isinstance(key, int) else values
            )
            for key, values in columns.items()
        }
    )
    for column in {"label", "pred"} & set(frame):
        frame[column] = [names[code] for code in frame[column]]
    keys = {
        "slices": "site",
        "min_slice_rows": 3,
        "columns": {"weight": "w"} if is_weighted else {},
    }
    if classes == 2:
        keys |= {"positive": names[1]} | ({"threshold": THRESHOLD} if 1 in columns else {})
    return frame, keys


def figures(frame, keys):
    return estimates(evalsheet.evaluate(frame, **keys))


@pytest.mark.parametrize("suffix", WRITERS)
@settings(max_examples=8)
@given(problem=problems(), names=st.permutations(NAMES))
def test_file_format(tmp_path, suffix, problem, names):
    frame, keys = stored(problem, names)
    WRITERS[suffix](frame, path := tmp_path / f"test{suffix}")
    assert figures(path, keys) == figures(frame, keys)


@few
@given(problems(), st.randoms(use_true_random=False))
def test_row_and_column_order(problem, random):
    frame, keys = stored(problem, NAMES)
    rows, columns = (random.sample(range(size), size) for size in frame.shape)
    assert figures(frame.iloc[rows, columns], keys) == pytest.approx(figures(frame, keys))


@few
@given(problems(), st.permutations(NAMES))
def test_renamed_labels(problem, names):
    renamed = {
        (metric, average, label and NAMES[names.index(label)], where): value
        for (metric, average, label, where), value in figures(*stored(problem, names)).items()
    }
    assert renamed == pytest.approx(figures(*stored(problem, NAMES)))


@few
@given(problem=problems(), cut=st.integers(0, 6), seed=st.integers(0, 9))
def test_shards_and_a_separate_truth_file(tmp_path, problem, cut, seed):
    frame, keys = stored(problem, NAMES)
    named = frame.assign(id=[f"row {number}" for number in frame.index])
    truth = named[["id", "label", "site"]].sample(frac=1, random_state=seed)
    outputs = named.drop(columns=["label", "site"])
    outputs[:cut].to_csv(tmp_path / "part-1.csv", index=False)
    outputs[cut:].to_parquet(tmp_path / "part-2.parquet")
    apart = figures(tmp_path / "part-*", keys | {"truth": truth})
    assert apart == pytest.approx(figures(frame, keys))

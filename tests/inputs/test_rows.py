"""No row is lost, moved or made up in silence, and each refusal says where to look."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalsheet.inputs.matching import ids
from evalsheet.inputs.values.cells import Column
from evalsheet.inputs.values.numbers import BadCellsError, as_numbers
from tests.inputs.figures import assert_figures, assert_says, refusal

# The faulty row is on line 8, after a title, a quoted line break and two kinds of empty row.
ABOVE = 'Results\ntext,y_true,y_score,w\n"two\nlines",1,.9,1\n\n,,,\nx,0,.2,1\n'
WEIGHTED = {"columns": {"weight": "w"}}


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("evalsheet.inputs.shard.CHUNK_ROWS", 100)
    monkeypatch.setattr("evalsheet.inputs.formats.delimited.BLOCK_BYTES", 4096)


@pytest.mark.parametrize(
    ("row", "phrases"),
    [
        ("x,,.3,1", ["“y_true”", "missing: drop"]),
        ("x,1,NaN,1", ["“y_score”", "missing: drop"]),
        ("x,,,", ["missing: drop"]),
        ("x,1,inf,1", ["“inf”", "finite"]),
        ("x,1,high,1", ["“high”", "not a number"]),
        ("x,1,.3,-1", ["“w”", "zero or more"]),
        ('x,1,.3,"1,200"', ["“1,200”", "thousands"]),
        ("x,1,.3", ["4 cells"]),
        ("x,y,1,.3,1", ["4 cells", "quotes"]),
    ],
)
def test_a_bad_row_is_named_by_its_true_line(read, row, phrases):
    assert_says(refusal(read, f"{ABOVE}{row}\n", **WEIGHTED), "test.csv, line 8", *phrases)


def test_many_bad_rows_give_the_count_and_the_first_places(read, small_batches):
    message = refusal(read, "y_true,y_score\n" + "1,.9\n0,.2\n1,\n" * 1000)
    assert_says(message, "line 4, line 7 and line 10 (1,000 rows in all)")


def test_a_count_of_only_the_rows_read_so_far_says_so(read, small_batches):
    assert_says(
        refusal(read, "y_true,y_score\n" + "1,.9\n0,x\n" * 5000), "line 3", " of the first "
    )


def test_json_lines_are_named_by_their_line(read):
    content = '{"y_true": 1, "y_pred": 1}\n\n{"y_true": 0, "y_pred": null}\n'
    assert_says(refusal(read, content, "test.jsonl"), "line 3", "“y_pred”")


def test_every_row_is_accounted_for(read, small_batches):
    block = "y_true,y_pred,text\n1,1,a\n,,\n0,0,b\n,,c\n1,,d\n"
    [account] = read(block * 500, missing="drop").models[0].accounts
    assert (account.read, account.used, account.dropped, account.skipped) == (2000, 1000, 1000, 999)


@pytest.mark.parametrize("below", ["0,0,b\n1,0,c\n", '0,0,b\n1,0,the "c" one\n0,0,d\n'])
def test_an_open_quote_cannot_swallow_rows(read, below):
    message = refusal(read, f'y_true,y_pred,text\n0,0,z\n1,1,"a\n{below}')
    assert_says(message, "line 3", "quote that is not closed")


def test_an_open_quote_far_from_the_end_is_named_too(read, small_batches):
    message = refusal(read, 'y_true,y_pred,text\n0,0,z\n1,1,"a\n' + "0,0,b\n" * 5000)
    assert_says(message, "line 3", "quote that is not closed")


def test_unquoted_decimal_commas_are_not_taken_for_row_names(read):
    assert_says(refusal(read, "id,y_true,y_score\na,1,0,9\nb,0,0,2\n"), "line 2", "3 cells")


def test_a_row_of_totals_is_no_class(read):
    assert_says(
        refusal(read, "name,y_true,y_pred\na,1,1\nb,1,1\nc,0,0\nTotal,2,2\n"), "line 5", "totals"
    )
    assert_figures(
        read("y_true,y_pred\ntotal,date\ndate,date\ntax,tax\ntotal,total\n"), {"accuracy": 0.75}
    )


@pytest.mark.parametrize(
    "content",
    [
        "y_true,y_pred\n1,1\ny_pred,y_true\n0,1\n",
        "y_true,y_pred,text\n1,1,a\ntext,y_pred,y_true\nb,0,1\n",
    ],
)
def test_concatenated_shards_in_another_column_order_are_refused(read, content):
    assert_says(refusal(read, content), "line 3", "second header")


def test_a_blank_line_among_labels_does_not_shift_the_rest(read):
    assert_says(refusal(read, "1\n\n0\n", truth="1\n1\n0\n"), "line 2", "missing")
    assert_figures(read("1\n\n0\n", truth="1\n1\n0\n", missing="drop"), {"accuracy": 1})


def test_padded_batches_are_refused_or_dropped_on_request(read):
    content = "id,y_true,y_pred\na,1,1\nb,0,1\nc,1,0\na,1,1\n"
    assert_says(refusal(read, content), "1 row with a repeated id", "line 5", "repeated_ids: drop")
    assert_figures(read(content, repeated_ids="drop"), {"accuracy": 1 / 3})


def test_unmatched_ids_are_refused_or_counted(read):
    content, truth = "id,y_pred\na,1\n01,0\nb,0\n", "id,y_true\nb,0\na,1\n1,0\n"
    assert_says(refusal(read, content, truth=truth), "1 id with no row", "“01” at line 3")
    accounts = read(content, truth=truth, missing="drop").models[0].accounts
    assert [(account.used, account.dropped) for account in accounts] == [(2, 1), (2, 1)]


@pytest.mark.parametrize(
    ("content", "truth", "keys", "phrase"),
    [
        ("y_pred\n1\n0\n", "y_true\n1\n0\n1\n", {}, "same rows in the same order"),
        ("y_pred\n1\n0\n", "id,y_true\na,1\nb,0\n", {}, "id: null"),
        ("id,y_pred\na,1\nb,0\n", "id,y_true\nc,1\nd,0\n", {"missing": "drop"}, "no row is left"),
        ("id,y_pred\nNA,1\nb,0\n", "id,y_true\nNA,1\nb,0\n", {}, "missing"),
        ("id,y_true,y_pred\na,0,1\nb,0,0\n", "id,y_true\na,1\nb,0\n", {}, "about the truth"),
        (
            "id,y_pred,w\na,1,1\nb,0,2\n",
            "id,y_true,w\na,1,1\nb,0,3\n",
            WEIGHTED,
            "about the weight",
        ),
    ],
)
def test_a_join_that_does_not_hold_is_refused(read, content, truth, keys, phrase):
    assert_says(refusal(read, content, truth=truth, **keys), phrase)


def test_rows_whose_group_is_na_are_not_one_group(read):
    content = "y_true,y_pred,g\n1,1,a\n0,0,NA\n1,0,NA\n"
    assert_says(refusal(read, content, columns={"group": "g"}), "2 rows in all", "missing")


def test_a_join_by_position_is_reported(read):
    assert_says(" ".join(read("1\n0\n", truth="1\n0\n").notes), "by position")


def test_a_zero_weight_leaves_its_row_out(read):
    content = "y_true,y_score,w\n0,.9,0\n1,.8,2\n0,.3,1\n1,.2,1\n"
    assert_figures(read(content, **WEIGHTED), {"average_precision": 11 / 12})


def numbers(*cells):
    return as_numbers(Column(pa.chunked_array([cells]))).tolist()


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_has_the_bits_that_python_gives_it(value):
    assert numbers(repr(value)) == [value]
    assert numbers(f" {value!r}".replace(".", ","), "0,5")[0] == value


def test_typed_numbers():
    assert numbers("1,234.5", "1,234,567", "2.5", "90.1%", "−1") == [
        1234.5,
        1234567,
        2.5,
        0.901,
        -1,
    ]
    assert numbers("1.234,5", "1\xa0234,5", "1,250", "0,5") == [1234.5, 1234.5, 1.25, 0.5]


@pytest.mark.parametrize("cells", [("1,250", "3"), ("1,250", "2.5"), ("1.250", "2,5")])
def test_a_mark_that_may_group_thousands_is_not_guessed(cells):
    with pytest.raises(BadCellsError):
        numbers(*cells)


# Some differ only past the bytes that are hashed.
IDS = st.builds(
    str.__add__, st.sampled_from(["", "x" * 7, "x" * 300]), st.text("ab\0é", max_size=3)
)


def chunked(texts):
    return pa.chunked_array([pa.array(["?", *texts[:2]])[1:], texts[2:]], pa.string())


@given(st.lists(IDS, max_size=12))
def test_repeated_ids_are_found_whatever_their_hashes(texts):
    first = ids.first_occurrences(chunked(texts))
    found = np.arange(len(texts)) if first is None else first
    assert found.tolist() == [texts.index(text) for text in texts]


@given(st.lists(IDS, unique=True, max_size=12), st.data())
def test_ids_are_matched_whatever_their_hashes(texts, data):
    others = data.draw(st.permutations(texts) | st.lists(IDS, unique=True, max_size=12))
    expected = [others.index(text) if text in others else -1 for text in texts]
    assert ids.positions_in(chunked(texts), chunked(others)).tolist() == expected

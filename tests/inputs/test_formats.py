"""The same four rows in every format, and saved in every way."""

import bz2
import gzip
import io
import json
import lzma
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import evalsheet
from tests.inputs.figures import assert_figures, assert_says, refusal

CLEAN = "y_true,y_score\n1,0.9\n0,0.2\n1,0.4\n0,0.45\n"
ROWS = [[1, 0.9], [0, 0.2], [1, 0.4], [0, 0.45]]
FIGURES = {"recall": 0.5, "roc_auc": 0.75, "brier": 0.153125}
FRAME = pd.DataFrame(ROWS, columns=["y_true", "y_score"])
JSON_LINES = FRAME.to_json(orient="records", lines=True)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def parquet(table):
    pyarrow.parquet.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


SAVED = {
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "bars.txt": CLEAN.replace(",", "|"),
    "spaces.txt": CLEAN.replace(",", " "),
    "padded.txt": FRAME.to_string(index=False),
    "decimal commas.csv": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas.csv": 'y_true,y_score\n1,"0,9"\n0,"0,2"\n1,"0,4"\n0,"0,45"\n',
    "per cent.csv": "y_true;y_score\n1;90 %\n0;20%\n1;40,0\xa0%\n0;45%\n",
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "windows.CSV": "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
    "spaces after commas.csv": '"y_true", "y_score"\n"1", 0.9\n"0", 0.2\n"1", 0.4\n"0", 0.45\n',
    "quotes after spaces.csv": 'y_score, y_true\n0.9, "1"\n0.2, "0"\n0.4, "1"\n0.45, "0"\n',
    "words as headers.csv": CLEAN.replace("y_true,y_score", "Y True,Y-Score "),
    "title.csv": f"sep=,\nModel score and label, by row\nExported:,today\n\n{CLEAN}",
    "empty rows.csv": CLEAN.replace("0,0.2\n", "\n,\n  \n0,0.2\n") + ",\n,\n",
    "header ends in a comma.csv": CLEAN.replace("y_score", "y_score,"),
    "row names.csv": '"y_true","y_score"\n"a",1,0.9\n"b",0,0.2\n"c",1,0.4\n"d",0,0.45\n',
    "line breaks.csv": 'y_true,y_score,text\n1,0.9,"a\n1,0.1,""b"""\n0,0.2,5"\n1,0.4,\n0,0.45,\n',
    "a column twice.csv": "y_true,y_score,y_true\n1,0.9,1\n0,0.2,0\n1,0.4,1\n0,0.45,0\n",
    "concatenated.csv": CLEAN.replace("1,0.4", '\ufeff"y_true","y_score"\n1,0.4'),
    "concatenated with an index.csv": FRAME[:2].to_csv() + FRAME[2:].to_csv(),
    "test.csv.gz": gzip.compress(CLEAN.encode()),
    "TEST.CSV.GZ": gzip.compress(CLEAN.encode()),
    "test.csv.bz2": bz2.compress(CLEAN.encode()),
    "test.csv.xz": lzma.compress(CLEAN.encode()),
    "test.csv.zst": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "test.csv.zip": zipped({"test.csv": CLEAN, "__MACOSX/._test.csv": "\0"}),
    "test.jsonl": JSON_LINES,
    "gaps.jsonl": f"\ufeff{JSON_LINES}".replace("\n", "\r\n\r\n\ufeff", 1),
    "test.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "lines.json": JSON_LINES,
    "records.jsonl": FRAME.to_json(orient="records"),
    "records.json": FRAME.to_json(orient="records", indent=2),
    "under a key.json": json.dumps({"runs": [{"seed": 1}], "rows": FRAME.to_dict("records")}),
    "columns.json": json.dumps({"model": "m", **FRAME.to_dict("list")}),
    "test.parquet": FRAME.to_parquet(),
    "test.parquet.gzip": FRAME.to_parquet(compression="gzip"),
    "struct.parquet": parquet(
        pa.table({"x": ["a"] * 4, "y": [{"true": t, "other": 0, "score": s} for t, s in ROWS]})
    ),
    "test.xlsx": workbook(
        Notes=[["Read me"]],
        Data=[["March"], [], [None, "y_true", "y_score"], *([None, *row] for row in ROWS), []],
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_figures(read, name):
    evaluation = read(SAVED[name], name)
    assert_figures(evaluation, FIGURES)
    assert evaluation.models[0].accounts[0].read == 4


@pytest.mark.parametrize(
    "frame",
    [
        FRAME.astype({"y_true": bool}).assign(extra=[object()] * 4),
        FRAME.astype({"y_true": pd.CategoricalDtype([0, 1, 2]), "y_score": "Float64"}),
        FRAME.set_index("y_true"),
        pl.from_pandas(FRAME).cast({"y_true": pl.String}),
        pa.table(FRAME),
    ],
)
def test_frames_stand_for_files(frame):
    assert_figures(evalsheet.evaluate(frame), FIGURES)


@pytest.mark.parametrize("kind", [np.float16, np.float32])
def test_a_narrow_float_on_the_threshold_is_the_decimal_that_a_csv_holds(read, kind):
    frame = pd.DataFrame({"y_true": [1, 1, 0], "y_score": np.array([0.7, 0.9, 0.1], kind)})
    assert_figures(read(frame.to_parquet(), "test.parquet", threshold=0.7), {"recall": 1})
    assert_figures(read(frame.to_parquet(), "test.parquet", threshold=0.9), {"recall": 0.5})


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_read_once_it_is_named(read, encoding):
    content = 'y_true,y_pred\n"é",é\nü,é\nø,ø\n'.encode(encoding)
    assert_says(refusal(read, content), "test.csv", "`encoding: ")
    assert read(content, encoding=encoding).classes == ["é", "ø", "ü"]


def test_a_folder_of_shards_may_start_with_an_empty_one_and_mix_formats(run):
    files = {
        "out/_SUCCESS": "",
        "out/part-0.csv": "label,prob\n",
        "out/part-2.csv": "prob,label\n0.9,1\n0.2,0\n",
        "out/part-10.parquet": FRAME[2:].set_axis(["label", "prob"], axis=1).to_parquet(),
    }
    assert_figures(run("predictions: out", files), FIGURES)


def test_many_small_shards_with_many_classes_are_not_taken_for_ids(run):
    shard = "y_true,y_pred\n" + "".join(f"{label},{label}\n" for label in range(60))
    files = {f"part-{number}.csv": shard for number in range(3)}
    assert_figures(run("predictions: part-*.csv", files), {"accuracy": 1})


def test_a_workbook_with_two_tables_needs_the_sheet(read):
    table = [["y_true", "y_score"], *ROWS]
    content = workbook(Old=table[:3], New=table)
    assert_says(refusal(read, content, "test.xlsx"), "`sheet: Old` or `sheet: New`")
    assert_figures(read(content, "test.xlsx", sheet="New"), FIGURES)


def test_a_formula_without_a_stored_value_is_named(read):
    content = workbook(Data=[["y_true", "y_score"], [1, 0.9], [0, "=1-B2"]])
    assert_says(refusal(read, content, "test.xlsx"), "row 3", "formula")


def test_long_numeric_ids_in_a_workbook_match_those_in_a_csv(read):
    content = workbook(Data=[["id", "y_pred"], [123456789012, 1], ["x", 0]])
    evaluation = read(content, "test.xlsx", truth="id,y_true\nx,0\n123456789012,1\n")
    assert_figures(evaluation, {"accuracy": 1})


@pytest.mark.parametrize(
    ("name", "content", "phrase"),
    [
        ("test.csv", "", "holds no rows"),
        ("test.jsonl", "\n", "holds no rows"),
        ("test.json", "", "holds no rows"),
        ("test.csv", ",,\n", "no column of true labels"),
        ("test.jsonl", JSON_LINES.replace("0.2", "[0.8, 0.2]"), "line 2"),
        ("test.json", "[{}]", "holds no rows"),
        ("test.json", "[1, 2]", "has no records"),
        ("test.json", '[{"y_true": 1', "not valid JSON"),
        ("test.json", "[" * 100_000, "not valid JSON"),
        ("test.jsonl", JSON_LINES[:-5], "line 4"),
        ("test.parquet", SAVED["test.parquet"][:-20], "cannot be read"),
        ("test.parquet", FRAME[:0].to_parquet(), "holds no rows"),
        ("test.csv.gz", gzip.compress(CLEAN.encode() * 50)[:-20], "cannot be read"),
        ("test.zip", zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "several files"),
        ("test.xlsx", CLEAN, "not a readable workbook"),
        ("test.pkl", b"\x80\x04", "pickles"),
    ],
    ids=lambda value: value if len(value) < 25 and isinstance(value, str) else "",
)
def test_a_broken_file_is_named(read, name, content, phrase):
    assert_says(refusal(read, content, name), name, phrase)


def test_plain_reports_do_not_import_pandas(write, tmp_path):
    write("a.csv", "id;label;prob;site\né;1;0,9;x\n;;;\nb;0;0,2;x\nc;1;;y\nd;0;45%;y\n")
    write("b.csv", "pairID,pred\nb,0\na,1\n")
    write("c.csv", "pairID,label\na,1\nb,0\n")
    write("d.parquet", FRAME.astype({"y_score": np.float32}).to_parquet())
    write("e.jsonl", JSON_LINES)
    script = (
        "import sys; from evalsheet import evaluate\n"
        "evaluate('a.csv', missing='drop', slices='site'), evaluate('b.csv', truth='c.csv')\n"
        "evaluate('d.parquet'), evaluate('e.jsonl'); assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)

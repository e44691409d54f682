import json
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval import scheme as schemes
from seqeval.metrics import accuracy_score, classification_report, f1_score

import evalsheet
from evalsheet import EvalsheetError

SCHEMES = {
    "IOB1": ("BI", schemes.IOB1),
    "IOB2": ("BI", schemes.IOB2),
    "BIOES": ("BIES", schemes.IOBES),
    "BILOU": ("BILU", schemes.BILOU),
}
TYPES = ["PER", "LOC", "creative-work"]
NER = "{predictions: test.txt, task: spans}"
TWO_FILES = "{predictions: test.txt, truth: gold.txt, task: spans}"
LISTS = "{predictions: test.jsonl, task: spans}"


def well_formed(random, scheme):
    tags = []
    for _ in range(random.integers(1, 6)):
        kind, size = random.choice(TYPES), random.integers(1, 4)
        letters = ["B"] + ["I"] * (size - 1)
        if scheme == "IOB1" and not (tags and tags[-1][2:] == kind):
            letters[0] = "I"
        if scheme in ("BIOES", "BILOU"):
            letters[-1] = SCHEMES[scheme][0][2 if size > 1 else 3]
        tags += [f"{letter}-{kind}" for letter in letters] + ["O"] * random.integers(3)
    return tags


def corrupted(random, sentences, scheme, share):
    tags = ["O", *(f"{letter}-{kind}" for letter in SCHEMES[scheme][0] for kind in TYPES)]
    return [
        [str(random.choice(tags)) if random.random() < share else tag for tag in sentence]
        for sentence in sentences
    ]


def conll(*columns):
    sentences = (zip(*own, strict=True) for own in zip(*columns, strict=True))
    return "\n".join("".join(f"word {' '.join(tags)}\n" for tags in own) for own in sentences)


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def finding(result, check):
    return next(own for own in result.findings if own.check == check)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("mode", ["conlleval", "strict"])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_scores_equal_seqeval(run, scheme, mode, seed):
    random = np.random.default_rng(seed)
    clean = [well_formed(random, scheme) for _ in range(60)]
    truth, predicted = (corrupted(random, clean, scheme, s) for s in (0.05, 0.1 + 0.25 * seed))
    config = f"{{predictions: test.txt, task: spans, spans: {{mode: {mode}, scheme: {scheme}}}}}"
    result = run(config, {"test.txt": conll(truth, predicted)})

    options = {"mode": "strict", "scheme": SCHEMES[scheme][1]}
    if mode == "conlleval":  # seqeval knows L and U only in its strict mode
        options, letters = {}, {"L": "E", "U": "S"}
        truth, predicted = (
            [[letters.get(tag[0], tag[0]) + tag[1:] for tag in own] for own in sentences]
            for sentences in (truth, predicted)
        )
    report = classification_report(truth, predicted, output_dict=True, zero_division=0, **options)
    for name, row in report.items():
        key = {"average": name[:-4]} if name.endswith(" avg") else {"label": name}
        for metric in ("precision", "recall", "f1"):
            expected = row[metric.replace("f1", "f1-score")]
            assert (result.metric(metric, **key).value or 0) == pytest.approx(expected, abs=1e-12)
    accuracy = finding(result, "accuracy-f1-gap").evidence["accuracy"]
    assert accuracy == pytest.approx(accuracy_score(truth, predicted))
    [model] = result.models
    causes = sum(model.span_errors[key] for key in ("missed", "wrong_type", "wrong_boundary"))
    assert causes == sum(counts.fn for counts in model.counts)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_scheme_is_found_and_named(run, scheme):
    random = np.random.default_rng(0)
    truth = [well_formed(random, scheme) for _ in range(20)]
    result = run(NER, {"test.txt": conll(truth, truth)})
    assert scheme in result.models[0].decision
    assert finding(result, "invalid-tags").status == "passed"


def test_invalid_tags_gives_both_scores_and_the_line(run):
    found = finding(run(NER, {"test.txt": "a O O\nb B-LOC I-LOC\nc I-LOC I-LOC\n"}), "invalid-tags")
    assert found.status == "flagged"
    assert found.evidence == {"true": 0, "predicted": 1, "conlleval": 1, "strict": 0}
    assert "test.txt, line 2" in found.message


def test_errors_are_split_by_cause(run):
    truth = "B-A O B-A O B-A I-A O O O B-B O B-A I-A"
    predicted = "O O B-B O B-A O O B-A O B-B O B-B B-B"
    result = run(NER, {"test.txt": conll([truth.split()], [predicted.split()])})
    expected = {"missed": 1, "spurious": 1, "wrong_type": 1, "wrong_boundary": 2}
    assert result.models[0].span_errors == expected


def test_a_type_that_is_only_predicted_is_wrong_and_flagged(run):
    result = run(NER, {"test.txt": "a B-PER B-PER\nb B-LOC B-GPE\n"})
    assert result.classes == ["LOC", "PER"]
    assert result.metric("precision").value == 0.5
    assert finding(result, "unknown-predictions").status == "flagged"


@pytest.mark.parametrize(
    "text",
    [
        "-DOCSTART- -X- O O\n\n# NN B-A B-A\nb NN I-A I-A\n\n\nc NN B-A O\n",
        "# id = 1\n# text = a b\n#\tB-A\tB-A\nNew York\tI-A\tI-A\n \nc\tB-A\tO",
        "\ufeffa B-A B-A\r\n\xa0 I-A I-A\r\n\r\n- B-A O\r\n",
        "B B\nI I\n-X- O\nB O\n",
    ],
)
def test_conll_dialects(run, text):
    result = run(NER, {"test.txt": text})
    assert (result.metric("recall").value, result.metric("precision").value) == (0.5, 1)
    assert result.models[0].accounts[0].used == 2


SAVINGS = {
    "documents": lambda text: ("\n\n" + text).replace("\n\n", "\n\n-DOCSTART- -X- O\n\n", 3),
    "blank lines": lambda text: "\n" + text.replace("\n\n", "\n\n\n") + "\n\n",
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "no last newline": str.rstrip,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "byte order mark": lambda text: "\ufeff" + text,
}


@given(st.lists(st.sets(st.sampled_from(list(SAVINGS))), min_size=3, max_size=3))
def test_files_as_people_save_them(run, habits):
    random = np.random.default_rng(0)
    truth = [well_formed(random, "IOB2") for _ in range(8)]
    predicted = corrupted(random, truth, "IOB2", 0.2)
    texts = [conll(truth, predicted), conll(truth), conll(predicted)]
    expected = run(NER, {"test.txt": texts[0]}).metrics
    both, gold, test = (
        reduce(lambda text, name: SAVINGS[name](text) if name in own else text, SAVINGS, text)
        for text, own in zip(texts, habits, strict=True)
    )
    assert run(NER, {"test.txt": both}).metrics == expected
    assert run(TWO_FILES, {"gold.txt": gold, "test.txt": test}).metrics == expected


def test_the_order_of_the_columns_is_stated(run):
    assert "the true and the predicted tag" in run(NER, {"test.txt": "a B-A O\n"}).notes[0]


def test_comparison_and_gates(run):
    random = np.random.default_rng(0)
    truth = [well_formed(random, "IOB2") for _ in range(80)]
    new, old = (corrupted(random, truth, "IOB2", share) for share in (0.05, 0.2))
    old[0][0] = "B-OTHER"  # must not enter the other model's macro average
    config = """
        task: spans
        predictions: [new.txt, old.txt]
        gates: [{metric: f1, max_drop: 0, use: bound}, {metric: recall, label: PER, min: 0.99}]
    """
    result = run(config, {"new.txt": conll(truth, new), "old.txt": conll(truth, old)})
    ours, theirs = (f1_score(truth, tags, average="macro", zero_division=0) for tags in (new, old))
    [lead] = [d for d in result.differences if (d.metric, d.average) == ("f1", "macro")]
    assert lead.value == pytest.approx(ours - theirs)
    assert [gate.passed for gate in result.gates] == [True, False]


def test_lists_in_every_kind_of_table(tmp_path):
    frame = pd.DataFrame(
        {"gold": [["B-A", "I-A"], [], ["B-A"]], "y_pred": [["B-A", "I-A"], [], ["O"]]}
    )
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_csv(tmp_path / "a.csv")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    for data in (frame, *tmp_path.iterdir()):
        keys = {"predictions": data, "task": "spans", "columns": {"truth": "gold"}}
        assert evalsheet.evaluate(keys).metric().value == pytest.approx(2 / 3)


def test_two_files_note_other_spellings(run):
    files = {"gold.txt": "( O\nRome B-LOC\n", "test.txt": "-LRB- O\nRome B-LOC\n"}
    result = run(TWO_FILES, files)
    assert result.metric().value == 1
    assert any("1 token of 2" in note and "test.txt, line 1" in note for note in result.notes)


def test_sentences_are_joined_and_paired_by_id(run):
    tags = {"a": ["B-A", "O"], "b": ["O", "B-B"], "c": ["B-A", "I-A", "O"]}
    files = {
        "gold.jsonl": jsonl(*({"id": key, "y_true": tags[key]} for key in "abc")),
        "new.jsonl": jsonl(*({"id": key, "y_pred": tags[key]} for key in "bca")),
        "both.jsonl": jsonl(*({"id": k, "y_true": tags[k], "y_pred": tags[k]} for k in "cab")),
        "old.jsonl": jsonl(
            *({"id": k, "y_true": tags[k], "y_pred": ["O"] * len(tags[k])} for k in "bac")
        ),
    }
    joined = run("{predictions: new.jsonl, truth: gold.jsonl, task: spans}", files)
    assert joined.metric().value == 1
    [comparison] = run("{predictions: [both.jsonl, old.jsonl], task: spans}").comparisons
    assert (comparison.paired, comparison.only_model_right) == (True, 3)


def test_other_true_tags_are_not_paired(run):
    files = {"a.txt": "x B-A B-A\ny O O\n", "b.txt": "x O B-A\ny B-A O\n"}
    result = run("{predictions: [a.txt, b.txt], task: spans}", files)
    assert not result.comparisons[0].paired
    assert not result.differences


def test_the_interval_is_over_sentences(run):
    def width(sentences, spans):
        truth = [["B-A"] * spans] * sentences
        predicted = [["B-A"] * spans, ["O"] * spans] * (sentences // 2)
        recall = run(NER, {"test.txt": conll(truth, predicted)}).metric("recall")
        return recall.high - recall.low

    assert width(40, 10) == pytest.approx(width(40, 1), rel=0.05)
    assert width(40, 10) > 2.5 * width(400, 1)


@pytest.mark.parametrize(
    ("config", "files", "message"),
    [
        (NER, {"test.txt": "a O O\nb CITY O\n"}, "line 2: “CITY” is not a tag"),
        (NER, {"test.txt": "a B-A B-A\nb O B\n"}, "line 2: “B” is not a tag"),
        (NER, {"test.txt": "a 0 0\n"}, "not their ids"),
        (NER, {"test.txt": "a B-A O\nO B-A\nc O O\n"}, "line 2: 2 columns"),
        (NER, {"test.txt": "B-A\n"}, "one column"),
        (NER, {"test.txt": "I O\nsaw O\nRome B-A\n"}, "one column of tags"),
        (NER, {"test.txt": "\n"}, "no rows"),
        (NER, {"test.txt": "a O B-A\n"}, "mark no span"),
        (NER, {"test.txt": b"\xe9 B-A B-A\n"}, "encoding"),
        (TWO_FILES, {"gold.txt": "a O\n\nb B-A\nc O\n", "test.txt": "a O\n\nb O\n"}, "line 3"),
        (TWO_FILES, {"gold.txt": "a O\n\nb B-A\n", "test.txt": "a O\n"}, "gold.txt, line 3"),
        (LISTS, {"test.jsonl": jsonl({"y_true": ["B-A", "O"], "y_pred": ["O"]})}, "line 1: 2 true"),
        (LISTS, {"test.jsonl": jsonl({"y_true": ["B-A"], "y_pred": None})}, "is missing"),
        (LISTS, {"test.jsonl": jsonl({"y_true": ["B-A"], "tags": ["O"]})}, "columns.prediction"),
        (LISTS, {"test.jsonl": jsonl({"y_true": "B-A", "y_pred": "O"})}, "one tag in each row"),
        (LISTS, {"test.jsonl": 2 * jsonl({"id": 1, "y_true": ["B"], "y_pred": ["B"]})}, "repeated"),
        (
            "{predictions: test.txt, task: spans, columns: {truth: gold}}",
            {"test.txt": "a B-A B-A\n"},
            "columns.truth",
        ),
        (
            "{predictions: test.txt, task: spans, spans: {mode: strict}}",
            {"test.txt": "a B-A S-A\n"},
            "“S-A” is not a tag of the IOB2 scheme",
        ),
        (
            "{predictions: test.txt, task: spans, spans: {mode: strict, scheme: IOB2}}",
            {"test.txt": "a I-A I-A\n"},
            "most true spans break",
        ),
    ],
)
def test_bad_input_is_refused(run, config, files, message):
    with pytest.raises(EvalsheetError, match=message):
        run(config, files)


def test_the_column_that_was_taken_from_several_is_named(run):
    config = "{domain: ner, predictions: test.txt, truth: gold.txt}"
    result = run(config, {"test.txt": "a O B-A\n", "gold.txt": "a B-A\n"})
    assert "the last of 3 columns was read as the prediction" in result.notes[0]

import re

import pytest

import evalsheet
from evalsheet.about import CONFIGS
from evalsheet.config import load_config
from evalsheet.inputs.starter import starter_config
from tests.inputs.figures import assert_figures, assert_says, estimates, refusal
from tests.inputs.test_layouts import LAYOUTS

ALONE = {name: content for name, (content, keys, _) in LAYOUTS.items() if not keys}


@pytest.mark.parametrize("name", ALONE)
def test_a_starter_gives_the_figures_of_its_file(write, run, name):
    path = write("my #1 test.csv", ALONE[name])
    assert estimates(run(starter_config(path))) == estimates(evalsheet.evaluate(path))


def test_a_starter_leaves_the_positive_class_to_its_reader(write, run):
    text = starter_config(write("test.csv", "label,pred\nspam,spam\nspam,a: b\na: b,a: b\n"))
    assert_says(refusal(run, text), "which class is the positive one")
    assert_figures(run(text.replace('# positive: "a', 'positive: "a')), {"precision": 0.5})


def test_every_suggested_key_is_valid(write, run):
    content = "label,prob,site\n" + "1,2.5,north\n0,-1.5,south\n" * 2
    text = re.sub(r"(?m)^# ([a-z_]+: )", r"\1", starter_config(write("test.csv", content)))
    assert_says(text, "\nslices: [site]", "\nscore_type: logit", "\ngates: ")
    assert_figures(run(text), {"accuracy": 1})


def test_two_readings_stop_it(write):
    message = refusal(starter_config, write("test.csv", "label,target,pred\n1,0,1\n"))
    assert_says(message, "`columns: {truth: label}` or `columns: {truth: target}`")


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_a_bundled_starter_loads_with_its_comments_switched_on(write, task):
    text = (CONFIGS / "starters" / f"{task}.yaml").read_text(encoding="utf-8")
    full = re.sub(r"(?m)^( *)# ([a-z_]+: )", r"\1\2", text)
    assert load_config(write("plain.yaml", text)).missing == "error"
    assert load_config(write("full.yaml", full)).missing == "drop"


def test_columns_with_names_of_their_own_are_left_to_uncomment(write):
    text = starter_config(write("test.csv", "is_fraud,risk\n1,0.9\n0,0.6\n"))
    chosen = re.sub("# (?=truth: is_fraud|score: risk)", "", text)
    assert evalsheet.evaluate(write("test.yaml", chosen)).metric("precision").value == 0.5

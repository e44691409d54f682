"""Ways to look at an evaluation that the tests of inputs share."""

import pytest

from evalsheet.errors import EvalsheetError

# y_true,y_pred: one of two positives is found, and three of four rows are right.
HALF_RECALLED = {"recall": 0.5, "accuracy": 0.75}


def assert_figures(evaluation, expected):
    assert {name: evaluation.metric(name).value for name in expected} == pytest.approx(expected)


def estimates(evaluation):
    """Every point estimate, by metric, average, label and slice."""
    return {
        (e.metric, e.average, e.label, tuple((e.slice or {}).items())): e.value
        for e in evaluation.metrics
    }


def refusal(action, *arguments, **keys):
    with pytest.raises(EvalsheetError) as caught:
        action(*arguments, **keys)
    return str(caught.value)


def assert_says(message, *phrases):
    assert not [phrase for phrase in phrases if phrase not in message], message

"""The conventions that applied to a run, as sentences for the report."""

import numpy as np

from evalsheet.config import Config
from evalsheet.tally.summary import Summary
from evalsheet.wording import counted, quoted, quoted_listing


def averaging_conventions(config: Config, summary: Summary) -> list[str]:
    """For every task whose averages are of counts. `summary` is the subject's."""
    rows, labels = summary.outcomes.rows, summary.recipe.problem.labels
    true, predicted = rows.true > 0, rows.predicted > 0
    seen = int(np.sum(true | predicted))
    said = [
        f"A macro average is the mean over the {counted(seen, 'class')} in the "
        "truth or the predictions, so macro F is the mean of the classes' F scores. A weighted "
        "average weighs each class by its size, and a micro average pools the counts."
    ]
    if unseen := [labels[code] for code in np.flatnonzero(~(true | predicted))]:
        said.append(f"Neither true nor predicted, and so in no average: {quoted_listing(unseen)}.")
    if np.any(true != predicted):
        said.append(
            f"In an average, an undefined precision or recall counts as {config.zero_division}, "
            "and the interval allows for it to be anything."
        )
    return said


def classification_conventions(config: Config, summaries: list[Summary]) -> list[str]:
    subject = summaries[0]
    said = averaging_conventions(config, subject)
    if subject.recipe.problem.task == "multilabel" and subject.cells:
        assert subject.cells.prediction is not None
        empty = int(np.sum(~(subject.cells.truth | subject.cells.prediction).any(axis=0)))
        said.append(
            "The samples average is the mean of each row's own score. A row rightly left without "
            f"labels scores 1, which applies to {counted(empty, 'row')}."
        )
    if any(summary.recipe.threshold is not None for summary in summaries):
        said.append("A score at or above the threshold counts as positive.")
    if any(summary.class_steps for summary in summaries):
        said.append("Average precision is a sum over steps, with tied scores taken together.")
    if len(subject.class_steps) > 1:
        said.append(
            "Average precision and ROC AUC are of each class against the rest. Where undefined, "
            "they are left out of an average."
        )
    if any(summary.losses for summary in summaries):
        said.append("Log loss clips probabilities at float64's epsilon.")
    if subject.cells and subject.cells.weight is not None:
        said.append(
            "Weights are sampling weights, and apply to every metric and curve. Rows of weight "
            "zero count as dropped."
        )
    if subject.cells and subject.cells.group is not None:
        groups = counted(len(np.unique(subject.cells.group)), "group")
        column = quoted(config.predictions[0].columns.group or "")
        said.insert(0, f"The column {column} divides the test rows into {groups}.")
    if any(model.columns.fold for model in config.predictions):
        said.append("The headline pools the counts of all folds.")
    return said

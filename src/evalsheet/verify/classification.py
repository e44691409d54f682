"""Reload a binary, multiclass or multilabel task, and check all that is stored for each model."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas

from evalsheet.arrays import Array
from evalsheet.config import Config
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.columns.plan import plan_inputs
from evalsheet.inputs.dataset import Predictions, load_dataset
from evalsheet.inputs.meaning.scheme import Scheme
from evalsheet.inputs.rows import Problem, Rows, concatenate
from evalsheet.results import Confusion, ModelReport, Results, Slice, SliceSize
from evalsheet.verify.estimates import Estimates, check_accounts, check_counts, require_classes
from evalsheet.verify.reference import Reference, with_threshold
from evalsheet.verify.thresholds import check_thresholds, expected_source
from evalsheet.verify.verification import Ledger
from evalsheet.wording import quoted, slice_name


def check_classification(estimates: Estimates, config: Config, results: Results) -> None:
    dataset, ledger = load_dataset(config, plan_inputs(config)), estimates.ledger
    problem = dataset.scheme.problem
    require_classes(results, problem)
    for predictions, report in zip(dataset.models, results.models, strict=True):
        check_accounts(ledger, report, predictions.accounts)
        rows = _decided(ledger, config, results, predictions, dataset.scheme)
        score_type = predictions.outputs.score_type
        whole = Reference(rows, problem, config, score_type)
        estimates.check(report.name, None, whole.value)
        check_counts(ledger, report, whole)
        if report.confusion:
            _check_confusion(ledger, report.name, report.confusion, whole)
        _check_scenarios(estimates, config, report, rows, problem)
        for values, at in _stored_slices(ledger, report, rows, problem):
            part = Reference(rows.take(at), problem, config, score_type)
            estimates.check(report.name, values, part.value)


def _check_scenarios(
    estimates: Estimates, config: Config, report: ModelReport, rows: Rows, problem: Problem
) -> None:
    """The results at other thresholds, and at another prevalence."""
    if rows.scores is not None:
        for point in report.operating_points:
            other = Reference(with_threshold(rows, problem, [point.setting]), problem, config)
            estimates.check_scenario(point, "threshold", other.value)
    if report.restated and np.ptp(rows.truth):
        other = Reference(_at_prevalence(rows, problem, config), problem, config)
        estimates.check_scenario(report.restated, "prevalence", other.value)


def _decided(
    ledger: Ledger, config: Config, results: Results, predictions: Predictions, scheme: Scheme
) -> Rows:
    """The model's test rows, with predicted labels."""
    name, rows = predictions.model.name, concatenate(predictions.test)
    stored = [row for row in results.thresholds if row.model == name]
    source = expected_source(config, predictions, scheme)
    if {row.source for row in stored} != ({source} if source else set()):
        raise EvalsheetError(f"The threshold of {quoted(name)} has another source in the config.")
    if stored:
        if rows.scores is None or len(stored) not in (1, len(rows.scores)):
            raise EvalsheetError(f"The thresholds of {quoted(name)} do not fit its scores.")
        check_thresholds(ledger, config, predictions, scheme, stored)
        return with_threshold(rows, scheme.problem, [row.value for row in stored])
    if rows.prediction is not None:
        return rows
    assert rows.scores is not None
    return replace(rows, prediction=rows.scores.argmax(axis=0))


def _at_prevalence(rows: Rows, problem: Problem, config: Config) -> Rows:
    """The rows, weighted so that the positives make up the config's share."""
    if config.prevalence is None:
        raise EvalsheetError("The config has no `prevalence`.")
    is_positive = (rows.truth == problem.positive).astype(int)
    totals = np.bincount(is_positive, rows.weights, minlength=2)
    shares = np.array([1 - config.prevalence, config.prevalence])
    return replace(rows, weight=rows.weights * shares[is_positive] / totals[is_positive])


def _check_confusion(ledger: Ledger, model: str, stored: Confusion, whole: Reference) -> None:
    labels = whole.problem.labels
    if stored.labels != labels:
        raise EvalsheetError(f"The confusion matrix of {quoted(model)} has other labels.")
    ours = dict(zip(zip(whole.truth, whole.prediction, strict=True), whole.weights, strict=True))
    theirs = dict(
        zip(zip(stored.truth, stored.prediction, strict=False), stored.count, strict=False)
    )
    names = dict(enumerate(map(quoted, labels)))
    for cell in sorted(ours.keys() | theirs.keys()):
        name = f"The count of {names.get(cell[0])} predicted as {names.get(cell[1])}"
        ledger.compare(
            "count", f"{name} by {quoted(model)}", theirs.get(cell, 0), ours.get(cell, 0)
        )


def _stored_slices(
    ledger: Ledger, report: ModelReport, rows: Rows, problem: Problem
) -> Iterator[tuple[Slice, Array]]:
    """Check each slice's size, and give the rows of those that were measured."""
    stored: dict[tuple[str, ...], dict[tuple[str, ...], SliceSize]] = defaultdict(dict)
    for size in report.slices:
        stored[tuple(size.slice)][tuple(size.slice.values())] = size
    frame, counts = pandas.DataFrame(rows.slices), rows.counts
    for columns, sizes in stored.items():
        if not set(columns) <= set(frame):
            raise EvalsheetError(f"The config has no slices by {', '.join(columns)}.")
        members = {
            tuple(problem.slice_values[c][rows.slices[c][at[0]]] for c in columns): at
            for at in frame.groupby(list(columns)).indices.values()
        }
        for key in sizes | members:
            values, at = dict(zip(columns, key, strict=True)), members.get(key, [])
            name = f"The number of rows of {quoted(report.name)} where {slice_name(values)}"
            ledger.compare("count", name, sizes[key].rows if key in sizes else 0, counts[at].sum())
            if key in sizes and sizes[key].measured and len(at):
                yield values, at

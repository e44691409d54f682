"""What a classifier's report shows beyond its metrics: curves, other thresholds, calibration."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evalsheet.checks.analysis.overlap import find_overlap
from evalsheet.checks.case import Case
from evalsheet.metrics.calibration import ranking_rows, reliability
from evalsheet.metrics.catalogue import f_score
from evalsheet.metrics.curves import curve_of, decision_curve_of, histogram_of
from evalsheet.metrics.intervals import z_value
from evalsheet.metrics.operating import at_threshold, restated, top_thresholds
from evalsheet.pipeline.run import MOST_CURVES, class_counts
from evalsheet.pipeline.tasks.thresholds import default_threshold
from evalsheet.results import (
    Confusion,
    Curve,
    ModelReport,
    Optimum,
    RowAccount,
    Scenario,
    SliceSize,
)
from evalsheet.tally.outcomes import collapse
from evalsheet.tally.steps import POSITIVE, Steps
from evalsheet.wording import percent


def report_of(case: Case, accounts: list[RowAccount], slices: list[SliceSize]) -> ModelReport:
    summary, config = case.summary, case.config
    report = ModelReport(
        case.name,
        case.decision.description,
        accounts,
        class_counts(summary),
        _confusion(case),
        case.trivial,
        slices=slices,
    )
    if (key := summary.calibration_key) is not None:
        report.calibration = reliability(summary, key, z_value(config.confidence))
    if config.prevalence is not None and case.problem.positive is not None:
        metrics = restated(summary, config.prevalence, case.name, case.settings)
        report.restated = Scenario(percent(config.prevalence), config.prevalence, metrics)
    if (steps := summary.positive_steps) is not None:
        _add_binary_details(report, case, steps)
    return report


def _confusion(case: Case) -> Confusion | None:
    if case.summary.cells is None or case.problem.task == "multilabel":
        return None
    cells = collapse(replace(case.summary.cells, group=None))
    assert cells.prediction is not None
    columns = (array.tolist() for array in (cells.truth, cells.prediction, cells.weights))
    return Confusion(case.problem.labels, *columns)


def _add_binary_details(report: ModelReport, case: Case, steps: Steps) -> None:
    summary, score_type = case.summary, case.summary.recipe.score_type
    assert case.problem.positive is not None
    rows = ranking_rows(summary, case.problem.positive)

    def scenario(name: str, setting: float, threshold: float) -> Scenario:
        return Scenario(name, setting, at_threshold(rows, threshold, case.name, case.settings))

    report.operating_points = [scenario(name, cut, cut) for name, cut in _named_thresholds(case)]
    report.top_shares = [
        scenario(f"Top {percent(share)}", share, cut) for share, cut in top_thresholds(steps)
    ]
    report.optima = _optima(case)
    if summary.recipe.has_probabilities:
        report.histogram = histogram_of(steps, score_type)
        if case.config.policy.clinical:
            report.decision_curve = decision_curve_of(steps, score_type)


def _named_thresholds(case: Case) -> Iterator[tuple[str, float]]:
    """The default threshold, and then the one in use if that is another."""
    source, default = case.decision.source, default_threshold(case.summary.recipe.score_type)
    if source != "default" and default is not None:
        yield "Default", default
    if isinstance(case.decision.threshold, float):
        names = {"default": "Default", "config": "Fixed"}
        yield names.get(source or "", f"Tuned on {source} rows"), case.decision.threshold


def _optima(case: Case) -> list[Optimum]:
    """Only from validation rows that are not the test rows: a reader may copy these."""
    steps = case.validation.positive_steps if case.validation else None
    if steps is None or not steps.totals[POSITIVE] or find_overlap(case):
        return []
    return [Optimum(k, steps.best[k].threshold, steps.best[k].value) for k in ("f0.5", "f1", "f2")]


def curves_of(case: Case, subjects: list[Curve]) -> list[Curve]:
    """Of the weakest classes: the subject's, if it has curves, so that they can be overlaid."""
    rankings = {k: steps for k, steps in case.summary.class_steps.items() if steps.totals.all()}
    scores = f_score(case.settings.beta)(case.summary.outcomes.counts)
    labels, wanted = case.problem.labels, {curve.label for curve in subjects}
    rankings = {k: steps for k, steps in rankings.items() if labels[k] in wanted or not wanted}
    worst = sorted(sorted(rankings, key=lambda code: scores[code])[:MOST_CURVES])
    marks = np.broadcast_to(np.array(case.decision.threshold), len(case.problem.classes))
    return [curve_of(rankings[k], case.name, labels[k], case.settings, marks[k]) for k in worst]

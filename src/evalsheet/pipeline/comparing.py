"""Compare each model with the baseline, where they were scored on the same rows."""

from evalsheet.checks.case import Case
from evalsheet.config import Config
from evalsheet.metrics.compare import differences, on_shared_units, right_alone
from evalsheet.metrics.measure import Kind, Settings, Wanted, everything
from evalsheet.metrics.scorecard import Scorecard, measure_all
from evalsheet.pipeline.run import Run
from evalsheet.results import Comparison, Difference


def compare_models(config: Config, run: Run) -> None:
    """Give each case its comparison and its differences."""
    baseline = next((m.case for m in run.models if m.case.name == config.baseline), None)
    if baseline is None:
        return
    for model in run.models:
        if (case := model.case) is not baseline:
            case.comparison = Comparison(case.name, baseline.name, model.paired, model.pairing)
            if model.paired:
                _compare(case, baseline, case.comparison)
    paired = [m.case for m in run.models if m.paired or m.case is baseline]
    if len(paired) >= 3:
        lead = _lead(paired)
        for case in paired:
            case.lead = lead


def _lead(cases: list[Case]) -> Difference:
    """How far the best headline is ahead of the runner-up's."""
    best, second, *_ = sorted(cases, key=lambda case: -(case.headline.value or 0))
    return _differences(best.card, second.card, best.settings, _headline_only(best))[0]


def _compare(case: Case, baseline: Case, comparison: Comparison) -> None:
    alone = right_alone(case.summary, baseline.summary)
    comparison.only_model_right, comparison.only_baseline_right = alone
    case.differences = _differences(case.card, baseline.card, case.settings, everything)
    gated = {g.metric for g in case.config.gates if g.slice and g.max_drop is not None}
    headline = _headline_only(case)

    def wanted(metric: str, kind: Kind) -> bool:
        return metric in gated or headline(metric, kind)

    for ours, theirs in zip(case.slices, baseline.slices, strict=True):
        case.differences += _differences(ours, theirs, case.settings, wanted)


def _headline_only(case: Case) -> Wanted:
    key = case.headline.metric, case.headline.average
    return lambda metric, kind: (metric, kind) == key


def _differences(
    ours: Scorecard, theirs: Scorecard, settings: Settings, wanted: Wanted
) -> list[Difference]:
    one, other = [
        measure_all(summary, settings, wanted, paired=True)
        for summary in on_shared_units(ours.summary, theirs.summary)
    ]
    return list(differences((ours, theirs), one, other, settings.confidence))

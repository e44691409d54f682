"""Estimates to findings. To add a check, write it with `@check` and list it here."""

from evalsheet.checks import averages, comparison, data, scores, slices, tasks, tuning
from evalsheet.checks.case import Case
from evalsheet.checks.check import Check
from evalsheet.config import Config
from evalsheet.results import Finding
from evalsheet.wording import quoted, suggestion

# Findings of equal severity are reported in this order.
CHECKS: dict[str, Check] = {
    check.name: check
    for check in (
        tuning.tuned_on_test,
        tuning.group_leakage,
        scores.inverted_scores,
        data.unknown_predictions,
        tasks.invalid_tags,
        tasks.detection_cap,
        averages.no_better_than_trivial,
        averages.accuracy_f1_gap,
        averages.macro_weighted_divergence,
        averages.hidden_class,
        averages.micro_is_accuracy,
        averages.precision_recall_imbalance,
        averages.majority_positive,
        averages.cost_mismatch,
        slices.slice_gap,
        slices.fold_averaging,
        comparison.unproven_improvement,
        comparison.best_of_many,
        data.small_sample,
        data.undefined_metric,
        data.prevalence_shift,
        data.suspiciously_perfect,
        scores.roc_hides_precision,
        scores.default_threshold,
        scores.coarse_scores,
        scores.miscalibration,
    )
}


def validate_checks(config: Config) -> None:
    """Refuse unknown checks and settings before any data is read."""
    for key, names in (("checks", config.checks), ("waive", config.waive)):
        for name in names:
            if name not in CHECKS:
                raise config.error(
                    f"no check {quoted(name)}. {suggestion(name, CHECKS)}", key, name
                )
    for name, settings in config.checks.items():
        for setting in settings.keys() - (known := CHECKS[name].settings).keys():
            advice = suggestion(setting, known) if known else "It has none."
            message = f"{name} has no setting {quoted(setting)}. {advice}"
            raise config.error(message, "checks", name, setting)
        for setting, value in settings.items():
            if value < 0:
                message = f"the cut-off `{setting}` of {name} cannot be negative."
                raise config.error(message, "checks", name, setting)
    for name, reason in config.waive.items():
        if not (reason or "").strip():
            raise config.error(f"waiving {name} needs a reason, to print.", "waive", name)


def run_checks(case: Case) -> list[Finding]:
    return [check.finding(case) for check in CHECKS.values() if case.problem.task in check.tasks]

"""What each interval method is, for the readers of a report."""

from collections.abc import Iterable

from evalsheet.results import Difference, Estimate

_METHODS = {
    "wilson": "Wilson's score interval for a proportion.",
    "wilson-effective": "Wilson's interval at the effective sample size: the number of "
    "independent trials that would give this value with its estimated variance.",
    "wilson-debiased": "An interval at the effective sample size, lowered for the error that "
    "sampling noise alone puts into each bin.",
    "mover-wilson": "The Wilson intervals of two independent rates, combined by Zou and Donner's "
    "method.",
    "paired-delta": "A normal interval for the difference on the same rows, by the delta method. "
    "It allows for two disagreements that the sample may have missed.",
    "delong": "DeLong's interval for the difference of two ROC AUCs on the same rows.",
    "delong-adjusted": "DeLong's interval, taken over groups if there are any. It allows for two "
    "disagreements that the sample may have missed.",
}


def method_notes(rows: Iterable[Estimate | Difference]) -> dict[str, str]:
    used = {row.method for row in rows}
    return {method: note for method, note in _METHODS.items() if method in used}

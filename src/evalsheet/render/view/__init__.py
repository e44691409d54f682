"""What the documents show, chosen and worded once for every format. No statistics happen here."""

from collections.abc import Callable, Iterator

from evalsheet.render.lookup import Lookup
from evalsheet.render.view import comparison, confusion, record, scores, slices, thresholds
from evalsheet.render.view.table import Table

# Templates ask for tables by these names. A table without rows is left out.
TABLES: dict[str, Callable[[Lookup], Iterator[Table]]] = {
    build.__name__: build
    for build in (
        scores.classes,
        scores.averages,
        scores.diagnostic,
        scores.overall,
        scores.calibration,
        scores.span_errors,
        confusion.confusion,
        thresholds.operating_points,
        thresholds.label_thresholds,
        thresholds.optima,
        thresholds.top_shares,
        thresholds.restated,
        comparison.models,
        comparison.differences,
        slices.slices,
        slices.folds,
        record.gates,
        record.checks,
        record.accounts,
        record.columns,
        record.glossary,
        record.interval_methods,
        record.inputs,
        record.all_inputs,
        record.frameworks,
    )
}

"""Work out the columns that a config leaves out, from their names and values together."""

import re

import numpy as np
import pyarrow as pa

from evalsheet.arrays import Array
from evalsheet.config import Columns
from evalsheet.errors import EvalsheetError
from evalsheet.inputs import cells
from evalsheet.inputs.formats import Table
from evalsheet.inputs.formats.delimited import UNNAMED
from evalsheet.inputs.formats.table import no_rows, reading
from evalsheet.inputs.layout import (
    PLACEHOLDER,
    PREDICTION,
    Key,
    KnownLabels,
    Layout,
    match_pattern,
)
from evalsheet.inputs.names import CONFIDENCE_NAMES, OUTPUT_NAMES, TRUTH_NAMES, folded, tidy
from evalsheet.wording import listing, quoted, quoted_listing

_SCORE_PREFIX = re.compile(r"(.*_)?(p|pr|prob\w*|pred\w*|scores?|logits?)(_\w+)?")
SAMPLE_ROWS = 50_000


def infer_truth(table: Table, layout: Layout, reserved: set[str]) -> None:
    free = [name for name in layout.free(table) if name not in reserved]
    names = free if len(table.header) == 1 else [n for n in free if folded(n) in TRUTH_NAMES]
    if not names:
        raise EvalsheetError(
            f"{table.source.name}: no column of true labels among "
            f"{quoted_listing(table.header, most=12)}. Name it in a config, as in "
            "`columns: {truth: NAME}`, or give a separate file under `truth`."
        )
    _choose(table, layout, "truth", names)


def infer_outputs(table: Table, layout: Layout, columns: Columns, labels: KnownLabels) -> None:
    """Find the predicted labels and the scores, where the config names neither."""
    wanted = {"prediction", "score"} - columns.model_fields_set
    wanted -= {role for role in wanted if layout.has(role)}
    if layout.has("confidence"):
        wanted.discard("score")
    if not wanted or not layout.free(table):
        return
    known = OUTPUT_NAMES | {folded(UNNAMED)} | (set() if layout.has("truth") else TRUTH_NAMES)
    named = [name for name in layout.free(table) if folded(name) in known]
    sample = Sample(table, [*named, *layout.columns.values()])
    scores = [name for name in named if sample.holds_scores(name, labels)]
    if "prediction" in wanted and (names := [n for n in named if n not in scores]):
        _choose(table, layout, "prediction", names)
    if "score" in wanted and not _infer_class_scores(table, layout, labels):
        _infer_one_score(table, layout, scores, sample, labels)


def _choose(table: Table, layout: Layout, role: str, names: list[str]) -> None:
    if len(set(names)) > 1:
        raise _ambiguous(table, quoted_listing(names), [f"{role}: {name}" for name in names])
    layout.columns[Key(role)] = layout.inferred[role] = names[0]


def _ambiguous(table: Table, what: str, settings: list[str]) -> EvalsheetError:
    lines = listing((f"`columns: {{{setting}}}`" for setting in settings), last="or")
    return EvalsheetError(
        f"{table.source.name}: {what} can be read in more than one way. Settle it with a line "
        f"in a config: {lines}."
    )


def _infer_class_scores(table: Table, layout: Layout, labels: KnownLabels) -> bool:
    """A column per class, bare or after a prefix such as prob_."""
    free = [name for name in layout.free(table) if folded(name) not in OUTPUT_NAMES]
    if not free:
        return False
    # Finding every class costs a pass over the rows, and the first ones often settle it.
    families = _families(table, free, labels(head=True))
    if len(labels(head=True)) < 2 or (families and not _is_only_reading(table, layout, families)):
        families = _families(table, free, labels())
    if len(families) > 1:
        raise _ambiguous(table, "The scores", [f'score: "{pattern}"' for pattern in families])
    for pattern, found in families.items():
        layout.columns.update({Key("score", label): name for label, name in found.items()})
        exact = pattern == PLACEHOLDER or match_pattern(pattern, free) == found
        layout.inferred["score"] = pattern if exact else found
    return bool(families)


def _is_only_reading(table: Table, layout: Layout, families: dict[str, dict[str, str]]) -> bool:
    """Whether one family of probabilities is all that the file has, whatever class comes later."""
    (pattern, found), *others = families.items()
    free = layout.free(table)
    has_more = layout.has("prediction") or any(folded(name) in OUTPUT_NAMES for name in free)
    is_whole = (
        match_pattern(pattern, free) == found and Sample(table, [*found.values()]).sums_to_one()
    )
    return is_whole and not others and not has_more


def _families(table: Table, free: list[str], labels: list[str]) -> dict[str, dict[str, str]]:
    """Each pattern that fits the labels, with its column for each class."""
    if len(labels) < 2:
        return {}
    classes = {cells.canonical(label).casefold() for label in labels}
    families = {}
    for prefix in _prefixes(free, classes):
        found = match_pattern(prefix + PLACEHOLDER, free)
        own = {k: name for k, name in found.items() if cells.canonical(k).casefold() in classes}
        if len(own) == len(classes) or (len(classes) == 2 and prefix and len(found) == 1):
            # Columns for classes that never occur belong to it if they complete the probability.
            whole = (
                len(found) > len(own) and prefix and Sample(table, [*found.values()]).sums_to_one()
            )
            families[prefix + PLACEHOLDER] = found if whole else own
    return {
        k: found for k, found in families.items() if Sample(table, [*found.values()]).is_numeric()
    }


def _prefixes(names: list[str], classes: set[str]) -> list[str]:
    """What stands before a class in these names, where that is nothing or suggests a score."""
    prefixes = {
        name[:cut]
        for name in map(tidy, names)
        for cut in range(len(name))
        if cells.canonical(name[cut:]).casefold() in classes
    }
    return sorted(p for p in prefixes if not p or _SCORE_PREFIX.fullmatch(folded(p)))


def _infer_one_score(
    table: Table, layout: Layout, names: list[str], sample: "Sample", labels: KnownLabels
) -> None:
    """One probability is the positive class's, or the confidence in whichever was predicted."""
    if len(set(names)) != 1:
        return _choose(table, layout, "score", names) if names else None
    name, values = names[0], sample.numbers(names[0])
    assert values is not None
    both = _ambiguous(table, quoted(name), [f"score: {name}", f"confidence: {name}"])
    if not layout.has("prediction"):
        if folded(name) in CONFIDENCE_NAMES and np.nanmin(values) >= 0.5:
            raise both
        role = "score"
    elif len(labels()) > 2:
        if np.nanmin(values) < 0 or np.nanmax(values) > 1:
            return None
        role = "confidence"
    elif np.nanmin(values) < 0.5 or np.nanmax(values) > 1:
        role = "score"
    elif overlap_by_label(values, sample.codes(layout.columns[PREDICTION])):
        role = "confidence"
    else:
        raise both
    return _choose(table, layout, role, names)


def overlap_by_label(values: Array, codes: Array) -> bool:
    """Whether no threshold on the values could have produced the two commonest labels."""
    known = ~np.isnan(values) & (codes >= 0)
    values, codes = values[known], codes[known]
    sizes = np.bincount(codes, minlength=2)
    one, other = (values[codes == code] for code in np.argsort(sizes)[-2:])
    return bool(one.size and one.min() <= other.max() and other.min() <= one.max())


class Sample:
    """The first rows of some columns."""

    def __init__(self, table: Table, names: list[str]) -> None:
        self.names = list(dict.fromkeys(names))
        self.columns: dict[str, pa.ChunkedArray] = {}
        if self.names:
            with reading(table.source):
                batch = next(table.batches([table.header.index(n) for n in self.names]), None)
            if batch is None or not len(batch):
                raise no_rows(table.source)
            head = pa.Table.from_batches([batch.slice(0, SAMPLE_ROWS)])
            self.columns = dict(zip(self.names, head.columns, strict=True))

    def codes(self, name: str) -> Array:
        return cells.as_codes(self.columns[name])[0]

    def variety(self, name: str) -> int:
        """The number of different values, or 0 for a column of lists or objects."""
        column = self.columns[name]
        return 0 if pa.types.is_nested(column.type) else len(column.unique())

    def numbers(self, name: str) -> Array | None:
        """The column as numbers, if most of it is. Reading proper reports the exceptions."""
        column = self.columns[name]
        try:
            values = cells.as_numbers(column)
        except cells.BadCellsError as error:
            if len(error.positions) > len(column) / 2:
                return None
            good = np.setdiff1d(np.arange(len(column)), error.positions)
            values = np.full(len(column), np.nan)
            values[good] = cells.as_numbers(column.take(good))
        return None if np.isnan(values).all() else values

    def holds_scores(self, name: str, labels: KnownLabels) -> bool:
        if pa.types.is_nested(self.columns[name].type):
            return False
        values = self.numbers(name)
        if values is None:
            return False
        spellings = cells.as_codes(self.columns[name])[1].slice(0, 1000).to_pylist()
        strangers = set(map(cells.canonical, spellings)) - set(map(cells.canonical, labels()))
        strangers = {text for text in strangers if not cells.is_missing_word(text)}
        fractional = bool(np.any(np.mod(values[np.isfinite(values)], 1)))
        return len(strangers) > (0 if fractional else max(10, len(labels())))

    def is_numeric(self) -> bool:
        return all(self.numbers(name) is not None for name in self.names)

    def sums_to_one(self) -> bool:
        columns = [self.numbers(name) for name in self.names]
        if any(column is None for column in columns):
            return False
        return bool(np.nanmedian(np.abs(np.sum(np.array(columns), axis=0) - 1)) < 0.01)

"""Work out the columns that a config leaves out, from their names and values together."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from evalsheet.config import Columns
from evalsheet.config.yaml_text import as_yaml
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.columns.sample import Sample, TrueLabels
from evalsheet.inputs.columns.score_columns import class_score_families, score_like
from evalsheet.inputs.formats import Table
from evalsheet.inputs.layout import PREDICTION, Key, Layout, Setting
from evalsheet.inputs.names import (
    CONFIDENCE_NAMES,
    OUTPUT_NAMES,
    SCORE_NAMES,
    TRUTH_NAMES,
    folded,
    words,
)
from evalsheet.inputs.values.cells import canonical, caseless, is_missing_word
from evalsheet.inputs.values.numbers import overlap_by_label
from evalsheet.wording import listing, quoted_listing

_OWN_PREDICTION = re.compile(r"(.+)_(pred|predicted|predictions?)")
_ID_NAME = re.compile(r"(.*_)?(ids?|uu?id|guid|key|file|filename|path|image)|.+_(index|idx)")


class UnnamedColumnsError(EvalsheetError):
    """No column's name says that it holds the truth, or the predictions."""

    def __init__(self, message: str, header: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.header = header


class Choice(NamedTuple):
    """One entry of `columns` in a config, and the columns that it gives."""

    role: str
    setting: Setting
    columns: dict[Key, str]


def _single(role: str, name: str | None) -> Choice:
    return Choice(role, name, {} if name is None else {Key(role): name})


def _settle(table: Table, layout: Layout, readings: list[list[Choice]]) -> None:
    """Take the only reading, or stop with the line of config for each."""
    if len(readings) > 1:
        raise _ambiguous(table, [{c.role: c.setting for c in reading} for reading in readings])
    for choice in itertools.chain(*readings):
        layout.columns.update(choice.columns)
        layout.inferred[choice.role] = choice.setting


def _ambiguous(table: Table, settings: list[dict[str, Setting]]) -> EvalsheetError:
    lines = listing((f"`columns: {as_yaml(setting)}`" for setting in settings), last="or")
    return EvalsheetError(
        f"{table.source.name}: the columns can be read in more than one way. Settle it with a "
        f"line in a config: {lines}."
    )


def infer_truth(table: Table, layout: Layout, reserved: set[str], is_alone: bool) -> None:
    """`is_alone` says that the file holds the truth and no predictions."""
    free = [name for name in layout.free(table) if name not in reserved]
    names = [name for name in free if folded(name) in TRUTH_NAMES]
    if not names and not (is_alone and len(free) == 1):
        other_way = "" if is_alone else ", or give a separate file under `truth`"
        if "bbox" in table.header or table.source.name.endswith((".conll", ".iob", ".bio")):
            raise EvalsheetError(
                f"{table.source.name}: holds tags or boxes. Write a config with `domain: ner` or "
                "`domain: object_detection`."
            )
        raise UnnamedColumnsError(
            f"{table.source.name}: no column of true labels among "
            f"{quoted_listing(table.header, most=12)}. Name it in a config, as in "
            f"`columns: {{truth: NAME}}`{other_way}.",
            table.header,
        )
    _settle(table, layout, [[_single("truth", name)] for name in dict.fromkeys(names or free)])


def infer_join_id(truth: Sample, predictions: Sample, reserved: set[str]) -> str | None:
    """A column of both files that names each row, where joining by position would ignore it."""
    if len(truth.table.header) == 1 or len(predictions.table.header) == 1:
        return None
    roles = TRUTH_NAMES | OUTPUT_NAMES | set(map(folded, reserved))
    shared = {
        name: predictions.table.header[found[0]]
        for name in truth.table.header
        if folded(name) not in roles and (found := predictions.table.find(name))
    }
    truth.load(shared)
    predictions.load(shared.values())
    doubtful = []
    for name, other in shared.items():
        ours, theirs = truth.spellings(name), predictions.spellings(other)
        rows = len(truth.column(name).cells)
        # An empty row or a padded batch must not hide the ids.
        if _ID_NAME.fullmatch(words(name)) and len(ours) > 0.9 * (rows - 1):
            return name
        # Whatever its name, a column of unique values in another order may be one too.
        common = min(len(ours), len(theirs))
        if len(ours) == rows > 2 and ours[:common] != theirs[:common] and set(ours) & set(theirs):
            doubtful.append(name)
    if doubtful:
        raise _ambiguous(predictions.table, [{"id": name} for name in [*doubtful[:3], None]])
    return None


@dataclass
class OutputFinder:
    """Finds a file's predicted labels and scores, where the config names neither."""

    sample: Sample
    layout: Layout
    columns: Columns
    labels: TrueLabels

    def infer(self) -> None:
        named, given = self._candidates(), self.layout.columns.get(PREDICTION)
        if named or not self.layout.has("score"):
            self.sample.spread_if_sorted([*named, given] if given else named)
        if given and not self.layout.has("score", "confidence") and self._holds_scores(given):
            del self.layout.columns[PREDICTION]  # y_pred is only a default
            named, given = [given, *named], None
        scores = [name for name in named if self._holds_scores(name)]
        others = [name for name in named if name not in scores and not self._holds_vectors(name)]
        families = self._families() if self._wants("score") else []
        if given or not self._wants("prediction"):
            readings = [[choice] for choice in families or self._one_score(scores, given)]
        else:
            readings = list(self._readings(others, families, scores))
        _settle(self.sample.table, self.layout, readings)

    def _wants(self, role: str) -> bool:
        rivals = ("score", "confidence") if role == "score" else (role,)
        return role not in self.columns.model_fields_set and not self.layout.has(*rivals)

    def _candidates(self) -> list[str]:
        free = list(dict.fromkeys(self.layout.free(self.sample.table)))
        is_joined = not self.layout.has("truth")
        known = OUTPUT_NAMES | TRUTH_NAMES if is_joined else OUTPUT_NAMES
        if named := [name for name in free if folded(name) in known]:
            return named
        if self.layout.has("prediction", "score"):
            return []
        # Such as AnomalyPrediction, which vouches for an AnomalyScore. Alone, that is a feature.
        stems = {match[1] for name in free if (match := _OWN_PREDICTION.fullmatch(words(name)))}
        own = {f"{stem}_{name}" for stem in stems for name in OUTPUT_NAMES}
        only = free if is_joined and len(free) == 1 and not score_like(free) else []
        return [name for name in free if words(name) in own] or only

    def _readings(
        self, names: list[str], families: list[Choice], scores: list[str]
    ) -> Iterator[list[Choice]]:
        outputs = [name for name in names if folded(name) not in TRUTH_NAMES]
        options: list[str | None] = [*self._likeliest(outputs or names)]
        has_scores = families or scores or self.layout.has("score")
        if not names or (not outputs and has_scores):
            options.append(None)  # beside scores, a `label` may as well be a copy of the truth
        for name in options:
            prediction = [_single("prediction", name)] if names else []
            if choices := families or self._one_score(scores, name):
                yield from ([*prediction, choice] for choice in choices)
            else:
                yield prediction

    def _likeliest(self, names: list[str]) -> list[str]:
        """Of several columns, those that hold the most classes rather than indices or prose."""
        if len(names) < 2:
            return names
        held = {name: self._held(name) & self._classes(self.labels.some) for name in names}
        return [name for name in names if held[name]] or names

    def _families(self) -> list[Choice]:
        return [
            Choice("score", setting, {Key("score", label): name for label, name in found.items()})
            for setting, found in class_score_families(self.sample, self.layout, self.labels)
        ]

    def _one_score(self, names: list[str], prediction: str | None) -> list[Choice]:
        if not self._wants("score"):
            return []
        if not names and prediction:
            names = self._behind(prediction)
        return [_single(role, name) for name in names for role in self._roles(name, prediction)]

    def _behind(self, prediction: str) -> list[str]:
        """A lone column such as prob_rumor, if the predicted 1s are the rows where it is high."""
        names = score_like(self.layout.free(self.sample.table))
        if len(names) != 1 or names == [prediction] or self._held(prediction) != {"0", "1"}:
            return []
        values, flags = self.sample.numbers(names[0]), self.sample.numbers(prediction)
        if values is None or flags is None:
            return []
        return names if values[flags == 1].min() > values[flags == 0].max() else []

    def _roles(self, name: str, prediction: str | None) -> list[str]:
        """One number is the positive class's score, or the confidence in what was predicted."""
        values = self.sample.numbers(name)
        assert values is not None
        low, high = np.nanmin(values), np.nanmax(values)
        if prediction is None:
            if words(name).endswith(CONFIDENCE_NAMES) and 0.5 <= low <= high <= 1:
                raise EvalsheetError(
                    f"{self.sample.table.source.name}: {quoted_listing([name])} looks like the "
                    "confidence in a predicted label. Name the column of those labels, as in "
                    f"`columns: {as_yaml({'prediction': 'NAME', 'confidence': name})}`, or set "
                    f"`columns: {as_yaml({'score': name})}` if it is the positive class's score."
                )
            return ["score"]
        if len(self.labels.some) > 2 or self.labels.config.task == "multiclass":
            return ["confidence"] if low >= 0 and high <= 1 else []
        is_overlapping = overlap_by_label(values, self.sample.column(prediction).coded[0])
        if low >= 0.5 and high <= 1:
            return ["confidence"] if is_overlapping else ["score", "confidence"]
        if is_overlapping and (words(name).endswith(CONFIDENCE_NAMES) or 50 <= low <= high <= 100):
            return ["score", "confidence"]
        return ["score"]

    def _classes(self, labels: list[str]) -> set[str]:
        names = (self.labels.config.classes or {}).values()
        return {caseless(label) for label in (*labels, *names)}

    def _held(self, name: str) -> set[str]:
        spellings = map(canonical, self.sample.spellings(name)[:1000])
        return {text.casefold() for text in spellings if not is_missing_word(text)}

    def _holds_vectors(self, name: str) -> bool:
        """A list of scores in each cell, whose order does not name their classes."""
        if self.labels.config.task == "multilabel":
            return words(name).endswith(SCORE_NAMES)
        if pa.types.is_nested(self.sample.column(name).cells.type):
            return True
        held = self._held(name)
        return bool(held) and all(re.match(r"\[\s*-?\d", text) for text in held)

    def _holds_scores(self, name: str) -> bool:
        if self.labels.config.task == "multilabel" or (values := self.sample.numbers(name)) is None:
            return False
        is_fractional = np.mod(values[np.isfinite(values)], 1).any()
        classes = self._classes(self.labels.some)
        if is_fractional and not any(re.fullmatch(r"-?\d*[.,]\d+", label) for label in classes):
            return True
        # A few numbers that are no class are wrong predictions. Many are a scale.
        few = 0 if words(name).endswith(SCORE_NAMES) else 10
        held = self._held(name)

        def are_strangers_to(labels: list[str]) -> bool:
            return len(held - self._classes(labels)) > max(few, len(labels))

        return are_strangers_to(self.labels.some) and are_strangers_to(self.labels.all)

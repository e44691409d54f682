"""Tagged sentences, from CoNLL columns or from a table with a list of tags in each row."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from evalsheet.arrays import Array
from evalsheet.config import Columns, Config
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats import (
    FEATHER,
    JSON_LINES,
    PARQUET,
    Table,
    format_suffix,
    open_table,
    read_options,
)
from evalsheet.inputs.formats.table import no_rows, reading
from evalsheet.inputs.names import DEFAULTS, tidy
from evalsheet.inputs.sources import Source, single_source
from evalsheet.inputs.spans.conll import read_conll
from evalsheet.inputs.spans.tags import Tags, read_tags
from evalsheet.inputs.values import label_sets
from evalsheet.inputs.values.cells import LIST_MARK, as_strings
from evalsheet.wording import counted, quoted, quoted_listing, suggestion

_TABLES = (*JSON_LINES, *PARQUET, *FEATHER, ".json", ".csv", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class Sentences:
    name: str
    lengths: Array
    tags: dict[str, Tags]
    """By role: `truth`, `prediction` or both."""
    place: Callable[[int], str]
    """The file and line of a sentence."""
    tokens: list[bytes] | None = None
    ids: list[str] | None = None
    notes: tuple[str, ...] = ()
    """What was assumed in reading."""

    def take(self, order: Array) -> "Sentences":
        """The sentences in another order."""
        lengths = self.lengths[order]
        # Each token moves as far as the end of its sentence does.
        shift = self.lengths.cumsum()[order] - lengths.cumsum()
        at = np.arange(lengths.sum()) + np.repeat(shift, lengths)

        def moved(tags: Tags) -> Tags:
            return Tags(tags.codes[at], tags.names, lambda token: tags.place(at[token]))

        return replace(
            self,
            lengths=lengths,
            tags={role: moved(tags) for role, tags in self.tags.items()},
            place=lambda sentence: self.place(order[sentence]),
            tokens=self.tokens and [self.tokens[token] for token in at.tolist()],
            ids=self.ids and [self.ids[sentence] for sentence in order.tolist()],
        )


def read_sentences(config: Config, data: Any, columns: Columns, *roles: str) -> Sentences:
    source = single_source(data, config.folder)
    if source.path is None or format_suffix(source) in _TABLES:
        with reading(source):
            return _from_table(open_table(source, read_options(config)), columns, roles)
    if named := [role for role in roles if getattr(columns, role)]:
        message = f"`columns.{named[0]}` cannot apply to {source.name}: its tags are taken from "
        raise config.error(message + "the last columns, as conlleval takes them.", "columns")
    return _from_conll(config, source, roles)


def _from_conll(config: Config, source: Source, roles: tuple[str, ...]) -> Sentences:
    conll = read_conll(source, read_options(config))
    if len(roles) == 2 and conll.has_one_tag():
        raise EvalsheetError(
            f"{source.name}: has one column of tags. End each line with the true tag and the "
            "predicted one, or name a file of true tags under `truth`."
        )

    def place(token: int) -> str:
        return f"{source.name}, line {conll.line[token]}"

    # Tokens serve only to compare a file of predicted tags with a file of true ones.
    has_tokens = len(roles) == 1 and conll.width > 1
    notes: tuple[str, ...] = ()
    if len(roles) == 2:
        notes = (
            f"In {source.name}, the last two columns were read as the true and the predicted tag.",
        )
    elif conll.width > 2:
        notes = (
            f"In {source.name}, the last of {conll.width} columns was read as the {roles[0]}.",
        )
    return Sentences(
        source.name,
        conll.lengths,
        {role: read_tags(conll.column(at), place) for at, role in enumerate(roles, -len(roles))},
        lambda sentence: place(conll.lengths[:sentence].sum()),
        conll.column(0) if has_tokens else None,
        notes=notes,
    )


def _from_table(table: Table, columns: Columns, roles: tuple[str, ...]) -> Sentences:
    def place(sentence: int) -> str:
        return f"{table.source.name}, {table.place(int(sentence))}"

    cells = _cells(table, _find_columns(table, columns, roles))
    lists = {role: [_items(cell) for cell in cells[role]] for role in roles}
    lengths = _lengths(lists, cells, place)
    if lengths.max() <= 1 and not label_sets.is_list(cells[roles[0]][0]):
        raise EvalsheetError(
            f"{table.source.name}: has one tag in each row, so no span could be longer than a "
            "token. Save a row for each sentence, with its tags as a list."
        )

    def token_place(token: int) -> str:
        return place(int(np.searchsorted(lengths.cumsum(), token, "right")))

    tags = {role: read_tags(list(chain.from_iterable(lists[role])), token_place) for role in roles}
    tokens = [token.encode() for cell in cells.get("tokens", []) for token in _items(cell)]
    ids = [tidy(cell) for cell in cells["id"]] if "id" in cells else None
    _require_unique(ids or [], place)
    has_tokens = len(tokens) == lengths.sum()
    return Sentences(table.source.name, lengths, tags, place, tokens if has_tokens else None, ids)


def _find_columns(table: Table, columns: Columns, roles: tuple[str, ...]) -> dict[str, int]:
    is_set = columns.model_fields_set
    names = {role: getattr(columns, role) or DEFAULTS[role] for role in roles}
    names["id"] = columns.id if "id" in is_set else DEFAULTS["id"]
    names["tokens"] = "tokens" if len(roles) == 1 else None
    found = {}
    for role, name in names.items():
        at = table.find(name) if isinstance(name, str) else []
        if len(at) == 1:
            found[role] = at[0]
        elif role in roles or (name and role in is_set):
            raise EvalsheetError(
                f"{table.source.name}: needs one column {quoted(str(name))}, or another name "
                f"under `columns.{role}`. {suggestion(str(name), table.header)}"
            )
    return found


def _cells(table: Table, found: dict[str, int]) -> dict[str, list[str]]:
    cells: dict[str, list[str]] = {role: [] for role in found}
    for batch in table.batches(list(found.values())):
        for texts, column in zip(cells.values(), batch.columns, strict=True):
            texts += as_strings(pa.chunked_array([column])).to_pylist()
    if not any(cells.values()):
        raise no_rows(table.source)
    return cells


def _items(cell: str) -> list[str]:
    if label_sets.is_list(cell):
        return cell.split(LIST_MARK)[:-1] if cell != LIST_MARK else []
    return label_sets.split(cell, " ")


def _lengths(
    lists: dict[str, list[list[str]]], cells: dict[str, list[str]], place: Callable[[int], str]
) -> Array:
    for role in lists:
        if "" in cells[role]:
            raise EvalsheetError(
                f"{place(cells[role].index(''))}: the {role} is missing, whole or in part. "
                "Give every token a tag."
            )
    lengths = np.array([list(map(len, sentences)) for sentences in lists.values()])
    if (odd := np.flatnonzero(lengths[0] != lengths[-1])).size:
        true, predicted = lengths[:, odd[0]]
        raise EvalsheetError(
            f"{place(odd[0])}: {counted(true, 'true tag')}, but {predicted:,} predicted. Give "
            "every token one of each: a tagger may have cut a long sentence short."
        )
    return lengths[0]


def _require_unique(ids: list[str], place: Callable[[int], str]) -> None:
    if len(set(ids)) == len(ids):
        return
    [(name, _)] = Counter(ids).most_common(1)
    second = ids.index(name, ids.index(name) + 1)
    raise EvalsheetError(
        f"{place(second)}: the id {quoted(name)} is repeated. If the column is no id, set "
        "`columns: {id: null}`."
    )


def in_order_of(sentences: Sentences, reference: Sentences) -> Sentences:
    """Lined up by id, if both have the same ids."""
    if not sentences.ids or not reference.ids or set(sentences.ids) != set(reference.ids):
        return sentences
    position = {name: at for at, name in enumerate(sentences.ids)}
    return sentences.take(np.array([position[name] for name in reference.ids]))


def join_truth(predicted: Sentences, truth: Sentences) -> tuple[Sentences, list[str]]:
    """The predicted sentences with their true tags, and notes on how the two were joined."""
    by_id = bool(predicted.ids and truth.ids)
    if by_id and (odd := sorted(set(predicted.ids or []) ^ set(truth.ids or []))):
        raise EvalsheetError(
            f"{predicted.name} and {truth.name} do not share {counted(len(odd), 'id')}: "
            f"{quoted_listing(odd)}. Give both the same sentences."
        )
    predicted = in_order_of(predicted, truth)
    _require_same_lengths(predicted, truth)
    notes = [f"{predicted.name} was joined to {truth.name} by {'id' if by_id else 'position'}."]
    joined = replace(truth, name=predicted.name, tags=truth.tags | predicted.tags)
    return joined, notes + _spelling_notes(predicted, truth)


def _require_same_lengths(predicted: Sentences, truth: Sentences) -> None:
    shorter, longer = sorted((predicted, truth), key=lambda own: len(own.lengths))
    shared = len(shorter.lengths)
    remedy = "Both files need the same tokens in the same sentences."
    if (odd := np.flatnonzero(shorter.lengths != longer.lengths[:shared])).size:
        at = odd[0]
        raise EvalsheetError(
            f"{predicted.place(at)}: this sentence has {counted(predicted.lengths[at], 'token')}, "
            f"but {truth.lengths[at]:,} at {truth.place(at)}. {remedy}"
        )
    if shared < len(longer.lengths):
        raise EvalsheetError(
            f"{longer.place(shared)}: this sentence is not in {shorter.name}, which ends after "
            f"{counted(shared, 'sentence')}. {remedy}"
        )


def _spelling_notes(predicted: Sentences, truth: Sentences) -> list[str]:
    if not predicted.tokens or not truth.tokens or predicted.tokens == truth.tokens:
        return []
    odd = np.flatnonzero(np.array(predicted.tokens, object) != np.array(truth.tokens, object))
    # The tokens themselves stay out of the report, which holds no row-level data.
    return [
        f"The spelling of {counted(len(odd), 'token')} of {len(truth.tokens):,} differs from "
        f"{truth.name}, first at {predicted.tags['prediction'].place(odd[0])}."
    ]

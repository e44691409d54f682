"""Turn a shard's spellings into class codes, and find the rows that lack a value."""

from collections.abc import Iterator

import numpy as np

from evalsheet.arrays import Array
from evalsheet.config.yaml_text import as_yaml
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.layout import CONFIDENCE, PREDICTION, SCORE, Key
from evalsheet.inputs.meaning.classes import MISSING, UNLISTED
from evalsheet.inputs.meaning.scheme import Scheme, slice_value
from evalsheet.inputs.shard import COUNT, Chunk, Frame, Shard, in_all
from evalsheet.inputs.values import cells, label_sets
from evalsheet.inputs.values.numbers import overlap_by_label
from evalsheet.wording import quoted, quoted_listing

LACKING = Key("lacking")
"""True for the rows that lack a value. Left out where there are none."""


def encode(shard: Shard, scheme: Scheme, drop: bool) -> Shard:
    """Recode the shard's chunks in place, with one array for each role."""
    lookups = {key: _lookup(shard, key, scheme) for key in shard.spellings}
    for key in shard.plan.layout.columns:
        lacking = [_lacking(key, chunk.frame[key], lookups.get(key)) for chunk in shard.chunks]
        if not any(mask.any() for mask in lacking):
            continue
        if not drop:
            raise _missing(shard, key, lacking, lookups.get(key))
        for chunk, mask in zip(shard.chunks, lacking, strict=True):
            chunk.frame[LACKING] = chunk.frame.get(LACKING, False) | mask
    for chunk in shard.chunks:
        chunk.frame = _recoded(shard, chunk.frame, lookups, scheme)
    _refuse_confidence_as_score(shard, scheme)
    return shard


def _lookup(shard: Shard, key: Key, scheme: Scheme) -> Array:
    """What each spelling of a column stands for. For sets of labels, a line per label."""
    spellings = list(shard.spellings[key])
    if key.role == "slice":
        codes = {value: code for code, value in enumerate(scheme.problem.slice_values[key.name])}
        return np.array([codes[slice_value(spelling)] for spelling in spellings], np.int16)
    if key.name:
        flags = [_flag(cells.canonical(spelling)) for spelling in spellings]
        _refuse(shard, key, np.equal(flags, UNLISTED), "is not 0 or 1. Is this a score column?")
        return np.array(flags, np.int8)
    if shard.plan.label_sets:
        return _set_lookup(shard, key, scheme)
    lookup = np.array([scheme.book.code(spelling) for spelling in spellings], np.int16)
    if key.role == "truth":
        unlisted = (lookup == UNLISTED) | (lookup >= scheme.book.known)
        _refuse(shard, key, unlisted, "is not in `classes`. Add it there, or correct it.")
    return lookup.astype(np.int8) if len(scheme.book.labels) < 127 else lookup


def _flag(text: str) -> int:
    if cells.is_missing_word(text):
        return MISSING
    return {"0": 0, "1": 1, "no": 0, "yes": 1}.get(text.casefold(), UNLISTED)


def _set_lookup(shard: Shard, key: Key, scheme: Scheme) -> Array:
    spellings = list(shard.spellings[key])
    sets = [label_sets.split(cell, scheme.separator) for cell in spellings]
    codes = {label: scheme.book.code(label) for label in set().union(*sets)}
    # In a column of lists, the empty set is [] and a blank is missing. Elsewhere it is a blank.
    has_lists = any(label_sets.is_list(cell) or cell.startswith("[") for cell in spellings)
    most = scheme.book.known if key.role == "truth" else len(scheme.book.labels)
    lookup = np.zeros((len(scheme.book.labels), len(spellings)), np.int8)
    unlisted = np.zeros(len(spellings), bool)
    for at, labels in enumerate(sets):
        found = [codes[label] for label in labels]
        if MISSING in found or (has_lists and not spellings[at]):
            lookup[0, at] = MISSING
        elif all(0 <= code < most for code in found):
            lookup[found, at] = 1
        else:
            unlisted[at] = True
    _refuse(shard, key, unlisted, "has a label that is not in `classes`. Add it there.")
    return lookup


def _refuse(shard: Shard, key: Key, bad: Array, complaint: str) -> None:
    """Stop at the spellings marked as bad, if there are any."""
    if bad.any():
        masks = [bad[chunk.frame[key]] for chunk in shard.chunks]
        value = list(shard.spellings[key])[int(bad.argmax())].replace(cells.LIST_MARK, " ")
        raise _error(shard, key, masks, f"{quoted(value.strip())} {complaint}")


def _lacking(key: Key, column: Array, lookup: Array | None) -> Array:
    if key.role in ("id", "group"):
        return cells.is_blank(column)
    if lookup is None:
        return np.isnan(column)
    missing = np.atleast_2d(lookup)[0] == MISSING
    return missing[column] if missing.any() else np.zeros(len(column), bool)


def _missing(shard: Shard, key: Key, masks: list[Array], lookup: Array | None) -> EvalsheetError:
    advice = "Fill it in, or set `missing: drop` to leave such rows out and report their number."
    if lookup is not None and not key.name:
        codes = zip(shard.spellings[key], np.atleast_2d(lookup)[0], strict=True)
        if words := [spelling for spelling, code in codes if code == MISSING and spelling]:
            advice += f" If {quoted_listing(words)} is a class, list it under `classes`."
    return _error(shard, key, masks, f"the value is missing. {advice}{shard.table.missing_hint}")


def _error(shard: Shard, key: Key, masks: list[Array], what: str) -> EvalsheetError:
    marked = list(zip(shard.chunks, masks, strict=True))
    count = sum(
        c.frame[COUNT][mask].sum() if COUNT in c.frame else mask.sum() for c, mask in marked
    )
    return shard.error(key, _records(marked), in_all(int(count)), what)


def _records(marked: list[tuple[Chunk, Array]]) -> Iterator[int]:
    for chunk, mask in marked:
        if mask.any():
            yield from np.sort(np.asarray(chunk.records)[mask])


def _recoded(shard: Shard, raw: Frame, lookups: dict[Key, Array], scheme: Scheme) -> Frame:
    frame = {
        key: lookups[key].take(column, axis=-1) if key in lookups else column
        for key, column in raw.items()
    }
    for role in ("truth", "prediction", "score"):
        own = {key.name: frame.pop(key) for key in list(frame) if key.role == role and key.name}
        if own:
            frame[Key(role)] = _stacked(shard, role, own, scheme)
        elif role == "score" and SCORE in frame:
            frame[SCORE] = frame[SCORE][np.newaxis]
        if shard.plan.label_sets and role != "score" and Key(role) in frame:
            frame[Key(role)] = frame[Key(role)] > 0
    if scheme.problem.positive is not None and CONFIDENCE in frame and SCORE not in frame:
        # Of two classes, the other one has the rest of the probability.
        chosen, confidence = frame[PREDICTION] == scheme.problem.positive, frame.pop(CONFIDENCE)
        frame[SCORE] = np.where(chosen, confidence, 1 - confidence)[np.newaxis]
    return frame


def _stacked(shard: Shard, role: str, own: dict[str, Array], scheme: Scheme) -> Array:
    """A line per class in the order of the classes, whatever the order of the columns."""
    problem, place = scheme.problem, f"{shard.table.source.name}, `columns.{role}`"
    lines = {scheme.book.code(label): column for label, column in own.items()}
    if strays := [label for label in own if not 0 <= scheme.book.code(label) < scheme.book.known]:
        raise EvalsheetError(f"{place}: {quoted_listing(strays)} is not in `classes`.")
    if len(lines) < len(own):
        raise EvalsheetError(f"{place}: two of {quoted_listing(own)} name the same class.")
    if role == "score" and list(lines) == [problem.positive]:
        return next(iter(lines.values()))[np.newaxis]
    if absent := [label for code, label in enumerate(problem.classes) if code not in lines]:
        raise EvalsheetError(
            f"{place}: no column for the class {quoted_listing(absent)}, only for "
            f"{quoted_listing(own)}. Add one or, if the labels are codes for those names, say "
            "which is which, as in `classes: {CODE: NAME, ...}`."
        )
    stack = [lines[code] for code in range(len(problem.classes))]
    if role != "score":  # a matrix of labels also has a line for each that is no class
        stack += [np.zeros_like(stack[0]) for _ in problem.unknown]
    return np.stack(stack)


def _refuse_confidence_as_score(shard: Shard, scheme: Scheme) -> None:
    layout, (low, high) = shard.plan.layout, shard.score_range
    is_single = SCORE in layout.columns and layout.has("prediction")
    if not (is_single and scheme.problem.task == "binary" and 0.5 <= low <= high <= 1):
        return
    scores = np.concatenate([chunk.frame[SCORE][0] for chunk in shard.chunks])
    labels = np.concatenate([chunk.frame[PREDICTION] for chunk in shard.chunks])
    if low < high and overlap_by_label(scores, labels):
        name = layout.columns[SCORE]
        raise EvalsheetError(
            f"{shard.column_place(SCORE)}: never under 0.5, whichever class is predicted, "
            "so it looks like the confidence in the predicted class. If it is, set "
            f"`columns: {{confidence: {as_yaml(name)}, score: null}}`. If it is the positive "
            "class's score, set `columns: {prediction: null}`."
        )

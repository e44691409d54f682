"""Multilabel cells: lists, lists as Python or JSON print them, and labels between separators."""

import ast
import json
import re
from collections.abc import Iterable
from contextlib import suppress

from evalsheet.config import Config
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.names import tidy
from evalsheet.inputs.values.cells import LIST_MARK, is_missing_word
from evalsheet.wording import listing, quoted

SEPARATORS = "|;,"
_DOUBTFUL = {"/": "a slash", "+": "a plus sign", "#": "a hash sign", " ": "a space"}
_FLAGS = frozenset("0 1 0.0 1.0 0. 1. true false True False".split())
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_ITEM = re.compile(
    rf"""(?:np\.\w+\()? (?P<quoted>{_QUOTED.pattern}) \)? (?=[\s,]|$)
    | np\.\w+\( (?P<number>[^()]*) \)
    | (?P<bare>[^\s,][^,]*)""",
    re.VERBOSE,
)
_SPACED_NUMBERS = re.compile(r"(?:[\d.\s+-]|True|False)*")


def is_list(cell: str) -> bool:
    return cell.endswith(LIST_MARK)


def _is_printed_list(cell: str) -> bool:
    """Not “(other)” or “[a]|[b]”, whose brackets belong to the labels."""
    brackets = cell[:1] + cell[-1:]
    if brackets not in ("[]", "{}", "()") or (brackets == "()" and "," not in cell):
        return cell in ("()", "set()")
    # A closing bracket inside ends a label's own brackets, unless one was opened before it.
    before, closing, _ = _QUOTED.sub("", cell[1:-1]).partition(brackets[1])
    return not closing or brackets[0] in before


def split(cell: str, separator: str | None) -> list[str]:
    """The labels in a cell.

    >>> split("a | b", "|"), split("['a, b', 'c']", None), split("[1 2]", None), split("", "|")
    (['a', 'b'], ['a, b', 'c'], ['1', '2'], [])
    """
    if is_list(cell):
        items = cell.split(LIST_MARK)
    elif _is_printed_list(cell):
        items = _printed_items(cell.removeprefix("set")[1:-1])
    else:
        items = cell.split(separator) if separator else [cell]
    return [tidy(item) for item in items if item.strip()]


def _printed_items(inner: str) -> list[str]:
    if _SPACED_NUMBERS.fullmatch(inner):  # NumPy prints no commas
        return inner.split()
    if not re.search("[,'\"]", inner):
        return re.split("[|;]", inner)
    return [
        _unquoted(text) if text else number or bare for text, number, bare in _ITEM.findall(inner)
    ]


def _unquoted(text: str) -> str:
    if "\\" in text:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError):
                return parse(text)
    return text[1:-1]


def seeming_set(cells: set[str]) -> str | None:
    """A cell that is a printed list, or that joins labels which also stand alone."""
    for cell in sorted(cells):
        joins = any(mark in cell and len(set(split(cell, mark)) & cells) > 1 for mark in SEPARATORS)
        is_printed = _is_printed_list(cell) and len(split(cell, None)) != 1
        if joins or is_printed or cell.startswith(("['", '["')):
            return cell
    return None


def labels_in(cells: Iterable[str], separator: str | None) -> set[str]:
    return {label for cell in cells for label in split(cell, separator)}


def find_separator(cells: set[str], config: Config, place: str) -> str | None:
    plain = {cell for cell in cells if not (is_list(cell) or _is_printed_list(cell))}
    separator = config.label_separator or _only_mark(plain, place)
    # A string of bits is a list of flags too, with nothing between them.
    is_bits = not separator and len(set(map(len, plain))) == 1 and len(min(plain)) > 2
    _refuse_flags((list(c) if is_bits else split(c, separator) for c in cells), place)
    return separator


def _only_mark(cells: set[str], place: str) -> str | None:
    marks = [mark for mark in SEPARATORS if any(mark in cell for cell in cells)]
    if len(marks) > 1:
        choices = listing((f'`label_separator: "{mark}"`' for mark in marks), last="or")
        raise EvalsheetError(f"{place}: what separates the labels? Add {choices}.")
    if marks:
        return marks[0]
    for mark, name in _DOUBTFUL.items():
        if _parts_recur(cells, mark):
            raise EvalsheetError(
                f"{place}: {name} may separate labels or be part of one. Add `label_separator: "
                f'"{mark}"` for the first, or `label_separator: "|"` for the second.'
            )
    return None


def _parts_recur(cells: set[str], mark: str) -> bool:
    """Whether a part of one cell is also in another, as it would be if it were a label."""
    split_up = (set(split(cell, mark)) for cell in cells if not is_missing_word(cell))
    parts = [part for own in split_up for part in own]
    return len(parts) > len(set(parts)) and any(mark in cell.strip() for cell in cells)


def _refuse_flags(lists: Iterable[list[str]], place: str) -> None:
    """Labels may be 0 and 1 too, but then no list repeats one, and the lists differ in length."""
    seen = set()
    for items in lists:
        if not set(items) <= _FLAGS:
            return
        seen.add(tuple(items))
    lengths = set(map(len, seen))
    if lengths == {2} or any(len(items) > len(set(items)) for items in seen):
        raise EvalsheetError(
            f"{place}: {quoted(', '.join(max(seen)))} is a list of flags, which does not say "
            "which label each stands for. List the labels themselves, or save a column per label."
        )

"""Arrow columns to what they mean: text, or codes for spellings."""

import contextlib
import re
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsheet.arrays import Array
from evalsheet.inputs.names import tidy
from evalsheet.inputs.values import arrow

MISSING_WORDS = frozenset(
    {"", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "nil", "?", "-", ".", "\\n"}
)
LIST_MARK = "\x1f"  # joins the items of a list, and cannot be typed into a label by accident

_WHOLE = re.compile(r"[+-]?(0|[1-9][0-9]*)([.,]0+)?")
_RULE = re.compile(r":?[-=]{3,}:?")
_SCIENTIFIC = re.compile(r"[+-]?[0-9]\.[0-9]+[eE][+-][0-9]{2}")


def canonical(spelling: str) -> str:
    """The one form of a label.

    >>> [canonical(text) for text in (" 1", "1.0", "TRUE", "1.000e+00", "01", "1.10")]
    ['1', '1', '1', '1', '01', '1.10']
    """
    text = tidy(spelling)
    if _WHOLE.fullmatch(text):
        digits = re.split("[.,]", text)[0].removeprefix("+")
        return "0" if digits == "-0" else digits
    if _SCIENTIFIC.fullmatch(text) and float(text).is_integer():  # as numpy.savetxt writes
        return str(int(float(text)))
    return {"true": "1", "false": "0"}.get(text.casefold(), text)


def caseless(spelling: str) -> str:
    """A label as it is compared where case may differ, as with a column's name."""
    return canonical(spelling).casefold()


def is_missing_word(text: str) -> bool:
    return text.casefold() in MISSING_WORDS or text == "1:?" or is_rule(text)  # 1:? is Weka's


def is_rule(text: str) -> bool:
    """A line under a header, as Markdown and SQL shells draw it."""
    return bool(_RULE.fullmatch(text))


def is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True


def as_strings(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Any column as text, with "" for a null."""
    if pa.types.is_nested(column.type) and hasattr(column.type, "value_type"):
        mark, items = arrow.scalar(LIST_MARK), column.cast(pa.large_list(pa.string()))
        # The mark also ends the list, which tells an empty list from a null.
        column = pc.binary_join_element_wise(pc.binary_join(items, mark), arrow.scalar(""), mark)
    return arrow.filled(column.cast(pa.string()), "")


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells that are too many to tidy one by one: trimmed, in NFC, and "" where missing."""
    if pa.types.is_floating(column.type):  # whole numbers that a blank turned into floats
        with contextlib.suppress(pa.ArrowInvalid):
            column = column.cast(pa.int64())
    if pa.types.is_integer(column.type):
        return as_strings(column)
    text = pc.ascii_trim_whitespace(as_strings(column))
    if pc.all(pc.string_is_ascii(text)).as_py() is False:
        text = pa.chunked_array([arrow.from_texts([tidy(value) for value in text.to_pylist()])])
    if arrow.to_numpy(pc.binary_length(text)).min(initial=99) > max(map(len, MISSING_WORDS)):
        return text  # every cell is too long to be one, which spares the search
    missing = pc.is_in(pc.ascii_lower(text), arrow.from_texts(list(MISSING_WORDS)))
    return pc.if_else(missing, arrow.scalar(""), text)


def is_blank(text: pa.ChunkedArray) -> Array:
    return arrow.to_numpy(pc.binary_length(text)) == 0


def as_codes(column: pa.ChunkedArray) -> tuple[Array, pa.ChunkedArray]:
    """Each cell's position among the column's distinct spellings, and those spellings."""
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        column = as_strings(column)
    coded = pc.dictionary_encode(column, null_encoding="encode")
    codes = np.concatenate([np.from_dlpack(chunk.indices) for chunk in coded.chunks])
    return codes, as_strings(pa.chunked_array([coded.chunks[-1].dictionary]))


class Column:
    """Some cells of one column. Each costly reading of them is made once."""

    def __init__(self, cells: pa.ChunkedArray) -> None:
        self.cells = cells

    @cached_property
    def coded(self) -> tuple[Array, pa.ChunkedArray]:
        return as_codes(self.cells)

    @cached_property
    def floats(self) -> pa.ChunkedArray | None:
        """The cells as float64, or None unless they are all plain numbers or nulls."""
        cells = self.cells
        if cells.type == pa.float16():
            return _from_half_precision(cells)
        if cells.type == pa.float32() or pa.types.is_decimal(cells.type):
            # By way of its shortest decimal: a float32 0.7 is the 0.7 that a CSV would hold.
            cells = cells.cast(pa.string())
        try:
            return cells.cast(pa.float64(), safe=False)
        except pa.ArrowException:
            return None


def _from_half_precision(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """By way of each value's shortest decimal, as NumPy prints it."""
    values = arrow.to_numpy(arrow.filled(cells.cast(pa.float32()), np.nan))
    distinct, at = np.unique(values.astype(np.float16), return_inverse=True)
    return pa.chunked_array([arrow.from_numpy(distinct.astype(str).astype(float)[at])])

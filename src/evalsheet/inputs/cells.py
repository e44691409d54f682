"""Arrow columns to what they mean: numbers, text, or codes for spellings."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsheet.arrays import Array
from evalsheet.inputs.names import tidy

MISSING_WORDS = frozenset(
    {"", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "nil", "?", "-", "\\n"}
)
LIST_MARK = "\x1f"  # joins the items of a list, and cannot be typed into a label by accident

_WHOLE = re.compile(r"[+-]?(0|[1-9][0-9]*)([.,]0+)?")
_SCIENTIFIC = re.compile(r"[+-]?[0-9]\.[0-9]+e[+-][0-9]{2}")
_NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"


class BadCellsError(Exception):
    """Cells that cannot be read, by position in their column."""

    def __init__(self, positions: Array, complaint: str) -> None:
        self.positions, self.complaint = positions, complaint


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


def is_missing_word(text: str) -> bool:
    return text.casefold() in MISSING_WORDS


def to_numpy(column: pa.ChunkedArray) -> Array:
    """A copy of a numeric column without nulls. Arrow's own `to_numpy` would import pandas."""
    return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks])


def take(column: pa.ChunkedArray, index: Array) -> pa.ChunkedArray:
    """The cells at some positions. Arrow would import pandas to convert `index` itself."""
    positions = pa.py_buffer(np.ascontiguousarray(index, np.int64))
    return column.take(pa.Array.from_buffers(pa.int64(), len(index), [None, positions]))


def where(mask: pa.ChunkedArray) -> Array:
    return np.flatnonzero(to_numpy(mask.cast(pa.uint8())))


def as_strings(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Any column as text, with "" for a null."""
    if pa.types.is_nested(column.type) and hasattr(column.type, "value_type"):
        items = column.cast(pa.large_list(pa.string()))
        # The mark also ends the list, which tells an empty list from a null.
        column = pc.binary_join_element_wise(pc.binary_join(items, LIST_MARK), "", LIST_MARK)
    column = column.cast(pa.string())
    return column.fill_null("") if column.null_count else column


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Ids and groups: trimmed and in NFC, like labels, but too many to treat one by one."""
    text = pc.utf8_trim_whitespace(as_strings(column))
    if pc.all(pc.string_is_ascii(text)).as_py() is False:
        return pa.chunked_array([[tidy(value) for value in text.to_pylist()]], pa.string())
    return text


def as_codes(column: pa.ChunkedArray) -> tuple[Array, Any]:
    """Each cell's position among the column's distinct spellings, and those spellings."""
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        column = as_strings(column)
    coded = pc.dictionary_encode(column, null_encoding="encode")
    codes = np.concatenate([np.from_dlpack(chunk.indices) for chunk in coded.chunks])
    return codes, as_strings(pa.chunked_array([coded.chunks[-1].dictionary]))


def as_numbers(column: pa.ChunkedArray) -> Array:
    """Numbers as float64, with NaN for a missing one."""
    if pa.types.is_nested(column.type):
        complaint = "is a list, whose order says nothing of its classes. Save a column per class"
        raise BadCellsError(np.arange(len(column)), complaint)
    if column.type in (pa.float32(), pa.float16()) or pa.types.is_decimal(column.type):
        # By way of its shortest decimal, so that a float32 0.7 is the 0.7 that a CSV would hold.
        column = (column.cast(pa.float32()) if column.type == pa.float16() else column).cast(
            pa.string()
        )
    try:
        numbers = column.cast(pa.float64(), safe=False)
    except pa.ArrowException:
        numbers = _typed_numbers(as_text(column))
    return to_numpy(numbers.fill_null(np.nan) if numbers.null_count else numbers)


def _typed_numbers(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers as people type them: with gaps, per cent signs and decimal commas."""
    missing = pc.is_in(pc.utf8_lower(text), pa.array(sorted(MISSING_WORDS)))
    _refuse_thousands(text)
    plain = pc.replace_substring(pc.replace_substring(text, ",", "."), "−", "-")
    # As an exponent, since 90.1 / 100 is not the float that 0.901 is.
    plain = pc.replace_substring_regex(plain, r"[\s\x{a0}\x{202f}]*%$", "e-2")
    bad = where(pc.invert(pc.or_(missing, pc.match_substring_regex(plain, _NUMBER))))
    if bad.size:
        raise BadCellsError(bad, "is not a number. Correct it, or name another column")
    return pc.if_else(missing, "nan", plain).cast(pa.float64())


def _refuse_thousands(text: pa.ChunkedArray) -> None:
    commas = where(pc.match_substring(text, ","))
    like_thousands = where(pc.match_substring_regex(text, r"^[+-]?[1-9]\d{0,2},\d{3}$"))
    points = where(pc.match_substring_regex(text, r"^[+-]?[1-9]\d{0,2}\.\d{3}$"))
    if commas.size and (commas.size == like_thousands.size or points.size):
        raise BadCellsError(
            points if points.size else commas,
            "could hold a decimal mark or a thousands separator. "
            "Save the numbers with a decimal point and no grouping",
        )

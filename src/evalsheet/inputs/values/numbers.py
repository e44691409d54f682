"""Scores and weights, also as people type them: with gaps, per cent signs and decimal commas."""

import contextlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsheet.arrays import Array
from evalsheet.inputs.values import arrow
from evalsheet.inputs.values.cells import Column, as_text, is_blank

_NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity|nan)$"
_SPACE = r"[ \x{a0}\x{202f}]"
# Thousands are dropped where nothing else can be meant: 1,234.5 or 1.234,5 or 1 234.
_GROUPINGS = (
    (r"^[+-]?[1-9]\d{0,2}((,\d{3})+\.\d+|(,\d{3}){2,})$", ","),
    (r"^[+-]?[1-9]\d{0,2}((\.\d{3})+,\d+|(\.\d{3}){2,})$", r"\."),
    (rf"^[+-]?[1-9]\d{{0,2}}({_SPACE}\d{{3}})+([.,]\d+)?$", _SPACE),
)


class BadCellsError(Exception):
    """Cells that cannot be read, by position in their column."""

    def __init__(self, positions: Array, complaint: str) -> None:
        self.positions, self.complaint = positions, complaint


def as_numbers(column: Column) -> Array:
    """Numbers as float64, with NaN for a missing one."""
    if pa.types.is_nested(column.cells.type):
        raise _lists(np.arange(len(column.cells)))
    numbers = _typed(as_text(column.cells)) if column.floats is None else column.floats
    return arrow.to_numpy(arrow.filled(numbers, np.nan))


def _lists(positions: Array) -> BadCellsError:
    complaint = "is a list, whose order says nothing of its classes. Save a column per class"
    return BadCellsError(positions, complaint)


def _typed(text: pa.ChunkedArray) -> pa.ChunkedArray:
    if (blank := is_blank(text)).any():
        flags = arrow.from_numpy(blank.view(np.uint8)).cast(pa.bool_())
        text = pc.if_else(flags, arrow.scalar("nan"), text)
    _refuse_thousands(text)
    with contextlib.suppress(pa.ArrowInvalid):  # most files need no more than this
        return pc.replace_substring(text, ",", ".").cast(pa.float64())
    for shape, mark in _GROUPINGS:
        if pc.any(grouped := pc.match_substring_regex(text, shape)).as_py():
            text = pc.if_else(grouped, pc.replace_substring_regex(text, mark, ""), text)
    plain = pc.replace_substring(pc.replace_substring(text, ",", "."), "−", "-")
    # As an exponent, since 90.1 / 100 is not the float that 0.901 is.
    plain = pc.replace_substring_regex(plain, f"{_SPACE}*%$", "e-2")
    if (bad := arrow.where(pc.invert(pc.match_substring_regex(plain, _NUMBER)))).size:
        if str(text[int(bad[0])]).startswith("["):
            raise _lists(bad)
        raise BadCellsError(bad, "is not a number. Correct it, or name another column")
    return plain.cast(pa.float64())


def _refuse_thousands(text: pa.ChunkedArray) -> None:
    """1,234 and 1.234 are decimals only if the other cells agree about the decimal mark."""

    def matching(shape: str) -> Array:
        return arrow.where(pc.match_substring_regex(text, f"^[+-]?{shape}$"))

    if not (unsure := matching(r"[1-9]\d{0,2}[.,]\d{3}")).size:
        return
    commas = matching(r"[1-9]\d{0,2},\d{3}")
    has_decimal_commas = np.setdiff1d(matching(r"[^,]*,[^.,]*"), commas).size
    if (doubtful := np.setdiff1d(unsure, commas) if has_decimal_commas else commas).size:
        raise BadCellsError(
            doubtful,
            "could hold a decimal mark or a thousands separator. "
            "Save the numbers with a decimal point and no grouping",
        )


def overlap_by_label(values: Array, codes: Array) -> bool:
    """Whether no threshold on the values could have produced the two commonest labels."""
    known = ~np.isnan(values) & (codes >= 0)
    values, codes = values[known], codes[known]
    sizes = np.bincount(codes, minlength=2)
    one, other = (values[codes == code] for code in np.argsort(sizes)[-2:])
    return bool(one.size and one.min() <= other.max() and other.min() <= one.max())

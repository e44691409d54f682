"""Records that are not data: empty rows, and the headers left by concatenating files."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsheet.arrays import Array
from evalsheet.errors import EvalsheetError
from evalsheet.inputs import cells
from evalsheet.inputs.formats import Table
from evalsheet.inputs.names import tidy


def find_noise(table: Table, raw: pa.Table, indices: list[int], start: int) -> Array:
    """The positions of such records in `raw`, which holds the table's columns at `indices`."""
    names = [_plain(table.header[index]) for index in indices]
    suspects = _blank_or_named(raw.column(0), set(names))
    if not suspects.size:
        return suspects
    # Numbers as headers cannot be told from data. Nor can names that are labels in other rows.
    may_repeat = not all(name.isdigit() for name in names)
    for column in raw.columns[1:]:
        kept = _blank_or_named(column.take(suspects), set(names))
        dismissed = raw.column(0).take(np.delete(suspects, kept))
        may_repeat &= not _blank_or_named(dismissed, set(names), blank=False).size
        if not (suspects := suspects[kept]).size:
            return suspects
    texts = zip(*(cells.as_text(c.take(suspects)).to_pylist() for c in raw.columns), strict=True)
    rows = {at: list(map(_plain, row)) for at, row in zip(suspects.tolist(), texts, strict=True)}
    blank = [at for at, row in rows.items() if not any(row) and not table.keeps_blanks]
    if blank and len(indices) < len(table.header):
        blank = _wholly_blank(table, blank, start)
    may_repeat &= all(len(set(row)) == len(set(names)) for row in rows.values() if any(row))
    headers = _headers(table, rows, names, start) if may_repeat else []
    return np.array(sorted(blank + headers), int)


def _plain(text: str) -> str:
    return tidy(text).strip('"').casefold()


def _blank_or_named(column: pa.ChunkedArray, names: set[str], blank: bool = True) -> Array:
    wanted = names | {""} if blank else names
    if not len(column):
        return np.array([], int)
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return cells.where(pc.is_null(column)) if blank and column.null_count else np.array([], int)
    spellings = pc.unique(column).to_pylist()
    odd = [text for text in spellings if _plain(text or "") in wanted]
    return cells.where(pc.is_in(column, pa.array(odd, column.type))) if odd else np.array([], int)


def _headers(table: Table, rows: dict[int, list[str]], names: list[str], start: int) -> list[int]:
    for at, row in rows.items():
        if row != names and sorted(row) == sorted(names):
            raise EvalsheetError(
                f"{table.source.name}, {table.place(start + at)}: a second header, with the "
                "columns in another order. Keep the shards apart, and name them with a glob."
            )
    return [at for at, row in rows.items() if row == names]


def _wholly_blank(table: Table, blank: list[int], start: int) -> list[int]:
    """Those that are empty in the unread columns too. The others are rows with missing values."""
    wanted, offset, empty = np.array(blank) + start, 0, []
    for batch in table.batches(list(range(len(table.header)))):
        here = wanted[(wanted >= offset) & (wanted < offset + len(batch))]
        rows = zip(*(c.take(here - offset).to_pylist() for c in batch.columns), strict=True)
        empty += [
            at - start
            for at, row in zip(here.tolist(), rows, strict=True)
            if not any(cell is not None and str(cell).strip() for cell in row)
        ]
        if (offset := offset + len(batch)) > wanted[-1]:
            break
    return empty

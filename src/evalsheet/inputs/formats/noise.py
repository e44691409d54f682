"""Records that are not data: empty rows, totals, and the headers left by concatenating files."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsheet.arrays import Array
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats.table import Table
from evalsheet.inputs.values import arrow
from evalsheet.inputs.values.cells import Column, as_strings, is_number

_TOTALS = frozenset({"total", "totals", "grand total", "total:", "sum"})
_BLANK, _DATA = 0, -1


class Noise:
    """Finds such records in the columns at `indices`, batch after batch.

    Only the first column is searched throughout, with the reading that its role needs anyway.
    """

    def __init__(self, table: Table, indices: list[int], leads_with_labels: bool) -> None:
        self.table, self.leads_with_labels = table, leads_with_labels
        self.lead_name = table.header[indices[0]]
        names = _plain(pa.chunked_array([arrow.from_texts(["", *table.header])]))
        self.words = pc.unique(names)
        self.header = self._kinds(names)[1:]
        self.indices = indices
        # Numbers as headers cannot be told from data, and nor can the name of the only column.
        self.may_repeat = len(table.header) > 1 and not all(map(is_number, table.header))
        self._whole_batches = table.batches(list(range(len(table.header))))  # not read until needed
        self._whole: tuple[int, Any] = (0, [])

    def close(self) -> None:
        self._whole_batches.close()

    def among(self, columns: list[Column], start: int) -> Array:
        """Their positions in a batch whose first record is `start`."""
        if not (suspects := self._suspects(columns[0])).size:
            return suspects
        kinds = np.array([self._kinds(arrow.take(column.cells, suspects)) for column in columns]).T
        is_odd = (kinds != _DATA).all(axis=1)
        suspects, kinds = suspects[is_odd], kinds[is_odd]
        if not suspects.size:
            return suspects
        if len(self.indices) < len(self.header):  # a row may lack only the values that are needed
            parts = self._whole_records(suspects + start)
            kinds = np.hstack([list(map(self._kinds, part.columns)) for part in parts]).T
        else:
            kinds = kinds[:, np.argsort(self.indices)]
        is_blank = (kinds == _BLANK).all(axis=1) & (not self.table.keeps_blanks)
        return suspects[is_blank | self._are_headers(kinds, suspects + start)]

    def _suspects(self, lead: Column) -> Array:
        if self.leads_with_labels:
            codes, spellings = lead.coded
            is_odd = self._kinds(spellings) != _DATA
            return np.flatnonzero(is_odd[codes]) if is_odd.any() else np.array([], int)
        if lead.floats is None or lead.floats.null_count:
            return np.flatnonzero(self._kinds(lead.cells) != _DATA)
        if self.lead_name.isdecimal():
            return np.flatnonzero(arrow.to_numpy(lead.floats) == int(self.lead_name))
        return np.array([], int)

    def _kinds(self, cells: pa.ChunkedArray) -> Array:
        """For each cell: blank, data, or the number of the column name that it holds."""
        return arrow.to_numpy(arrow.filled(pc.index_in(_plain(cells), self.words), _DATA))

    def _are_headers(self, kinds: Array, records: Array) -> Array:
        is_header = (kinds == self.header).all(axis=1)
        has_every_name = (np.sort(kinds) == np.sort(self.header)).all(axis=1)
        if ((kinds > _BLANK).all(axis=1) & ~has_every_name).any():
            self.may_repeat = False  # the names are the labels too
        if self.may_repeat and (others := records[has_every_name & ~is_header]).size:
            raise EvalsheetError(
                f"{self.table.source.name}, {self.table.place(int(others[0]))}: a second header, "
                "with the columns in another order. Keep the shards apart, and name them with a "
                "glob."
            )
        return is_header & self.may_repeat

    def refuse_totals(self, truth: Column, last: int) -> None:
        """Stop at a last record that sums up the others, and would pass for a class of its own."""
        codes = truth.coded[0]
        if len(codes) < 3 or codes[-1] in codes[:-1]:
            return
        [record] = self._whole_records(np.array([last]))
        if any(_plain(cell)[0].as_py() in _TOTALS for cell in record.columns):
            raise EvalsheetError(
                f"{self.table.source.name}, {self.table.place(last)}: looks like a row of totals. "
                "Remove it, or move it up if it is a prediction like the others."
            )

    def _whole_records(self, records: Array) -> Iterator[pa.Table]:
        """Records with the columns that are not needed too. Each call must ask for later ones."""
        while True:
            start, batch = self._whole
            here, records = np.split(records, [np.searchsorted(records, start + len(batch))])
            if here.size:
                yield pa.Table.from_batches([batch.take(arrow.from_numpy(here - start))])
            if not records.size:
                return
            self._whole = start + len(batch), next(self._whole_batches)


def _plain(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        text = as_strings(cells)
    except pa.ArrowException:  # such as an image: all that matters is whether there is one
        text = pc.if_else(pc.is_null(cells), arrow.scalar(""), arrow.scalar("\0"))
    return pc.utf8_lower(pc.utf8_trim(text, ' \t\r\n\xa0\ufeff"'))

"""Formats that are Arrow data already: Parquet, Feather and frames in memory."""

import sys
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from evalsheet.inputs.formats.records import arrow_column
from evalsheet.inputs.formats.table import Table
from evalsheet.inputs.sources import Source

BATCH_CELLS = 2**20


def _batch_rows(columns: list[int]) -> int:
    return max(BATCH_CELLS // len(columns), 1024)


class ParquetTable(Table):
    def __init__(self, source: Source) -> None:
        self.source = source
        with self._open() as file:
            self.header = file.schema_arrow.names

    def _open(self) -> Any:
        import pyarrow.parquet

        return pyarrow.parquet.ParquetFile(self.source.path, pre_buffer=False, buffer_size=2**16)

    def batches(self, columns: list[int]) -> Iterator[pa.RecordBatch]:
        names = [self.header[index] for index in columns]
        with self._open() as file:
            for batch in file.iter_batches(
                _batch_rows(columns), columns=list(dict.fromkeys(names))
            ):
                # Asking for a repeated name gives each of its columns, in the file's order.
                yield batch.select(
                    [
                        batch.schema.get_all_field_indices(name)[self.header[:index].count(name)]
                        for name, index in zip(names, columns, strict=True)
                    ]
                )


class FeatherTable(Table):
    def __init__(self, source: Source) -> None:
        self.source = source
        with pa.ipc.open_file(source.path) as file:
            self.header = file.schema.names

    def batches(self, columns: list[int]) -> Iterator[pa.RecordBatch]:
        included = sorted(set(columns))
        options = pa.ipc.IpcReadOptions(included_fields=included)
        with pa.ipc.open_file(self.source.path, options=options) as file:
            for number in range(file.num_record_batches):
                yield file.get_batch(number).select([included.index(index) for index in columns])


class FrameTable(Table):
    """A pandas DataFrame, or anything that speaks Arrow's stream interface."""

    def __init__(self, source: Source) -> None:
        self.source, frame = source, source.frame
        pandas = sys.modules.get("pandas")
        if pandas and isinstance(frame, pandas.DataFrame):
            # Left as it is until columns are picked: one that is not needed may not convert.
            levels = [name for name in frame.index.names if name and name not in frame.columns]
            self.frame = frame.reset_index(levels) if levels else frame
            self.header = [str(name) for name in self.frame.columns]
        else:
            self.frame = pa.table(frame)
            self.header = self.frame.column_names

    def batches(self, columns: list[int]) -> Iterator[pa.RecordBatch]:
        if isinstance(self.frame, pa.Table):
            table = self.frame.select(columns)
        else:
            arrays = [arrow_column(self.frame.iloc[:, index]) for index in columns]
            table = pa.table(arrays, names=list(map(str, columns)))
        return iter(table.to_batches(_batch_rows(columns)))

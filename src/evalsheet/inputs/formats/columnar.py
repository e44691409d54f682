"""Formats that are Arrow data already: Parquet, Feather and frames in memory."""

import sys
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from evalsheet.inputs.formats.records import arrow_column
from evalsheet.inputs.formats.table import Batches, Table
from evalsheet.inputs.sources import Source

BATCH_CELLS = 2**19


def _batch_rows(columns: list[int]) -> int:
    return max(BATCH_CELLS // len(columns), 1024)


class _ArrowTable(Table):
    """Each field of a struct is a column of its own, named as in scores.cat."""

    def __init__(self, source: Source, schema: pa.Schema) -> None:
        self.source, self.stored_names = source, schema.names
        leaves = list(_leaves(schema))
        self.header, self.paths = [name for name, _ in leaves], [path for _, path in leaves]

    @abstractmethod
    def stored(self, columns: list[int]) -> Iterator[list[pa.Array]]:
        """Batches of the file's own columns at some positions, which are in ascending order."""

    def batches(self, columns: list[int]) -> Batches:
        paths = [self.paths[index] for index in columns]
        needed = sorted({path[0] for path in paths})
        for arrays in self.stored(needed):
            at = dict(zip(needed, arrays, strict=True))
            picked = [pc.struct_field(at[top], rest) if rest else at[top] for top, *rest in paths]
            yield pa.record_batch(picked, list(map(str, columns)))


def _leaves(fields: Any) -> Iterator[tuple[str, list[int]]]:
    for index, field in enumerate(fields):
        if pa.types.is_struct(field.type):
            yield from ((f"{field.name}.{n}", [index, *path]) for n, path in _leaves(field.type))
        else:
            yield field.name, [index]


class ParquetTable(_ArrowTable):
    def __init__(self, source: Source) -> None:
        with _open_parquet(source) as file:
            super().__init__(source, file.schema_arrow)

    def stored(self, columns: list[int]) -> Iterator[list[pa.Array]]:
        # Asking for a repeated name gives each of its columns, in the file's order.
        names: dict[str, list[int]] = {self.stored_names[index]: [] for index in columns}
        for index, name in enumerate(self.stored_names):
            if name in names:
                names[name].append(index)
        order = [index for indices in names.values() for index in indices]
        with _open_parquet(self.source) as file:
            for batch in file.iter_batches(_batch_rows(columns), columns=list(names)):
                arrays = dict(zip(order, batch.columns, strict=True))
                yield [arrays[index] for index in columns]


def _open_parquet(source: Source) -> Any:
    import pyarrow.parquet

    return pyarrow.parquet.ParquetFile(source.path, pre_buffer=False, buffer_size=2**16)


class FeatherTable(_ArrowTable):
    def __init__(self, source: Source) -> None:
        with pa.ipc.open_file(source.path) as file:
            super().__init__(source, file.schema)

    def stored(self, columns: list[int]) -> Iterator[list[pa.Array]]:
        options = pa.ipc.IpcReadOptions(included_fields=columns)
        with pa.ipc.open_file(self.source.path, options=options) as file:
            for number in range(file.num_record_batches):
                yield file.get_batch(number).columns


class StreamTable(_ArrowTable):
    """Anything that speaks Arrow's stream interface, such as a Polars frame."""

    def __init__(self, source: Source) -> None:
        self.table = pa.table(source.frame)
        super().__init__(source, self.table.schema)

    def stored(self, columns: list[int]) -> Iterator[list[pa.Array]]:
        return (b.columns for b in self.table.select(columns).to_batches(_batch_rows(columns)))


class PandasTable(Table):
    """Left as it is until columns are picked: one that is not needed may not convert."""

    def __init__(self, source: Source) -> None:
        self.source, frame = source, source.frame
        levels = [name for name in frame.index.names if name and name not in frame.columns]
        self.frame = frame.reset_index(levels) if levels else frame
        self.header = [str(name) for name in self.frame.columns]

    def batches(self, columns: list[int]) -> Batches:
        arrays = [arrow_column(self.frame.iloc[:, index]) for index in columns]
        yield from pa.table(arrays, list(map(str, columns))).to_batches(_batch_rows(columns))


def open_frame(source: Source) -> Table:
    pandas = sys.modules.get("pandas")  # slow to import, and loaded already if this is its frame
    is_pandas = pandas and isinstance(source.frame, pandas.DataFrame)
    return PandasTable(source) if is_pandas else StreamTable(source)

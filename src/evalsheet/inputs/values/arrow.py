"""Between Arrow, NumPy and Python by way of buffers. Arrow's own conversions import pandas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from evalsheet.arrays import Array


def to_numpy(column: pa.ChunkedArray) -> Array:
    """A copy of a numeric column without nulls."""
    chunks = column.chunks or [pa.nulls(0, column.type)]
    return np.concatenate([np.from_dlpack(chunk) for chunk in chunks])


def to_mask(flags: pa.ChunkedArray) -> Array:
    return to_numpy(flags.cast(pa.uint8())).view(bool)


def where(flags: pa.ChunkedArray) -> Array:
    return np.flatnonzero(to_mask(flags))


def from_numpy(values: Array) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def from_texts(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers).cast(pa.string())


def scalar(value: str | float) -> Any:
    return (from_texts([value]) if isinstance(value, str) else from_numpy(np.array([value])))[0]


def filled(column: pa.ChunkedArray, value: str | float) -> pa.ChunkedArray:
    """The column with a value in place of each null."""
    return column.fill_null(scalar(value).cast(column.type)) if column.null_count else column


def take(column: pa.ChunkedArray, positions: Array) -> pa.ChunkedArray:
    return column.take(from_numpy(positions))

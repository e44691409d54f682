"""Compare millions of ids by sorting their hashes, which is quicker than a hash table of text.

A hash only proposes: two ids are the same if their text is.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsheet.arrays import Array
from evalsheet.inputs.values import arrow
from evalsheet.inputs.values.cells import as_codes

HASHED_BYTES = 256
_BLOCK_IDS = 2**15  # fits in the processor's cache
_MASKS = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)
_ODD = 0x9E3779B97F4A7C15


def first_occurrences(ids: pa.ChunkedArray) -> Array | None:
    """For each row, the first row with the same id. None where no id repeats."""
    hashes = np.sort(_hashes(ids))
    if not (hashes[1:] == hashes[:-1]).any():
        return None
    codes, spellings = as_codes(ids)
    return np.unique(codes, return_index=True)[1][codes] if len(spellings) < len(ids) else None


def positions_in(ids: pa.ChunkedArray, others: pa.ChunkedArray) -> Array:
    """Where each id is among the others, or -1."""
    if ids.equals(others):
        return np.arange(len(ids))
    if len(ids) == len(others):  # most likely the same ids, in another order
        found = np.empty(len(ids), np.intp)
        found[np.argsort(_hashes(ids))] = np.argsort(_hashes(others))
        if arrow.take(others, found).equals(ids):
            return found
    return arrow.to_numpy(arrow.filled(pc.index_in(ids, value_set=others), -1))


def _hashes(ids: pa.ChunkedArray) -> Array:
    blocks = (c[at : at + _BLOCK_IDS] for c in ids.chunks for at in range(0, len(c), _BLOCK_IDS))
    return np.concatenate([np.empty(0, np.uint64), *map(_block_hashes, blocks)])


def _block_hashes(ids: pa.StringArray) -> Array:
    """Sum a scrambling of each eight bytes. Those past an id's end are zero, and add nothing."""
    _, offsets, data = ids.buffers()
    edges = np.frombuffer(offsets, np.int32)[ids.offset :][: len(ids) + 1].astype(np.intp)
    text = data[edges[0] : edges[-1]].to_pybytes() + bytes(HASHED_BYTES + 8)
    # Overlapping words: the eight bytes that start at each position.
    word_at = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
    starts, lengths = edges[:-1] - edges[0], np.diff(edges)
    hashes = lengths.astype(np.uint64)
    for step in range(0, min(lengths.max(), HASHED_BYTES), 8):
        word = word_at[step:][starts] & _MASKS.take(lengths - step, mode="clip")
        for _ in range(2):
            word *= np.uint64(_ODD * (2 * step + 1) % 2**64)
            word ^= word >> np.uint64(32)
        hashes += word
    return hashes

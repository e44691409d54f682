"""The few array operations that several stages share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def ratio(numerator: ArrayLike, denominator: ArrayLike, undefined: float = np.nan) -> Array:
    """Divide, giving `undefined` where the denominator is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(denominator, 0), undefined, np.divide(numerator, denominator))


def distinct(columns: Sequence[Array]) -> tuple[Array, Array]:
    """Group rows by their codes (-1 or more): each group's first row, and each row's group.

    Groups come in the order of their codes.

    >>> distinct([np.array([1, 0, 1, 1]), np.array([0, 0, 0, 2])])
    (array([1, 0, 3]), array([1, 0, 1, 2]))
    """
    rows = len(columns[0])
    key, size = np.zeros(rows, np.int64), 1
    # The codes become the digits of one number, which is renumbered before it would overflow.
    for column in columns:
        radix = int(column.max(initial=0)) + 2
        if math.log2(size * radix) > 62:
            key, size = _ranks(key, size), rows
        key *= radix
        key += column
        key += 1
        size *= radix
    group = _ranks(key, size)
    first = np.empty(int(group.max(initial=-1)) + 1, np.intp)
    first[group[::-1]] = np.arange(rows - 1, -1, -1)  # backwards, since the last write stands
    return first, group


def _ranks(key: Array, size: int) -> Array:
    if size > 8 * len(key) + 1024:
        return np.unique(key, return_inverse=True)[1]
    # Few possible keys: a lookup table is linear, where sorting is not.
    seen = np.zeros(size, bool)
    seen[key] = True
    return (np.cumsum(seen) - 1)[key]


def members(group: Array) -> list[Array]:
    """The rows of each group, in their own order."""
    compact = group.astype(np.min_scalar_type(int(group.max(initial=0))))  # sorts by radix
    return np.split(np.argsort(compact, kind="stable"), np.cumsum(np.bincount(group))[:-1])


def stride(items: int, most: int) -> int:
    """The step that picks at most `most` of some items, evenly.

    >>> stride(10, 4), stride(3, 4), stride(0, 4)
    (3, 1, 1)
    """
    return max(math.ceil(items / most), 1)


def sigmoid(logit: Array) -> Array:
    return np.exp(-np.logaddexp(0, -logit))


def log_odds(probability: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(probability) - np.log1p(-probability)

"""Could chance explain it? Tests that hold on small counts and need no SciPy."""

import math
from collections.abc import Sequence

import numpy as np

from evalsheet.arrays import Array


def _divergence(share: float, expected: float) -> float:
    expected = min(max(expected, 1e-300), 1 - 1e-16)
    pairs = (share, expected), (1 - share, 1 - expected)
    return max(sum(p * math.log(p / q) for p, q in pairs if p > 0), 0.0)


def at_least(successes: float, trials: float, probability: float) -> float:
    """An upper bound on the chance of so many successes (Chernoff's; exact if all succeed).

    >>> round(at_least(8, 8, 0.5), 6), at_least(3, 8, 0.5)
    (0.003906, 1.0)
    """
    if successes <= trials * probability:
        return 1.0
    return math.exp(-trials * _divergence(successes / trials, probability))


def rates_differ(one: float, one_size: float, other: float, other_size: float) -> float:
    """The two-sided p-value of the G-test. An infinite `other_size` makes `other` a known rate."""
    if math.isinf(other_size):
        return math.erfc(math.sqrt(one_size * _divergence(one, other)))
    pooled = (one * one_size + other * other_size) / (one_size + other_size)
    half_g = one_size * _divergence(one, pooled) + other_size * _divergence(other, pooled)
    return math.erfc(math.sqrt(half_g))


def sum_exceeds(seen: Array, expected: Array, sizes: Array) -> float:
    """About the chance that rates on samples of these sizes add up to as much as those seen.

    By the saddlepoint, which knows that one error in a sample of one is no great surprise.
    """
    excess, variance = np.sum(seen - expected), np.sum(expected * (1 - expected) / sizes)
    if excess <= 0 or variance <= 0:
        return 1.0
    # The best tilt is sought on a grid, around the one that a normal sum would have.
    tilt = excess / variance * np.geomspace(1e-3, 10, 80)[:, None]
    logs = np.log(expected + (1 - expected) * np.exp(-tilt / sizes) + 1e-300)
    surprise = np.max(tilt[:, 0] * np.sum(seen - 1) - np.sum(logs * sizes, axis=1))
    return math.erfc(math.sqrt(max(surprise, 0))) / 2


def together(chances: Sequence[float]) -> float:
    """About the chance that, among so many independent tries, some are all this unlikely.

    >>> round(together([0.01, 1, 1]), 6), round(together([0.1, 0.1, 0.1]), 6)
    (0.03, 0.001)
    """
    # In logarithms, since thousands of labels would overflow.
    least = ways = 0.0
    for taken, chance in enumerate(sorted(chances), 1):
        ways += math.log((len(chances) - taken + 1) / taken)
        least = min(least, ways + taken * math.log(max(chance, 1e-300)))
    return math.exp(least)

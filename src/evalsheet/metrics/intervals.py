"""From a measure to its interval: Wilson's, at the measure's effective sample size."""

import math
from statistics import NormalDist

import numpy as np

from evalsheet.arrays import Array, ratio
from evalsheet.metrics.measure import Measure


def z_value(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wilson(share: Array, size: Array, z: float) -> tuple[Array, Array]:
    """The score interval for a proportion.

    >>> [float(end.round(3)) for end in wilson(np.array(44 / 51), np.array(51), 1.96)]
    [0.743, 0.932]
    """
    pull = ratio(z * z, size)
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return np.where(share > 0, centre - reach, 0.0), np.where(share < 1, centre + reach, 1.0)


def t_value(z: float, freedom: Array) -> Array:
    """The quantile of Student's t that matches a normal one, by Wallace's approximation.

    >>> float(t_value(1.96, np.array(9)).round(2))
    2.26
    """
    return np.sqrt(freedom * np.expm1((z * (8 * freedom + 3) / (8 * freedom + 1)) ** 2 / freedom))


def normal_score(t: Array, freedom: Array) -> Array:
    """The inverse of `t_value`."""
    return (8 * freedom + 1) / (8 * freedom + 3) * np.sqrt(freedom * np.log1p(t * t / freedom))


def interval(measure: Measure, z: float) -> tuple[Array, Array]:
    if measure.parts:
        return _quotient_interval(measure.parts[0], measure.parts[1], z)
    start, width, size = measure.span[0], measure.width, _cautious_size(measure, z)
    share = ((measure.value - start) / width).clip(0, 1)
    low, high = wilson(share, size, z)
    if measure.has_noise_floor:
        low = np.minimum(low, share - z * np.sqrt(ratio(share * (1 - share), size)))
    if measure.is_skewed:
        high = high + measure.unseen / width
    if np.any(measure.bias):
        ends = wilson((share - measure.bias / width).clip(0, 1), size, z)
        # One class's bias is known only roughly. In an average, the errors in it cancel.
        is_rough = measure.kind in ("class", "binary")
        low, high = (np.minimum(low, ends[0]), np.maximum(high, ends[1])) if is_rough else ends
    low = start + (width * low - measure.slack[0]).clip(0)
    high = start + (width * high + measure.slack[1]).clip(max=width)
    return np.minimum(low, measure.value), np.maximum(high, measure.value)


def _cautious_size(measure: Measure, z: float) -> Array:
    """Korn and Graubard's allowance for a variance that is estimated from few units.

    Only the size beyond the support rests on that estimate, so a plain proportion keeps its own.
    """
    reduced = measure.size * (z / t_value(z, np.maximum(measure.support, 1))) ** 2
    return np.maximum(reduced, np.minimum(measure.size, measure.support))


def _rate_interval(rate: Measure, z: float) -> tuple[Array, Array]:
    """For a single event Wilson's lower end is too high to divide by: take the exact one."""
    low, high = interval(rate, z)
    exact = -math.log(NormalDist().cdf(z)) * rate.value
    return np.where(rate.value * rate.size < math.sqrt(2), np.minimum(low, exact), low), high


def _quotient_interval(top: Measure, bottom: Measure, z: float) -> tuple[Array, Array]:
    """Donner and Zou's interval for a ratio, from those of its two independent proportions."""
    a, b = top.value, bottom.value
    (a_low, a_high), (b_low, b_high) = _rate_interval(top, z), _rate_interval(bottom, z)

    def root(a_end: Array, b_end: Array) -> Array:
        product = a_end * (2 * a - a_end) * b_end * (2 * b - b_end)
        return a * b + np.sqrt(((a * b) ** 2 - product).clip(0))

    low = ratio(a_low * (2 * a - a_low), root(a_low, b_high), 0)
    return low, ratio(root(a_high, b_low), b_low * (2 * b - b_low))

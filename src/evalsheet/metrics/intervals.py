"""From a measure to its interval: Wilson's, at the measure's effective sample size."""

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


def interval(measure: Measure, z: float) -> tuple[Array, Array]:
    if measure.parts:
        return _quotient_interval(measure.parts[0], measure.parts[1], z)
    start, width = measure.span[0], measure.width
    share = ((measure.value - start) / width).clip(0, 1)
    shifted = (share - measure.bias / width).clip(0, 1)
    low, high = wilson(shifted, measure.size, z)
    if measure.metric == "ece":  # its bias is known only roughly, so it moves the lower end alone
        high = wilson(share, measure.size, z)[1]
    low, high = start + width * low.clip(0), start + width * high.clip(max=1)
    return np.minimum(low, measure.value), np.maximum(high, measure.value)


def _quotient_interval(top: Measure, bottom: Measure, z: float) -> tuple[Array, Array]:
    """Donner and Zou's interval for a ratio, from those of its two independent proportions."""
    a, b = top.value, bottom.value
    (a_low, a_high), (b_low, b_high) = interval(top, z), interval(bottom, z)

    def root(a_end: Array, b_end: Array) -> Array:
        product = a_end * (2 * a - a_end) * b_end * (2 * b - b_end)
        return a * b + np.sqrt(((a * b) ** 2 - product).clip(0))

    low = ratio(a_low * (2 * a - a_low), root(a_low, b_high), 0)
    return low, ratio(root(a_high, b_low), b_low * (2 * b - b_low))

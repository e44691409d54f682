"""A metric's value with all that its interval needs. docs/methods.md gives the reasoning."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from evalsheet.arrays import Array, ratio
from evalsheet.config.schema import Costs
from evalsheet.metrics.influence import Influence
from evalsheet.results import Average
from evalsheet.tally.units import Spread, Units

Kind = Average | Literal["class"] | None
Wanted = Callable[[str, Kind], bool]


def everything(metric: str, kind: Kind) -> bool:
    return True


@dataclass(frozen=True)
class Settings:
    beta: float = 1.0
    confidence: float = 0.95
    zero_division: int = 0
    costs: Costs | None = None


@dataclass(frozen=True)
class Measure:
    """The arrays have an element per class where `kind` is "class", and otherwise one."""

    metric: str
    kind: Kind
    value: Array
    spread: Spread
    support: Array
    """The effective sample size where the variance says nothing, as at a perfect score."""
    n: Array
    influence: Influence | None = None
    unseen: Array | float = 0.0
    """How far one more error, of a kind that the sample may have missed, would move the value."""
    bias: Array | float = 0.0
    slack: tuple[float, float] = (0.0, 0.0)
    """How much lower and higher the truth may be, for reasons that the variance does not hold."""
    is_skewed: bool = False
    """Whether a few large errors make up the value, so that the interval must allow for another."""
    has_noise_floor: bool = False
    """Whether the noise stays as the value nears zero, as a proportion's does not."""
    span: tuple[float, float] = (0.0, 1.0)
    method: str = "wilson-effective"
    parts: tuple["Measure", ...] = field(default=(), repr=False)
    """The numerator and denominator of a likelihood ratio."""

    @property
    def width(self) -> float:
        return self.span[1] - self.span[0]

    @cached_property
    def size(self) -> Array:
        """The number of coin flips that would give this value with this much uncertainty."""
        share = ((self.value - self.span[0]) / self.width).clip(0, 1)
        unseen, (variance, fourth) = self.unseen / self.width, self.spread
        estimated = ratio(share * (1 - share) + unseen, variance / self.width**2 + unseen**2)
        # A variance that rests on few units is too often too small: lean on the support then.
        # One unit that outweighs the rest shows no spread at all, so it does not count.
        contributors = np.minimum(ratio(variance**2, fourth, np.inf), (self.support - 1).clip(0))
        trust = contributors / (contributors + 1)
        informative = (variance > 1e-26 * self.width**2) & (estimated > 1e-6)
        blend = np.where(informative, estimated, 1) ** trust * self.support ** (1 - trust)
        return np.where(informative, blend, self.support)

    def pick(self, code: int, kind: Kind) -> "Measure":
        """One class's element."""
        at = slice(code, code + 1)

        def part(value: Any) -> Any:
            return value[at] if isinstance(value, np.ndarray) else value

        return replace(
            self,
            kind=kind,
            spread=Spread(*map(part, self.spread)),
            influence=Picked(self.influence, at) if self.influence else None,
            parts=tuple(measure.pick(code, kind) for measure in self.parts),
            **{
                name: part(getattr(self, name))
                for name in ("value", "support", "n", "unseen", "bias")
            },
        )


@dataclass(frozen=True)
class Picked:
    """The influence on one class's estimate."""

    whole: Influence
    at: slice

    @property
    def units(self) -> Units:
        return self.whole.units

    def spread(self) -> Spread:
        return Spread(*(line[self.at] for line in self.whole.spread()))

    def __sub__(self, other: "Picked") -> "Picked":
        return Picked(self.whole - other.whole, self.at)


def one(value: Any) -> Array:
    return np.array([value], float)


def averaged(
    by_class: Measure,
    kind: Kind,
    weights: Array,
    value: float,
    spread: Spread,
    influence: Influence | None,
) -> Measure:
    """An average of classes, with these weights. Its smallest classes limit what it can know."""
    counted = (weights > 0) & ~np.isnan(by_class.value)
    shares = weights[counted]
    unseen = (shares / by_class.size[counted]).max(initial=0)
    support = (by_class.support[counted] / shares).min(initial=np.inf) if counted.any() else 1
    bias = np.sum(shares * np.broadcast_to(by_class.bias, weights.shape)[counted])
    return Measure(
        by_class.metric, kind, one(value), spread, one(support), one(0), influence, unseen, bias
    )

"""The synthetic populations from which the coverage simulation draws its samples."""

from dataclasses import dataclass, replace

import numpy as np

from evalsheet.arrays import log_odds, sigmoid
from evalsheet.config.schema import Costs
from evalsheet.inputs.rows import Problem, Rows
from evalsheet.metrics.measure import Settings
from evalsheet.tally.tally import Recipe

POPULATION = 200_000
SEPARATIONS = (0.6, 1.3, 2.0, 3.0, 4.4)
"""Between the classes' scores, in standard deviations: ROC AUC from 0.66 to 0.999."""
GROUP_CORRELATION, MODEL_CORRELATION, BASELINE_SKILL = 0.3, 0.7, 0.85

EVEN, FIFTH, RARE = (0.5, 0.5), (0.8, 0.2), (0.99, 0.01)
THREE, ONE_RARE = (0.5, 0.3, 0.2), (0.9, 0.09, 0.01)
TWENTY, LONG_TAIL = (0.05,) * 20, tuple(1 / np.arange(1, 21) / np.sum(1 / np.arange(1, 21)))
HUNDRED = (0.01,) * 100
LABELS = (0.4, 0.2, 0.1, 0.1, 0.05)


@dataclass(frozen=True)
class Scenario:
    name: str
    shares: tuple[float, ...]
    """Of each class, or for multilabel each label's rate."""
    units: int
    """Rows in a sample, or groups."""
    repeats: int = 300
    """Samples from each population."""
    weights: float = 0.0
    """The standard deviation of their logarithm."""
    group_rows: int = 0
    """The mean size of a group."""
    paired: bool = False
    multilabel: bool = False
    calibrated: bool = False
    mislabelled: float = 0.0
    """The share of rows whose scores are those of another row: confident errors."""
    decimals: int | None = None
    """To which scores are rounded, so that they tie."""
    sliced: bool = False
    """Whether only a slice is measured: the quarter of rows that are scored too high."""
    large: bool = False
    """Whether the intervals' width is judged too."""

    @property
    def is_binary(self):
        return len(self.shares) == 2

    @property
    def recipe(self):
        classes = [str(code) for code in range(len(self.shares))]
        problem = Problem("multilabel" if self.multilabel else "multiclass", classes, None, "macro")
        threshold = 0.5 if self.multilabel else None
        if self.is_binary:
            problem, threshold = Problem("binary", classes, 1, "binary"), self.shares[1] ** 0.5 / 2
        slicings = [["part"]] if self.sliced else []
        return Recipe(
            problem, "probability", threshold, slicings, self.paired or self.group_rows > 0
        )

    @property
    def key(self):
        return (("part", 1),) if self.sliced else ()

    @property
    def settings(self):
        costs = Costs(false_positive=1, false_negative=5) if self.is_binary else None
        return Settings(costs=costs)


SCENARIOS = [
    Scenario("10 positives in 20", EVEN, 20),
    Scenario("10 positives in 50", FIFTH, 50),
    Scenario("30 positives in 150", FIFTH, 150),
    Scenario("100 positives in 200", EVEN, 200),
    Scenario("100 positives in 500, calibrated", FIFTH, 500, calibrated=True),
    Scenario("1,000 positives in 5,000", FIFTH, 5_000),
    Scenario("10,000 positives in 20,000", EVEN, 20_000, large=True),
    Scenario("1% class: 10 positives", RARE, 1_000),
    Scenario("1% class: 100 positives", RARE, 10_000),
    Scenario("Mislabelled 5%: 20 positives in 100", FIFTH, 100, mislabelled=0.05),
    Scenario("Tied scores: 30 positives in 150", FIFTH, 150, decimals=1),
    Scenario("3 classes, 60 rows", THREE, 60),
    Scenario("3 classes of 900, 90 and 10", ONE_RARE, 1_000),
    Scenario("3 classes, 20,000 rows", THREE, 20_000, 200, large=True),
    Scenario("20 classes, 200 rows", TWENTY, 200, 200),
    Scenario("20 classes, long tail, 1,000 rows", LONG_TAIL, 1_000, 200),
    Scenario("20 classes, 20,000 rows", TWENTY, 20_000, 120, large=True),
    Scenario("100 classes, 1,000 rows", HUNDRED, 1_000, 100),
    Scenario("5 labels, 200 rows", LABELS, 200, multilabel=True),
    Scenario("Weights: 20 positives in 100", FIFTH, 100, weights=0.7),
    Scenario("Weights: 3 classes, 500 rows", THREE, 500, weights=0.7),
    Scenario("Weights: 10,000 positives", EVEN, 20_000, 200, weights=0.7, large=True),
    Scenario("Very uneven weights: 200 positives", FIFTH, 1_000, weights=1.3),
    Scenario("8 groups of about 25", FIFTH, 8, group_rows=25),
    Scenario("30 groups of about 10", FIFTH, 30, group_rows=10),
    Scenario("30 groups, 3 classes, weights", THREE, 30, 200, weights=0.7, group_rows=10),
    Scenario("5,000 groups of about 4", EVEN, 5_000, 200, group_rows=4, large=True),
    Scenario("Slice: 15 positives in 75", FIFTH, 300, sliced=True),
    Scenario("Slice: a quarter of 40 groups", FIFTH, 40, group_rows=10, sliced=True),
    Scenario("Paired: 10 positives in 50", FIFTH, 50, 200, paired=True),
    Scenario("Paired: 40 positives in 200", FIFTH, 200, paired=True),
    Scenario("Paired: 100 positives in 500", FIFTH, 500, paired=True),
    Scenario("Paired: 1% class, 20 positives", RARE, 2_000, 200, paired=True),
    Scenario("Paired: weights, 60 positives", FIFTH, 300, weights=0.7, paired=True),
    Scenario("Paired: 20 classes, 400 rows", TWENTY, 400, 120, paired=True),
    Scenario("Paired: 5 labels, 300 rows", LABELS, 300, 120, paired=True, multilabel=True),
    Scenario("Paired: 12 groups of about 20", FIFTH, 12, 120, group_rows=20, paired=True),
    Scenario("Paired: 200 groups of about 5", FIFTH, 200, 200, group_rows=5, paired=True),
    Scenario("Paired: 10,000 positives", EVEN, 20_000, 200, paired=True, large=True),
]


class Population:
    """Rows scored by a model and, where the scenario is paired, by a slightly worse one."""

    def __init__(self, scenario, separation, random, size=POPULATION):
        self.scenario, self.random = scenario, random
        self.sizes = np.ones(size, int)
        if scenario.group_rows:
            self.sizes = random.geometric(1 / scenario.group_rows, size // scenario.group_rows)
        self.starts = self.sizes.cumsum() - self.sizes
        truth, flags = self._truth()
        swapped = np.flatnonzero(random.random(flags.shape[1]) < scenario.mislabelled)
        flags[:, swapped] = flags[:, random.permutation(swapped)]
        noise, weight = self._noise(len(flags)), None
        if scenario.weights:  # heavier where the model errs upwards, so ignoring them misleads
            weight = np.exp(
                scenario.weights * _mix(noise[0], random.normal(size=len(noise[0])), 0.2)
            )
        slices = {}
        if scenario.sliced:
            slices["part"] = (random.random(len(noise[0])) < 0.25).astype(int)
            noise = noise + 0.4 * slices["part"]
        scores = self._scores(flags, noise, separation)
        self.models = [Rows(truth, scores=scores, weight=weight, slices=slices)]
        if scenario.paired:
            other = _mix(noise, self._noise(len(flags)), MODEL_CORRELATION**2)
            scores = self._scores(flags, other, BASELINE_SKILL * separation)
            self.models.append(replace(self.models[0], scores=scores))

    def _noise(self, lines):
        """Standard normal for each row, and correlated within a group."""
        shared = self.random.normal(size=(lines, len(self.sizes))).repeat(self.sizes, axis=1)
        return _mix(shared, self.random.normal(size=shared.shape), GROUP_CORRELATION)

    def _truth(self):
        """The truth, and for each line of scores which rows are its positives."""
        shares = np.array(self.scenario.shares)
        if self.scenario.multilabel:
            flags = (
                self._noise(len(shares)).argsort().argsort() < shares[:, None] * self.sizes.sum()
            )
            return flags, flags.copy()
        draws = self._noise(1)[0]
        truth = np.searchsorted(np.quantile(draws, shares.cumsum()[:-1]), draws)
        flags = truth == np.arange(len(shares))[:, None]
        return truth, flags[1:] if self.scenario.is_binary else flags

    def _scores(self, flags, noise, separation):
        """The true probabilities given the noisy signal, made overconfident unless calibrated."""
        scenario, shares = self.scenario, np.array(self.scenario.shares)[-len(flags) :, None]
        evidence = separation * (separation * (flags - 0.5) + noise)
        evidence = evidence if scenario.calibrated else 1.5 * evidence + 0.5
        if scenario.is_binary or scenario.multilabel:
            scores = sigmoid(evidence + log_odds(shares))
            return scores if scenario.decimals is None else scores.round(scenario.decimals)
        odds = shares * np.exp(evidence)
        return odds / odds.sum(axis=0)

    def sample(self):
        drawn = self.random.integers(len(self.sizes), size=self.scenario.units)
        sizes = self.sizes[drawn]
        unit = np.arange(len(drawn)).repeat(sizes)
        at = (self.starts[drawn] - sizes.cumsum() + sizes)[unit] + np.arange(len(unit))
        group = unit if self.scenario.group_rows else None
        return [replace(rows.take(at), group=group) for rows in self.models]


def _mix(shared, own, share):
    return share**0.5 * shared + (1 - share) ** 0.5 * own

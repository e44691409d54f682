import tracemalloc

import numpy as np

from evalsheet.tally.bands import steps_of
from evalsheet.tally.ranking import Ranking
from evalsheet.tally.steps import StepRule
from evalsheet.tally.summary import DECILES


def test_a_large_tie_is_not_copied_for_each_share_that_falls_in_it():
    random = np.random.default_rng(0)
    scores = (10 * random.random(400_000)).clip(max=1)  # nine in ten are saturated
    ranking = Ranking.of(scores, random.random(len(scores)) < 0.5, None)
    tracemalloc.start()
    steps_of(ranking, StepRule(most=256, shares=DECILES), map)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * scores.nbytes

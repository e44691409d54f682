"""Summarise rows that are on a cluster. Rankings stay there, and are sample-sorted into bands."""

import itertools
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from evalsheet.arrays import Array
from evalsheet.inputs.rows import Rows
from evalsheet.pipeline.cluster.workers import Future, Load, Workers
from evalsheet.tally.bands import Band, band_steps, join_steps, plan_bands
from evalsheet.tally.ranking import BAND_SCORES, Ranking, band_edges
from evalsheet.tally.steps import StepRule, Steps
from evalsheet.tally.summary import Summaries, finish, rankings_with_rules
from evalsheet.tally.tally import Recipe, SliceKey, Tallies, merge, tally_rows

BUCKET_SCORES = 8_000_000
"""How many scores one task summarises: a few bands of a long ranking, or many short rankings."""

RankingKey = tuple[SliceKey, int]
BandKey = tuple[RankingKey, int]
"""A ranking, and a band's number from the top."""


@dataclass(frozen=True)
class Outline:
    """Tallies whose rankings are left empty, and the length of each ranking."""

    tallies: Tallies
    lengths: Counter[RankingKey]


@dataclass(frozen=True)
class Tallied:
    outline: Outline
    rankings: dict[RankingKey, Ranking]


class Route(NamedTuple):
    """Where a ranking is cut, and the bucket that each band goes to."""

    edges: list[float]
    buckets: list[int]


def summarise_on(
    workers: Workers, parts: list[Future], recipe: Recipe, rule: StepRule
) -> Summaries:
    """`parts` are each shard's rows. Empties it, so that the workers can let go of them."""
    shards = [workers.submit(_tally, part, recipe=recipe) for part in parts]
    parts.clear()
    outlines = [workers.submit(_outline, shard) for shard in shards]
    outline = workers.reduce(_join_outlines, outlines, recipe=recipe)
    jobs = _jobs(outline.tallies, recipe, rule)
    steps: dict[SliceKey, dict[int, Steps]] = defaultdict(dict)
    if jobs:
        rules = {key: own for key, (_, own) in jobs.items()}
        for (key, code), own in _steps(workers, shards, outline.lengths, rules).items():
            steps[key][code] = own
    return {key: finish(tally, recipe, steps[key]) for key, tally in outline.tallies.items()}


def _jobs(
    tallies: Tallies, recipe: Recipe, rule: StepRule
) -> dict[RankingKey, tuple[Ranking, StepRule]]:
    return {
        (key, code): job
        for key, tally in tallies.items()
        for code, job in rankings_with_rules(key, tally, recipe, rule).items()
    }


def _tally(parts: list[Rows], recipe: Recipe) -> Tallied:
    tallies = merge((tally_rows(rows, recipe) for rows in parts), recipe)
    # Compact, since every run is cut at every edge, and each piece has to travel.
    rankings = {key: job[0].compact() for key, job in _jobs(tallies, recipe, StepRule()).items()}
    emptied = {
        key: replace(tally, rankings=dict.fromkeys(tally.rankings, Ranking([], [])))
        for key, tally in tallies.items()
    }
    lengths = Counter({key: len(ranking) for key, ranking in rankings.items()})
    return Tallied(Outline(emptied, lengths), rankings)


def _outline(shard: Tallied) -> Outline:
    return shard.outline


def _join_outlines(*outlines: Outline, recipe: Recipe) -> Outline:
    tallies = merge((outline.tallies for outline in outlines), recipe)
    return Outline(tallies, sum((outline.lengths for outline in outlines), Counter()))


def _steps(
    workers: Workers,
    shards: list[Future],
    lengths: Counter[RankingKey],
    rules: dict[RankingKey, StepRule],
) -> dict[RankingKey, Steps]:
    routes = _routes(workers, shards, lengths)
    buckets = _sorted_into_bands(workers, shards, routes)
    # A band's precision depends on the weight above it, so all are weighed before any is summed.
    weighed = workers.fetch([workers.submit(_weigh, bucket) for bucket in buckets])
    weights = {band: weight for bucket in weighed for band, weight in bucket.items()}
    bands = {key: [(key, at) for at in range(len(routes[key].buckets))] for key in rules}
    plans: dict[BandKey, tuple[Band, StepRule]] = {}
    for key, own in bands.items():
        planned = plan_bands(routes[key].edges, [weights[band] for band in own])
        plans |= {band: (plan, rules[key]) for band, plan in zip(own, planned, strict=True)}
    summed = [
        workers.submit(_summarise, bucket, plans={band: plans[band] for band in held})
        for bucket, held in zip(buckets, weighed, strict=True)
    ]
    steps = {band: own for bucket in workers.fetch(summed) for band, own in bucket.items()}
    return {key: join_steps([steps[band] for band in own]) for key, own in bands.items()}


def _routes(
    workers: Workers, shards: list[Future], lengths: Counter[RankingKey]
) -> dict[RankingKey, Route]:
    """Cut the long rankings into bands, and pack all bands into buckets of about equal size."""
    long = {key for key, length in lengths.items() if length > BAND_SCORES}
    samples = workers.fetch([workers.submit(_sample, s, keys=long) for s in shards]) if long else []
    total, packed, routes = lengths.total(), 0, {}
    buckets = workers.buckets_for(total, BUCKET_SCORES)
    for key, length in lengths.items():
        edges = [math.inf, -math.inf]
        if key in long:
            sample = np.concatenate([own[key] for own in samples if key in own])
            edges = band_edges(sample, math.ceil(length / BAND_SCORES))
        starts = [packed + length * at // (len(edges) - 1) for at in range(len(edges) - 1)]
        routes[key] = Route(edges, [start * buckets // total for start in starts])
        packed += length
    return routes


def _sample(shard: Tallied, keys: set[RankingKey]) -> dict[RankingKey, Array]:
    return {key: shard.rankings[key].sample() for key in keys & shard.rankings.keys()}


def _sorted_into_bands(
    workers: Workers, shards: list[Future], routes: dict[RankingKey, Route]
) -> list[Future]:
    """The buckets. Empties `shards`, so that the workers hold each score only once."""
    shared = workers.submit(_as_given, value=routes)  # sent once, not with each shard's task
    loads = [workers.submit(_cut, shard, shared) for shard in shards]
    shards.clear()
    return workers.exchange(loads, sorted({b for route in routes.values() for b in route.buckets}))


def _as_given(value: object) -> object:
    return value


def _cut(shard: Tallied, routes: dict[RankingKey, Route]) -> Load:
    load = defaultdict(list)
    for key, ranking in shard.rankings.items():
        edges, buckets = routes[key]
        for at, (high, low) in enumerate(itertools.pairwise(edges)):
            load[buckets[at]].append(((key, at), ranking.band(low, high)))
    return load


def _bands(bucket: Load) -> dict[BandKey, Ranking]:
    pieces = defaultdict(list)
    for band, piece in itertools.chain(*bucket.values()):
        pieces[band].append(piece)
    return {band: Ranking.merge(own) for band, own in pieces.items()}


def _weigh(bucket: Load) -> dict[BandKey, Array]:
    return {band: ranking.weights() for band, ranking in _bands(bucket).items()}


def _summarise(bucket: Load, plans: dict[BandKey, tuple[Band, StepRule]]) -> dict[BandKey, Steps]:
    return {band: band_steps(ranking, *plans[band]) for band, ranking in _bands(bucket).items()}

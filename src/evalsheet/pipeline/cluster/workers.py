"""Run functions on a cluster's workers, and move their results between workers."""

import functools
import math
import pickle
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

FAN = 32
"""The most results that one task joins, and the most shares that one result is split into."""

T = TypeVar("T")
Future = Any
Load = dict[int, list[Any]]
"""Pieces, by the number of the bucket that they are bound for."""


class Held:
    """A task's result with its true size, from which Dask decides what to move and to spill."""

    def __init__(self, value: Any) -> None:
        buffers: list[pickle.PickleBuffer] = []
        rest = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)  # copies no array
        self.value, self.size = value, len(rest) + sum(b.raw().nbytes for b in buffers)

    def __sizeof__(self) -> int:
        return self.size


def _call(function: Callable[..., Any], *inputs: Held) -> Held:
    return Held(function(*(held.value for held in inputs)))


class Workers:
    """Every task must leave its inputs as they are: Dask runs it again if a worker is lost."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.threads = max(sum(client.nthreads().values()), 1)

    def submit(self, function: Callable[..., Any], *inputs: Future, **constants: Any) -> Future:
        # Bound beforehand, or Dask would search the constants for tasks and rebuild them.
        task = functools.partial(_call, functools.partial(function, **constants))
        key = f"{function.__name__.strip('_')}-{uuid.uuid4().hex}"  # a name for Dask's dashboard
        return self.client.submit(task, *inputs, key=key)

    def fetch(self, futures: Sequence[Future]) -> list[Any]:
        """In order, so that of several errors the first is raised, as in a local run."""
        return [future.result().value for future in futures]

    def reduce(self, join: Callable[..., Any], futures: Sequence[Future], **constants: Any) -> Any:
        while len(futures) > 1:
            futures = [self.submit(join, *batch, **constants) for batch in _batches(futures, FAN)]
        return self.fetch(futures)[0]

    def buckets_for(self, items: int, most: int) -> int:
        """Enough to hold the items at `most` in each, and to keep every thread busy."""
        return max(math.ceil(items / most), self.threads)

    def exchange(self, loads: Sequence[Future], buckets: Sequence[int]) -> list[Future]:
        """From a load for each shard to one for each bucket, whose pieces keep their order.

        It goes in stages, since a task for each shard and bucket would swamp the scheduler.
        """
        if len(buckets) == 1:
            return [self.submit(_pool, *loads)]
        shares, delivered = _batches(buckets, math.ceil(len(buckets) / FAN)), []
        for share in shares:
            picked = [self.submit(_pick, load, buckets=share) for load in loads]
            if len(share) > 1:
                picked = [self.submit(_pool, *batch) for batch in _batches(picked, len(shares))]
            delivered += self.exchange(picked, share)
        return delivered


def _batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _pick(load: Load, buckets: Sequence[int]) -> Load:
    return {bucket: load[bucket] for bucket in buckets if bucket in load}


def _pool(*loads: Load) -> Load:
    pooled: Load = defaultdict(list)
    for load in loads:
        for bucket, pieces in load.items():
            pooled[bucket] += pieces
    return dict(pooled)

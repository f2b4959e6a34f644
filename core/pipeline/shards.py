"""Work over shards of users, here or on a Dask cluster.

Shards have a fixed size, so the output is the same in both.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from ..arrays import Array
from ..errors import WundtError
from ..models import Progress, silent
from ..threads import in_advance

SHARD = 256
THREADS = 2
"""Few, because each holds a block of scores, and its matrix products have threads of their own."""
T = TypeVar("T")


def shards_of(users: Array) -> list[Array]:
    return [users[start : start + SHARD] for start in range(0, len(users), SHARD)]


def over_shards(
    work: Callable[..., T],
    shards: list[Array],
    *shared: Any,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Iterator[T]:
    """`work(shard, *shared)` for each shard, in order."""
    n_users = sum(map(len, shards))
    done = 0
    if scheduler:
        results = _on_cluster(work, shards, shared, scheduler)
    else:
        results = in_advance(lambda shard: work(shard, *shared), shards, THREADS)
    for result, shard in zip(results, shards, strict=True):
        done += len(shard)
        progress(done / n_users, f"{done:,} of {n_users:,} users")
        yield result


def over_parts(
    work: Callable[..., T], parts: Iterable[Any], *shared: Any, scheduler: str | None = None
) -> Iterator[T]:
    """`work(part, *shared)` for each part, in order. A part is fetched only when it is needed."""
    if scheduler:
        return _on_cluster(work, parts, shared, scheduler)
    return (work(part, *shared) for part in parts)


def _on_cluster(
    work: Callable[..., T], parts: Iterable[Any], shared: tuple[Any, ...], scheduler: str
) -> Iterator[T]:
    try:
        from distributed import Client
    except ImportError:
        raise WundtError(
            "--scheduler needs Dask. Install Wundt with its 'cluster' extra."
        ) from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WundtError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        futures = []
        for part in parts:
            with warnings.catch_warnings():  # A part may be a table, which is meant to be sent.
                warnings.filterwarnings("ignore", "Sending large graph")
                futures.append(client.submit(work, part, *shared, pure=False, retries=2))
            # Enough to keep every thread busy. More would only fill the cluster's memory.
            if len(futures) > 2 * sum(client.nthreads().values()):
                yield futures.pop(0).result()
        while futures:  # Dropping each future lets the cluster free its result.
            yield futures.pop(0).result()

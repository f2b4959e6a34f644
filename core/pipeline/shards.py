"""Work over shards of users, here or on a Dask cluster.

Shards have a fixed size, so the output is the same in both.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ..arrays import Array
from ..errors import WundtError
from ..models import Progress, silent

SHARD = 256
T = TypeVar("T")


def over_shards(
    work: Callable[..., T],
    users: Array,
    *shared: Any,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Iterator[T]:
    """`work(shard, *shared)` for each shard, in order."""
    shards = [users[start : start + SHARD] for start in range(0, len(users), SHARD)]
    if scheduler:
        results = _on_cluster(work, shards, shared, scheduler)
    else:
        results = (work(shard, *shared) for shard in shards)
    for done, result in enumerate(results, 1):
        progress(done / len(shards), f"{min(done * SHARD, len(users)):,} of {len(users):,} users")
        yield result


def _on_cluster(
    work: Callable[..., T], shards: list[Array], shared: tuple[Any, ...], scheduler: str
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
        futures = [client.submit(work, shard, *shared, pure=False, retries=2) for shard in shards]
        while futures:  # Dropping each future lets the cluster free its result.
            yield futures.pop(0).result()

"""Independent pieces of work, side by side. NumPy and Numba release the interpreter."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")

MOST_THREADS = 4


def usable_cores() -> int:
    """Unlike `os.cpu_count`, this heeds the process's affinity and a container's quota."""
    from joblib import cpu_count

    return cpu_count()


def side_by_side(work: Callable[[A], B], pieces: Iterable[A]) -> list[B]:
    with ThreadPoolExecutor(min(usable_cores(), MOST_THREADS)) as pool:
        return list(pool.map(work, pieces))


def in_advance(
    work: Callable[[A], B], pieces: Iterable[A], most_threads: int = MOST_THREADS
) -> Iterator[B]:
    """Each piece's result, in order. The next few are worked on while the caller uses it.

    One thread works in the order of the pieces, so it may draw from a random generator.
    """
    threads = min(usable_cores(), most_threads)
    started: deque[Future[B]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for piece in pieces:
            started.append(pool.submit(work, piece))
            if len(started) > threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()

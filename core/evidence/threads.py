"""Independent pieces of one answer, side by side. NumPy and the Numba kernels release the interpreter."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

A = TypeVar("A")
B = TypeVar("B")


def side_by_side(work: Callable[[A], B], pieces: Iterable[A]) -> list[B]:
    with ThreadPoolExecutor(min(cpu_count(), 4)) as pool:
        return list(pool.map(work, pieces))

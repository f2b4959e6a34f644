"""Independent pieces of one answer, side by side. NumPy and Numba release the interpreter."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ..pipeline.processes import usable_cores

A = TypeVar("A")
B = TypeVar("B")


def side_by_side(work: Callable[[A], B], pieces: Iterable[A]) -> list[B]:
    with ThreadPoolExecutor(min(usable_cores(), 4)) as pool:
        return list(pool.map(work, pieces))

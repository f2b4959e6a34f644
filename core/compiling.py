"""Compiling a loop to machine code, with Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit

Kernel = Callable[..., Any]


def compiled(**options: Any) -> Callable[[Kernel], Kernel]:
    """`njit`, without the GIL, and cached on the disk if there is a folder to write to.

    `njit(cache=True)` refuses to be imported where there is none, as in a read-only container.
    """

    def decorate(function: Kernel) -> Kernel:
        kernel = njit(nogil=True, **options)(function)
        with suppress(RuntimeError):
            kernel.enable_caching()
        return kernel

    return decorate

"""Timing a piece of work."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np


def median_ms(work: Callable[[int], Any], repeats: int) -> float:
    """`work` gets the repeat's number, to avoid every cache. The first call is not counted."""
    times = []
    for repeat in range(repeats + 1):
        start = time.perf_counter()
        work(repeat)
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times[1:]))

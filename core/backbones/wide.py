"""What the networks with an output for every item share."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from ..data.dataset import Shape
from .base import Search

MAX_ITEMS = 100_000
Dropout = Annotated[float, Field(ge=0, lt=1), Search(0, 0.7)]
Hidden = Annotated[PositiveInt, Search(64, 600)]


def too_wide(title: str, shape: Shape) -> str | None:
    if shape.items > MAX_ITEMS:
        return (
            f"{title} works on the whole catalogue at every step, and {shape.items:,} items would take too much "
            f"memory and time (the limit is {MAX_ITEMS:,})."
        )
    return None


def user_batch(shape: Shape) -> int:
    """Enough steps in an epoch on small data, and full matrix products on large."""
    return int(np.clip(shape.users // 8, 1, 256))

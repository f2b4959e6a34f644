"""What the networks with an output for every item share."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, PositiveInt

from ..arrays import Array
from ..data.dataset import Shape
from ..data.histories import Histories
from .base import Search
from .iterative import Iterative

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


class Rebuilding(Iterative):
    """A network from a whole history to the whole catalogue. It holds nothing per user."""

    folds_in = True
    resumes = 0.25

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        return too_wide(cls.title, shape)

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        """At least eight steps in an epoch. With many users, a check costs little beside an epoch."""
        return {"batch": int(np.clip(shape.users // 8, 1, 256))} | (
            {"check_every": 1} if shape.users >= 3_000 else {}
        )

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

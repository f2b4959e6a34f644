"""What Multi-VAE and DiffRec share: a network that reconstructs a whole history."""

from typing import Annotated, Any

import numpy as np
from pydantic import PositiveInt

from ..arrays import Array
from ..data.dataset import Shape
from ..data.histories import Histories
from .base import Search, too_many_items
from .iterative import TorchBackbone

Hidden = Annotated[PositiveInt, Search(64, 600)]


class Autoencoder(TorchBackbone):
    """A network from a whole history to the whole catalogue. It holds nothing per user."""

    folds_in = True
    resume_share = 0.25

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        return too_many_items(cls.title, shape)

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        # At least eight steps in an epoch.
        defaults = {"batch": int(np.clip(shape.users // 8, 1, 256))}
        if shape.users >= 3_000:
            # With many users, a check costs little beside an epoch.
            defaults["check_every"] = 1
        return defaults

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

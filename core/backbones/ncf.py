"""Neural collaborative filtering (He et al., 2017), trained on ratings."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from .base import RatingBackbone, Search
from .iterative import EpochOptions, TorchBackbone
from .ratings import Scale, ShuffledRatings
from .state import Arrays, State

if TYPE_CHECKING:
    from torch import Tensor

TOWER = (64, 32, 16, 8)
TOWER_COLUMNS = slice(None, TOWER[0] // 2)
PRODUCT_COLUMNS = slice(TOWER[0] // 2, None)
"""A user's or item's two embeddings lie side by side in one row, so one look-up fetches both."""


class NcfOptions(EpochOptions, frozen=True):
    factors: Annotated[PositiveInt, Search(4, 64)] = 8
    rate: Annotated[PositiveFloat, Search(0.0005, 0.02)] = 0.003
    reg: Annotated[NonNegativeFloat, Search(0.003, 0.3)] = 0.05
    batch: PositiveInt = 1_024
    epochs: PositiveInt = 30


@dataclass(frozen=True)
class NcfState(State):
    users: Array  # a row [s_u, p_u] for each user
    items: Array  # a row [t_i, q_i] for each item
    tower0: Array
    tower0_bias: Array
    tower1: Array
    tower1_bias: Array
    tower2: Array
    tower2_bias: Array
    out: Array  # (factors + the tower's last width, 1)
    out_bias: Array
    scale: Scale


class Ncf(TorchBackbone, RatingBackbone):
    """z(u, i) = out([p_u ∘ q_i ; tower([s_u ; t_i])]): a product branch and a ReLU tower.

    A rated pair's loss is its squared error, plus reg times its four embeddings' squared norms.
    """

    name = "ncf"
    title = "NCF"
    summary = "Predicts ratings with a small neural network over the user and the item."
    options = NcfOptions

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 4 + shape.rows * 6e-5

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        return {
            "batch": max(64, shape.rows // 80),
            "patience": int(np.clip(3e5 / shape.rows, 3, 15)),
        }

    @classmethod
    def learn(cls, data: Training, options: NcfOptions, start: Arrays | None) -> Iterator[Arrays]:
        import torch

        from . import neural

        rng = np.random.default_rng(options.seed)
        rows = ShuffledRatings.of(data.histories, rng)
        initial = neural.layer(rng, "out", options.factors + TOWER[-1], 1)
        # The product branch starts as a plain dot product.
        initial["out"][: options.factors] = 1
        width = TOWER[0] // 2 + options.factors
        initial["users"] = neural.normal(rng, 0.01, len(data.histories), width)
        initial["items"] = neural.normal(rng, 0.01, data.n_items, width)
        for depth, (inputs, outputs) in enumerate(pairwise(TOWER)):
            initial |= neural.layer(rng, f"tower{depth}", inputs, outputs)

        def losses(w: neural.Weights) -> Iterator["Tensor"]:
            for batch in neural.batches(np.arange(len(rows.z)), options.batch, rng):
                u = w["users"].index_select(0, neural.tensor(rows.users[batch]))
                i = w["items"].index_select(0, neural.tensor(rows.items[batch]))
                tower = torch.cat([u[:, TOWER_COLUMNS], i[:, TOWER_COLUMNS]], dim=1)
                for depth in range(len(TOWER) - 1):
                    tower = neural.dense(w, f"tower{depth}", tower).relu()
                product = u[:, PRODUCT_COLUMNS] * i[:, PRODUCT_COLUMNS]
                z = neural.dense(w, "out", torch.cat([product, tower], dim=1))[:, 0]
                error = (z - neural.tensor(rows.z[batch])).square().sum()
                penalty = options.reg * (u.square().sum() + i.square().sum())
                yield (error + penalty) / len(batch)

        for weights in neural.descend(initial, start, losses, options.rate):
            yield NcfState(**weights, scale=rows.scale.in_float32()).to_arrays()

    @cached_property
    def state(self) -> NcfState:
        return NcfState.from_arrays(self.arrays)

    def predict(self, users: Array, items: Array) -> Array:
        u = self.state.users[users]
        i = self.state.items[items]
        of_user, of_item = np.split(self.state.tower0, 2)
        sums = u[:, TOWER_COLUMNS] @ of_user + i[:, TOWER_COLUMNS] @ of_item
        return self._ratings(sums, u[:, PRODUCT_COLUMNS] * i[:, PRODUCT_COLUMNS])

    def score(self, users: Array, histories: Histories) -> Array:
        i = self.state.items
        of_user, of_item = np.split(self.state.tower0, 2)
        # The items' part of the first layer is the same for everyone.
        item_sums = i[:, TOWER_COLUMNS] @ of_item
        scores = np.empty((len(users), len(i)), np.float32)
        for person, u in enumerate(self.state.users[users]):
            sums = u[TOWER_COLUMNS] @ of_user + item_sums
            scores[person] = self._ratings(sums, u[PRODUCT_COLUMNS] * i[:, PRODUCT_COLUMNS])
        return scores

    def _ratings(self, sums: Array, product: Array) -> Array:
        """The rest of the network, from the weighted sums of the tower's first layer and p ∘ q."""
        state = self.state
        tower = np.maximum(sums + state.tower0_bias, 0)
        tower = np.maximum(tower @ state.tower1 + state.tower1_bias, 0)
        tower = np.maximum(tower @ state.tower2 + state.tower2_bias, 0)
        of_product, of_tower = np.split(state.out[:, 0], [product.shape[1]])
        return state.scale.restore(product @ of_product + tower @ of_tower + state.out_bias)

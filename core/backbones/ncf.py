"""Neural collaborative filtering (He et al., 2017), trained on ratings."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from .base import RatingBackbone, Search
from .iterative import Arrays, EpochOptions, Iterative
from .ratings import Triples

if TYPE_CHECKING:
    from torch import Tensor

TOWER = (64, 32, 16, 8)
HALF = TOWER[0] // 2


class NcfOptions(EpochOptions, frozen=True):
    factors: Annotated[PositiveInt, Search(4, 64)] = 8
    rate: Annotated[PositiveFloat, Search(0.0005, 0.02)] = 0.003
    reg: Annotated[NonNegativeFloat, Search(0.003, 0.3)] = 0.05
    batch: PositiveInt = 1_024
    epochs: PositiveInt = 30


class Ncf(Iterative, RatingBackbone):
    """z(u, i) = out([p_u ∘ q_i ; tower([s_u ; t_i])]): a product and a ReLU tower, on embeddings of their own.

    The loss is the squared error on rated pairs, plus reg times the squared norms of their four embeddings.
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
        rows = Triples.of(data.histories, rng)
        initial = neural.layer(rng, "out", options.factors + TOWER[-1], 1)
        initial["out"][: options.factors] = 1
        for side, count in (("users", len(data.histories)), ("items", data.n_items)):
            initial[side] = neural.normal(rng, 0.01, count, HALF + options.factors)
        for depth, widths in enumerate(pairwise(TOWER)):
            initial |= neural.layer(rng, f"tower{depth}", *widths)

        def losses(w: neural.Weights) -> Iterator["Tensor"]:
            for batch in neural.batches(np.arange(len(rows.z)), options.batch, rng):
                u = w["users"].index_select(0, neural.tensor(rows.users[batch]))
                i = w["items"].index_select(0, neural.tensor(rows.items[batch]))
                x = torch.cat([u[:, :HALF], i[:, :HALF]], 1)
                for depth in range(len(TOWER) - 1):
                    x = neural.dense(w, f"tower{depth}", x).relu()
                z = neural.dense(w, "out", torch.cat([u[:, HALF:] * i[:, HALF:], x], 1))[:, 0]
                errors = (z - neural.tensor(rows.z[batch])).square().sum()
                yield (errors + options.reg * (u.square().sum() + i.square().sum())) / len(batch)

        for state in neural.descend(initial, start, losses, options.rate):
            yield {**state, "scale": rows.scale}

    def predict(self, users: Array, items: Array) -> Array:
        u, i, first = (
            self.arrays["users"][users],
            self.arrays["items"][items],
            self.arrays["tower0"],
        )
        return self._ratings(
            u[:, :HALF] @ first[:HALF] + i[:, :HALF] @ first[HALF:], u[:, HALF:] * i[:, HALF:]
        )

    def score(self, users: Array, histories: Histories) -> Array:
        i, first = self.arrays["items"], self.arrays["tower0"]
        from_items = i[:, :HALF] @ first[HALF:]
        scores = np.empty((len(users), len(i)), np.float32)
        for person, u in enumerate(self.arrays["users"][users]):
            scores[person] = self._ratings(
                u[:HALF] @ first[:HALF] + from_items, u[HALF:] * i[:, HALF:]
            )
        return scores

    def _ratings(self, x: Array, product: Array) -> Array:
        """The rest of the network, from the tower's first weighted sums and p ∘ q."""
        w, (mean, spread, _) = self.arrays, self.arrays["scale"]
        x = np.maximum(x + w["tower0_bias"], 0)
        for depth in range(1, len(TOWER) - 1):
            x = np.maximum(x @ w[f"tower{depth}"] + w[f"tower{depth}_bias"], 0)
        out = w["out"][:, 0]
        return mean + spread * (product @ out[: -TOWER[-1]] + x @ out[-TOWER[-1] :] + w["out_bias"])

"""SSE-PT (Wu et al., 2020): a personalised Transformer with stochastic shared embeddings."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from . import sequences
from .base import Search
from .iterative import Arrays
from .sequences import Batch, SequenceOptions, Sequential
from .unseen import Unseen

if TYPE_CHECKING:
    from torch import Tensor

    from .neural import Weights


class SsePtOptions(SequenceOptions, frozen=True):
    swap_user: Annotated[float, Field(ge=0, le=1), Search(0.1, 0.99)] = 0.9
    swap_item: Annotated[float, Field(ge=0, le=1), Search(0, 0.3)] = 0.05


class SsePt(Sequential):
    """A causal Transformer on tokens [item ; user] + position. score(i) = last state·[item i ; user].

    The loss at every place is the binary cross-entropy of the next item against an unseen one. In training only,
    the user and each item are swapped for random ones, with the chances `swap_user` and `swap_item`. A person who
    is folded in gets the mean user embedding.
    """

    name = "ssept"
    title = "SSE-PT"
    summary = "Reads a history in order, knowing whose it is, and predicts the next item."
    options = SsePtOptions

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 3 + shape.rows * cls.defaults(shape)["epochs"] * (
            1.4e-5 + (shape.items + shape.users) * 1e-10
        )

    @classmethod
    def learn(cls, data: Training, options: SsePtOptions, start: Arrays | None) -> Iterator[Arrays]:
        from torch.nn.functional import embedding, softplus

        from . import neural, transformer

        rng, width, rows = np.random.default_rng(options.seed), options.width, data.histories
        unseen = Unseen(rows, data.n_items)
        initial = {
            "items": neural.normal(rng, 0.02, data.n_items, width - width // 4),
            "users": neural.normal(rng, 0.02, len(rows), width // 4),
            "positions": neural.normal(rng, 0.02, options.length, width),
            **transformer.block_layers(rng, options.blocks, width, width),
            **transformer.norm_layer("norm", width),
        }

        def losses(w: "Weights") -> Iterator["Tensor"]:
            for users, batch in sequences.epoch(rows, options.length + 1, options.batch, rng):
                real = batch.real[:, 1:]
                if not real.any():
                    continue
                inputs, targets = (
                    swap(ids, data.n_items, options.swap_item, rng)
                    for ids in (batch.items[:, :-1], batch.items[:, 1:])
                )
                others = unseen.draw(np.broadcast_to(users[:, None], real.shape), rng)
                person = embedding(
                    neural.tensor(swap(users, len(rows), options.swap_user, rng)), w["users"]
                )
                h = states(w, person, Batch(batch.windows, inputs, real), options.dropout, rng)
                own, other = ((h * tokens(w, person, items)).sum(2) for items in (targets, others))
                yield (softplus(-own) + softplus(other))[neural.tensor(real)].mean()

        return neural.descend(initial, start, losses, options.rate, options.decay)

    @cached_property
    def weights(self) -> "Weights":
        from . import neural

        return {name: neural.tensor(array) for name, array in self.arrays.items()}

    def score(self, users: Array, histories: Histories) -> Array:
        return self._score(self.arrays["users"][users], histories)

    def fold_in(self, histories: Histories) -> Array:
        return self._score(
            np.tile(self.arrays["users"].mean(axis=0), (len(histories), 1)), histories
        )

    def _score(self, people: Array, histories: Histories) -> Array:
        from . import neural

        items, (length, width) = self.arrays["items"], self.arrays["positions"].shape
        last = np.zeros((len(histories), width), np.float32)
        for batch in sequences.latest(histories, length):
            h = states(self.weights, neural.tensor(people[batch.windows]), batch).cpu().numpy()
            last[batch.windows] = h[batch.real & (batch.positions == 0)]
        of_item, of_user = np.split(last, [items.shape[1]], axis=1)
        return of_item @ items.T + (of_user * people).sum(axis=1, keepdims=True)


def swap(ids: Array, n: int, chance: float, rng: np.random.Generator) -> Array:
    """Each id, or with the given chance a uniformly random one below `n`."""
    return np.where(rng.random(ids.shape) < chance, rng.integers(n, size=ids.shape), ids)


def tokens(w: "Weights", person: "Tensor", items: Array) -> "Tensor":
    """[item ; user] for `items` (windows, length) and one user embedding per window."""
    import torch

    from . import neural

    embedded = torch.nn.functional.embedding(neural.tensor(items), w["items"])
    return torch.cat([embedded, person[:, None].expand(-1, items.shape[1], -1)], 2)


def states(
    w: "Weights",
    person: "Tensor",
    batch: Batch,
    dropout: float = 0.0,
    rng: np.random.Generator | None = None,
) -> "Tensor":
    """The state after each item: (windows, length, width)."""
    from torch.nn.functional import embedding

    from . import neural, transformer

    x = tokens(w, person, batch.items) * w["items"].shape[1] ** 0.5
    return transformer.causal(
        w, x + embedding(neural.tensor(batch.positions), w["positions"]), dropout, rng
    )

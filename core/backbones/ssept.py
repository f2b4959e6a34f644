"""SSE-PT (Wu et al., 2020): a personalised Transformer with stochastic shared embeddings."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from . import sequences
from .base import Search
from .negatives import NegativeSampler
from .sequences import Batch, SequenceOptions, Sequential
from .state import Arrays, State

if TYPE_CHECKING:
    from torch import Tensor

    from .neural import Weights


class SsePtOptions(SequenceOptions, frozen=True):
    swap_user: Annotated[float, Field(ge=0, le=1), Search(0.1, 0.99)] = 0.9
    swap_item: Annotated[float, Field(ge=0, le=1), Search(0, 0.3)] = 0.05


@dataclass(frozen=True)
class SsePtState(State):
    """The tables around the Transformer's blocks."""

    items: Array  # (items, ¾ width)
    users: Array  # (users, ¼ width)
    positions: Array  # (length, width)


class SsePt(Sequential):
    """A causal Transformer on tokens [item ; user] + position. score(i) = h·[item i ; user].

    h is the output after the last item. The loss at every place is the binary cross-entropy of the
    next item against an unseen one. In training only, the user and each item are swapped for random
    ones, with the chances `swap_user` and `swap_item`.
    """

    name = "ssept"
    title = "SSE-PT"
    summary = "Reads a history in order, knowing whose it is, and predicts the next item."
    options = SsePtOptions

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        per_row = 1.4e-5 + (shape.items + shape.users) * 1e-10
        return 3 + shape.rows * cls.defaults(shape)["epochs"] * per_row

    @classmethod
    def learn(cls, data: Training, options: SsePtOptions, start: Arrays | None) -> Iterator[Arrays]:
        from torch.nn.functional import embedding, softplus

        from . import neural, transformer

        rng = np.random.default_rng(options.seed)
        width = options.width
        n_users = len(data.histories)
        sampler = NegativeSampler(data.histories, data.n_items)
        initial = {
            "items": neural.normal(rng, 0.02, data.n_items, width - width // 4),
            "users": neural.normal(rng, 0.02, n_users, width // 4),
            "positions": neural.normal(rng, 0.02, options.length, width),
            **transformer.block_layers(rng, options.blocks, width, width),
            **transformer.norm_layer("norm", width),
        }

        def losses(w: "Weights") -> Iterator["Tensor"]:
            # A window is one longer than the input, since each item's target is the next one.
            for users, batch in sequences.epoch(
                data.histories, options.length + 1, options.batch, rng
            ):
                has_target = batch.real[:, 1:]
                if not has_target.any():
                    continue
                inputs = swap(batch.items[:, :-1], data.n_items, options.swap_item, rng)
                targets = swap(batch.items[:, 1:], data.n_items, options.swap_item, rng)
                negatives = sampler.draw(np.broadcast_to(users[:, None], targets.shape), rng)
                swapped_users = swap(users, n_users, options.swap_user, rng)

                person = embedding(neural.tensor(swapped_users), w["users"])
                shifted = Batch(batch.windows, inputs, has_target)
                h = encode(w, person, shifted, options.dropout, rng)
                positive = (h * tokens(w, person, targets)).sum(dim=2)
                negative = (h * tokens(w, person, negatives)).sum(dim=2)
                loss = softplus(-positive) + softplus(negative)
                yield loss[neural.tensor(has_target)].mean()

        return neural.descend(initial, start, losses, options.rate, options.decay)

    @cached_property
    def state(self) -> SsePtState:
        return SsePtState.from_arrays(self.arrays)

    def score(self, users: Array, histories: Histories) -> Array:
        return self._score(self.state.users[users], histories)

    def fold_in(self, histories: Histories) -> Array:
        """A new person gets the mean user embedding."""
        average_user = self.state.users.mean(axis=0)
        return self._score(np.tile(average_user, (len(histories), 1)), histories)

    def _score(self, people: Array, histories: Histories) -> Array:
        from . import neural

        items = self.state.items
        length, width = self.state.positions.shape
        last = np.zeros((len(histories), width), np.float32)
        for batch in sequences.latest(histories, length):
            h = encode(self.weights, neural.tensor(people[batch.windows]), batch)
            last[batch.windows] = h.cpu().numpy()[batch.is_last]
        item_part, user_part = np.split(last, [items.shape[1]], axis=1)
        return item_part @ items.T + (user_part * people).sum(axis=1, keepdims=True)


def swap(ids: Array, n: int, chance: float, rng: np.random.Generator) -> Array:
    """Each id, or with the given chance a uniformly random one below `n`."""
    return np.where(rng.random(ids.shape) < chance, rng.integers(n, size=ids.shape), ids)


def tokens(w: "Weights", person: "Tensor", items: Array) -> "Tensor":
    """[item ; user] for `items` (windows, length) and one user embedding per window."""
    import torch

    from . import neural

    embedded = torch.nn.functional.embedding(neural.tensor(items), w["items"])
    at_every_place = person[:, None].expand(-1, items.shape[1], -1)
    return torch.cat([embedded, at_every_place], dim=2)


def encode(
    w: "Weights",
    person: "Tensor",
    batch: Batch,
    dropout: float = 0.0,
    rng: np.random.Generator | None = None,
) -> "Tensor":
    """h after each item: (windows, length, width)."""
    from torch.nn.functional import embedding

    from . import neural, transformer

    x = tokens(w, person, batch.items) * w["items"].shape[1] ** 0.5
    x = x + embedding(neural.tensor(batch.positions), w["positions"])
    return transformer.causal(w, x, dropout, rng)

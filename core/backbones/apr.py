"""Adversarial personalised ranking on matrix factorisation (He et al., 2018)."""

from collections.abc import Iterator
from itertools import count
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from ..data.dataset import Shape, Training
from .base import Search
from .iterative import Arrays
from .pairwise import Pairwise, PairwiseOptions
from .unseen import Unseen


class AprOptions(PairwiseOptions, frozen=True):
    epsilon: Annotated[PositiveFloat, Search(0.05, 1.5)] = 0.5
    adversary: Annotated[PositiveFloat, Search(0.1, 3)] = 1.0
    plain_share: float = Field(
        0.25, ge=0, lt=1, description="The share of `epochs` before the adversary starts."
    )

    @property
    def first_check(self) -> int:
        return int(self.plain_share * self.epochs) + 1


class Apr(Pairwise):
    """Minimises L(Θ) + adversary·L(Θ + Δ), where L = Σ softplus(score(u, j) − score(u, i)), i own and j unseen.

    Each row of Δ is that row's gradient of L in the batch, scaled to length ε and held constant. Plain epochs, on
    L alone, come first.
    """

    name = "apr"
    title = "APR-MF"
    summary = "Learns hidden tastes that hold up when they are deliberately disturbed."
    options = AprOptions

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 3 + shape.rows * cls.defaults(shape)["epochs"] * (
            1.2e-6 + min(shape.items, 500_000) * 3.5e-12
        )

    @classmethod
    def learn(cls, data: Training, options: AprOptions, start: Arrays | None) -> Iterator[Arrays]:
        from . import triples

        rng, rows = np.random.default_rng(options.seed), data.histories
        unseen, ones = Unseen(rows, data.n_items), np.ones(len(rows.items), np.float32)

        def epochs() -> Iterator[triples.Epoch]:
            for epoch in count(options.first_check if start else 1):
                adversary = (
                    (options.epsilon, options.adversary) if epoch >= options.first_check else None
                )
                yield rows.owners, rows.items, unseen.draw(rows.owners, rng), ones, adversary

        tables = triples.descend(data, epochs(), options, start, rng)
        return cls.states(data, tables, np.ones(data.n_items), options.seed)

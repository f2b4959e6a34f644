"""Adversarial personalised ranking on matrix factorisation (He et al., 2018)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from ..data.dataset import Shape, Training
from .base import Search
from .negatives import NegativeSampler
from .pairwise import Pairwise, PairwiseOptions, Triples
from .state import Arrays


class AprOptions(PairwiseOptions, frozen=True):
    epsilon: Annotated[PositiveFloat, Search(0.05, 1.5)] = 0.5
    adversary: Annotated[PositiveFloat, Search(0.1, 3)] = 1.0
    plain_share: float = Field(
        0.25, ge=0, lt=1, description="The share of `epochs` before the adversary starts."
    )

    @property
    def first_check(self) -> int:
        """The adversary's first epoch. A state from before it would be plain BPR, not APR."""
        return int(self.plain_share * self.epochs) + 1


class Apr(Pairwise):
    """Minimises L(Θ) + adversary·L(Θ + Δ), where L = Σ softplus(score(u, j) − score(u, i)).

    i is one of the user's items and j an unseen one. Each row of Δ is that row's gradient of L in
    the batch, scaled to length ε and held constant. Plain epochs, on L alone, come first.
    """

    name = "apr"
    title = "APR-MF"
    summary = "Learns hidden tastes that hold up when they are deliberately disturbed."
    options = AprOptions

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        per_row = 1.2e-6 + min(shape.items, 500_000) * 3.5e-12
        return 3 + shape.rows * cls.defaults(shape)["epochs"] * per_row

    @classmethod
    def learn(cls, data: Training, options: AprOptions, start: Arrays | None) -> Iterator[Arrays]:
        from . import bpr

        rng = np.random.default_rng(options.seed)
        users = data.histories.owners
        positives = data.histories.items
        weights = np.ones(len(users), np.float32)
        sampler = NegativeSampler(data.histories, data.n_items)

        def epochs() -> Iterator[Triples]:
            # A resumed state is past its plain epochs.
            if start is None:
                for _ in range(1, options.first_check):
                    yield Triples(users, positives, sampler.draw(users, rng), weights)
            while True:
                negatives = sampler.draw(users, rng)
                yield Triples(
                    users, positives, negatives, weights, options.epsilon, options.adversary
                )

        factors = bpr.descend(data, epochs(), options, start, rng)
        return cls.states(data, factors, np.ones(data.n_items), options.seed)

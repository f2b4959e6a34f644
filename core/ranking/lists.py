"""Ranked lists, with the terms that decided them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from .candidates import Candidates, Stimuli
from .dials import DECAY
from .picking import Terms


@dataclass(frozen=True, eq=False)
class Lists:
    terms: Terms
    utility: Array
    """One for each candidate. A list is its pool in descending order of it, within any limits."""
    positions: Array
    """(people, places) into the candidates; −1 past the end of a short pool."""
    k: int
    """The length that was asked for. The places are fewer if no pool is that long."""

    @property
    def candidates(self) -> Candidates:
        return self.terms.candidates

    @property
    def stimuli(self) -> Stimuli:
        """At the λ that these lists were made with."""
        return self.candidates.stimuli(self.terms.dials[DECAY.name])

    @cached_property
    def backbone_positions(self) -> Array:
        """Like `positions`: the backbone's own lists, under the same blocks and caps."""
        all_tied = np.zeros(len(self.utility))
        return self.terms.positions(all_tied, self.positions.shape[1])

    @cached_property
    def before(self) -> Array:
        """As `positions`, for the backbone's own lists under the same business rules."""
        all_tied = np.zeros(len(self.utility))
        return self.terms.positions(all_tied, self.positions.shape[1])

    @cached_property
    def filled(self) -> Array:
        return self.positions >= 0

    @cached_property
    def lengths(self) -> Array:
        return self.filled.sum(1)

    @cached_property
    def items(self) -> Array:
        """(people, K), 0 where not filled."""
        return self.gather(self.candidates.items)

    def gather(self, values: Array) -> Array:
        """One value per candidate → (people, K), zero where not filled."""
        if not len(values):
            return np.zeros(self.positions.shape, values.dtype)
        gathered = values[self.positions]
        gathered[~self.filled] = 0
        return gathered

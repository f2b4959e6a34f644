"""Lists beside what really happened. Held-out rows meet lists here, after the ranking is done."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.dataset import Dataset
from ..data.histories import Histories
from ..ranking.candidates import Candidates, Stimuli
from ..ranking.lists import Lists
from .protocols import is_among


@dataclass(frozen=True, eq=False)
class Truth:
    """What the people behind some candidates went on to like."""

    dataset: Dataset
    liked: Array
    """A mask of the candidates."""
    n_liked: Array
    """For each person, the number of liked items that there are to find; 0 without a pool."""
    known: bool
    """False if nothing is held out, or if the backbone or the rule's vectors may have seen it."""
    fair_vectors: bool = True
    """False if the vectors may have seen it, so that no metric may set them beside likes."""

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        candidates: Candidates,
        sought: Histories,
        known: bool,
        fair_vectors: bool = True,
    ) -> "Truth":
        liked = is_among(candidates.indptr, candidates.items, sought)
        return cls(
            dataset, liked, sought.lengths * (candidates.pool_sizes > 0), known, fair_vectors
        )


@dataclass(frozen=True, eq=False)
class JudgedLists:
    """What a metric is given. `decay` is the λ of the zones that the lists are measured against."""

    lists: Lists
    truth: Truth
    decay: float

    @property
    def candidates(self) -> Candidates:
        return self.lists.candidates

    @property
    def dataset(self) -> Dataset:
        return self.truth.dataset

    @property
    def stimuli(self) -> Stimuli:
        return self.candidates.stimuli(self.decay)

    @property
    def k(self) -> int:
        return self.lists.k

    @cached_property
    def hits(self) -> Array:
        """(people, K): a mask of the listed items that were liked."""
        return self.lists.gather(self.truth.liked)

    @cached_property
    def item_counts(self) -> Array:
        """For each item, the number of lists that hold it."""
        return np.bincount(self.lists.items[self.lists.filled], minlength=len(self.dataset.items))

    def share(self, values: Array) -> Array:
        """(people, K) → each list's mean; NaN for an empty list."""
        return arrays.ratio(values.sum(1), self.lists.lengths)

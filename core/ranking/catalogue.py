"""The item tables that rules read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from .. import arrays
from ..arrays import Array
from ..curiosity.model import Curiosity
from ..data.histories import Histories
from .partition import Partition
from .timeline import Timeline


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Everything is by item index, and was learned from training rows only."""

    popularity: Array
    """Each item's number of training rows."""
    head: Array
    """A mask of the most popular items, which together hold a third of the training rows."""
    liked_share: Array
    """The smoothed share of each item's training rows that were liked."""
    liked_from: float | None
    """The lowest rating that counts as liked; None if every interaction does."""
    timeline: Timeline | None
    """None if the data has no times."""
    labels: sparse.csr_array
    """items × labels, 0 or 1."""
    label_names: tuple[str, ...]
    is_subject: Array
    """A mask of the labels that are neither years nor inferred from behaviour."""
    main_labels: Partition
    curiosity: Curiosity
    default_decay: float
    usual_label_distance: float
    """The mean cosine distance between the labels of two items of one history."""

    @cached_property
    def log_popularity(self) -> Array:
        return np.log(np.maximum(self.popularity, 1))

    @cached_property
    def tail_depth(self) -> Array:
        """m: the share of training rows held by the items that are at least as popular."""
        _, levels = np.unique(-self.popularity, return_inverse=True)
        rows = np.bincount(levels, self.popularity)
        return (rows.cumsum() / rows.sum())[levels]

    @cached_property
    def subject_labels(self) -> sparse.csr_array:
        return self.labels[:, np.flatnonzero(self.is_subject)]

    def liking(self, histories: Histories) -> Array:
        """For each row: 1 if it was liked, −1 if it was rated lower, and 0 if nothing tells."""
        liking = np.zeros(len(histories.items))
        if histories.liked is not None:
            liking[histories.liked] = 1
        if histories.ratings is not None and self.liked_from is not None:
            liking[histories.ratings >= self.liked_from] = 1
            liking[histories.ratings < self.liked_from] = -1
        return liking

    def count_labelled(self, items: Array, name: str) -> int:
        """How many of these items have the label of this name."""
        _, entries = arrays.take_rows(self.labels.indptr, items)
        return int(np.count_nonzero(self.labels.indices[entries] == self.label_names.index(name)))

    def subjects_of(self, item: int) -> list[str]:
        """The names of the labels that say what an item is, its main label first."""
        labels = self.labels.indices[self.labels.indptr[item] : self.labels.indptr[item + 1]]
        names = [self.label_names[label] for label in labels[self.is_subject[labels]]]
        if (main := self.main_labels.parts[item]) >= 0:
            names.sort(key=lambda name: name != self.main_labels.names[main])
        return names

    def peak_pair(self, item: int) -> list[str]:
        """The names of the two labels that make this item surprising; none if it is not."""
        pair = self.curiosity.surprise.pairs[item]
        return [self.label_names[label] for label in pair if label >= 0]

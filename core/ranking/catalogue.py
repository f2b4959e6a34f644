"""The item tables that rules read."""

from dataclasses import dataclass

from scipy import sparse

from ..arrays import Array
from ..curiosity.model import Curiosity


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Everything is by item index, and was learned from training rows only."""

    popularity: Array
    """Each item's number of training rows."""
    head: Array
    """A mask of the most popular items, which together hold a third of the training rows."""
    labels: sparse.csr_array
    """items × labels, 0 or 1."""
    label_names: tuple[str, ...]
    curiosity: Curiosity
    usual_label_distance: float
    """The mean cosine distance between the labels of two items of one history."""

    def peak_pair(self, item: int) -> list[str]:
        """The names of the two labels that make this item surprising; none if it is not."""
        pair = self.curiosity.surprise.pairs[item]
        return [self.label_names[label] for label in pair if label >= 0]

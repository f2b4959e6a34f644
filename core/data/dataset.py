"""A split dataset. `user_id` and `item_id` are the analyst's text; indices are ours."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel
from scipy import sparse

from ..arrays import Array
from ..errors import WundtError
from .hindsight import Cutoff
from .histories import Histories
from .search import Matches, TitleIndex

LIKED_SHARE = 0.8
HEAD_SHARE = 1 / 3


class Shape(BaseModel, frozen=True):
    """What a model must know to accept or decline a dataset, and to estimate its time."""

    users: int
    items: int
    rows: int
    labels: int = 0
    has_ratings: bool = False
    has_times: bool = False
    has_counts: bool = False
    has_reviews: bool = False
    item_columns: tuple[str, ...] = ()
    user_columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Training:
    """All that a model may learn from: no held-out row is in here.

    Items below `n_items` have a training row, and backbones score only those. `labels` (0/1) and
    `items` have a row for every item, and embedders embed them all. `users` has a row for every
    history; a history may be empty. `reviews` has a (nullable) text for every row of `histories`.
    """

    histories: Histories
    n_items: int
    labels: sparse.csr_array
    items: pa.Table
    users: pa.Table
    reviews: pa.ChunkedArray | None = None

    @cached_property
    def popularity(self) -> Array:
        """Training rows of each item below `n_items`."""
        return np.bincount(self.histories.items, minlength=self.n_items)

    @cached_property
    def rated(self) -> "Training":
        """What a model of ratings learns from."""
        histories = self.histories.rated()
        if histories is self.histories:
            return self
        return replace(self, histories=histories, reviews=None)

    @cached_property
    def shape(self) -> Shape:
        ratings = self.rated.histories.ratings
        titled = "title" in self.items.column_names and self.items["title"] != self.items["item"]
        return Shape(
            users=len(self.histories),
            items=self.n_items,
            rows=len(self.histories.items),
            labels=self.labels.shape[1],
            has_ratings=ratings is not None and bool((ratings != ratings[:1]).any()),
            has_counts=self.histories.counts is not None,
            has_times=self.histories.times is not None,
            has_reviews=self.reviews is not None,
            item_columns=tuple(
                name for name in self.items.column_names if name != "title" or titled
            ),
            user_columns=tuple(self.users.column_names),
        )


class Facts(BaseModel, frozen=True):
    """What is known about a dataset beyond its arrays."""

    n_trained: int
    n_catalogue: int
    label_names: tuple[str, ...]
    inferred_labels: tuple[str, ...] = ()
    behaviour_labels: tuple[str, ...] = ()
    """Those of the inferred labels that come from who chose an item."""
    tags_cleaned: bool = False
    label_notes: tuple[str, ...] = ()
    """Those of the notes that say where labels came from."""
    rating_range: tuple[float, float] | None
    time_range: tuple[int, int] | None
    split: str
    later_share: float = 0.0
    """The share of the training rows that are later than a held-out row, on average."""
    suggested_cutoff: Cutoff | None = None
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Users are ordered by id. Items come in three blocks: those with a training row (below
    `n_trained`), those only held out (below `n_catalogue`), and those only listed in the items
    table. The first two are shuffled, as are the rows of a visit, so a tie may go by position.

    `users` and `items` have the columns of `Tables`, less `labels`; `title` is always filled.
    """

    users: pa.Table
    items: pa.Table
    labels: sparse.csr_array
    train: Histories
    test: Histories
    facts: Facts
    reviews: pa.ChunkedArray | None = None

    @cached_property
    def training(self) -> Training:
        return Training(
            self.train, self.facts.n_trained, self.labels, self.items, self.users, self.reviews
        )

    @cached_property
    def popularity(self) -> Array:
        """Training rows of every item."""
        return np.bincount(self.train.items, minlength=len(self.items))

    @cached_property
    def head(self) -> Array:
        """A mask of the most popular items that together hold a third of the training rows."""
        order = np.argsort(-self.popularity, kind="stable")
        size = (
            np.searchsorted(np.cumsum(self.popularity[order]), HEAD_SHARE * len(self.train.items))
            + 1
        )
        mask = np.zeros(len(self.items), bool)
        mask[order[:size]] = True
        return mask

    @cached_property
    def available(self) -> Array:
        """A mask of the items that are not marked as unavailable."""
        if "available" not in self.items.column_names:
            return np.ones(len(self.items), bool)
        return self.items["available"].fill_null(True).to_numpy()

    @cached_property
    def recommendable(self) -> Array:
        """A mask of the items that may enter a pool: trained on, and available."""
        return self.available & (np.arange(len(self.items)) < self.facts.n_trained)

    @cached_property
    def chart_ranks(self) -> Array:
        """Each item's place, from 0, in a popularity chart of the recommendable items."""
        ranks = np.empty(len(self.items), np.int64)
        ranks[np.argsort(-self.popularity * self.recommendable, kind="stable")] = np.arange(
            len(ranks)
        )
        return ranks

    @cached_property
    def common_labels(self) -> Array:
        """The labels, commonest first."""
        return np.argsort(
            -np.bincount(self.labels.indices, minlength=self.labels.shape[1]), kind="stable"
        )

    @property
    def liked_from(self) -> float | None:
        """The lowest rating that counts as liked, or None when every interaction does."""
        if not self.facts.rating_range:
            return None
        highest = self.facts.rating_range[1]
        # abs keeps the highest rating liked on a negative scale.
        return round(highest - (1 - LIKED_SHARE) * abs(highest), 9)

    @property
    def segments(self) -> list[str]:
        return [name for name in self.users.column_names if name not in ("user", "friends")]

    def liked(self, rows: Histories) -> Array:
        """A row's rating decides, else its events. In data with neither, every row is liked."""
        if rows.ratings is None or self.liked_from is None:
            return np.ones(len(rows.items), bool) if rows.liked is None else rows.liked
        liked = rows.ratings >= self.liked_from
        if rows.liked is not None:
            liked |= rows.liked & np.isnan(rows.ratings)
        return liked

    def user_index(self, user_id: str) -> int:
        return _index(self.users, "user", user_id)

    def item_index(self, item_id: str) -> int:
        return _index(self.items, "item", item_id)

    def user_ids(self, users: Array | list[int]) -> list[str]:
        return self.users["user"].take(users).to_pylist()

    def item_ids(self, items: Array | list[int]) -> list[str]:
        return self.items["item"].take(items).to_pylist()

    def titles(self, items: Array | list[int]) -> list[str]:
        return self.items["title"].take(items).to_pylist()

    def labels_of(self, item: int) -> list[str]:
        found = self.labels.indices[self.labels.indptr[item] : self.labels.indptr[item + 1]]
        return [self.facts.label_names[label] for label in found]

    def find_users(self, text: str, limit: int) -> Array:
        """Users whose id contains `text`, shortest id first, so that an exact match leads."""
        found = _containing(self.users["user"], text)
        lengths = pc.utf8_length(self.users["user"].take(found)).to_numpy()
        return found[np.argsort(lengths, kind="stable")[:limit]]

    def find_items(self, text: str, limit: int) -> Matches:
        """The item whose id is `text`, then those with just that title, then those like it."""
        found, exact = self._title_index.find(text)
        by_id = pc.index(self.items["item"], text).as_py()
        certain = [item for item in dict.fromkeys([by_id, *exact.tolist()]) if item >= 0]
        items = np.array([*certain, *found[~np.isin(found, certain)][:limit]], int)
        return Matches(items[:limit], certain[0] if len(certain) == 1 else None)

    @cached_property
    def _title_index(self) -> TitleIndex:
        return TitleIndex(self.items["title"], self.popularity)


def _index(table: pa.Table, column: str, text: str) -> int:
    try:
        index = pc.index(table[column], text).as_py()
    except UnicodeEncodeError:  # A shell can pass any bytes.
        raise WundtError(f"The {column} id {text!r} is not valid UTF-8 text.") from None
    if index < 0:
        raise WundtError(f"There is no {column} with the id {text!r} in this dataset.")
    return index


def _containing(column: pa.ChunkedArray, text: str) -> Array:
    return np.flatnonzero(pc.match_substring(column, text, ignore_case=True).to_numpy())

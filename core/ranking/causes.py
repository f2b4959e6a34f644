"""What can move an item in a list, and how that is put into words."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .candidates import Candidates

Titles = Callable[[list[int]], list[str]]
"""Item indices → their titles."""
MENTION_COST = 0.04
"""In cosine. Of two history items that are about as near, the one named less often is named."""


@dataclass(frozen=True)
class Move:
    """One candidate that a rule has moved up or down. Candidates are given by position."""

    candidates: Candidates
    person: int
    position: int
    rose: bool
    rivals: list[int]
    """Those that it passed, or that passed it."""
    listed: list[int]
    titles: Titles
    mentions: Array
    """For each item of the history, how often this list's reasons have named it so far."""

    @property
    def item(self) -> int:
        return int(self.candidates.items[self.position])

    @property
    def history(self) -> Array:
        return self.candidates.histories.row(self.person)

    @property
    def history_rows(self) -> slice:
        indptr = self.candidates.histories.indptr
        return slice(indptr[self.person], indptr[self.person + 1])

    @property
    def companions(self) -> Array:
        """The other items of the list."""
        return self.candidates.items[[other for other in self.listed if other != self.position]]

    def title(self, item: int) -> str:
        return self.titles([int(item)])[0]

    def lead(self, values: Array) -> Array:
        """How much more than its rivals it has, on average. `values` is (..., candidates)."""
        gaps = values[..., self.position, None] - values[..., self.rivals]
        return gaps.sum(axis=-1) / max(len(self.rivals), 1)

    def mention_nearest(self, eligible: Array | None = None) -> int | None:
        """The place in the history of the item most like this one, among the `eligible` places."""
        vectors = self.candidates.vectors
        places = np.arange(len(self.history)) if eligible is None else np.flatnonzero(eligible)
        if vectors is None or not len(places):
            return None
        cosines = vectors[self.history[places]] @ vectors[self.item]
        place = int(places[np.argmax(cosines - MENTION_COST * self.mentions[places])])
        self.mentions[place] += 1
        return place


@dataclass(frozen=True, eq=False)
class Cause:
    """A signal, a part of the forecast, or what a picker seeks beyond the highest totals."""

    name: str
    colour: str
    words: Callable[[Move], str]
    """What is so of the item, as a phrase."""
    values: Array | None = None
    """What it adds to each candidate's total. A picker has none: it looks at the whole list."""
    topic: str = ""
    """Causes of one topic read alike, so a sentence spells out only the first."""
    favours: str = ""
    """A picker's, as `Signal.favours`."""

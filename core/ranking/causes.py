"""What can move an item in a list, and how that is put into words."""

from collections.abc import Callable
from dataclasses import dataclass

from ..arrays import Array
from .candidates import Candidates

Titles = Callable[[list[int]], list[str]]
"""Item indices → their titles."""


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

    @property
    def item(self) -> int:
        return int(self.candidates.items[self.position])

    def title(self, item: int) -> str:
        return self.titles([int(item)])[0]

    def lead(self, values: Array) -> float:
        """How much more than its rivals it has of something that each candidate has."""
        gaps = values[self.position] - values[self.rivals]
        return float(gaps.sum()) / max(len(gaps), 1)


@dataclass(frozen=True, eq=False)
class Cause:
    """A signal, a part of the forecast, or what a picker seeks beyond the highest totals."""

    name: str
    colour: str
    words: Callable[[Move], str]
    """What is so of the item, as a phrase."""
    values: Array | None = None
    """What it adds to each candidate's total. A picker has none: it looks at the whole list."""

    def push(self, move: Move) -> float:
        """How strongly it works in the direction of the move. A picker comes after all others."""
        if self.values is None:
            return 1e-12
        lead = move.lead(self.values)
        return lead if move.rose else -lead

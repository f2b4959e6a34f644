"""Why each item of a list moved, or dropped out, in words that a person would use.

A reason names what decided the move. The list is made again without a cause, for everyone in the
pool, and the cause is named only if the move is then undone. Where no one cause does that, the
strongest are taken away together, until they do.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Array
from ..caching import memoized
from ..palette import BACKBONE
from .causes import Cause, Move, Titles
from .forecast.causes import forecast_causes, likeness
from .lists import Lists
from .rule import Rule
from .signals import Signal

MOST_CLAUSES = 2
"""A sentence names at most this many causes, and counts the rest."""
Kind = Literal["entered", "rose", "stayed", "fell", "dropped"]


@dataclass(frozen=True)
class Reason:
    position: int
    """The item's place in the candidates."""
    kind: Kind
    was: int
    """Its rank in the backbone's order, from 1."""
    why: str
    """Such as `like Fargo, which they rated 5, and their first Documentary`."""
    causes: tuple[str, ...] = ()
    """The names of the terms without which it would not have moved so."""
    colour: str = BACKBONE

    @property
    def sentence(self) -> str:
        openings = {
            "entered": f"Up from #{self.was}",
            "rose": f"Up from #{self.was}",
            "stayed": "Stays",
            "fell": f"Down from #{self.was}",
            "dropped": "Out",
        }
        return f"{openings[self.kind]}: {self.why}."


class Reasons:
    """The reasons for the `lists` that `rule` made. `titles` turns item indices into titles."""

    def __init__(self, rule: Rule, lists: Lists, titles: Titles) -> None:
        self.rule = rule
        self.lists = lists
        self.titles = titles
        self.candidates = lists.candidates

    def listed(self, person: int = 0) -> list[Reason]:
        """One for each item of this person's list, in its order."""
        return [self._reason(person, position) for position in self._listed(person)]

    def dropped(self, person: int = 0) -> list[Reason]:
        """One for each item that the backbone's list has and this one lacks."""
        listed = self._listed(person)
        start = int(self.candidates.indptr[person])
        before = range(start, start + len(listed))
        return [self._reason(person, position) for position in before if position not in listed]

    def _listed(self, person: int, without: frozenset[str] = frozenset()) -> list[int]:
        positions = self._positions_without(without)[person].tolist()
        return [position for position in positions if position >= 0]

    @cached_property
    def _causes(self) -> list[Cause]:
        terms = self.lists.terms
        causes = list(forecast_causes(self.candidates)) if self.rule.uses_forecast else []
        for signal, bonuses in zip(terms.signals, terms.bonuses, strict=True):
            causes.append(_signal_cause(signal, bonuses))
        if self.rule.picker.cause:
            causes.append(self.rule.picker.cause)
        return [cause for cause in causes if cause.values is None or cause.values.any()]

    @memoized(1024)
    def _positions_without(self, names: frozenset[str]) -> Array:
        """Everyone's lists, had the rule lacked the causes of these names."""
        if not names:
            return self.lists.positions
        terms = self.lists.terms
        base = terms.base
        if self.rule.uses_forecast:
            for cause in forecast_causes(self.candidates):
                if cause.name in names:
                    base = base - cause.values
        signals = tuple(signal for signal in terms.signals if signal.name not in names)
        rule = self.rule
        if rule.picker.cause and rule.picker.plain and rule.picker.cause.name in names:
            rule = replace(rule, picker=rule.picker.plain)
        length = self.lists.positions.shape[1]
        return rule.pick(replace(terms, base=base, signals=signals), length).positions

    def _reason(self, person: int, position: int) -> Reason:
        listed = self._listed(person)
        start = int(self.candidates.indptr[person])
        kind = _kind(position, start, listed)
        rivals = _rivals(position, start, listed)
        rose = kind in ("entered", "rose")
        move = Move(self.candidates, person, position, rose, rivals, listed, self.titles)
        was = position - start + 1

        if self.lists.terms.placebo or self.rule.kind == "control":
            return Reason(position, kind, was, "by chance")
        if kind == "stayed":
            return Reason(position, kind, was, likeness(move) or "the backbone's own pick")
        causes = self._deciding(move, kind)
        if not causes:
            return Reason(position, kind, was, _without_a_cause(rose))
        names = tuple(cause.name for cause in causes)
        return Reason(position, kind, was, _joined(causes, move), names, causes[0].colour)

    def _deciding(self, move: Move, kind: Kind) -> list[Cause]:
        """Up to two causes that were each needed for the move, or else several that were together.

        Only a cause that works in the direction of the move can be one.
        """
        pushes = {cause.name: cause.push(move) for cause in self._causes}
        suspects = [cause for cause in self._causes if pushes[cause.name] > 0]
        suspects.sort(key=lambda cause: -pushes[cause.name])
        start = int(self.candidates.indptr[move.person])

        def undone(causes: Sequence[Cause]) -> bool:
            listed = self._listed(move.person, frozenset(cause.name for cause in causes))
            return _kind(move.position, start, listed) in _UNDONE[kind]

        needed = [cause for cause in suspects if undone([cause])]
        for few in (needed[:MOST_CLAUSES], needed[:1]):
            if few and undone(few):
                return few
        for number in range(2, len(suspects) + 1):
            if undone(suspects[:number]):
                return suspects[:number]
        return []


_UNDONE = {
    "entered": ("passed over",),
    "rose": ("stayed", "fell", "dropped"),
    "fell": ("stayed", "rose"),
    "dropped": ("stayed", "rose", "fell"),
}
"""What an item does instead, once its move is undone."""


def _kind(position: int, start: int, listed: list[int]) -> Kind:
    """A pool is in the backbone's order, from the position `start`."""
    was = position - start
    if position not in listed:
        return "dropped" if was < len(listed) else "passed over"  # type: ignore[return-value]
    if was >= len(listed):
        return "entered"
    rank = listed.index(position)
    if rank == was:
        return "stayed"
    return "rose" if rank < was else "fell"


def _rivals(position: int, start: int, listed: list[int]) -> list[int]:
    """The items of either list that changed places with this one, in the direction of its move."""
    before = range(start, start + len(listed))
    if position not in listed:
        return [other for other in listed if other not in before]
    if position not in before:
        return [other for other in before if other not in listed]
    above = listed[: listed.index(position)]
    if len(above) < position - start:
        return [other for other in range(start, position) if other not in above]
    return [other for other in above if other > position]


def _signal_cause(signal: Signal, bonuses: Array) -> Cause:
    def words(move: Move) -> str:
        if move.rose:
            return signal.reason(move.candidates, move.position)
        if signal.objection:
            return signal.objection(move.candidates, move.position)
        return f"others offer more {signal.name}"

    return Cause(signal.name, signal.colour, words, np.asarray(bonuses))


def _joined(causes: list[Cause], move: Move) -> str:
    clauses = dict.fromkeys(cause.words(move) for cause in causes[:MOST_CLAUSES])
    if len(causes) > MOST_CLAUSES:
        return f"{'; '.join(clauses)}; and more"
    return "; ".join(clauses)


def _without_a_cause(rose: bool) -> str:
    return "others made room" if rose else "others moved ahead"

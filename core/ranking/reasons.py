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
"""A sentence spells out at most this many causes."""
Kind = Literal["entered", "rose", "stayed", "fell", "dropped"]


def _business_words(move: Move) -> str:
    return "business rules hold others back" if move.rose else "a business rule holds it back"


BUSINESS_RULES = Cause("business rules", BACKBONE, _business_words)


@dataclass(frozen=True)
class Reason:
    position: int
    """The item's place in the candidates."""
    kind: Kind
    was: int
    """Its rank in the backbone's order, from 1."""
    why: str
    """Such as `like Fargo, which they rated 5; their first “Documentary”`."""
    causes: tuple[str, ...] = ()
    """What it would not have moved so without: either one by itself, or all of them together."""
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
        return self._explain(person, self._listed(person))

    def dropped(self, person: int = 0) -> list[Reason]:
        """One for each item that the backbone's list has and this one lacks."""
        listed = self._listed(person)
        gone = [position for position in self._before(person) if position not in listed]
        return self._explain(person, gone)

    def _before(self, person: int) -> list[int]:
        return _filled(self.lists.before[person])

    def _listed(self, person: int, without: frozenset[str] = frozenset()) -> list[int]:
        return _filled(self.positions_without(without)[person])

    @cached_property
    def _terms(self) -> list[Cause]:
        """The causes that add to a candidate's total."""
        terms = self.lists.terms
        causes = list(forecast_causes(self.candidates)) if self.rule.uses_forecast else []
        return causes + list(map(_signal_cause, terms.signals, terms.bonuses))

    @cached_property
    def _values(self) -> Array:
        """(terms, candidates)."""
        values = [cause.values for cause in self._terms]
        return np.array(values, float).reshape(len(values), len(self.candidates.items))

    @memoized(1024)
    def positions_without(self, names: frozenset[str]) -> Array:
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
        terms = replace(terms, base=base, signals=signals)
        if BUSINESS_RULES.name in names:
            terms = replace(terms, limits=None)
        return rule.pick(terms, self.lists.positions.shape[1]).positions

    def _explain(self, person: int, positions: list[int]) -> list[Reason]:
        listed = self._listed(person)
        start = int(self.candidates.indptr[person])
        before = self._before(person)
        mentions = np.zeros(self.candidates.histories.lengths[person])
        reasons = []
        for position in positions:
            kind = _kind(position, before, listed)
            assert kind
            rose = kind in ("entered", "rose")
            rivals = _rivals(position, before, listed)
            move = Move(
                self.candidates, person, position, rose, rivals, listed, self.titles, mentions
            )
            why, causes = self._why(move, kind)
            names = tuple(cause.name for cause in causes)
            colour = causes[0].colour if causes else BACKBONE
            was = position - start if kind == "entered" else before.index(position)
            reasons.append(Reason(position, kind, was + 1, why, names, colour))
        return reasons

    def _why(self, move: Move, kind: Kind) -> tuple[str, list[Cause]]:
        if self.rule.kind == "control" or self.lists.terms.placebo:
            return "by chance", []
        limits = self.lists.terms.limits
        if limits and move.position in move.listed[: limits.keep_top]:
            return "a business rule keeps it in place", []
        if kind == "stayed":
            return likeness(move) or "the backbone's own pick", []
        if causes := self._deciding(move, kind):
            return _joined(causes, move), causes
        if move.rose:
            return "others made room", []
        return "others moved ahead", []

    def _suspects(self, move: Move) -> list[Cause]:
        """The terms that work in the direction of the move, strongest first; then the others."""
        pushes = move.lead(self._values) * (1 if move.rose else -1)
        suspects = [self._terms[term] for term in np.argsort(-pushes) if pushes[term] > 0]
        if self.rule.picker.cause:
            suspects.append(self.rule.picker.cause)
        if self.lists.terms.limits:
            suspects.append(BUSINESS_RULES)
        return suspects

    def _deciding(self, move: Move, kind: Kind) -> list[Cause]:
        """One or two causes that were each needed for the move, or else several together."""
        before = self._before(move.person)

        def undone(causes: Sequence[Cause]) -> bool:
            listed = self._listed(move.person, frozenset(cause.name for cause in causes))
            return _kind(move.position, before, listed) in _UNDONE[kind]

        suspects = self._suspects(move)
        if needed := [cause for cause in suspects if undone([cause])]:
            return _spelled_out(needed)
        for number in range(2, len(suspects) + 1):
            if undone(suspects[:number]):
                return suspects[:number]
        return []


_UNDONE = {
    "entered": (None,),
    "rose": ("stayed", "fell", "dropped"),
    "fell": ("stayed", "rose"),
    "dropped": ("stayed", "rose", "fell"),
}
"""What an item does instead, once its move is undone."""


def _filled(positions: Array) -> list[int]:
    return [position for position in positions.tolist() if position >= 0]


def _kind(position: int, before: list[int], listed: list[int]) -> Kind | None:
    """None if it is in neither list."""
    if position not in listed:
        return "dropped" if position in before else None
    if position not in before:
        return "entered"
    rise = before.index(position) - listed.index(position)
    if rise == 0:
        return "stayed"
    return "rose" if rise > 0 else "fell"


def _rivals(position: int, before: list[int], listed: list[int]) -> list[int]:
    """The items of either list that changed places with this one, in the direction of its move."""
    if position not in listed:
        return [other for other in listed if other not in before]
    if position not in before:
        return [other for other in before if other not in listed]
    was_above = before[: before.index(position)]
    is_above = listed[: listed.index(position)]
    if len(is_above) < len(was_above):
        return [other for other in was_above if other not in is_above]
    return [other for other in is_above if other not in was_above]


def _signal_cause(signal: Signal, bonuses: Array) -> Cause:
    def words(move: Move) -> str:
        if move.rose:
            return signal.reason(move)
        if signal.objection:
            return signal.objection(move)
        return f"others offer more {signal.name}"

    return Cause(signal.name, signal.colour, words, bonuses)


def _spelled_out(causes: list[Cause]) -> list[Cause]:
    by_topic: dict[str, Cause] = {}
    for cause in causes:
        by_topic.setdefault(cause.topic or cause.name, cause)
    return list(by_topic.values())[:MOST_CLAUSES]


def _joined(causes: list[Cause], move: Move) -> str:
    clauses = [cause.words(move) for cause in _spelled_out(causes)]
    if len(causes) > len(clauses):
        clauses.append("among other causes")
    return "; ".join(clauses)

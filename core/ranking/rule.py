"""A rule: a base score, plus weighted signals, and a way of picking."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Array
from ..errors import Unavailable
from .bases import FORECAST, Z_SCORE, Base
from .candidates import Candidates
from .dials import DECAY, Dial, DialValues
from .limits import Limits
from .lists import Lists
from .needs import Need, first_lack, regions_or_labels, vectors
from .picking import HIGHEST, Picker, Terms, lead_with, top_positions
from .signals import Signal


@dataclass(frozen=True)
class Rule:
    title: str
    kind: Literal["base", "rule", "control", "baseline"]
    summary: str
    base: Base = Z_SCORE
    signals: tuple[Signal, ...] = ()
    picker: Picker = HIGHEST
    needs: tuple[Need, ...] = ()
    """What it cannot work without. It does work without what only a signal needs."""
    defaults: Mapping[str, float] = field(default_factory=dict)
    """By dial name, where they differ from the dial's own."""
    swept: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """Where a sweep tries its dials, by name, if not at the dial's own `swept`."""
    always_placebo: bool = False
    spares_newcomers: bool = True

    @cached_property
    def dials(self) -> tuple[Dial, ...]:
        """The dials that act on its lists, other than K. λ comes first."""
        found = list(self.base.reads)
        for signal in self.signals:
            found += signal.reads
            if signal.dial:
                found.append(signal.dial)
        found += self.picker.reads
        return tuple(sorted(dict.fromkeys(found), key=lambda dial: dial != DECAY))

    @property
    def uses_forecast(self) -> bool:
        return self.base is FORECAST

    @cached_property
    def reads_vectors(self) -> bool:
        """Whether item vectors can move its lists: by distances, regions or the forecast."""
        needed = {*self.needs, *(need for signal in self.signals for need in signal.needs)}
        return self.uses_forecast or vectors in needed or regions_or_labels in needed

    @cached_property
    def reads_distances(self) -> bool:
        """Whether distances to the closure can move its lists."""
        return self.uses_forecast or any(vectors in signal.needs for signal in self.signals)

    def refusal(self, candidates: Candidates) -> str | None:
        """Why the rule cannot order these candidates, or None when it can."""
        lack = first_lack(self.needs, candidates)
        return lack and f"{self.title} {lack}"

    def idle(self, dial: Dial, candidates: Candidates) -> str | None:
        """Why this dial cannot change the lists of these candidates, or None when it can."""
        if dial not in self.dials:
            return f"The rule {self.title} does not use {dial.symbol}."
        if dial in (*self.base.reads, *self.picker.reads):
            return None
        served = [signal for signal in self.signals if dial in (signal.dial, *signal.reads)]
        lacks = [first_lack(signal.needs, candidates) for signal in served]
        return f"{dial.symbol} {lacks[0]}" if all(lacks) else None

    def rank(
        self,
        candidates: Candidates,
        dials: DialValues,
        length: int | None = None,
        placebo: bool = False,
        limits: Limits | None = None,
    ) -> Lists:
        """Everyone's first `length` (by default K) candidates. Ties keep the backbone's order."""
        if refusal := self.refusal(candidates):
            raise Unavailable(refusal)
        base = self.base.values(candidates, dials)
        is_placebo = placebo or self.always_placebo
        terms = Terms(candidates, dials, base, self.signals, is_placebo, limits)
        return self.pick(terms, length)

    def pick(self, terms: Terms, length: int | None = None) -> Lists:
        """The lists that these terms make. Reasons call this again, with a term taken away."""
        candidates = terms.candidates
        utility = self._sparing(candidates, self.picker.utility(terms))
        priority = None
        if terms.limits and self.picker.orders_by_base:
            # The boldest picks stand last, so by its order they would always be the first to go.
            chosen = top_positions(candidates.indptr, utility, terms.width())
            priority = self._sparing(candidates, lead_with(chosen, terms, by_total=True))
        return Lists(terms, utility, terms.positions(utility, length, priority), length or terms.k)

    def _sparing(self, candidates: Candidates, utility: Array) -> Array:
        if self.spares_newcomers and candidates.pinned.any():
            return np.where(candidates.pinned, candidates.z_score, utility)
        return utility

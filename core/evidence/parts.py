"""Which parts of a rule really decide its lists, and so what the rule does, in one sentence."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..caching import memoized
from ..engine import Engine
from ..ranking import bases
from ..ranking.forecast.causes import forecast_causes
from ..ranking.needs import Need
from ..ranking.reasons import Reasons
from ..ranking.rules import RULES
from ..settings import Settings

MOST_LEADING = 2
LEADING_RATIO = 1 / 3
"""A part leads if it decides at least this much of what the strongest one does."""


@dataclass(frozen=True)
class Part:
    """A rule's forecast, one of its signals, or what its picker seeks."""

    name: str
    colour: str
    favours: str
    """It completes "The rule favours …"."""
    decides: float
    """The share of all listed items that would not be listed without it."""
    needs: tuple[Need, ...] = ()


@dataclass(frozen=True)
class Change:
    """What a setting does to the panel's lists. A part that decides nothing is left out."""

    replaced: float
    """The share of all listed items that the backbone's lists lack."""
    reorders: bool
    forecast: Part | None
    preferences: list[Part]
    """The signals and the picker, the strongest first."""

    @property
    def parts(self) -> list[Part]:
        return [self.forecast, *self.preferences] if self.forecast else self.preferences

    @property
    def leading(self) -> list[Part]:
        """The few preferences that say what the setting is for."""
        strongest = self.preferences[:MOST_LEADING]
        return [part for part in strongest if part.decides >= LEADING_RATIO * strongest[0].decides]

    def leans_on(self, *needs: Need) -> bool:
        return any(need in part.needs for part in self.leading for need in needs)


@memoized(8)
def change_of(engine: Engine, settings: Settings) -> Change:
    """Each part is measured by making everyone's lists again without it."""
    rule = RULES[settings.rule]
    lists = engine.panel.lists(settings)
    today = engine.panel.lists(settings.but(rule="base")).positions
    reasons = Reasons(rule, lists, lambda items: engine.dataset.titles(np.array(items)))

    def decides(*causes: str) -> float:
        return _share_missing(lists.positions, reasons.positions_without(frozenset(causes)))

    forecast = None
    if rule.uses_forecast:
        causes = forecast_causes(lists.candidates)
        if share := decides(*(cause.name for cause in causes)):
            favours = "items that they are likely to enjoy"
            forecast = Part(rule.base.name, rule.base.colour, favours, share)

    preferences = []
    if rule.kind != "control":  # It favours nothing, whatever its signals are called.
        for signal in rule.signals:
            favours = signal.favours or f"items with more {signal.name}"
            share = decides(signal.name)
            preferences.append(Part(signal.name, signal.colour, favours, share, signal.needs))
        if cause := rule.picker.cause:
            favours = cause.favours or cause.name
            preferences.append(Part(cause.name, cause.colour, favours, decides(cause.name)))
    preferences.sort(key=lambda part: -part.decides)
    return Change(
        replaced=_share_missing(lists.positions, today),
        reorders=not np.array_equal(lists.positions, today),
        forecast=forecast,
        preferences=[part for part in preferences if part.decides],
    )


def change_words(engine: Engine, settings: Settings) -> str:
    """One sentence for someone who knows none of the dials."""
    rule = RULES[settings.rule]
    change = change_of(engine, settings)
    backbone = engine.runs[settings.backbone].title
    if not change.reorders:
        return f"Nothing changes: this setting leaves every list as {backbone} made it."
    if rule.kind == "control":
        return f"This is a control, and not meant for use. {rule.summary}"

    base = rule.base
    if rule.uses_forecast and not change.forecast:
        base = bases.Z_SCORE
    words = f"Keep {backbone}, but pick each person's top {settings.k} from its suggestions"
    if base.picks:
        words += f" {base.picks}"
    if change.leading:
        words += f", favouring {', and '.join(part.favours for part in change.leading)}"
    return f"{words}."


def _share_missing(positions: Array, others: Array) -> float:
    """The share of these listed candidates that the other lists lack. −1 is an empty place."""
    listed = positions[positions >= 0]
    return int(np.count_nonzero(~np.isin(listed, others))) / max(len(listed), 1)

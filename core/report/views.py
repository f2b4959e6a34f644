"""A setting in words, and one setting against another."""

from dataclasses import dataclass

import numpy as np

from ..closures import CLOSURES
from ..engine import Engine
from ..evaluation.metrics import METRICS
from ..evidence.assessment import differences
from ..evidence.conditions import caveat
from ..evidence.goals import Goal
from ..figures.theme import View
from ..ranking.dials import LIST_LENGTH
from ..ranking.rules import RULES
from ..settings import SELECTORS, Settings


@dataclass(frozen=True)
class Fact:
    """One part of a setting, in words."""

    title: str
    short_title: str
    value: str


def setting_facts(engine: Engine, settings: Settings) -> list[Fact]:
    """All that decides the lists: the selectors, the rule's dials, K and any business rules."""
    rule = RULES[settings.rule]
    facts = [
        _selected("backbone", engine.runs[settings.backbone].title),
        _selected("rule", rule.title),
    ]
    for dial in (*rule.dials, LIST_LENGTH):
        style = "g" if dial.whole else ".3g"
        facts.append(Fact(dial.title, dial.symbol, f"{settings.dials[dial.name]:{style}}"))
    if settings.embedder:
        facts.append(_selected("embedder", engine.embedders[settings.embedder].title))
        facts.append(_selected("closure", CLOSURES[settings.closure].title))
    facts.append(_selected("familiarity", settings.familiarity.capitalize()))
    if phrases := settings.business.phrases():
        facts.append(Fact("Business rules", "Business rules", ", ".join(phrases)))
    return facts


def _selected(selector: str, value: str) -> Fact:
    title = SELECTORS[selector].title
    return Fact(title, title, value)


def duel_view(engine: Engine, left: Settings, right: Settings, goal: Goal) -> View:
    """One setting against another, user by user; or why the two cannot be compared."""
    if left == right:
        return View(
            note="Both have the same setting, so there is nothing to compare for all users."
        )
    for side in (left, right):
        if unlike := caveat(engine, side, side.backbone):
            return View(note=f"The two are not compared for all users. {unlike}")

    k = min(left.k, right.k)
    note = ""
    if left.k != right.k:
        note = (
            f"The lists have {left.k} and {right.k} items. A longer list finds more by its length "
            f"alone, so both settings are judged at K = {k}."
        )
    left = left.but(k=k)
    right = right.but(k=k)
    if left == right:
        return View("The two differ only in the length of their lists.", note=note)

    panel = engine.panel
    metric = goal.on(panel.candidates(right)).metric
    changes = differences(panel.judge(right), panel.judge(left), ["ndcg", metric])
    if np.isnan(changes["ndcg"].low):
        return View(note="Too few users have a liked held-out item to compare the two.")
    return View(
        "Right against left, for all users: "
        f"accuracy {changes['ndcg'].words()}; {METRICS[metric].phrase} {changes[metric].words()}.",
        note=note,
    )

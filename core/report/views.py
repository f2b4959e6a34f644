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
    """All that decides the lists: the selectors, the rule's dials and K."""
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
    return facts


def _selected(selector: str, value: str) -> Fact:
    title = SELECTORS[selector].title
    return Fact(title, title, value)


def duel_view(engine: Engine, left: Settings, right: Settings, goal: Goal) -> View:
    """One setting against another, user by user. Nothing where the two are not judged alike."""
    if left == right or left.k != right.k:
        return View()
    if caveat(engine, left, left.backbone) or caveat(engine, right, right.backbone):
        return View()
    panel = engine.panel
    metric = goal.on(panel.candidates(right)).metric
    changes = differences(panel.judge(right), panel.judge(left), ["ndcg", metric])
    if np.isnan(changes["ndcg"].low):
        return View()
    return View(
        "Right against left, for all users: "
        f"accuracy {changes['ndcg'].words()}; {METRICS[metric].phrase} {changes[metric].words()}."
    )

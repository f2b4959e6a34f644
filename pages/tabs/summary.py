"""Today's lists, the proposal and its best rival, in four metrics."""

import streamlit as st

from core.evidence.conditions import conditions
from core.evidence.verdict import selection_for, verdict
from core.figures.evidence.summary import rivals_view
from core.figures.evidence.verdict import verdict_view
from core.ranking.rules import RULES
from core.settings import Settings

from ..ui import text, views
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    engine = state.engine
    settings = state.settings
    panel = engine.panel
    backbone = engine.runs[settings.backbone].title
    lists = {
        "Today": panel.judge(settings.but(rule="base")),
        "The proposal": panel.judge(settings),
    }
    with st.spinner("Looking for the best rival"):
        rival = _best_rival(state)
        found = verdict(engine, settings, state.aim, names=())
    against = "No standard method can be shown to do so within the budget."
    if rival:
        lists[RULES[rival.rule].title] = panel.judge(rival)
        against = f"Of the standard methods, {rival.words()} does that best within the budget."

    shared.show_caveat(state, "full")
    text.say(
        f"Today is {backbone}, and the proposal is {settings.words()}. "
        f"The goal: {found.goal.title.lower()}. {against}"
    )
    views.show(rivals_view(lists, found.goal.metric), "rivals")
    views.show(verdict_view(found), "verdict")
    text.say(conditions(engine, settings), "small")


def _best_rival(state: PageState) -> Settings | None:
    """The tuner's pick among the baselines. It is chosen on all users, which favours it."""
    selection = selection_for(state.engine, state.settings, state.aim)
    baselines = [
        rule
        for rule in selection.rules
        if RULES[rule].kind == "baseline" and rule != state.settings.rule
    ]
    if not baselines:
        return None
    best = selection.pick(baselines)
    return best.settings if best.gain > 0 else None

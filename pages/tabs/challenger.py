"""The analyst's own finished lists against a backbone."""

import streamlit as st

from core.evidence.challenger import challenge
from core.figures.evidence.stakes import cost_view, gain_view
from core.figures.evidence.verdict import changes_view, verdict_view

from ..ui import controls, navigation, text, views
from ..ui.state import PageState


def show(state: PageState) -> None:
    engine = state.engine
    imported = [name for name, run in engine.runs.items() if run.imported]
    if not imported:
        text.notice(
            "Import your own lists, as scores or ranks. They are then judged here as they are, "
            "against a backbone of your choice, with the same verdict as any setting."
        )
        navigation.link(state, "data", "Import your lists")
        return

    def title(name: str) -> str:
        return engine.runs[name].title

    own, other, goal, budget, length = st.container(key="judging").columns([1.2, 1.2, 1.9, 1.4, 1])
    with own:
        challenger = controls.pick(state, "challenger", "Your lists", imported, format_func=title)
    backbones = dict.fromkeys([state.requested.backbone, *engine.built_backbones()])
    backbones.pop(challenger, None)
    if not backbones:
        text.notice("There is no other backbone to judge these lists against. Add one on Data.")
        return
    with other:
        backbone = controls.pick(state, "incumbent", "Against", list(backbones), format_func=title)
    with goal:
        controls.goal(state)
    with budget:
        controls.budget(state)
    with length:
        controls.list_length(state)

    with st.spinner("Judging both"):
        contest = challenge(engine, challenger, state.requested.but(backbone=backbone), state.aim)
    views.show(verdict_view(contest.verdict), "verdict")
    views.show(gain_view(contest.verdict), "gain")
    views.show(cost_view(contest.verdict), "cost")
    views.show(changes_view(contest.verdict, title(challenger)), "challenger_changes")
    text.say(contest.conditions, "small")

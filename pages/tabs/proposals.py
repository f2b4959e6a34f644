"""The best settings for the goal, within a budget of accuracy."""

import streamlit as st

from core.evidence.conditions import conditions
from core.evidence.tuning import PROPOSALS, Proposal, Tuned, tune
from core.figures.evidence.tuned import backbone_view, proposal_view
from core.figures.evidence.verdict import verdict_view

from ..ui import business, controls, navigation, text, views
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    engine = state.engine
    goal, budget, length, protocol_place = st.container(key="judging").columns([1.8, 1.3, 1, 1])
    with goal:
        controls.goal(state)
    with budget:
        controls.budget(state)
    with length:
        controls.list_length(state)
    with protocol_place:
        protocol = shared.pick_protocol(state)
    business.popover(state)
    with st.spinner("Trying every rule"):
        # As requested, and not as built so far: the report will judge nothing less.
        tuned = tune(engine, state.requested, state.aim, protocol=protocol)
    shared.show_caveat(state, protocol)
    text.say(tuned.words(), "takeaway")
    proposals = [*tuned.proposals, tuned.backbone]
    places = st.container(key="wrap_cards").columns(PROPOSALS + 1, gap="small")
    for place, proposal in zip(places, proposals, strict=False):
        with place, st.container(border=True, gap="xsmall"):
            _card(state, tuned, proposal)

    in_use = (each for each in tuned.proposals if shared.in_use(state, each.settings))
    explained = next(in_use, tuned.best)
    if explained is not tuned.backbone:
        text.say(explained.settings.words(), "takeaway")
        views.show(verdict_view(explained.verdict), "verdict")
    text.say(
        f"{tuned.tried:,} settings of {len(tuned.rules)} rules were tried. Changes are from the "
        f"backbone, with 95% intervals. {conditions(engine, tuned.backbone.settings, protocol)}",
        "small",
    )


def _card(state: PageState, tuned: Tuned, proposal: Proposal) -> None:
    settings = proposal.settings
    if proposal is tuned.backbone:
        views.show(backbone_view(proposal), "proposal_base")
        label = "Keep the backbone"
    else:
        views.show(proposal_view(proposal), f"proposal_{settings.rule}")
        label = "Use this setting"
    if shared.in_use(state, settings):
        navigation.link(state, "ship", "In use. Ship it")
        navigation.link(state, "share", "Get its report")
        return
    st.button(
        label,
        key=f"use_{settings.rule}",
        type="primary" if proposal is tuned.best else "secondary",
        width="stretch",
        on_click=shared.adopt,
        args=(state, settings),
    )

"""The backbone's list beside the re-ranked one, and what the setting does for all users."""

import streamlit as st

from core.data.writing import csv_bytes
from core.exports import AS_JUDGED, list_table
from core.figures.effects import effects_view
from core.figures.lists import ListPicture

from .datasets import cutoff
from .ui import business, controls, live, navigation, people, text, views
from .ui.state import PageState


def show(state: PageState) -> None:
    text.heading("Re-rank", f"What would user {state.user_id} be shown, and why?")
    engine = state.engine
    person = state.person
    settings = state.settings

    introduction = st.container()
    with st.container(horizontal=True):
        sliders = st.container(key="dials")
        with st.container(width=170):
            controls.selector(state, "rule")

    lists = person.lists(settings)
    with introduction:
        drawings = {**people.introduce(state), "moves": ListPicture(person, settings).moves}
    listing, everyone = st.columns([3.3, 1], gap="medium")
    with listing:
        views.show(drawings["moves"](settings), "moves")
    with everyone:
        business.popover(state)
        controls.list_length(state)
        controls.goal(state)
        views.show(effects_view(engine, settings, state.aim), "effects")
        cutoff.offer(engine)
        navigation.link(state, "compare", "See the full evidence")
        st.download_button(
            "Download this list",
            lambda: csv_bytes(list_table(engine.dataset, lists)),
            "wundt-list.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
            help=AS_JUDGED,
        )
        if len(person.held_out.items):
            text.say(
                "It may hold items that they already have. Ship has lists without those.",
                "small",
            )
    people.pictures(state)
    live.sliders(state, sliders, drawings)

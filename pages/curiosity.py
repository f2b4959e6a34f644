"""One user's curiosity curve and Comfort Zone."""

import streamlit as st

from core.errors import WundtError
from core.figures.curve import CurvePicture, Overlay, bare_curve
from core.figures.lists import ListPicture
from core.figures.theme import count

from .ui import controls, live, people, pickers, shell, text, views
from .ui.state import PageState

HEIGHT = 450
OVERLAYS = {
    "none": "Nobody",
    "population": "All users",
    "curious": "The most curious",
    "conservative": "The most conservative",
    "user": "Another user…",
}


def show(state: PageState) -> None:
    text.heading("Curiosity", f"How much surprise does user {state.user_id} welcome?")
    engine = state.engine
    person = state.person
    settings = state.settings
    engine.curiosity.require()

    introduction = st.container()
    with st.container(horizontal=True):
        sliders = st.container(key="dials")
        with st.container(width=170):
            controls.selector(state, "rule")

    name = f"User {state.user_id}"
    chart, listing = st.columns([3, 1.15], gap="medium")
    with chart:
        curve = st.container()
        explanation, familiarity, other = st.columns([3, 1, 1.1])
    with other:
        overlay = _overlay(state)
    drawings = {}
    # A list may be awaited, or refused by its rule. The curve needs none.
    with listing, shell.explaining(state):
        engine.require(*engine.stages_for(settings))
        top = ListPicture(person, settings).brief
        views.show(top(settings), "top")
        drawings = {"curve": CurvePicture(person, settings, name, overlay, HEIGHT).draw, "top": top}
    with introduction:
        mix = people.introduce(state, with_lists=bool(drawings))

    with curve:
        if drawings:
            views.show(drawings["curve"](settings), "curve")
        else:
            views.show(bare_curve(person, settings, name, HEIGHT), "curve")
    with explanation:
        past_items = count(int(person.histories.lengths[0]), "past item")
        text.say(
            f"The bars are this user's {past_items}, by how unusual each one's mix of labels is "
            "to them. The Comfort Zone is the steep-sided middle of the curve, from LB to UB. "
            "Its upper half is the stretch band.",
            "small",
        )
    with familiarity:
        controls.selector(state, "familiarity")
    if drawings:
        people.pictures(state)
        live.sliders(state, sliders, {**drawings, **mix})


def _overlay(state: PageState) -> Overlay | None:
    engine = state.engine
    hint = "Draw a second curve, dotted."
    kind = controls.pick(
        state, "overlay", "Compare with", list(OVERLAYS), format_func=OVERLAYS.get, help=hint
    )
    if kind == "none":
        return None
    if kind == "population":
        return None, OVERLAYS[kind]
    user = _other_user(state, kind)
    if user is None:
        return None
    return engine.user(user), f"User {engine.dataset.user_ids([user])[0]}"


def _other_user(state: PageState, kind: str) -> int | None:
    """The example of that kind, or the user whose id is typed."""
    engine = state.engine
    if kind != "user":
        return state.examples[kind]
    pickers.user_search(state, "other", "Their id", state.params.get("other", ""))
    if "other" not in state.params:
        return None
    try:
        return engine.dataset.user_index(state.params["other"])
    except WundtError as error:
        state.complaints.append(str(error))
        return None

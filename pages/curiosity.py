"""One user's curiosity curve and Comfort Zone."""

import streamlit as st

from core.cohort import Cohort
from core.errors import WundtError
from core.figures.curve import CurvePicture, bare_curve
from core.figures.lists import ListPicture
from core.figures.theme import count

from .ui import controls, live, pickers, shell, text, views
from .ui.visit import Visit

HEIGHT = 540
OVERLAYS = {
    "none": "Nobody",
    "population": "All users",
    "curious": "The most curious",
    "conservative": "The most conservative",
    "user": "Another user…",
}


def show(visit: Visit) -> None:
    text.heading("Curiosity", f"How much surprise does user {visit.user_id} welcome?")
    person, settings = visit.person, visit.settings
    visit.engine.curiosity.require()
    sliders, reading, other = st.columns([4, 1, 1], gap="small")
    with reading:
        controls.dial(visit, "familiarity")
    with other:
        overlay = _overlay(visit)

    name = f"User {visit.user_id}"
    chart, listing = st.columns([3.3, 1.1], gap="medium")
    try:
        drawings = {
            "curve": CurvePicture(person, settings, name, overlay, HEIGHT).draw,
            "top": ListPicture(person, settings).brief,
        }
    except WundtError:  # The backbone is not there, or not yet.
        with chart:
            views.show(bare_curve(person, settings, name, HEIGHT), "curve")
        with listing, shell.explaining(visit):
            raise
        return
    with chart:
        views.show(drawings["curve"](settings), "curve")
    with listing:
        views.show(drawings["top"](settings), "top")
        text.say(
            f"The bars are this user's {count(int(person.histories.lengths[0]), 'past item')}, by how unusual each "
            "one's mix of labels is to them. The Comfort Zone is the steep-sided middle of the curve, from LB to UB. "
            "Its upper half is the stretch band.",
            "small",
        )
    live.sliders(visit, sliders, drawings)


def _overlay(visit: Visit) -> tuple[Cohort | None, str] | None:
    engine = visit.engine
    hint = "Draw a second curve, dotted."
    kind = controls.pick(
        visit, "overlay", "Compare with", list(OVERLAYS), format_func=OVERLAYS.get, help=hint
    )
    if kind in ("none", "population"):
        return (None, OVERLAYS[kind]) if kind == "population" else None
    if kind == "user":
        pickers.user_search(visit, "other", "Their id", visit.params.get("other", ""))
        if "other" not in visit.params:
            return None
        try:
            user = engine.dataset.user_index(visit.params["other"])
        except WundtError as error:
            visit.complaints.append(str(error))
            return None
    else:
        user = engine.examples(engine.settings())[kind]
    return engine.user(user), f"User {engine.dataset.user_ids([user])[0]}"

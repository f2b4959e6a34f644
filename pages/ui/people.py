"""The strip at the top of a user's page, which says who they are."""

from functools import partial

import streamlit as st

from core.cohort import Cohort
from core.figures.person import label_mix, person_card
from core.figures.pictures import picture_sheet

from . import views
from .live import Drawings
from .state import PageState


def introduce(state: PageState, with_lists: bool = True) -> Drawings:
    """Show the card, and the label mix if there are lists. Returns what the sliders redraw."""
    return introduce_person(state, state.person, f"User {state.user_id}", with_lists)


def introduce_person(
    state: PageState, person: Cohort, name: str, with_lists: bool = True
) -> Drawings:
    """The same for anyone, such as an imagined person."""
    engine = state.engine
    settings = state.settings
    is_built = engine.is_built(*engine.stages_for(settings))
    regions = engine.regions if is_built and settings.embedder else None

    strip = st.container(horizontal=True, vertical_alignment="center")
    with strip.container(key="who"):
        views.show(person_card(person, name, regions), "person")
    if not (with_lists and is_built) or not engine.catalogue.main_labels.names:
        return {}
    draw = partial(label_mix, person)
    with strip.container(key="labels"):
        views.show(draw(settings), "mix")
    return {"mix": draw}


def pictures(state: PageState, person: Cohort | None = None) -> None:
    """Fill in the pictures of the user's candidates. Call it after the lists are shown."""
    items = (person or state.person).candidates(state.settings).items
    if sheet := picture_sheet(state.engine.dataset, items):
        views.show(sheet, "pictures")

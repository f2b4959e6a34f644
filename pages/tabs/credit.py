"""What the forecast, each dial and each group of inputs adds."""

import streamlit as st

from core.evidence.conditions import conditions
from core.evidence.credit import credit
from core.figures.evidence.credit import bonuses_view, inputs_view, steps_view

from ..ui import text, views
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    shared.dials(state)
    shared.show_caveat(state, "full")
    with st.spinner("Learning the forecast again without each group of inputs"):
        found = credit(state.engine, state.settings)
    parts = {"steps": steps_view, "bonuses": bonuses_view, "inputs": inputs_view}
    with st.container(gap="medium"):
        for key, draw in parts.items():
            views.show(draw(found), key)
    text.say(conditions(state.engine, state.settings), "small")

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
    with st.container(gap="medium"):
        views.show(steps_view(found.steps), "steps")
        views.show(bonuses_view(found), "bonuses")
        views.show(inputs_view(found), "inputs")
    text.say(conditions(state.engine, state.settings), "small")

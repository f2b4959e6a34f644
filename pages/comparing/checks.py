"""Whether the Comfort Zone and the closures hold on this data."""

import streamlit as st

from core.evidence.checks import checks
from core.evidence.compare import conditions
from core.evidence.sweep import untuned
from core.figures.evidence.checks import calibration_view, checks_view

from ..ui import text, views
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    engine = state.engine
    settings = untuned(engine, state.settings).but(decay=state.settings.decay, protocol="full")
    if fault := engine.curiosity.surprise.fault:
        text.notice(fault)
    if found := shared.remembered(engine, checks, settings):
        answers, zone = st.columns([5, 3], gap="large")
        with answers:
            views.show(checks_view(found), "checks")
        with zone:
            views.show(calibration_view(found), "calibration")
        text.say(f"At λ = {settings.decay:.3g}. {conditions(engine, settings)}", "small")

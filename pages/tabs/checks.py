"""Whether the Comfort Zone and the closures hold on this data."""

import streamlit as st

from core.caching import memoized
from core.evidence.checks import checks
from core.evidence.conditions import conditions
from core.figures.evidence.checks import calibration_view, checks_view

from ..datasets import cutoff
from ..ui import text, views
from ..ui.state import PageState

_remembered_checks = memoized(16)(checks)


def show(state: PageState) -> None:
    engine = state.engine
    settings = state.settings.but(rule="base")  # No check depends on the rule.
    if fault := engine.curiosity.surprise.fault:
        text.notice(fault)
    if found := _remembered_checks(engine, settings):
        answers, zone = st.columns([5, 3], gap="large")
        with answers:
            views.show(checks_view(found), "checks")
        with zone:
            views.show(calibration_view(found), "calibration")
        text.say(f"At λ = {settings.decay:.3g}. {conditions(engine, settings)}", "small")
    cutoff.offer(engine)

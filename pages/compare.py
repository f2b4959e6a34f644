"""Is a setting really better, and for whom? One question to a tab."""

from collections.abc import Callable

import streamlit as st

from core.figures.evidence import STYLESHEET

from .comparing import (
    backbones,
    checks,
    handoff,
    methods,
    papers,
    people,
    tradeoff,
    training,
    tuning,
)
from .ui import controls, text
from .ui.state import PageState

TABS: dict[str, tuple[str, str, Callable[[PageState], None]]] = {
    "methods": ("Methods", "Is this setting better than the backbone's own list?", methods.show),
    "backbones": ("Backbones", "Which recommender should it start from?", backbones.show),
    "tradeoff": ("Trade-off", "What does more surprise cost?", tradeoff.show),
    "tune": ("Tune for me", "What is the best setting that we can afford?", tuning.show),
    "people": ("Who gains", "Who gains, and who loses?", people.show),
    "checks": ("Model check", "Does the theory hold on this data?", checks.show),
    "papers": ("Papers", "What do the papers' experiments give here?", papers.show),
    "training": ("Training", "What has been trained?", training.show),
    "handoff": ("Hand-off", "How does this setting get to production?", handoff.show),
}
"""By the URL's `tab`: its label, its question, and what draws it."""


def show(state: PageState) -> None:
    name = tab if (tab := state.params.get("tab")) in TABS else "methods"
    label, question, draw = TABS[name]
    names = {each[0]: key for key, each in TABS.items()}
    st.html(f"<style>{STYLESHEET}</style>")
    text.heading("Compare", question)
    tabs = controls.bound(
        st.tabs, "compare_tab", label, lambda new: state.set(tab=names[new]), list(names)
    )
    with tabs[list(names).index(label)], st.container(gap="xsmall"):
        draw(state)

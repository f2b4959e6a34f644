"""Is a setting really better, and for whom? One question to a tab."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from core.figures.evidence import STYLESHEET

from .compare_tabs import (
    backbones,
    challenger,
    checks,
    credit,
    handoff,
    items,
    methods,
    papers,
    people,
    tradeoff,
    training,
    tune,
)
from .datasets import cutoff
from .ui import controls, text
from .ui.state import PageState


class Tab(NamedTuple):
    label: str
    question: str
    show: Callable[[PageState], None]


OFF_THE_SPLIT = (papers.show, training.show, handoff.show)
"""The tabs that judge nothing on the dataset's own split."""


TABS = {
    "methods": Tab("Methods", "Is this setting better than the backbone's own list?", methods.show),
    "backbones": Tab("Backbones", "Which recommender should it start from?", backbones.show),
    "tradeoff": Tab("Trade-off", "What does more surprise cost?", tradeoff.show),
    "tune": Tab("Tune for me", "What is the best setting that we can afford?", tune.show),
    "challenger": Tab("Challenger", "Are your own lists worth a test?", challenger.show),
    "people": Tab("Who gains", "Who gains, and who loses?", people.show),
    "items": Tab("Items", "Which items are shown more, and which less?", items.show),
    "credit": Tab("Credit", "What earns the gain?", credit.show),
    "checks": Tab("Model check", "Does the theory hold on this data?", checks.show),
    "papers": Tab("Papers", "What do the papers' experiments give here?", papers.show),
    "training": Tab("Training", "What has been trained?", training.show),
    "handoff": Tab("Hand-off", "How does this setting get to production?", handoff.show),
}
"""By the address's `tab`."""


def show(state: PageState) -> None:
    tab = TABS.get(state.params.get("tab", ""), TABS["methods"])
    names = {each.label: name for name, each in TABS.items()}
    labels = list(names)
    st.html(f"<style>{STYLESHEET}</style>")
    text.heading("Compare", tab.question)
    places = controls.bound(
        st.tabs, "compare_tab", tab.label, lambda label: state.set(tab=names[label]), labels
    )
    with places[labels.index(tab.label)], st.container(gap="xsmall"):
        tab.show(state)
        if tab.show not in OFF_THE_SPLIT:
            cutoff.offer(state.engine)

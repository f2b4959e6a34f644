"""A page that asks one question to a tab."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import streamlit as st

from . import controls, text
from .state import PageState


class Tab(NamedTuple):
    label: str
    question: str
    show: Callable[[PageState], None]


def show(state: PageState, title: str, tabs: Mapping[str, Tab]) -> None:
    """Draw the tab that the address's `tab` names, or the first, and no other."""
    first = next(iter(tabs.values()))
    tab = tabs.get(state.params.get("tab", ""), first)
    names = {each.label: name for name, each in tabs.items()}
    labels = list(names)

    def open_tab(label: str) -> None:
        state.set(tab=names[label])

    text.heading(title, tab.question)
    places = controls.bound(st.tabs, f"tabs_{title}", tab.label, open_tab, labels)
    with places[labels.index(tab.label)], st.container(gap="xsmall"):
        tab.show(state)

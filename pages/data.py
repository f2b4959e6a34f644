"""The current dataset and its build, the analyst's own models, and new data."""

from pathlib import Path

import streamlit as st

from .datasets import actions, adding, current, own
from .ui import controls, shell, text
from .ui.state import PageState

STYLE = f"<style>{(Path(__file__).parent / 'datasets' / 'data.css').read_text(encoding='utf-8')}</style>"
TABS = {"This dataset": "dataset", "Add your data": "add", "Add your model": "own"}
"""Each tab's `tab` in the URL."""


def show(state: PageState) -> None:
    def switch(label: str) -> None:
        actions.dismiss()
        state.set(tab=TABS[label])

    label = next(
        (label for label, name in TABS.items() if name == state.params.get("tab")), "This dataset"
    )
    st.html(STYLE)
    text.heading(
        "Data", "What would your own users welcome?" if TABS[label] == "add" else state.dataset
    )
    tabs = controls.bound(st.tabs, "data_tab", label, switch, list(TABS))
    for tab, name, part in zip(tabs, TABS, (current, adding, own), strict=True):
        if (
            name == label or part is adding
        ):  # Drawn while hidden too, or a look at another tab would drop the uploads.
            with tab, shell.explaining(state):
                part.show(state)

"""The current dataset and its build, the analyst's own models, and new data."""

from pathlib import Path

import streamlit as st

from .datasets import actions, labels, new_dataset, overview, own_model
from .ui import controls, shell, text
from .ui.state import PageState

STYLESHEET = (Path(__file__).parent / "datasets" / "data.css").read_text(encoding="utf-8")
TABS = {
    "dataset": ("This dataset", overview.show),
    "labels": ("Labels", labels.show),
    "add": ("Add your data", new_dataset.show),
    "own": ("Add your model", own_model.show),
}
"""The label and content of each tab, by its `tab` in the address."""


def show(state: PageState) -> None:
    chosen = state.params.get("tab", "")
    if chosen not in TABS:
        chosen = "dataset"
    names = {label: name for name, (label, _) in TABS.items()}

    def switch(label: str) -> None:
        actions.dismiss()
        state.set(tab=names[label])

    st.html(f"<style>{STYLESHEET}</style>")
    text.heading("Data", "What would your own users welcome?" if chosen == "add" else state.dataset)
    chosen_label, _ = TABS[chosen]
    tabs = controls.bound(st.tabs, "data_tab", chosen_label, switch, list(names))
    for tab, (name, (_, content)) in zip(tabs, TABS.items(), strict=True):
        with tab, shell.explaining(state):
            if name == chosen:
                content(state)
            elif name == "add":  # An upload that is under way would end with its box.
                new_dataset.choose_files()

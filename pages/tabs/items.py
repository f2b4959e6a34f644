"""Which items gain and lose places in the lists."""

import streamlit as st

from core.data.writing import csv_bytes
from core.evidence.exposure import exposure_change
from core.figures.evidence.exposure import deciles_view, labels_view, movers_view

from ..ui import views
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    shared.dials(state)
    change = exposure_change(state.engine, state.settings)
    by_decile, by_label = st.container(key="wrap_wide").columns(2, gap="large")
    with by_decile:
        views.show(deciles_view(change), "deciles")
    with by_label:
        views.show(labels_view(change), "label_exposure")
    st.space("xxsmall")
    views.show(movers_view(change), "movers")
    shared.download("Download every item", lambda: csv_bytes(change.table()), "wundt-exposure.csv")

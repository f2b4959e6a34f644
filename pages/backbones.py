"""Backbones × methods × metrics."""

import streamlit as st

from core.data.writing import csv_bytes
from core.evidence.compare import as_table, corrected, pending_backbones
from core.evidence.conditions import caveats, conditions
from core.evidence.threads import side_by_side
from core.figures.evidence.backbones import backbones_view
from core.figures.evidence.tables import KEY, columns, metrics_table
from core.figures.theme import View, count

from .tabs import shared
from .ui import text, views
from .ui.state import PageState


def show(state: PageState) -> None:
    text.heading("Backbones", "Which recommender should it start from?")
    engine = state.engine
    choices = state.choices
    settings = choices.settings
    protocol, (place,) = shared.protocol_row(state, free=1)
    with place:
        metric = shared.pick_metric(state, "metric", "Chart", "ndcg", columns())
    backbones = engine.built_backbones()
    if not backbones:
        engine.require(*engine.stages_for(state.settings))
    with st.spinner("Judging every backbone"):
        tables = side_by_side(
            lambda name: shared.rows(engine, choices.but(backbone=name), protocol), backbones
        )
    rows = corrected([row for table in tables for row in table])
    notes = caveats(engine, settings, protocol)
    measured_on = conditions(engine, settings, protocol)

    views.show(backbones_view(engine, rows, metric, notes, settings.k), "backbones")
    if pending := pending_backbones(engine):
        text.notice(f"{count(len(pending), 'more backbone')} will appear here when trained.")
    if not rows:
        text.bullets(notes.values())
        return
    html = metrics_table(engine, rows, settings, notes)
    views.show(View(html=html, note=f"{KEY} {measured_on}"), "table")
    shared.download(
        "Download the table",
        lambda: csv_bytes(as_table(rows, measured_on, notes)),
        "wundt-compare.csv",
    )

"""Backbones × methods × metrics."""

from functools import partial

import streamlit as st

from core.data.writing import csv_bytes
from core.evidence.compare import as_table, caveats, conditions, corrected
from core.evidence.threads import side_by_side
from core.figures.evidence.methods import backbones_view
from core.figures.evidence.tables import COLUMNS, KEY, metrics_table
from core.figures.theme import View, count

from ..ui import text, views
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    engine, settings = state.engine, state.requested
    with shared.judging(state)[0]:
        metric = shared.metric(state, "metric", "Chart", "ndcg", COLUMNS)
    landed = engine.backbones()
    if not landed:
        engine.panel.table(settings.backbone)  # Says what it waits for.
    with st.spinner("Judging every backbone"):
        tables = side_by_side(partial(shared.rows, engine, settings), landed)
    rows, notes, words = (
        corrected([row for own in tables for row in own]),
        caveats(engine, settings),
        conditions(engine, settings),
    )
    views.show(backbones_view(rows, metric, notes, settings.k), "backbones")
    if coming := sum(
        engine.built.status(f"scores:{name}").pending
        for name in engine.built.manifest.plan.backbones
    ):
        text.notice(f"{count(coming, 'more backbone')} will appear here when trained.")
    if not rows:
        text.bullets(notes.values())
        return
    views.show(
        View(
            html=metrics_table(rows, (settings.backbone, settings.rule), notes),
            note=f"{KEY} {words}",
        ),
        "table",
    )
    shared.download(
        "Download the table", lambda: csv_bytes(as_table(rows, words, notes)), "wundt-compare.csv"
    )

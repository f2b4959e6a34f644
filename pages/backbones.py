"""Backbones × methods × metrics."""

import streamlit as st

from core.data.writing import csv_bytes
from core.evidence.compare import as_table, corrected, pending_backbones
from core.evidence.conditions import caveats, conditions
from core.figures.evidence.backbones import backbones_view
from core.figures.evidence.tables import KEY, columns, metrics_table
from core.figures.theme import View, count
from core.ranking.rules import RULES
from core.threads import side_by_side

from .tabs import shared
from .ui import controls, text, views
from .ui.state import PageState

LISTS = {"own": "Their own", "proposal": "With the proposal", "all": "With every method"}


def show(state: PageState) -> None:
    text.heading("Backbones", "Which recommender should it start from?")
    engine = state.engine
    choices = state.choices
    settings = choices.settings
    protocol, (lists_place, place) = shared.protocol_row(state, free=2)
    with lists_place:
        hint = "Other methods take a moment for each backbone, the first time."
        lists = controls.pick(
            state, "lists", "Lists", list(LISTS), format_func=LISTS.get, help=hint
        )
    methods = {"own": ["base"], "proposal": ["base", settings.rule], "all": list(RULES)}[lists]
    with place:
        metric = shared.pick_metric(state, "metric", "Chart", "ndcg", columns())
    backbones = engine.built_backbones()
    if not backbones:
        engine.require(*engine.stages_for(state.settings))
    with st.spinner("Judging every backbone"):
        tables = side_by_side(
            lambda name: shared.rows(engine, choices.but(backbone=name), protocol, methods),
            backbones,
        )
    rows = corrected([row for table in tables for row in table])
    notes = caveats(engine, settings, protocol)
    measured_on = conditions(engine, settings, protocol)

    views.show(backbones_view(engine, rows, metric, notes, settings.k), "backbones")
    if pending := pending_backbones(engine):
        more = count(len(pending), "more backbone")
        if obstacle := engine.keep_building():
            text.notice(f"{obstacle} It leaves {more} untrained.", "warning")
        else:
            text.notice(f"{more} will appear here when trained.")
    if not rows:
        text.bullets(notes.values())
        return
    html = metrics_table(engine, rows, settings, notes)
    note = measured_on if lists == "own" else f"{KEY} {measured_on}"
    views.show(View(html=html, note=note), "table")
    shared.download(
        "Download the table",
        lambda: csv_bytes(as_table(rows, measured_on, notes)),
        "wundt-compare.csv",
    )

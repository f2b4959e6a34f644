"""Accuracy against any other metric, over every setting."""

import streamlit as st

from core.evaluation.metrics import METRICS
from core.evidence.assessment import judged
from core.evidence.compare import conditions
from core.evidence.sweep import rivals, trade_offs, untuned
from core.figures.evidence.tradeoff import trade_off_view

from ..ui import text, views
from ..ui.state import PageState
from . import shared

ACCURACY = ("ndcg", "recall", "precision")


def show(state: PageState) -> None:
    engine, settings = state.engine, state.settings
    shared.dials(state)
    left, right = shared.judging(state, 2)
    with left:
        up = shared.metric(state, "accuracy", "Accuracy", "ndcg", ACCURACY)
    with right:
        across = shared.metric(
            state, "goal", "Against", "discoveries", (name for name in METRICS if name != up)
        )
    shared.warn(state)
    plain = untuned(engine, settings)
    with st.spinner("Trying every setting"):
        swept = shared.remembered(engine, trade_offs, plain, stamp=tuple(rivals(engine, plain)))
    own = judged(engine.panel, settings, plain.decay)
    view = trade_off_view(swept, across, up, (own.value(across), own.value(up)))
    views.show(view, "tradeoff", on_click=lambda place: shared.adopt(state, swept.settings[place]))
    text.say(conditions(engine, settings), "small")

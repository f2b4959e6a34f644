"""Accuracy against any other metric, over every setting."""

import streamlit as st

from core.caching import memoized
from core.engine import Engine
from core.evaluation.metrics import METRICS
from core.evaluation.protocols import Protocol
from core.evidence.conditions import conditions
from core.evidence.sweep import Sweep, baseline_backbones, grid, sweep, untuned
from core.figures.evidence.tradeoff import trade_off_view
from core.settings import Settings

from ..ui import text, views
from ..ui.state import PageState
from . import shared

ACCURACY = ("ndcg", "recall", "precision")


def show(state: PageState) -> None:
    engine = state.engine
    settings = state.settings
    shared.dials(state)
    protocol, (left, right) = shared.protocol_row(state, free=2)
    with left:
        up = shared.pick_metric(state, "accuracy", "Accuracy", "ndcg", ACCURACY)
    with right:
        others = [name for name in METRICS if name != up]
        goal = state.aim.goal.on(engine.panel.candidates(settings))
        across = shared.pick_metric(state, "against", "Against", goal.metric, others)
    shared.show_caveat(state, protocol)
    plain = untuned(engine, settings)
    with st.spinner("Trying every setting"):
        swept = _sweep(engine, plain, tuple(baseline_backbones(engine, plain)), protocol)
    present = engine.panel.judge(settings, protocol, decay=plain.decay)
    here = (METRICS[across].value(present), METRICS[up].value(present))
    view = trade_off_view(engine, swept, across, up, here, state.aim.budget)
    views.show(view, "tradeoff", on_click=lambda index: shared.adopt(state, swept.settings[index]))
    text.say(conditions(engine, settings, protocol), "small")


@memoized(16)
def _sweep(
    engine: Engine, plain: Settings, baselines: tuple[Settings, ...], protocol: Protocol
) -> Sweep:
    """The baselines are an argument, so that one that has just landed makes a new sweep."""
    return sweep(engine.panel, [*grid(engine, plain), *baselines], protocol)

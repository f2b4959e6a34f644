"""Training times, validation curves, and the spread over seeds."""

import streamlit as st

from core.evidence.compare import over_seeds
from core.figures.evidence.training import seeds_view, training_view

from ..ui import views
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    engine = state.engine
    views.show(training_view(engine.built), "training")
    spread = shared.remembered(
        engine, over_seeds, state.requested, stamp=sum(map(engine.built.has, engine.built.stages))
    )
    st.space("xsmall")
    views.show(seeds_view(spread, state.requested.rule, "ndcg"), "seeds")

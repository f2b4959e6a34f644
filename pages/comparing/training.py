"""Training times, validation curves, and the spread over seeds."""

import streamlit as st

from core.evidence.compare import over_seeds
from core.figures.evidence.training import seeds_view, training_view

from ..ui import views
from ..ui.visit import Visit
from . import shared


def show(visit: Visit) -> None:
    engine = visit.engine
    views.show(training_view(engine.built), "training")
    spread = shared.remembered(
        engine, over_seeds, visit.chosen, stamp=sum(map(engine.built.has, engine.built.stages))
    )
    st.space("xsmall")
    views.show(seeds_view(spread, visit.chosen.rule, "ndcg"), "seeds")

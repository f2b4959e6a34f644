"""Training times, validation curves, and the spread over seeds."""

import streamlit as st

from core.caching import memoized
from core.engine import Engine
from core.evidence.seeds import SeedSpread, over_seeds
from core.figures.evidence.training import seeds_view, training_view
from core.settings import Choices

from ..ui import views
from ..ui.state import PageState


def show(state: PageState) -> None:
    engine = state.engine
    views.show(training_view(engine), "training")
    spreads = _spreads(engine, state.choices, sum(map(engine.is_built, engine.stages)))
    st.space("xsmall")
    views.show(seeds_view(engine, spreads, state.requested.rule, "ndcg"), "seeds")


@memoized(16)
def _spreads(engine: Engine, choices: Choices, n_built: int) -> list[SeedSpread]:
    """The number of built stages only tells an old answer from a new one."""
    return over_seeds(engine, choices)

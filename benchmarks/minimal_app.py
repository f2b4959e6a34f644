"""The yardstick for `benchmarks.browser`: an `st.slider` and the same curve, drawn in advance."""

import sys
from pathlib import Path

import streamlit as st


@st.cache_resource
def frames() -> list[dict | None]:
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from core.engine import Engine
    from core.figures.curve import CurvePicture
    from core.ranking.dials import DECAY

    engine = Engine.open(st.query_params["dataset"])
    settings = engine.settings()
    picture = CurvePicture(engine.user(engine.examples(settings)["typical"]), settings)
    return [picture.draw(settings.but(decay=stop)).figure for stop in engine.stops(DECAY, settings)]


@st.fragment
def chart() -> None:
    st.plotly_chart(frames()[st.slider("λ", 0, len(frames()) - 1)], key="curve")


chart()

"""The best setting within a budget of accuracy."""

import streamlit as st

from core.evaluation.metrics import METRICS
from core.evidence.assessment import BUDGET
from core.evidence.compare import conditions
from core.evidence.sweep import untuned
from core.evidence.tuning import tune
from core.figures.evidence.marks import size
from core.figures.evidence.tradeoff import tuned_views

from ..ui import controls, navigation, text, views
from ..ui.state import PageState
from . import shared

PERCENTAGES = ("0.5", "1", "2", "3", "5", "10", "20")


def show(state: PageState) -> None:
    engine, settings = state.engine, state.settings
    left, right = shared.judging(state, 2)
    with left:
        percent = (
            asked if (asked := state.params.get("budget")) in PERCENTAGES else f"{100 * BUDGET:g}"
        )
        words = "How much of the backbone's accuracy you can afford to give up."
        controls.pick(
            state,
            "budget",
            "Lose at most",
            PERCENTAGES,
            percent,
            format_func="{}% of NDCG".format,
            help=words,
        )
    with right:
        goal = shared.metric(state, "goal", "And improve", "discoveries", METRICS)
    with st.spinner("Trying every setting on half of the users"):
        tuned = shared.remembered(
            engine, tune, untuned(engine, settings), goal, float(percent) / 100
        )
    shared.warn(state)
    text.say(tuned.words(), "takeaway")
    if tuned.settings.rule != "base":
        differences, verdict = tuned.assessment.differences, tuned.assessment.verdict
        figures, button = st.columns([3.4, 1], vertical_alignment="center")
        with figures:
            changes = [
                (size(differences[name]), METRICS[name].title)
                for name in dict.fromkeys([goal, "ndcg"])
            ]
            text.facts([*changes, (verdict.answer.capitalize(), f"Is the loss within {percent}%?")])
        if state.requested.but(**shared.ranking_dials(tuned.settings)) != state.requested:
            button.button(
                "Use this setting",
                type="primary",
                width="stretch",
                on_click=shared.adopt,
                args=(state, tuned.settings),
            )
        else:
            with button:
                navigation.link(state, "share", "In use. Get its report", budget=percent)
        st.space("xsmall")
        for column, view, key in zip(
            st.columns(2, gap="large"), tuned_views(tuned), ("gains", "costs"), strict=True
        ):
            with column:
                views.show(view, key)
        st.space("xsmall")
    text.say(
        f"{tuned.tried:,} settings were tried on {tuned.halves[0]:,} users; every figure here is for the other "
        f"{tuned.halves[1]:,}. {conditions(engine, settings)}",
        "small",
    )

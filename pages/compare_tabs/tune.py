"""The best setting within a budget of accuracy."""

import streamlit as st

from core.caching import memoized
from core.evaluation.metrics import METRICS
from core.evidence.assessment import BUDGET
from core.evidence.conditions import conditions
from core.evidence.sweep import untuned
from core.evidence.tuning import Tuned, tune
from core.figures.evidence.marks import size
from core.figures.evidence.tuned import costs_view, gains_view

from ..ui import controls, navigation, text, views
from ..ui.state import PageState
from . import shared

PERCENTAGES = ("0.5", "1", "2", "3", "5", "10", "20")
_remembered_tune = memoized(16)(tune)


def show(state: PageState) -> None:
    engine = state.engine
    protocol, (left, right) = shared.protocol_row(state, free=2)
    percent = state.params.get("budget", "")
    if percent not in PERCENTAGES:
        percent = f"{100 * BUDGET:g}"
    with left:
        controls.pick(
            state,
            "budget",
            "Lose at most",
            PERCENTAGES,
            percent,
            format_func="{}% of NDCG".format,
            help="How much of the backbone's accuracy you can afford to give up.",
        )
    with right:
        goal = shared.pick_metric(state, "goal", "And improve", "discoveries", METRICS)
    plain = untuned(engine, state.settings)
    with st.spinner("Trying every setting on half of the users"):
        tuned = _remembered_tune(engine, plain, goal, float(percent) / 100, protocol=protocol)
    shared.show_caveat(state, protocol)
    text.say(tuned.words(), "takeaway")
    if tuned.settings.rule != "base":
        _details(state, tuned, percent)
    text.say(
        f"{tuned.tried:,} settings were tried on {tuned.tuned_on:,} users; every figure here is "
        f"for the other {tuned.reported_on:,}. {conditions(engine, plain, protocol)}",
        "small",
    )


def _details(state: PageState, tuned: Tuned, percent: str) -> None:
    assessment = tuned.assessment
    figures, action = st.columns([3.4, 1], vertical_alignment="center")
    with figures:
        names = dict.fromkeys([tuned.goal, "ndcg"])
        changes = [(size(assessment.differences[name]), METRICS[name].title) for name in names]
        answer = (assessment.verdict.answer.capitalize(), f"Is the loss within {percent}%?")
        text.facts([*changes, answer])
    with action:
        if shared.in_use(state, tuned.settings):
            navigation.link(state, "share", "In use. Get its report", budget=percent)
        else:
            st.button(
                "Use this setting",
                type="primary",
                width="stretch",
                on_click=shared.adopt,
                args=(state, tuned.settings),
            )
    st.space("xsmall")
    gains, costs = st.columns(2, gap="large")
    with gains:
        views.show(gains_view(tuned), "gains")
    with costs:
        views.show(costs_view(tuned), "costs")
    st.space("xsmall")

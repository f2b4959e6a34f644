"""The size of a live test, from what only the analyst knows."""

import streamlit as st

from core.errors import validated
from core.evidence.experiment.plan import Assumptions, plan_test
from core.figures.evidence.experiment import plan_view

from ..ui import controls, text, views
from ..ui.state import PageState

QUESTIONS = {
    "base_rate": ("Base rate, %", "The share of users who reach your online goal today.", "5"),
    "change": ("Smallest gain that matters, %", "Relative: 10 takes 5% to 5.5%.", "10"),
    "daily_users": ("New users a day", "Those who enter the test, in both arms.", "2000"),
    "guard_rate": ("Guard's base rate, %", "Of the metric that must not fall.", "The same"),
}
"""By the address's parameter: a label, its help, and an example."""


def show(state: PageState) -> None:
    *places, last = st.columns(len(QUESTIONS) + 1, vertical_alignment="bottom")
    for place, name in zip(places, QUESTIONS, strict=True):
        with place:
            _ask(state, name)
    with last:
        controls.budget(state)

    given = {name: state.params[name] for name in QUESTIONS if name in state.params}
    if not {"base_rate", "change", "daily_users"} <= given.keys():
        text.notice(
            "Offline logs cannot tell these three figures. Give them, and the plan appears here."
        )
        return
    assumed = validated(Assumptions, given)
    views.show(plan_view(plan_test(assumed, state.aim.budget), assumed, state.aim.budget), "plan")


def _ask(state: PageState, name: str) -> None:
    label, hint, example = QUESTIONS[name]

    def answer(typed: str) -> None:
        state.set(**{name: typed.strip().removesuffix("%") or None})

    shown = state.params.get(name, "")
    controls.bound(
        st.text_input, f"ask_{name}", shown, answer, label, help=hint, placeholder=example
    )

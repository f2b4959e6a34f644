"""The report on the present setting, and saved scenarios."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import WundtError
from core.evidence.assessment import BUDGET
from core.figures.curve import CurvePicture
from core.figures.effects import effects_view
from core.figures.lists import ListPicture
from core.report.document import report_html, setting_facts
from core.report.verdict import advise
from core.report.views import duel_view, verdict_view
from core.scenarios import LONGEST_NAME, Scenario, Scenarios

from .comparing.tuning import PERCENTAGES
from .ui import controls, navigation, shell, text, views
from .ui.server import writable
from .ui.state import PageState


def show(state: PageState) -> None:
    text.heading(
        "Share",
        "Keep this view, or hand over its case. The address bar always links to what you see.",
    )
    text.say(_line(state.user_id, setting_facts(state.requested)), "small")
    st.subheader("Report", anchor=False)
    with shell.explaining(state):
        _report(state)
    st.subheader("Scenarios", anchor=False)
    _scenarios(state)


def _report(state: PageState) -> None:
    engine, settings = state.engine, state.requested
    verdict, options = st.columns([3.3, 1.1], gap="medium")
    with options:
        percent = (
            asked if (asked := state.params.get("budget")) in PERCENTAGES else f"{100 * BUDGET:g}"
        )
        controls.pick(
            state,
            "budget",
            "Accuracy that may be lost",
            PERCENTAGES,
            percent,
            format_func="{}%".format,
        )
    budget = float(percent) / 100
    with verdict:
        views.show(verdict_view(advise(engine, settings, budget)), "verdict")
    named = options.checkbox(
        "Include user ids", help="Otherwise the three example users are called A, B and C."
    )
    options.download_button(
        "Download the report",
        lambda: report_html(engine, settings, budget, named),
        "wundt-report.html",
        "text/html",
        type="primary",
        width="stretch",
        on_click="ignore",
        icon=":material/download:",
    )


def _scenarios(state: PageState) -> None:
    shelf = Scenarios(state.engine.built.store)
    if writable():
        _saver(state, shelf)
    else:
        text.notice(
            "This server is read-only, so scenarios can be opened but not saved. Copy the address instead."
        )
    found, faults = shelf.read()
    for fault in faults:
        text.notice(fault, "warning")
    if not found:
        text.say("Nothing is saved yet. Save two scenarios to see them side by side.", "small")
        return
    by_name = {scenario.name: scenario for scenario in found}
    names, sides = list(by_name), ("left", "right")[: len(by_name)]
    defaults = names[: len(sides)][::-1]
    shown = [
        by_name.get(state.params.get(side, ""), by_name[name])
        for side, name in zip(sides, defaults, strict=True)
    ]
    if len(shown) == 2:
        with suppress(WundtError):  # Each side says what is wrong with it.
            views.show(
                duel_view(state.engine, *(each.resolve(state.engine)[1] for each in shown)), "duel"
            )
    for column, side, scenario in zip(st.columns(2, gap="large"), sides, shown, strict=False):
        with column:
            row = st.container(horizontal=True, vertical_alignment="bottom")
            with row:
                controls.pick(state, side, f"On the {side}", names, scenario.name)
                opener = st.container(width="content")
                if writable():
                    with st.popover("Delete", key=f"delete_{side}"):
                        st.button(
                            "Yes, delete it",
                            key=f"sure_{side}",
                            on_click=shelf.delete,
                            args=(scenario.name,),
                        )
            with shell.explaining(state):
                _scenario(state, scenario, side, opener)


def _saver(state: PageState, shelf: Scenarios) -> None:
    with st.form("save", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Save this user and these dials as", max_chars=LONGEST_NAME, width=420)
        submitted = st.form_submit_button("Save")
    if submitted:
        try:
            text.notice(f"Saved “{shelf.save(name, state.user_id, state.requested).name}”.")
        except WundtError as error:
            text.notice(str(error), "error")


def _scenario(state: PageState, scenario: Scenario, side: str, opener: DeltaGenerator) -> None:
    engine = state.engine
    user, settings = scenario.resolve(engine)
    if opener.button("Reopen", key=f"open_{side}"):
        navigation.go(state, "rerank", user=scenario.user, **settings.model_dump())
    text.say(_line(scenario.user, setting_facts(settings)), "small")
    person = engine.user(user)
    if not engine.curiosity.surprise.fault:
        curve = CurvePicture(person, settings, f"User {scenario.user}", height=300).draw(settings)
        views.show(replace(curve, note=""), f"{side}_curve")
    listing, everyone = st.columns([3, 2], gap="medium")
    with listing:
        views.show(ListPicture(person, settings).brief(settings), f"{side}_top")
    with everyone:
        views.show(effects_view(engine, settings), f"{side}_effects")


def _line(user_id: str, facts: dict[str, str]) -> str:
    return " · ".join(
        [f"User {user_id}", *(f"{title.split(' · ')[0]} {value}" for title, value in facts.items())]
    )

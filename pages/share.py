"""The report on the present setting, and saved scenarios."""

from dataclasses import replace
from urllib.parse import urljoin

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.engine import Engine
from core.errors import WundtError
from core.evidence.verdict import verdict
from core.figures.curve import CurvePicture
from core.figures.effects import effects_view
from core.figures.evidence.verdict import verdict_view
from core.figures.lists import ListPicture
from core.report.document import LOCAL_DASHBOARD, report_html
from core.report.views import duel_view, setting_facts
from core.scenarios import LONGEST_NAME, Scenario, Scenarios
from core.settings import Settings

from .ui import controls, examples, navigation, shell, text, views
from .ui.server import writable
from .ui.state import PageState


def show(state: PageState) -> None:
    text.heading(
        "Share",
        "Keep this view, or hand over its case. The address bar always links to what you see.",
    )
    _describe(state.engine, state.user_id, state.requested)
    st.subheader("Report", anchor=False)
    with shell.explaining(state):
        _report(state)
    st.subheader("Scenarios", anchor=False)
    _scenarios(state)


def _describe(engine: Engine, user_id: str, settings: Settings) -> None:
    facts = [f"{fact.short_title} {fact.value}" for fact in setting_facts(engine, settings)]
    text.say(" · ".join([f"User {user_id}", *facts]), "small")


def _report(state: PageState) -> None:
    engine = state.engine
    settings = state.requested
    aim = state.aim
    answer, options = st.columns([3, 1.3], gap="medium")
    with options:
        controls.goal(state)
        controls.budget(state)
    with answer:
        with st.spinner("Judging this setting"):
            found = verdict(engine, settings, aim)
        views.show(verdict_view(found), "verdict")
        examples.chooser(state)
    users = examples.chosen(state)
    dashboard = urljoin(st.context.url or LOCAL_DASHBOARD, ".")
    with options:
        user_ids = st.checkbox(
            "Include user ids", help="Otherwise the example users are called A, B and C."
        )
        st.download_button(
            "Download the report",
            lambda: report_html(engine, settings, aim, user_ids, users, dashboard),
            "wundt-report.html",
            "text/html",
            type="primary",
            width="stretch",
            on_click="ignore",
            icon=":material/download:",
        )


def _scenarios(state: PageState) -> None:
    shelf = Scenarios(state.engine.store)
    if writable():
        _save_form(state, shelf)
    else:
        text.notice(
            "This server is read-only, so scenarios can be opened but not saved. "
            "Copy the address instead."
        )
    scenarios, faults = shelf.read()
    for fault in faults:
        text.notice(fault, "warning")
    if not scenarios:
        text.say("Nothing is saved yet. Save two scenarios to see them side by side.", "small")
        return

    names = [scenario.name for scenario in scenarios]
    shown = _by_side(state, scenarios)
    if len(shown) == 2:
        _duel(state, shown["left"], shown["right"])
    for column, (side, scenario) in zip(st.columns(2, gap="large"), shown.items(), strict=False):
        with column:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                controls.pick(state, side, f"On the {side}", names, scenario.name)
                reopen_place = st.container(width="content")
                if writable():
                    _delete_button(shelf, scenario, side)
            with shell.explaining(state):
                _scenario(state, scenario, side, reopen_place)


def _save_form(state: PageState, shelf: Scenarios) -> None:
    with st.form("save", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Save this user and these dials as", max_chars=LONGEST_NAME, width=420)
        submitted = st.form_submit_button("Save")
    if submitted:
        try:
            saved = shelf.save(name, state.user_id, state.choices, state.aim)
        except WundtError as error:
            text.notice(str(error), "error")
        else:
            text.notice(f"Saved “{saved.name}”.")


def _by_side(state: PageState, newest_first: list[Scenario]) -> dict[str, Scenario]:
    """Those that the address names, or else the two newest, with the newer on the right."""
    by_name = {scenario.name: scenario for scenario in newest_first}
    defaults = reversed(newest_first[:2])
    return {
        side: by_name.get(state.params.get(side, ""), default)
        for side, default in zip(("left", "right"), defaults, strict=False)
    }


def _duel(state: PageState, left: Scenario, right: Scenario) -> None:
    engine = state.engine
    try:
        _, left_choices = left.resolve(engine)
        _, right_choices = right.resolve(engine)
        duel = duel_view(engine, left_choices.settings, right_choices.settings, state.aim.goal)
    except WundtError:
        return  # The scenario's own side says what is wrong with it.
    views.show(duel, "duel")


def _delete_button(shelf: Scenarios, scenario: Scenario, side: str) -> None:
    # The keys name the scenario, so that a second click cannot fall on the one that moves up.
    key = f"{side}_{scenario.saved.timestamp()}_{scenario.name}"
    with st.popover("Delete", key=f"delete_{key}"):
        text.say(f"Delete “{scenario.name}”?")
        st.button("Yes, delete it", key=f"sure_{key}", on_click=shelf.delete, args=(scenario.name,))


def _scenario(
    state: PageState, scenario: Scenario, side: str, reopen_place: DeltaGenerator
) -> None:
    engine = state.engine
    user, choices = scenario.resolve(engine)
    settings = choices.settings
    aim = scenario.aim
    if reopen_place.button("Reopen", key=f"open_{side}"):
        # Not `navigation.go`, which would carry along dials that the scenario never turned.
        address = {"dataset": state.dataset, "user": scenario.user, **scenario.parameters}
        navigation.open_screen("rerank", address | aim.parameters() | state.picks)
    _describe(engine, scenario.user, settings)
    text.say(f"Goal: {aim.goal.title} · Budget {aim.percent}%", "small")

    person = engine.user(user)
    if not engine.curiosity.surprise.fault:
        curve = CurvePicture(person, settings, f"User {scenario.user}", height=300).draw(settings)
        views.show(replace(curve, note=""), f"{side}_curve")
    listing, everyone = st.columns([3, 2], gap="medium")
    with listing:
        views.show(ListPicture(person, settings).brief(settings), f"{side}_top")
    with everyone:
        views.show(effects_view(engine, settings, aim), f"{side}_effects")

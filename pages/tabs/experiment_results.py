"""What a live test's logs say."""

from pathlib import Path

import pyarrow as pa
import streamlit as st

from core.data.reading import Ambiguous, ReadOptions, Sources, read, read_arms
from core.data.tables import Tables
from core.evidence.experiment.outcome import CONTROL_NAMES, Design, read_test
from core.figures.evidence.experiment import changes_view, results_view

from ..datasets.uploads import Uploads, uploader
from ..ui import controls, shell, text, views
from ..ui.server import writable
from ..ui.state import PageState


def show(state: PageState) -> None:
    if not writable():
        text.notice("This server is read-only, so nothing can be uploaded. Use `wundt read-test`.")
        return
    left, right = st.columns(2)
    with left:
        files = uploader("Interactions during the test", "log")
    with right:
        files |= uploader("Every assigned user, and their arm", "arms")
    if len(files) < 2:
        text.say(
            "List the users who did nothing too: driving people away must not look like a gain.",
            "small",
        )
        return
    uploads = Uploads(files)
    options_key = f"test_options_{uploads.key}"
    options = st.session_state.get(options_key, ReadOptions())
    try:
        logged, arms = uploads.read(_read_both, options)
    except Ambiguous as doubt:
        text.notice(doubt.finding, "warning")
        labels = [choice.label for choice in doubt.choices]
        if answer := st.selectbox("Read it this way", labels, index=None):
            st.session_state[options_key] = doubt.choices[labels.index(answer)].applied_to(options)
            st.rerun()
        return

    design = _design(state, sorted(arms["arm"].unique().to_pylist()))
    if design and shell.ready(state, *state.engine.stages_for(state.requested)):
        log = logged.interactions
        outcome = read_test(state.engine, state.requested, log, arms, design, state.aim)
        views.show(changes_view(outcome), "test_changes")
        views.show(results_view(outcome), "test_results")
        text.say(" ".join([*logged.usage, *logged.notes]), "small")


def _read_both(paths: dict[str, Path], options: ReadOptions) -> tuple[Tables, pa.Table]:
    logged = read(Sources(interactions=paths["log"]), options)
    return logged, read_arms(paths["arms"], options.users)


def _design(state: PageState, names: list[str]) -> Design | None:
    """None until the analyst has said which arm is the control, unless its name does."""
    first, second, third, fourth, fifth = st.columns(5, vertical_alignment="bottom")
    usual = (place for place, name in enumerate(names) if name.lower() in CONTROL_NAMES)
    control = first.selectbox("Control", names, index=next(usual, None))
    treatment = second.selectbox("Treatment", [name for name in names if name != control])
    treated = third.number_input("Planned for treatment, %", 1, 99, 50)
    with fourth:
        controls.goal(state)
    with fifth:
        controls.budget(state)
    return None if control is None else Design(control, treatment, treated / 100)

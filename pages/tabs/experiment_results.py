"""What a live test's logs say."""

import streamlit as st

from core.data.reading import Ambiguous
from core.evidence.experiment.outcome import CONTROL_NAMES, Design, read_test
from core.figures.evidence.experiment import changes_view, results_view
from core.intake import read_test_files

from ..datasets import columns
from ..datasets.draft import Draft
from ..ui import controls, shell, text, views
from ..ui.server import writable
from ..ui.state import PageState


def show(state: PageState) -> None:
    if not writable():
        text.notice("This server is read-only, so nothing can be uploaded. Use `wundt read-test`.")
        return
    draft = Draft.of_tab("experiment")
    left, right = st.columns(2)
    with left:
        draft.upload_box("Interactions during the test", "log")
    with right:
        draft.upload_box("Every assigned user, and their arm", "arms")
    files = draft.spool.files
    if len(files) < 2:
        text.say(
            "List the users who did nothing too: driving people away must not look like a gain.",
            "small",
        )
        return
    options = draft.corrections.options
    columns.show_choices(draft.corrections, options)
    try:
        logged, arms = draft.result(read_test_files, files["log"], files["arms"], options)
    except Ambiguous as doubt:
        columns.ask(draft.corrections, doubt)
        return

    design = _design(state, sorted(arms["arm"].unique().to_pylist()))
    if design and shell.ready(state, *state.engine.stages_for(state.requested)):
        log = logged.interactions
        outcome = read_test(state.engine, state.requested, log, arms, design, state.aim)
        views.show(changes_view(outcome), "test_changes")
        views.show(results_view(outcome), "test_results")
        text.say(" ".join([*logged.usage, *logged.notes]), "small")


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

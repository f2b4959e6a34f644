"""The open dataset: its facts, its build and its models. It can be renamed or deleted here."""

from functools import partial

import streamlit as st

from core.data import sample
from core.engine import Engine, released
from core.errors import Damaged, WundtError
from core.pipeline import background
from core.pipeline.manifest import digest
from core.pipeline.stages import CURIOSITY, DATASET
from core.pipeline.store import Store

from .. import home
from ..ui import navigation, progress, text
from ..ui.engines import default_dataset
from ..ui.server import writable
from ..ui.state import PageState
from . import actions, model_choice, model_table


def show(state: PageState) -> None:
    try:
        engine = state.engine
    except WundtError as error:
        text.notice(str(error), "error")
        text.say(
            "Choose another dataset in the sidebar, or add your own data in the next tab.", "small"
        )
        if isinstance(error, Damaged) and writable():
            _delete_button(state, Store.named(state.dataset))
        return
    _top_row(state)
    _build_state(engine)

    curves = engine.status(CURIOSITY)
    if curves.pending:
        state.awaited = CURIOSITY
    elif curves.stopped:
        text.notice(curves.note, "error")
    else:
        _facts(engine)
    if engine.status(DATASET).state == "failed":
        return

    st.subheader("Models", anchor=False)
    model_table.show(state)
    if not writable():
        text.notice(actions.READ_ONLY)
    elif engine.is_built(DATASET):
        st.subheader("Add models", anchor=False)
        model_choice.add_more(engine)


def _top_row(state: PageState) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(key="first_curve", width="content"):
            navigation.link(state, "curiosity", "See a user's curve")
        st.space("stretch")
        if writable():
            _undo_button(state, state.engine)
            _rename_button(state, state.engine.store)
            _delete_button(state, state.engine.store)


def _build_state(engine: Engine) -> None:
    """Shown for as long as the build is unfinished."""
    statuses = [engine.status(stage) for stage in engine.stages]
    pending = any(status.pending for status in statuses)
    failed = any(status.state == "failed" for status in statuses)
    if not pending and not failed:
        return
    with st.container(
        border=True, horizontal=True, vertical_alignment="center", gap="medium", key="build_state"
    ):
        if not pending:
            text.say("Part of the build failed; see below.")
            actions.button("Try again", "resume", engine.resume_building)
        elif obstacle := engine.keep_building():
            text.say(f"{obstacle} What it finished is kept.")
            actions.button("Resume", "resume", engine.resume_building)
        else:
            with st.container(gap="xxsmall"):
                progress.follow(engine, seconds=0.5)
            actions.button("Cancel the build", "cancel", partial(background.cancel, engine.store))
    actions.outcome("cancel", "resume")


def _facts(engine: Engine) -> None:
    dataset = engine.dataset
    text.facts(home.facts_of(engine))
    lines = []
    if sources := engine.manifest.sources:
        lines.append(f"Read from {', '.join(sources)}.")
    lines.append(f"Split: {dataset.facts.split}, which is {len(dataset.test.items):,} rows.")
    if dataset.segments:
        lines.append(f"Segments: {', '.join(dataset.segments)}.")
    text.bullets([*lines, *dataset.facts.notes])
    if fault := engine.curiosity.surprise.fault:
        text.notice(fault, "warning")


def _undo_button(state: PageState, engine: Engine) -> None:
    store = engine.store
    previous = engine.manifest.previous
    if previous is None:
        return

    def undo() -> None:
        with released(store):
            store.undo_replacement()
        state.open_dataset(store.name)

    # The key holds the data, so that a second click cannot undo the first.
    key = f"undo_{digest(previous.tables)}"
    with st.popover("Undo the replacement", icon=":material/undo:", key=f"ask_{key}"):
        read_from = f", read from {', '.join(previous.sources)}" if previous.sources else ""
        text.say(f"Go back to the previous data{read_from}?")
        text.say("The models are trained again. The present data is kept in its turn.", "small")
        actions.button("Yes, go back", key, undo, type="primary")
        actions.outcome(key)


def _rename_button(state: PageState, store: Store) -> None:
    def rename() -> None:
        with released(store):
            renamed = store.rename(name.strip())
        state.open_dataset(renamed.name)

    with st.popover("Rename", icon=":material/edit:", key=f"ask_rename_{store.name}"):
        name = st.text_input("New name", store.name, max_chars=64, key=f"new_name_{store.name}")
        actions.button("Save the name", "rename", rename)
        actions.outcome("rename")


def _delete_button(state: PageState, store: Store) -> None:
    def delete() -> None:
        with released(store):
            store.delete()
        state.open_dataset(default_dataset())

    # The key holds the name, so that a second click cannot fall on whichever dataset opens next.
    key = f"delete_{store.name}"
    with st.popover("Delete", icon=":material/delete:", key=f"ask_{key}"):
        text.say(
            f"Delete “{store.name}”, with its scenarios and own models? This cannot be undone."
        )
        if store.name == sample.NAME:
            text.say("A fresh sample is made whenever it is next opened.", "small")
        actions.button("Yes, delete it", key, delete, type="primary")
        actions.outcome(key)

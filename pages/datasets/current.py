"""The dataset that is open: its facts, its build and its models. It can be renamed or deleted here."""

from functools import partial

import streamlit as st

from core.data import sample
from core.errors import WundtError
from core.pipeline import background
from core.pipeline.built import Built
from core.pipeline.store import Store

from .. import home
from ..ui import navigation, progress, text
from ..ui.engines import default_dataset
from ..ui.server import writable
from ..ui.state import PageState
from . import actions, models


def show(state: PageState) -> None:
    try:
        built = state.engine.built
    except WundtError as error:
        text.notice(str(error), "error")
        text.say(
            "Choose another dataset in the sidebar, or add your own data in the next tab.", "small"
        )
        return
    _build(state, built)
    try:
        _facts(state, built)
    except WundtError as error:
        if built.status("curiosity").pending:
            state.awaited = "curiosity"
        else:
            text.notice(str(error), "error")
    if built.status("dataset").state == "failed":
        return
    st.subheader("Models", anchor=False)
    models.table(state, built)
    if not writable():
        text.notice(actions.READ_ONLY)
        return
    if built.has("dataset"):
        st.subheader("Add models", anchor=False)
        models.add_more(built)


def _build(state: PageState, built: Built) -> None:
    """The way on to the first curve, and the build for as long as it is unfinished."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(key="first_curve", width="content"):
            navigation.link(state, "curiosity", "See a user's curve")
        st.space("stretch")
        if writable():
            _housekeeping(state, built.store)
    states = {built.status(name).state for name in built.stages}
    pending = bool(states & {"running", "waiting"})
    if not pending and "failed" not in states:
        return
    with st.container(
        border=True, horizontal=True, vertical_alignment="center", gap="medium", key="build_state"
    ):
        if pending and not (stopped := background.keep_building(built)):
            with st.container(gap="xxsmall"):
                progress.follow(built, seconds=0.5)
            actions.button("Cancel the build", "cancel", partial(background.cancel, built.store))
        else:
            text.say(
                f"{stopped} What it finished is kept."
                if pending
                else "Part of the build failed; see below."
            )
            actions.button(
                "Resume" if pending else "Try again", "resume", partial(background.resume, built)
            )
    actions.outcome("cancel", "resume")


def _facts(state: PageState, built: Built) -> None:
    dataset, sources = built.dataset, built.manifest.sources
    text.facts(home.facts_of(state.engine))
    lines = [f"Read from {', '.join(sources)}."] if sources else []
    lines.append(f"Split: {dataset.facts.split}, which is {len(dataset.test.items):,} rows.")
    if dataset.segments:
        lines.append(f"Segments: {', '.join(dataset.segments)}.")
    text.bullets([*lines, *dataset.facts.notes])
    if fault := built.curiosity.surprise.fault:
        text.notice(fault, "warning")


def _housekeeping(state: PageState, store: Store) -> None:
    def rename() -> None:
        background.halt(store)
        state.open_dataset(store.rename(name.strip()).name)

    def delete() -> None:
        background.halt(store)
        store.delete()
        state.open_dataset(default_dataset())

    with st.popover("Rename", icon=":material/edit:", key=f"ask_rename_{store.name}"):
        name = st.text_input("New name", store.name, 64, f"new_name_{store.name}")
        actions.button("Save the name", "rename", rename)
        actions.outcome("rename")
    with st.popover("Delete", icon=":material/delete:", key=f"ask_delete_{store.name}"):
        text.say(
            f"Delete “{store.name}”, with its scenarios and own models? This cannot be undone."
        )
        if store.name == sample.NAME:
            text.say("A fresh sample is made whenever it is next opened.", "small")
        # The key holds the name, so that a second click cannot fall on whichever dataset opens next.
        actions.button("Yes, delete it", f"delete_{store.name}", delete, type="primary")
        actions.outcome(f"delete_{store.name}")

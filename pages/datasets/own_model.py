"""The analyst's own model: training rows out, scores or vectors in."""

from dataclasses import replace

import streamlit as st

from core import exports
from core.data.dataset import Dataset
from core.data.reading import Ambiguous
from core.data.writing import csv_bytes
from core.engine import Engine
from core.intake import ModelFile, OwnKind
from core.pipeline import imports
from core.pipeline.runs import ModelKind
from core.pipeline.stages import DATASET

from ..ui import shell, text
from ..ui.server import writable
from ..ui.state import PageState
from . import actions, columns, trained_on
from .draft import Draft

SELECTOR_OF: dict[OwnKind, ModelKind] = {"scores": "backbone", "vectors": "embedder"}


def show(state: PageState) -> None:
    if not shell.ready(state, DATASET):
        return
    engine = state.engine
    st.subheader("1. Train on the same rows", anchor=False)
    _training_rows(engine.dataset)

    st.subheader("2. Bring back its scores or its vectors", anchor=False)
    if not writable():
        text.notice(actions.READ_ONLY)
        return
    left, right = st.columns(2)
    with left:
        pool = engine.manifest.plan.pool
        hint = f"User, item, and score or rank: the top {pool} or more for each user."
        Draft.of_tab("scores").upload_box("Scores", "scores", hint)
    with right:
        hint = "An item and its vector to a row. Closures and the map can then use your space."
        Draft.of_tab("vectors").upload_box("Item vectors", "vectors", hint)

    for kind in SELECTOR_OF:
        draft = Draft.of_tab(kind)
        with st.container():
            if draft.spool.files:
                with shell.explaining(state):
                    _offer(state, kind, draft)
            draft.discard_button()
            actions.outcome(_button_key(engine, kind))


def _training_rows(dataset: Dataset) -> None:
    text.say(
        "For a fair comparison, train your model on these rows. "
        "The held-out ones are not among them.",
        "small",
    )
    st.download_button(
        f"Download {len(dataset.train.items):,} training rows",
        lambda: csv_bytes(exports.interactions(dataset, dataset.train)),
        file_name="wundt-train.csv",
        mime="text/csv",
        on_click="ignore",
        icon=":material/download:",
    )


def _offer(state: PageState, kind: OwnKind, draft: Draft) -> None:
    engine = state.engine
    selector = SELECTOR_OF[kind]
    file = _check_columns(engine, kind, draft)
    if file is None:
        return

    suggested = imports.name_after(file.path.name)
    name = draft.form.ask(
        st.text_input, "name", suggested, "Name of the model", max_chars=64, width=320
    ).strip()
    answer = trained_on.ask(engine, selector, draft.form)
    may_take_name = name not in getattr(engine.manifest, kind) or draft.form.ask(
        st.checkbox,
        f"replace_{engine.name}_{name}",
        False,
        "Replace the earlier import of that name",
    )

    def import_and_choose() -> list[str]:
        assert answer  # The button is disabled without one.
        with st.spinner("Storing…"), draft.storing:
            notes = draft.spool.run(file.keep, engine.store, engine.manifest, name, *answer)
            draft.discard()
        state.engine.resume_building()
        state.set(**{selector: name})
        return [f"Imported “{name}”. It is now the {selector} on every page.", *notes]

    ready = may_take_name and answer is not None
    key = _button_key(engine, kind)
    actions.button(f"Import the {kind}", key, import_and_choose, type="primary", disabled=not ready)


def _check_columns(engine: Engine, kind: OwnKind, draft: Draft) -> ModelFile | None:
    """Shows what of the file does not match the dataset. None while a question is open."""
    spool = draft.spool
    asked = ModelFile(spool.folder, spool.files[kind], kind, draft.corrections.options)
    try:
        options = columns.show(
            draft.corrections, [kind], lambda: draft.result(ModelFile.previews, asked)
        )
        file = replace(asked, options=options)
        text.bullets(draft.result(ModelFile.notes, file, engine.store, engine.manifest))
    except Ambiguous as doubt:
        columns.ask(draft.corrections, doubt)
        return None
    return file


def _button_key(engine: Engine, kind: OwnKind) -> str:
    return f"import_{kind}_{engine.name}"

"""The analyst's own model: training rows out, scores or vectors in."""

from collections.abc import Callable, Collection
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal

import pyarrow as pa
import streamlit as st

from core import exports, own_models
from core.data.dataset import Dataset
from core.data.reading import (
    Ambiguous,
    Preview,
    ReadOptions,
    preview_table,
    read_scores,
    read_vectors,
)
from core.data.writing import csv_bytes
from core.engine import Engine
from core.pipeline import imports
from core.pipeline.manifest import TrainedOn
from core.pipeline.runs import ModelKind
from core.pipeline.stages import DATASET
from core.scores.imported import match_scores, match_vectors

from ..ui import shell, text
from ..ui.server import writable
from ..ui.state import PageState
from . import actions, uploads
from .columns import Corrections
from .uploads import Uploads

OwnKind = Literal["scores", "vectors"]
SELECTOR_OF: dict[OwnKind, ModelKind] = {"scores": "backbone", "vectors": "embedder"}
TRAINED_ON: dict[TrainedOn, tuple[str, str]] = {
    "train": ("The training rows from here", "Judged on every held-out row."),
    "until": ("Everything up to a date", "Judged only on later held-out rows."),
    "content": ("Items' content alone", "Text, labels or pictures. Judged on every held-out row."),
    "unknown": ("I do not know", "Its lists can be explored, but get no accuracy figures."),
}
"""The label and caption of each answer."""
QUESTIONS = {
    "scores": "What was this model trained on?",
    "vectors": "What were these vectors trained on?",
}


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
        scores = _upload_box("Scores", "scores", hint)
    with right:
        hint = "An item and its vector to a row. Closures and the map can then use your space."
        vectors = _upload_box("Item vectors", "vectors", hint)

    if scores.files:
        with shell.explaining(state):
            _offer(state, "scores", scores)
    actions.outcome(_button_key(engine, "scores"))
    if vectors.files:
        with shell.explaining(state):
            _offer(state, "vectors", vectors)
    actions.outcome(_button_key(engine, "vectors"))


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


def _upload_box(label: str, kind: OwnKind, hint: str) -> Uploads:
    with st.container(gap="xsmall"):
        files = Uploads(uploads.uploader(label, kind))
        text.say(hint, "small")
    return files


def _offer(state: PageState, kind: OwnKind, files: Uploads) -> None:
    engine = state.engine
    table = _check_columns(engine, kind, files)
    if table is None:
        return
    name = _ask_name(files, kind)
    answer = _ask_trained_on(engine.dataset, kind, files.key)
    name_is_free = _may_take(name, getattr(engine.manifest, kind), files.key)

    def keep() -> list[str]:
        assert answer  # The button is disabled without one.
        add = own_models.add_scores if kind == "scores" else own_models.add_vectors
        return add(engine, name, table, *answer)

    _import_button(state, kind, files, name, keep, ready=name_is_free and answer is not None)


def _check_columns(engine: Engine, kind: OwnKind, files: Uploads) -> pa.Table | None:
    """The table as its columns are chosen. Shows what of it does not match the dataset."""
    corrections = Corrections(files)
    if kind == "scores":
        options = corrections.options(interactions=kind)
    else:
        options = corrections.options(items=kind)

    def look(paths: dict[str, Path], options: ReadOptions) -> Preview:
        return preview_table(paths[kind], kind, options)

    def read(paths: dict[str, Path], options: ReadOptions) -> pa.Table:
        reader = read_scores if kind == "scores" else read_vectors
        return reader(paths[kind], options)

    def mismatches() -> list[str]:
        match = match_scores if kind == "scores" else match_vectors
        _, notes = match(table, engine.dataset)
        return notes

    try:
        corrections.show([kind], lambda: {kind: files.read(look, options)})
        table = files.read(read, options)
    except Ambiguous as doubt:
        corrections.ask(doubt)
        return None
    key = (options.model_dump_json(), engine.stages[DATASET].key)
    text.bullets([f"{len(table):,} rows were read.", *files.remember("match", key, mismatches)])
    return table


def _ask_name(files: Uploads, kind: OwnKind) -> str:
    suggested = imports.name_after(uploads.safe_name(files.files[kind].name))
    name = st.text_input(
        "Name of the model", suggested, max_chars=64, key=f"name_{files.key}", width=320
    )
    return name.strip()


def _ask_trained_on(
    dataset: Dataset, kind: OwnKind, key: str
) -> tuple[TrainedOn, date | None] | None:
    """No answer is chosen at first: a production model has usually seen the held-out rows."""
    span = dataset.facts.time_range
    offered = list(TRAINED_ON)
    if not span:
        offered.remove("until")
    if kind == "scores":
        offered.remove("content")
    answer = st.radio(
        QUESTIONS[kind],
        offered,
        index=None,
        format_func=lambda name: TRAINED_ON[name][0],
        key=f"trained_{key}",
        captions=[TRAINED_ON[name][1] for name in offered],
        horizontal=True,
    )
    if answer is None:
        return None
    if answer != "until" or not span:
        return answer, None
    first, last = (datetime.fromtimestamp(moment / 1e6, UTC).date() for moment in span)
    day = st.date_input(
        "Its last day of data (UTC)",
        value=None,
        min_value=first,
        max_value=last,
        key=f"until_{key}",
        format="YYYY-MM-DD",
        width=320,
    )
    return (answer, day) if day else None


def _may_take(name: str, imported: Collection[str], key: str) -> bool:
    if name not in imported:
        return True
    return st.checkbox("Replace the earlier import of that name", key=f"replace_{name}_{key}")


def _import_button(
    state: PageState,
    kind: OwnKind,
    files: Uploads,
    name: str,
    keep: Callable[[], list[str]],
    ready: bool,
) -> None:
    """`keep` stores the import, and returns notes on it."""
    selector = SELECTOR_OF[kind]

    def import_and_choose() -> list[str]:
        notes = keep()
        state.engine.resume_building()
        files.clear()
        state.set(**{selector: name})
        return [f"Imported “{name}”. It is now the {selector} on every page.", *notes]

    key = _button_key(state.engine, kind)
    actions.button(f"Import the {kind}", key, import_and_choose, type="primary", disabled=not ready)


def _button_key(engine: Engine, kind: OwnKind) -> str:
    return f"import_{kind}_{engine.name}"

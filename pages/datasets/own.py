"""The analyst's own model: training rows out, scores or vectors in."""

from collections.abc import Collection
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa
import streamlit as st

from core import exports
from core.data.reading import Preview, ReadOptions, preview_table, read_scores, read_vectors
from core.data.writing import csv_bytes
from core.pipeline import background, imports, own_models
from core.pipeline.built import Built
from core.scores.imported import match_scores, match_vectors

from ..ui import shell, text
from ..ui.server import writable
from ..ui.state import PageState
from . import actions, uploads
from .columns import Choices
from .uploads import Uploads

Own = Literal["scores", "vectors"]
TRAININGS = {
    "train": ("The training rows from here", "Judged on every held-out row."),
    "until": ("Everything up to a date", "Judged only on later held-out rows."),
    "unknown": ("I do not know", "Its lists can be explored, but get no accuracy figures."),
}


def show(state: PageState) -> None:
    built = state.engine.built
    dataset = built.dataset
    st.subheader("1. Train on the same rows", anchor=False)
    text.say(
        "For a fair comparison, train your model on these rows. The held-out ones are not among them.",
        "small",
    )
    st.download_button(
        f"Download {len(dataset.train.items):,} training rows",
        lambda: csv_bytes(exports.interactions(dataset, dataset.train)),
        "wundt-train.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )
    st.subheader("2. Bring back its scores or its vectors", anchor=False)
    if not writable():
        text.notice(actions.READ_ONLY)
        return
    boxes: dict[Own, tuple[str, str]] = {
        "scores": (
            "Scores",
            f"User, item, and score or rank: the top {built.manifest.plan.pool} or more for each user.",
        ),
        "vectors": (
            "Item vectors",
            "An item and its vector to a row. Closures and the map can then use your space.",
        ),
    }
    found = {}
    for column, (kind, (label, hint)) in zip(st.columns(2), boxes.items(), strict=True):
        with column, st.container(gap="xsmall"):
            found[kind] = Uploads(uploads.uploader(label, kind))
            text.say(hint, "small")
    for kind, files in found.items():
        if files.files:
            with shell.explaining(state):
                _offer(state, built, kind, files)
        actions.outcome(f"import_{kind}_{built.store.name}")


def _offer(state: PageState, built: Built, kind: Own, files: Uploads) -> None:
    table, notes = _check(built, kind, files)
    text.bullets([f"{len(table):,} rows were read.", *notes])
    file, taken = files.files[kind], getattr(built.manifest, kind)
    suggested = imports.name_after(uploads.safe_name(file.name))
    name = st.text_input(
        "Name of the model", suggested, 64, f"name_{file.file_id}", width=320
    ).strip()
    training = _training(built, file.file_id) if kind == "scores" else ()
    agreed = _may_take(name, taken, file.file_id)

    def keep() -> list[str]:
        if training:
            report = own_models.add_scores(built, name, table, *training)
            report.append(own_models.standing(built.store.manifest(), name))
        else:
            report = own_models.add_vectors(built, name, table)
        background.resume(built)
        files.clear()
        dial = "backbone" if training else "embedder"
        state.set(**{dial: name})
        return [f"Imported “{name}”. It is now the {dial} on every page.", *report]

    key, ready = f"import_{kind}_{built.store.name}", agreed and training is not None
    actions.button(f"Import the {kind}", key, keep, type="primary", disabled=not ready)


def _check(built: Built, kind: Own, files: Uploads) -> tuple[pa.Table, list[str]]:
    """The table as its columns are chosen, and what of it does not match the dataset."""
    choices = Choices(files)
    options = choices.options(**{"interactions" if kind == "scores" else "items": kind})
    load, match = (read_scores, match_scores) if kind == "scores" else (read_vectors, match_vectors)

    def look(paths: dict[str, Path], options: ReadOptions) -> Preview:
        return preview_table(paths[kind], kind, options)

    def read(paths: dict[str, Path], options: ReadOptions) -> pa.Table:
        return load(paths[kind], options)

    choices.show([kind], lambda: {kind: files.read(look, options)})
    table = files.read(read, options)
    key = options.model_dump_json(), built.stages["dataset"].key
    return table, files.remember("match", key, lambda: match(table, built.dataset)[1])


def _training(built: Built, key: str) -> tuple[Any, date | None] | None:
    """No answer is offered first: a production model has usually seen the held-out rows."""
    span = built.dataset.facts.time_range
    offered = [name for name in TRAININGS if span or name != "until"]
    answer = st.radio(
        "What was this model trained on?",
        offered,
        None,
        lambda name: TRAININGS[name][0],
        f"trained_{key}",
        captions=[TRAININGS[name][1] for name in offered],
        horizontal=True,
    )
    if answer != "until" or not span:
        return (answer, None) if answer else None
    first, last = (datetime.fromtimestamp(moment / 1e6, UTC).date() for moment in span)
    day = st.date_input(
        "Its last day of data (UTC)",
        None,
        first,
        last,
        f"until_{key}",
        format="YYYY-MM-DD",
        width=320,
    )
    return (answer, day) if day else None


def _may_take(name: str, taken: Collection[str], key: str) -> bool:
    return name not in taken or st.checkbox(
        "Replace the earlier import of that name", key=f"replace_{name}_{key}"
    )

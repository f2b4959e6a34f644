"""From uploaded files to a dataset that is being built."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.data import sample
from core.data.labels import label_matrix
from core.data.reading import (
    Ambiguous,
    Kind,
    Preview,
    ReadOptions,
    Sources,
    preview,
    read,
    summarise,
)
from core.data.split import Split
from core.data.tables import Tables
from core.engine import Engine
from core.errors import WundtError
from core.pipeline import background, imports, plans, replacement
from core.pipeline.store import Store, dataset_names

from ..ui import text
from ..ui.server import writable
from ..ui.state import PageState
from . import actions, model_choice, split_choice, uploads
from .columns import Corrections
from .uploads import Uploads

KINDS: tuple[Kind, ...] = ("interactions", "items", "users", "test")
BOXES = {
    "interactions": (
        "Interactions",
        "A row for each thing a user rated, bought or played, or a zip of a dataset.",
    ),
    "items": (
        "Items (optional)",
        "Titles, and labels such as genres. Surprise is measured on labels.",
    ),
    "users": ("Users (optional)", "Columns such as country or plan become segments."),
    "test": ("Test rows (optional)", "Interactions to judge on, if you have a split of your own."),
}


@dataclass(frozen=True)
class Contents:
    """What the files hold, when they are read with these options."""

    options: ReadOptions
    tables: Tables
    summary: dict[str, Any]

    @property
    def period(self) -> split_choice.Period | None:
        if not self.summary["first_time"]:
            return None
        first = datetime.fromisoformat(self.summary["first_time"])
        last = datetime.fromisoformat(self.summary["last_time"])
        return first.date(), last.date()

    @cached_property
    def labels(self) -> tuple[str, ...]:
        _, names = label_matrix(self.tables.items)
        return names


def show(state: PageState) -> None:
    if not writable():
        text.notice(actions.READ_ONLY)
        return
    st.subheader("1. Choose your files", anchor=False)
    files = _upload_boxes()
    if "interactions" not in files.files:
        return

    st.subheader("2. Check the columns", anchor=False)
    contents = _check_columns(files)
    if not contents:
        return

    st.subheader("3. What was read", anchor=False)
    _summary(contents)
    text.bullets(contents.tables.usage)
    notes = st.empty()
    with notes:
        text.bullets(contents.tables.notes)

    st.subheader("4. Build", anchor=False)
    _build_form(state, files, contents, notes)


def _upload_boxes() -> Uploads:
    text.say(
        "CSV, TSV, JSON lines, Parquet, Excel, gzip or zip, as they were exported or downloaded. "
        f"Files over {st.get_option('server.maxUploadSize'):,} MB, and images or audio, go through "
        "the command “wundt build”.",
        "small",
    )
    files = {}
    for column, (kind, (label, hint)) in zip(st.columns(len(BOXES)), BOXES.items(), strict=True):
        with column, st.container(gap="xsmall"):
            files.update(uploads.uploader(label, kind))
            text.say(hint, "small")
    return Uploads(files)


def _check_columns(files: Uploads) -> Contents | None:
    """None while a question is open."""
    corrections = Corrections(files)
    options = corrections.options(**{kind: kind for kind in KINDS})
    try:
        corrections.show(KINDS, lambda: files.read(_preview, options))
        contents = files.read(_read, options)
    except Ambiguous as doubt:
        corrections.ask(doubt)
        return None
    corrections.choose_events(contents.tables.events)
    return contents


def _preview(paths: dict[str, Path], options: ReadOptions) -> dict[Kind, Preview]:
    return preview(Sources(**paths), options)


def _read(paths: dict[str, Path], options: ReadOptions) -> Contents:
    tables = read(Sources(**paths), options)
    return Contents(options, tables, summarise(tables))


def _summary(contents: Contents) -> None:
    summary = contents.summary
    ratings = "None"
    if summary["rating_min"] is not None:
        ratings = f"{summary['rating_min']:g} to {summary['rating_max']:g}"
    dates = "None"
    if contents.period:
        dates = " – ".join(f"{day.day} {day:%b %Y}" for day in contents.period)
    counts = [(f"{summary[name]:,}", name) for name in ("rows", "users", "items", "labels")]
    text.facts([*counts, (ratings, "ratings"), (dates, "dates")])


def _build_form(
    state: PageState, files: Uploads, contents: Contents, notes: DeltaGenerator
) -> None:
    tables = contents.tables
    name_column, labels_column = st.columns([1, 2])
    split_columns = [labels_column, *st.columns([1.5, 1, 1, 1])]
    file = files.files["interactions"]
    name = name_column.text_input(
        "Name", _free_name(file.name), max_chars=64, key=f"name_{file.file_id}"
    )
    try:
        store = Store.named(name.strip())
        before = store.intact_manifest()
    except WundtError as error:
        text.notice(str(error), "error")
        return

    replacing = False
    if store.exists:
        tables, replacing = _ask_to_replace(store, files, contents)

    start = imports.carried_split(before.plan.split, tables) if before else Split()
    has_test_rows = "held_out" in tables.interactions.column_names
    split = split_choice.choose(
        split_columns, start, has_test_rows, contents.period, contents.labels
    )
    dataset = files.remember(
        "split",
        (contents.options.model_dump_json(), split, store.name, tables.notes),
        lambda: imports.split_data(tables, split),
    )
    with notes:  # Merging, the minimums and inferred labels add to them.
        text.bullets(dataset.facts.notes)

    shape = dataset.training.shape
    request = model_choice.choose(shape, before)
    if split != start:  # Otherwise the same rows, given again, stay split as they are.
        request = replace(request, split=split.model_dump())

    def build() -> None:
        sources = [uploads.safe_name(each.name) for each in files.files.values()]
        manifest = imports.import_data(store, tables, request, sources, replace=replacing)
        background.halt(store)
        # The sample's other models can wait until it is looked at again.
        background.halt(Store.named(sample.NAME))
        Engine(store, manifest).resume_building()
        files.clear()
        state.open_dataset(store.name)

    with st.container(horizontal=True, vertical_alignment="center"):
        blocked = store.exists and not replacing
        actions.button("Build", "build", build, type="primary", disabled=blocked, width=120)
        planned = request.apply(before or plans.BLANK, new=before is None)
        duration = model_choice.duration(plans.estimate(planned, shape))
        text.say(
            f"{shape.rows:,} rows of {shape.users:,} users to train on, and "
            f"{len(dataset.test.items):,} held out. It takes {duration} in all, and the first "
            "curve comes well before that.",
            "small",
        )
    actions.outcome("build")


def _ask_to_replace(store: Store, files: Uploads, contents: Contents) -> tuple[Tables, bool]:
    """The tables that the dataset would then have, and whether the analyst agrees."""
    stored = (store.given / "dataset.json").stat().st_mtime_ns
    key = f"{store.name}_{files.key}"

    def compared(keep_tables: bool) -> replacement.Replacement:
        return files.remember(
            f"replacement_{keep_tables}",
            (contents.options.model_dump_json(), store.name, stored),
            lambda: replacement.compare(store, contents.tables, keep_tables),
        )

    warning = st.container()
    change = compared(keep_tables=True)
    agrees = st.checkbox("Replace its data with these files", key=f"replace_{key}")
    if change.kept:
        label = f"Keep its table of {' and of '.join(change.kept)}, which these files lack"
        change = compared(keep_tables=st.checkbox(label, True, key=f"keep_{key}"))
    lines = [
        f"There is already a dataset called “{store.name}”. Choose another name, or replace its "
        "data. Its models are then trained again, and its scenarios and own scores stay.",
        *change.losses,
    ]
    with warning:
        text.notice("\n".join(lines), "warning")
    return change.tables, agrees


def _free_name(file: str) -> str:
    """The file's name, numbered if a dataset has it. Some file systems ignore case."""
    taken = {name.lower() for name in (*dataset_names(), sample.NAME)}
    base = imports.name_after(uploads.safe_name(file))
    name = base
    number = 1
    while name.lower() in taken:
        number += 1
        name = f"{base} {number}"
    return name

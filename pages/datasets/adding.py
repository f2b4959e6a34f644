"""From uploaded files to a dataset that is being built."""

from dataclasses import replace
from datetime import UTC, date, datetime, time
from itertools import count
from pathlib import Path
from typing import Any

import streamlit as st

from core.data import sample
from core.data.reading import (
    AmbiguousDates,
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
from core.errors import WundtError
from core.pipeline import background, imports, plans
from core.pipeline.store import Store, dataset_names
from core.settings import validated

from ..ui import text
from ..ui.server import writable
from ..ui.state import PageState
from . import actions, models, uploads
from .columns import Choices
from .uploads import Uploads

KINDS: tuple[Kind, ...] = ("interactions", "items", "users")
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
SPLITS = {
    "file": "The test rows",
    "last": "The end of each history",
    "date": "Everything after a date",
    "random": "A random part of each history",
    "none": "Nothing",
}


def show(state: PageState) -> None:
    if not writable():
        text.notice(actions.READ_ONLY)
        return
    files = _upload()
    if "interactions" not in files.files:
        return
    st.subheader("2. Check the columns", anchor=False)
    if not (found := _check(files)):
        return
    tables, summary, key = found
    st.subheader("3. What was read", anchor=False)
    _summary(summary)
    notes = st.empty()
    with notes:
        text.bullets(tables.notes)
    st.subheader("4. Build", anchor=False)
    _plan(state, files, tables, summary, key, notes)


def _upload() -> Uploads:
    st.subheader("1. Choose your files", anchor=False)
    text.say(
        "CSV, TSV, JSON lines, Parquet, Excel, gzip or zip, as they were exported or downloaded. Files over "
        f"{st.get_option('server.maxUploadSize'):,} MB, and images or audio, go through the command “wundt build”.",
        "small",
    )
    files = {}
    for column, (kind, (label, hint)) in zip(st.columns(len(BOXES)), BOXES.items(), strict=True):
        with column, st.container(gap="xsmall"):
            files.update(uploads.uploader(label, kind))
            text.say(hint, "small")
    return Uploads(files)


def _preview(paths: dict[str, Path], options: ReadOptions) -> dict[Kind, Preview]:
    return preview(Sources(**paths), options)


def _read(paths: dict[str, Path], options: ReadOptions) -> tuple[Tables, dict[str, Any]]:
    tables = read(Sources(**paths), options)
    return tables, summarise(tables)


def _check(files: Uploads) -> tuple[Tables, dict[str, Any], str] | None:
    """The tables, their summary and a key that changes with them; None while the dates' order is in doubt."""
    choices = Choices(files)
    options = choices.options(**{kind: kind for kind in KINDS})
    choices.show(KINDS, lambda: files.read(_preview, options))
    try:
        tables, summary = files.read(_read, options)
    except AmbiguousDates as doubt:
        choices.ask_day_order(doubt)
        return None
    choices.ask_day_order(None)
    return tables, summary, options.model_dump_json()


def _summary(summary: dict[str, Any]) -> None:
    rated, timed = summary["rating_min"] is not None, summary["first_time"]
    text.facts(
        [
            *((f"{summary[name]:,}", name) for name in ("rows", "users", "items", "labels")),
            ("{rating_min:g} to {rating_max:g}".format(**summary) if rated else "None", "ratings"),
            (
                " – ".join(f"{day.day} {day:%b %Y}" for day in _period(summary))
                if timed
                else "None",
                "dates",
            ),
        ]
    )


def _period(summary: dict[str, Any]) -> list[date]:
    return [datetime.fromisoformat(summary[end]).date() for end in ("first_time", "last_time")]


def _plan(
    state: PageState, files: Uploads, tables: Tables, summary: dict[str, Any], key: str, notes: Any
) -> None:
    naming, *splitting = st.columns([1.3, 1.5, 1, 1, 1])
    first = files.files["interactions"]
    name = naming.text_input("Name", _free_name(first.name), 64, f"name_{first.file_id}").strip()
    try:
        store = Store.named(name)
        before = store.manifest() if store.exists else None
    except WundtError as error:
        text.notice(str(error), "error")
        return
    split = _split(
        splitting,
        imports.carried_split(before.plan.split, tables) if before else Split(),
        tables,
        summary,
    )
    dataset = files.remember("split", (key, split), lambda: imports.split_data(tables, split))
    shape = dataset.training.shape
    request = replace(
        models.choose(shape, before.plan if before else None), split=split.model_dump()
    )
    with notes:  # Merging, the minimums and inferred labels add to them.
        text.bullets(dataset.facts.notes)
    agreed = False
    if before:
        text.notice(
            f"There is already a dataset called “{name}”. Choose another name, or replace its data. "
            "Its models are then trained again; its scenarios and own scores stay.",
            "warning",
        )
        agreed = st.checkbox(
            "Replace its data with these files", key=f"replace_{store.name}_{files.key}"
        )

    def build() -> None:
        names = [uploads.safe_name(file.name) for file in files.files.values()]
        built = imports.import_data(store, tables, request, names, replace=agreed)
        background.halt(store)
        background.halt(
            Store.named(sample.NAME)
        )  # Its other models can wait until it is looked at again.
        background.resume(built)
        files.clear()
        state.open_dataset(name)

    with st.container(horizontal=True, vertical_alignment="center"):
        actions.button(
            "Build", "build", build, type="primary", disabled=bool(before) and not agreed, width=120
        )
        seconds = plans.estimate(request.apply(before or plans.BLANK, new=not before), shape)
        text.say(
            f"{shape.rows:,} rows of {shape.users:,} users to train on, and {len(dataset.test.items):,} held out. "
            f"It takes {models.duration(seconds)} in all, and the first curve comes well before that.",
            "small",
        )
    actions.outcome("build")


def _free_name(file: str) -> str:
    base, taken = (
        imports.name_after(uploads.safe_name(file)),
        {name.lower() for name in (*dataset_names(), sample.NAME)},
    )
    return next(
        name for n in count(1) if (name := base if n == 1 else f"{base} {n}").lower() not in taken
    )


def _split(columns: list[Any], start: Split, tables: Tables, summary: dict[str, Any]) -> Split:
    """The widgets have no keys, so that they start afresh whenever the files change what they offer."""
    supplied, timed = "held_out" in tables.interactions.column_names, bool(summary["first_time"])
    kinds = ["file"] if supplied else [*(["last", "date"] if timed else []), "random", "none"]
    first = "date" if start.cutoff else start.kind if start.kind in kinds else kinds[0]
    hint = "Rows that no model sees, on which accuracy is measured."
    kind = columns[0].selectbox(
        "Hold out", kinds, kinds.index(first), format_func=SPLITS.get, help=hint
    )
    values = start.model_dump() | {"kind": start.kind if kind == first else kind, "cutoff": None}
    if kind == "date":
        low, high = _period(summary)
        day = (
            min(max(start.cutoff.date(), low), high) if start.cutoff else low + (high - low) * 4 / 5
        )
        day = columns[1].date_input(
            "From", day, low, high, format="YYYY-MM-DD", help="After 00:00 UTC on this day."
        )
        values["cutoff"] = datetime.combine(day, time(), UTC)
    else:
        percent, unused = min(max(round(100 * start.share), 1), 99), kind in ("file", "none")
        values["share"] = (
            columns[1].number_input("Share, %", 1, 99, percent, 5, disabled=unused) / 100
        )
    for column, (field, label) in zip(
        columns[2:],
        {"min_history": "Minimum history", "min_item_users": "Minimum audience"}.items(),
        strict=True,
    ):
        values[field] = column.number_input(
            label, 1, None, values[field], help=Split.model_fields[field].description
        )
    return validated(Split, values)

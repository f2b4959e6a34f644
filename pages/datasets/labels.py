"""The open dataset's labels, with counts and examples. They can be dropped and merged here."""

from collections.abc import Sequence

import streamlit as st

from core.data.dataset import Dataset
from core.data.label_list import LabelRow, label_list
from core.data.label_plan import LabelPlan
from core.embeddings import encoders
from core.engine import Engine
from core.pipeline import plans
from core.pipeline.manifest import digest
from core.pipeline.stages import DATASET

from ..ui import shell, text
from ..ui.server import writable
from ..ui.state import PageState
from . import actions

MOST_ROWS = 1_000
COLUMNS = {
    "label": st.column_config.TextColumn("Label"),
    "items": st.column_config.NumberColumn("Items", format="localized", width=60),
    "share": st.column_config.NumberColumn(
        "Of rows", format="percent", step=0.001, width=70, help="Its share of the training rows."
    ),
    "note": st.column_config.TextColumn("Note"),
    "examples": st.column_config.TextColumn("Best-known items", width="large"),
}


def show(state: PageState) -> None:
    engine = state.engine
    listing, changes = st.columns([5, 2], gap="large")
    rows: list[LabelRow] = []
    with listing:
        if shell.ready(state, DATASET):
            rows = _listing(engine.dataset)
    with changes:
        if not writable():
            text.bullets(map(str, engine.manifest.plan.labels.edits))
            text.notice(actions.READ_ONLY)
            return
        if rows:
            _editor(engine, [row.label for row in rows])
        # These need no build, so that a choice which makes it fail can be taken back.
        _edits(engine)
        _sources(engine)


def _listing(dataset: Dataset) -> list[LabelRow]:
    facts = dataset.facts
    text.say("An item is as surprising as its oddest pair of these labels.", "takeaway")
    text.bullets(facts.label_notes)
    if not facts.label_names:
        text.notice("No item has a label.")
        return []
    wanted = st.text_input(
        "Find a label",
        placeholder=f"Search {len(facts.label_names):,} labels",
        label_visibility="collapsed",
        icon=":material/search:",
    )
    rows = label_list(dataset, wanted, MOST_ROWS)
    if not rows:
        text.notice("No label has that text in it.")
        return []
    table = [
        {**vars(row), "note": _note(row), "examples": " · ".join(row.examples)} for row in rows
    ]
    shown = [name for name in COLUMNS if name != "note" or any(map(_note, rows))]
    st.dataframe(
        table, column_config=COLUMNS, column_order=shown, height=min(560, 38 + 35 * len(rows))
    )
    if len(rows) == MOST_ROWS:
        text.say(f"These are the commonest {MOST_ROWS:,}. Search for the others.", "small")
    return rows


def _note(row: LabelRow) -> str:
    notes = []
    if row.source != "given":
        notes.append("inferred")  # The notes above the table say from what.
    if not row.usable:
        notes.append("too rare" if row.items < 2 else "too common")
    return ", ".join(notes)


def _editor(engine: Engine, listed: Sequence[str]) -> None:
    plan = engine.manifest.plan.labels
    names = engine.dataset.facts.label_names
    # A new key empties the boxes after a change, and for another dataset.
    key = f"labels_{digest(engine.name, plan.model_dump())}"
    still_chosen = [name for name in st.session_state.get(key, []) if name in names]
    offered = list(dict.fromkeys([*listed, *still_chosen]))

    st.subheader("Drop or merge", anchor=False)
    chosen = st.multiselect("Labels", offered, key=key, placeholder="Choose")
    first = chosen[0] if chosen else ""
    into = st.text_input("Merged name", key=f"{key}_into", max_chars=100, placeholder=first)

    def drop() -> None:
        _store(engine, plan.with_edit(chosen, None, names))

    def merge() -> None:
        _store(engine, plan.with_edit(chosen, into or first, names))

    with st.container(horizontal=True):
        actions.button("Drop", "drop_labels", drop, disabled=not chosen)
        actions.button("Merge", "merge_labels", merge, disabled=not chosen)
    actions.outcome("drop_labels", "merge_labels")
    text.say(
        "The split stays. Curves, embedders and backbones that read labels are built again.",
        "small",
    )


def _edits(engine: Engine) -> None:
    plan = engine.manifest.plan.labels
    if plan.edits:
        st.subheader("Your changes", anchor=False)
        text.bullets(map(str, plan.edits))
        actions.button("Undo the last", "undo_labels", lambda: _store(engine, plan.undone()))
    actions.outcome("undo_labels")


def _sources(engine: Engine) -> None:
    plan = engine.manifest.plan.labels

    def offer(label: str, key: str, disabled: bool = False, **changes: object) -> None:
        changed = plan.model_copy(update=changes)
        actions.button(label, key, lambda: _store(engine, changed), disabled=disabled)
        actions.outcome(key)

    if not plan.clean:
        st.subheader("Free tags", anchor=False)
        text.say("Cleaning keeps the well-used ones. It leaves genres as they are.", "small")
        offer("Clean free tags", "clean_tags", clean=True)
    elif engine.is_built(DATASET) and engine.dataset.facts.tags_cleaned:
        st.subheader("Free tags", anchor=False)
        text.say("Rare tags were left out, since they would decide what is surprising.", "small")
        offer("Keep every tag", "keep_tags", clean=False)

    if plan.themes:
        st.subheader("Themes", anchor=False)
        text.say(f"Model-labelled, by {plan.themes}.", "small")
        offer("Remove the themes", "remove_themes", themes=None)
    elif engine.is_built(DATASET) and _has_text(engine.dataset):
        st.subheader("Themes", anchor=False)
        text.say(
            "A model can group items by what their titles and descriptions mean. "
            f"This downloads {encoders.TEXT_MODEL} from Hugging Face, once. No data is sent.",
            "small",
        )
        missing = not encoders.installed()
        offer("Find themes", "find_themes", disabled=missing, themes=encoders.TEXT_MODEL)
        if missing:
            text.say(encoders.NOT_INSTALLED, "small")


def _has_text(dataset: Dataset) -> bool:
    return bool({"title", "text"} & set(dataset.training.shape.item_columns))


def _store(engine: Engine, plan: LabelPlan) -> None:
    manifest = plans.replace_labels(engine.store, engine.manifest.plan.labels, plan)
    Engine(engine.store, manifest).resume_building()

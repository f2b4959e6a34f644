"""From uploaded files to a dataset that is being built."""

from dataclasses import dataclass, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.data import sample
from core.data.reading import Ambiguous, Kind, Sources
from core.engine import Engine
from core.errors import WundtError
from core.intake import Contents, DataFiles, Replaced
from core.pipeline import background, imports, plans
from core.pipeline.manifest import digest
from core.pipeline.store import Store, dataset_names

from ..ui import text
from ..ui.server import writable
from ..ui.state import PageState
from . import actions, columns, model_choice, split_choice
from .draft import Draft, Form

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
LABEL_BOXES = {
    "item_labels": ("Items' labels", "A row for each label or tag that an item was given."),
    "label_names": ("Names of labels", "Ids and names, if those labels are ids."),
}


@dataclass(frozen=True)
class Target:
    """Where the name in the form leads. With a `fault`, it leads to no `store`."""

    name: str
    store: Store | None = None
    replaced: Replaced | None = None
    fault: str = ""


def show(state: PageState) -> None:
    if not writable():
        text.notice(actions.READ_ONLY)
        return
    choose_files()
    draft = Draft.of_tab("data")
    if "interactions" not in draft.spool.files:
        draft.spool.warm_up(DataFiles.previews)
        if draft.stored_as:
            text.notice(f"“{draft.stored_as}” was stored. Choose it under Dataset, in the sidebar.")
        return

    st.subheader("2. Check the columns", anchor=False)
    sources = Sources(**draft.spool.files)
    target = _target(draft.form, sources)
    files = DataFiles(draft.spool.folder, sources, draft.corrections.options)
    kinds = [kind for kind in KINDS if kind in draft.spool.files]
    try:
        with st.container():
            options = columns.show(
                draft.corrections, kinds, lambda: draft.result(DataFiles.previews, files)
            )
        files = replace(files, options=options, replaced=target.replaced)
        contents = draft.result(DataFiles.contents, files)
    except Ambiguous as doubt:
        columns.ask(draft.corrections, doubt)
        return
    with st.container():
        columns.choose_events(draft.corrections, contents.events)

    st.subheader("3. What was read", anchor=False)
    _summary(contents)
    text.bullets(contents.summary["usage"])
    notes = st.empty()
    with notes:
        text.bullets(contents.summary["notes"])

    st.subheader("4. Build", anchor=False)
    _build_form(state, draft, target, files, contents, notes)


def choose_files() -> None:
    if not writable():
        return
    draft = Draft.of_tab("data")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("1. Choose your files", anchor=False)
        draft.discard_button()
    text.say(
        "CSV, TSV, JSON lines, Parquet, Excel, gzip or zip, as they were exported or downloaded. "
        f"Files over {st.get_option('server.maxUploadSize'):,} MB, and images or audio, go through "
        "the command “wundt build”.",
        "small",
    )
    _upload_boxes(draft, BOXES)
    in_use = any(kind in draft.spool.files for kind in LABEL_BOXES)
    with st.expander("Labels in a table of their own", expanded=in_use, type="compact"):
        _upload_boxes(draft, LABEL_BOXES)


def _upload_boxes(draft: Draft, boxes: dict[str, tuple[str, str]]) -> None:
    for column, (kind, (label, hint)) in zip(st.columns(len(BOXES)), boxes.items(), strict=False):
        with column:
            draft.upload_box(label, kind, hint)


def _target(form: Form, sources: Sources) -> Target:
    name = form.get("name", _free_name(sources.interactions.name))
    try:
        store = Store.named(name.strip())
        manifest = store.intact_manifest()
    except WundtError as error:
        return Target(name, fault=str(error))
    if not store.exists:
        return Target(name, store)
    return Target(name, store, Replaced(store, manifest, form.get("keep_tables", True)))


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
    state: PageState,
    draft: Draft,
    target: Target,
    files: DataFiles,
    contents: Contents,
    notes: DeltaGenerator,
) -> None:
    form = draft.form
    name_column, labels_column = st.columns([1, 2])
    about_name = st.container()
    split_columns = [labels_column, *st.columns([1.5, 1, 1, 1])]
    form.show(name_column.text_input, "name", target.name, "Name", max_chars=64)
    replacing = False
    with about_name:
        if target.fault:
            text.notice(target.fault, "error")
        if target.replaced:
            replacing = _ask_to_replace(form, target.replaced, files.sources, contents)

    split = split_choice.choose(
        form,
        split_columns,
        contents.start,
        contents.has_test_rows,
        contents.period,
        contents.labels,
    )
    rehearsal = draft.result(DataFiles.rehearse, files, split)
    with notes:  # Merging, the minimums and inferred labels add to them.
        text.bullets([*contents.summary["notes"], *rehearsal.notes])

    shape = rehearsal.shape
    before = target.replaced.manifest if target.replaced else None
    request = model_choice.choose(form, shape, before)
    if split != contents.start:  # Otherwise the same rows, given again, stay split as they are.
        request = replace(request, split=split.model_dump())

    def build() -> None:
        store = target.store
        assert store  # The button is disabled without one.
        with st.spinner("Storing…"), draft.storing:
            manifest = draft.spool.run(files.keep, store, request, replacing)
            background.halt(store)
            # The sample's other models can wait until it is looked at again.
            background.halt(Store.named(sample.NAME))
            Engine(store, manifest).resume_building()
            draft.discard()
            draft.stored_as = store.name
        state.open_dataset(store.name)
        draft.stored_as = ""

    with st.container(horizontal=True, vertical_alignment="center"):
        blocked = bool(target.fault or (target.replaced and not replacing))
        actions.button("Build", "build", build, type="primary", disabled=blocked, width=120)
        planned = request.apply(before or plans.BLANK, new=before is None)
        duration = model_choice.duration(plans.estimate(planned, shape))
        text.say(
            f"{shape.rows:,} rows of {shape.users:,} users to train on, and "
            f"{rehearsal.held_out:,} held out. It takes {duration} in all, and the first "
            "curve comes well before that.",
            "small",
        )
    actions.outcome("build")


def _ask_to_replace(form: Form, replaced: Replaced, sources: Sources, contents: Contents) -> bool:
    name = replaced.store.name
    lines = [
        f"There is already a dataset called “{name}”. Choose another name, or replace its "
        "data. Its models are then trained again, and its scenarios and own scores stay.",
        *contents.losses,
    ]
    text.notice("\n".join(lines), "warning")
    # Consent is to these files in place of this dataset's, and does not pass to others.
    consent = f"replace_{digest(name, repr(sources))}"
    agrees = form.ask(st.checkbox, consent, False, "Replace its data with these files")
    if contents.keepable:
        label = f"Keep its table of {' and of '.join(contents.keepable)}, which these files lack"
        form.show(st.checkbox, "keep_tables", replaced.keep_tables, label)
    return agrees


def _free_name(file: str) -> str:
    """The file's name, numbered if a dataset has it. Some file systems ignore case."""
    taken = {name.lower() for name in (*dataset_names(), sample.NAME)}
    base = imports.name_after(file)
    name = base
    number = 1
    while name.lower() in taken:
        number += 1
        name = f"{base} {number}"
    return name

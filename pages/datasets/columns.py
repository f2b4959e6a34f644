"""How uploads are read: a card for each column with its role, and the reader's other options."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from core.data.reading import Ambiguous, Kind, Preview, ReadOptions
from core.data.tables import EventType
from core.errors import WundtError
from core.intake import Previews
from core.pipeline.manifest import digest

from ..ui import text
from .corrections import Corrections, Subject
from .display import display

USUAL_CARDS = 7
MOST_CARDS = 24
SHOWN_ROWS = 4
GUESS = "Work it out"
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}
DAY_ORDERS = {True: "Day first: 01/02 is 1 February", False: "Month first: 01/02 is 2 January"}
EVENT_USES = {"liked": "Liked", "seen": "History, not liked", "ignore": "Left out"}

Menu = tuple[str, Mapping[Any, str]]
"""A select box: its label, and the words for each value."""

FILE_MENUS: dict[str, Menu] = {
    "separator": ("Separator", SEPARATORS | {"::": "Two colons"}),
    "header_row": (
        "Column names",
        {0: "There are none"} | {row: f"In row {row}" for row in range(1, 31)},
    ),
    "layout": (
        "Layout",
        {
            "rows": "One item to a row",
            "lists": "A user, then that user's items",
            "matrix": "A matrix of users by items",
        },
    ),
    "encoding": (
        "Encoding",
        {name: name for name in ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp932")},
    ),
}
VALUE_MENUS: dict[str, Menu] = {
    "day_first": ("Dates", DAY_ORDERS),
    "time_unit": (
        "Numeric times",
        {"s": "Seconds", "ms": "Milliseconds", "us": "Microseconds", "ns": "Nanoseconds"}
        | {"min": "Minutes", "h": "Hours", "day": "Days"},
    ),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "label_separator": ("Between labels", SEPARATORS | {"": "Nothing: one label to a cell"}),
    "unrated": (
        "Stands for “not rated”",
        {("",): "No rating does"} | {(value,): value for value in ("-1", "0", "99")},
    ),
    "placeholder": (
        "Id that stands for nobody",
        {("",): "No id does"} | {(value,): value for value in ("0", "-1", "guest", "anonymous")},
    ),
}
VALUE_MENUS_OF: dict[Kind, list[str]] = {
    "interactions": list(VALUE_MENUS),
    "items": ["label_separator"],
    "users": [],
    "test": [],
    "scores": ["decimal"],
    "vectors": ["decimal"],
}


def show(
    corrections: Corrections, kinds: Iterable[Kind], previews: Callable[[], Previews]
) -> ReadOptions:
    """Each table's cards, and the options that fit the files.

    If there is no preview, the menus of these `kinds` come before the error, since they may help.
    """
    try:
        options, found = previews()
    except WundtError:
        for kind in kinds:
            _heading(corrections, corrections.options, kind, None)
        show_choices(corrections, corrections.options)
        raise
    for kind, preview in found.items():
        _heading(corrections, options, kind, preview)
        _cards(corrections, kind, preview, options.of(kind).roles)
    show_choices(corrections, options)
    return options


def show_choices(corrections: Corrections, options: ReadOptions) -> None:
    """Those that are in force, each with a way to take it back."""
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        for subject, choice in list(corrections.choices.items()):
            if choice.applied_to(options) != options:
                continue
            key = digest(corrections.name, subject)
            with st.container(
                horizontal=True,
                width="content",
                gap="xsmall",
                vertical_alignment="center",
                key=f"chosen_{key}",
            ):
                text.say(choice.label, "small")
                st.button(
                    "Undo",
                    key=f"undo_{key}",
                    type="tertiary",
                    size="small",
                    on_click=corrections.forget,
                    args=(subject,),
                )


def ask(corrections: Corrections, doubt: Ambiguous) -> None:
    """The finding, and a button for each way out."""
    text.notice(doubt.finding, "warning")
    for number, choice in enumerate(doubt.choices):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            key = f"choice_{corrections.name}_{number}_{digest(doubt.finding)}"
            st.button("Choose", key=key, on_click=corrections.answer, args=(choice,))
            text.say(choice.label)


def choose_events(corrections: Corrections, types: Sequence[EventType]) -> None:
    """A card for each event type, with its rows and what it counts as."""
    if len(types) < 2:
        return
    text.say("Events: what does each type count as?")

    def change(name: str, use: str) -> None:
        # The others are fixed too, so that changing one card never changes another.
        shown = {each.name: each.use for each in types}
        corrections.set(("events",), shown | {name: use}, "Your own use of the event types")

    with st.container(horizontal=True, gap="xsmall"):
        for number, each in enumerate(types, 1):
            with st.container(border=True, width=196, gap="xxsmall", key=f"column_event_{number}"):
                text.say(each.name)
                display(
                    st.selectbox,
                    f"event_{number}_{digest(each.name)}",
                    each.use,
                    partial(change, each.name),
                    f"Use of event type {number}",
                    list(EVENT_USES),
                    format_func=EVENT_USES.get,
                    label_visibility="collapsed",
                )
                text.say(f"{each.rows:,} rows", "small")


def _heading(
    corrections: Corrections, options: ReadOptions, kind: Kind, preview: Preview | None
) -> None:
    file_menus = dict(FILE_MENUS)
    if preview and len(preview.files) > 1:
        file_menus["file"] = ("File", {file: file for file in preview.files})
    if preview and len(preview.sheets) > 1:
        file_menus["sheet"] = ("Sheet", {sheet: sheet for sheet in preview.sheets})
    with st.container(horizontal=True, vertical_alignment="center"):
        text.say(f"{kind.capitalize()}: {preview.file}" if preview else kind.capitalize())
        with st.popover(
            "File options", icon=":material/tune:", size="small", key=f"file_options_{kind}"
        ):
            for field, menu in file_menus.items():
                path = (ReadOptions.field_of(kind), field)
                _select(corrections, kind, path, menu, getattr(options.of(kind), field))
            for field in VALUE_MENUS_OF[kind]:
                _select(corrections, kind, (field,), VALUE_MENUS[field], getattr(options, field))


def _select(corrections: Corrections, kind: Kind, path: Subject, menu: Menu, value: Any) -> None:
    """A select box for the option at `path`."""
    label, words_by_value = menu
    values = {GUESS: None} | {words: each for each, words in words_by_value.items()}
    if isinstance(value, list):
        value = tuple(value)
    if value not in values.values():  # It is the answer to a question.
        values[", ".join(value) if isinstance(value, tuple) else str(value)] = value

    def change(words: str) -> None:
        corrections.set(path, values[words], f"{label} ({kind}): {words}")

    shown = next(words for words, each in values.items() if each == value)
    display(st.selectbox, f"reading_{kind}_{path[-1]}", shown, change, label, list(values))


def _cards(
    corrections: Corrections, kind: Kind, preview: Preview, chosen_roles: Collection[str]
) -> None:
    def set_role(name: str, role: str) -> None:
        path = (ReadOptions.field_of(kind), "roles", name)
        corrections.set(path, role, f"{name} ({kind}): {role}")

    shown = _shown_columns(kind, preview, chosen_roles)
    with st.container(horizontal=True, gap="xsmall"):
        for number, name in enumerate(preview.roles, 1):
            if name in shown:
                _card(kind, number, name, preview, partial(set_role, name))

    hidden = [name for name in preview.roles if name not in shown]
    if not hidden:
        return

    def reveal(name: str | None) -> None:
        if name:  # A column whose role was chosen always has a card.
            set_role(name, preview.roles[name])

    in_use = sum(preview.roles[name] != "ignore" for name in hidden)
    display(
        st.selectbox,
        f"more_{kind}",
        None,
        reveal,
        "Show another column",
        hidden,
        placeholder=f"{len(hidden):,} more columns, {in_use or 'none'} in use",
        label_visibility="collapsed",
        width=320,
    )


def _shown_columns(kind: Kind, preview: Preview, chosen_roles: Collection[str]) -> set[str]:
    """Those that the analyst chose, then those in use, then others while there is room."""
    used = [name for name, role in preview.roles.items() if role != "ignore"]
    used.sort(key=lambda name: preview.roles[name] == "vector")  # There may be hundreds.
    important = dict.fromkeys([*chosen_roles, *used])
    room = USUAL_CARDS
    if kind != "vectors":
        room = max(room, min(len(important), MOST_CARDS))
    by_priority = list(dict.fromkeys([*important, *preview.roles]))
    return set(by_priority[: max(room, len(chosen_roles))])


def _card(
    kind: Kind, number: int, name: str, preview: Preview, change: Callable[[str], None]
) -> None:
    role = preview.roles[name]
    style = "unused" if role == "ignore" else "used"
    with st.container(border=True, width=128, gap="xxsmall", key=f"column_{style}_{kind}_{number}"):
        text.say(name)
        display(
            st.selectbox,
            f"role_{kind}_{number}_{digest(name)}",
            role,
            change,
            f"Role of column {number} of the {kind}",
            preview.allowed,
            label_visibility="collapsed",
        )
        text.bullets(preview.rows[name][:SHOWN_ROWS].to_pylist())

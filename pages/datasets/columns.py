"""How uploads are read: a card for each column with its role, and the reader's other options."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from core.data.reading import Ambiguous, Choice, Kind, Preview, ReadOptions
from core.data.tables import EventType
from core.errors import WundtError

from ..ui import controls, text
from .uploads import Uploads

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


class Corrections:
    """Where the analyst overrules the reader. Those about a table last while its file stays."""

    def __init__(self, uploads: Uploads) -> None:
        self._file_ids = {kind: file.file_id for kind, file in uploads.files.items()}
        self._main_file_id = next(iter(self._file_ids.values()))

    def options(self, **kinds: Kind) -> ReadOptions:
        """`kinds` says which kind of table each field of `ReadOptions` is about."""
        tables = {field: self._about_table(kind) for field, kind in kinds.items()}
        options = ReadOptions()
        for answer in self._answers():
            options = answer.applied_to(options)
        # What was set on a card or in a menu overrules an answer.
        by_hand = _without_guesses(self._about_values() | tables)
        return Choice("By hand", by_hand).applied_to(options)

    def show(self, kinds: Iterable[Kind], previews: Callable[[], Mapping[Kind, Preview]]) -> None:
        """Each table's cards or, before the error if there is no preview, options that may help."""
        self._show_answers()
        try:
            found = previews()
        except WundtError:
            for kind in kinds:
                if kind in self._file_ids or any(self._about_table(kind).values()):
                    self._heading(kind, None)
            raise
        for kind, preview in found.items():
            self._heading(kind, preview)
            _cards(kind, preview, self._about_table(kind).setdefault("roles", {}))

    def ask(self, doubt: Ambiguous) -> None:
        """The finding, and a button for each way out."""
        text.notice(doubt.finding, "warning")
        for number, choice in enumerate(doubt.choices):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(
                    "Choose", key=f"choice_{number}", on_click=self._answers().append, args=[choice]
                )
                text.say(choice.label)

    def choose_events(self, types: Sequence[EventType]) -> None:
        """A card for each event type, with its rows and what it counts as."""
        if len(types) < 2:
            return
        text.say("Events: what does each type count as?")

        def change(name: str, use: str) -> None:
            # The others are fixed too, so that changing one card never changes another.
            shown = {each.name: each.use for each in types}
            answers = self._answers()
            answers[:] = [each for each in answers if "events" not in each.changes]
            answers.append(
                Choice("Your own use of the event types", {"events": shown | {name: use}})
            )

        with st.container(horizontal=True, gap="xsmall"):
            for number, each in enumerate(types):
                with st.container(border=True, width=196, gap="xxsmall"):
                    text.say(each.name)
                    controls.bound(
                        st.selectbox,
                        f"event_{number}",
                        each.use,
                        partial(change, each.name),
                        f"Use of event type {number + 1}",
                        list(EVENT_USES),
                        format_func=EVENT_USES.get,
                        label_visibility="collapsed",
                    )
                    text.say(f"{each.rows:,} rows", "small")

    def _answers(self) -> list[Choice]:
        return _remembered("answers", self._main_file_id).setdefault("choices", [])

    def _show_answers(self) -> None:
        if answers := self._answers():
            with st.container(horizontal=True, vertical_alignment="center"):
                text.say(f"You chose: {'; '.join(each.label for each in answers)}.", "small")
                st.button("Ask again", key="ask_again", type="tertiary", on_click=answers.clear)

    def _about_table(self, kind: Kind) -> dict[str, Any]:
        """Fields of `TableOptions`. A table without a file of its own lies in the main one."""
        return _remembered(kind, self._file_ids.get(kind, self._main_file_id))

    def _about_values(self) -> dict[str, Any]:
        """The fields of `ReadOptions` that hold for every table."""
        return _remembered("values", self._main_file_id)

    def _heading(self, kind: Kind, preview: Preview | None) -> None:
        file_menus = dict(FILE_MENUS)
        if preview and len(preview.sheets) > 1:
            file_menus["sheet"] = ("Sheet", {sheet: sheet for sheet in preview.sheets})
        with st.container(horizontal=True, vertical_alignment="center"):
            text.say(f"{kind.capitalize()}: {preview.file}" if preview else kind.capitalize())
            with st.popover(
                "File options", icon=":material/tune:", size="small", key=f"file_options_{kind}"
            ):
                for field, menu in file_menus.items():
                    _select(kind, field, menu, self._about_table(kind))
                for field in VALUE_MENUS_OF[kind]:
                    _select(kind, field, VALUE_MENUS[field], self._about_values())


def _without_guesses(values: Mapping[str, Any]) -> dict[str, Any]:
    """Less the options that are left to the reader, at any depth."""
    chosen = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            chosen[name] = _without_guesses(value)
        elif value is not None:
            chosen[name] = value
    return chosen


def _remembered(topic: str, file_id: str) -> dict[str, Any]:
    return st.session_state.setdefault("reading_corrections", {}).setdefault((topic, file_id), {})


def _select(kind: Kind, field: str, menu: Menu, chosen: dict[str, Any]) -> None:
    """A select box for `chosen[field]`."""
    label, words_by_value = menu
    values = {GUESS: None} | {words: value for value, words in words_by_value.items()}

    def change(words: str) -> None:
        chosen[field] = values[words]
        chosen.pop("roles", None)  # After another file option, the columns may be others.

    shown = words_by_value.get(chosen.get(field), GUESS)
    controls.bound(st.selectbox, f"reading_{kind}_{field}", shown, change, label, list(values))


def _cards(kind: Kind, preview: Preview, chosen_roles: dict[str, str]) -> None:
    shown = _shown_columns(kind, preview, chosen_roles)
    with st.container(horizontal=True, gap="xsmall"):
        for number, name in enumerate(preview.roles, 1):
            if name in shown:
                _card(kind, number, name, preview, chosen_roles)

    hidden = [name for name in preview.roles if name not in shown]
    if not hidden:
        return

    def reveal(name: str | None) -> None:
        if name:  # A column whose role was chosen always has a card.
            chosen_roles[name] = preview.roles[name]

    in_use = sum(preview.roles[name] != "ignore" for name in hidden)
    controls.bound(
        st.selectbox,
        f"more_{kind}",
        None,
        reveal,
        "Show another column",
        hidden,
        index=None,
        placeholder=f"{len(hidden):,} more columns, {in_use or 'none'} in use",
        label_visibility="collapsed",
        width=320,
    )


def _shown_columns(kind: Kind, preview: Preview, chosen_roles: Mapping[str, str]) -> set[str]:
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
    kind: Kind, number: int, name: str, preview: Preview, chosen_roles: dict[str, str]
) -> None:
    role = preview.roles[name]
    style = "unused" if role == "ignore" else "used"
    with st.container(border=True, width=128, gap="xxsmall", key=f"column_{style}_{kind}_{number}"):
        text.say(name)
        controls.bound(
            st.selectbox,
            f"role_{kind}_{number}",
            role,
            lambda new_role: chosen_roles.update({name: new_role}),
            f"Role of column {number} of the {kind}",
            preview.allowed,
            label_visibility="collapsed",
        )
        text.bullets(preview.rows[name][:SHOWN_ROWS].to_pylist())

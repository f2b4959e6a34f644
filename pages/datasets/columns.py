"""How uploads are read: a card for each column with its role, and every other choice that the reader offers."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from core.data.reading import AmbiguousDates, Kind, Preview, ReadOptions
from core.errors import WundtError

from ..ui import controls, text
from .uploads import Uploads

USUAL_CARDS, MOST_CARDS, SHOWN_ROWS = 7, 24, 4
GUESS = {None: "Work it out"}
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}
DAY_ORDERS = {True: "Day first: 01/02 is 1 February", False: "Month first: 01/02 is 2 January"}
FILE_CHOICES: dict[str, tuple[str, Mapping[Any, str]]] = {
    "separator": ("Separator", SEPARATORS | {"::": "Two colons"}),
    "header_row": (
        "Column names",
        {0: "There are none"} | {row: f"In row {row}" for row in range(1, 31)},
    ),
    "encoding": (
        "Encoding",
        {name: name for name in ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp932")},
    ),
}
VALUE_CHOICES: dict[str, tuple[str, Mapping[Any, str]]] = {
    "day_first": ("Dates", DAY_ORDERS),
    "time_unit": (
        "Numeric times",
        {"s": "Seconds", "ms": "Milliseconds", "us": "Microseconds", "ns": "Nanoseconds"},
    ),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "label_separator": ("Between labels", SEPARATORS | {"": "Nothing: one label to a cell"}),
}


class Choices:
    """The analyst's corrections. Those about a table last as long as its file stays uploaded."""

    def __init__(self, uploads: Uploads) -> None:
        self.ids = {kind: file.file_id for kind, file in uploads.files.items()}
        self.main = next(iter(self.ids.values()))

    def about(self, kind: Kind | None) -> dict[str, Any]:
        """Fields of a table's `TableOptions`, or without a kind, of `ReadOptions`."""
        chosen = st.session_state.setdefault("reading_choices", {})
        return chosen.setdefault((kind, self.ids.get(kind or "", self.main)), {})

    def options(self, **kinds: Kind) -> ReadOptions:
        """`kinds` says which kind of table each field of `ReadOptions` is about."""
        return ReadOptions(
            **self.about(None), **{field: self.about(kind) for field, kind in kinds.items()}
        )

    def show(self, kinds: Iterable[Kind], previews: Callable[[], Mapping[Kind, Preview]]) -> None:
        """Each table's cards. If the files cannot be previewed, the choices that may help, before the error."""
        try:
            found = previews()
        except WundtError:
            for kind in kinds:
                if kind in self.ids or any(self.about(kind).values()):
                    self._table(kind, None)
            raise
        for kind, preview in found.items():
            self._table(kind, preview)

    def _table(self, kind: Kind, preview: Preview | None) -> None:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.say(f"{kind.capitalize()}: {preview.file}" if preview else kind.capitalize())
            with st.popover(
                "File options", icon=":material/tune:", size="small", key=f"file_options_{kind}"
            ):
                offered = dict(FILE_CHOICES)
                if preview and len(preview.sheets) > 1:
                    offered["sheet"] = "Sheet", {sheet: sheet for sheet in preview.sheets}
                about_values = {
                    "interactions": list(VALUE_CHOICES),
                    "items": ["label_separator"],
                    "users": [],
                }
                offered |= {
                    field: VALUE_CHOICES[field] for field in about_values.get(kind, ["decimal"])
                }
                for field, (label, options) in offered.items():
                    self._choose(kind, field, label, options)
        if preview:
            self._cards(kind, preview)

    def ask_day_order(self, doubt: AmbiguousDates | None) -> None:
        """Asked when the dates leave it open, and shown for as long as there is an answer."""
        values = self.about(None)
        if doubt:
            text.notice(re.sub(r" Say which \(.*\)\.$", "", str(doubt)), "warning")
        if doubt or values.get("day_first") is not None:
            change = partial(values.__setitem__, "day_first")
            keywords = {"format_func": DAY_ORDERS.get, "index": None, "horizontal": True}
            question = "Which comes first in these dates?"
            controls.bound(
                st.radio,
                "day_order",
                values.get("day_first"),
                change,
                question,
                list(DAY_ORDERS),
                **keywords,
            )

    def _choose(self, kind: Kind, field: str, label: str, options: Mapping[Any, str]) -> None:
        chosen = self.about(None if field in VALUE_CHOICES else kind)
        values = {words: value for value, words in {**GUESS, **options}.items()}

        def change(words: str) -> None:
            chosen[field] = values[words]
            if field in FILE_CHOICES or field == "sheet":  # The columns may be others now.
                chosen.pop("roles", None)

        shown = options.get(chosen.get(field), GUESS[None])
        controls.bound(st.selectbox, f"reading_{kind}_{field}", shown, change, label, list(values))

    def _cards(self, kind: Kind, preview: Preview) -> None:
        chosen = self.about(kind).setdefault("roles", {})
        used = [name for name, role in preview.roles.items() if role != "ignore"]
        first = list(
            dict.fromkeys(
                [*chosen, *sorted(used, key=lambda name: preview.roles[name] == "vector")]
            )
        )
        wanted = list(dict.fromkeys([*first, *preview.roles]))
        room = USUAL_CARDS if kind == "vectors" else min(max(USUAL_CARDS, len(first)), MOST_CARDS)
        shown = set(wanted[: max(room, len(chosen))])
        with st.container(horizontal=True, gap="xsmall"):
            for number, (name, role) in enumerate(preview.roles.items(), 1):
                if name in shown:
                    _card(
                        f"{kind}_{number}", name, role, preview, partial(chosen.__setitem__, name)
                    )
        if hidden := [name for name in preview.roles if name not in shown]:

            def reveal(name: str | None) -> None:
                chosen.update({name: preview.roles[name]} if name else {})

            words = f"{len(hidden):,} more columns, {sum(name in used for name in hidden) or 'none'} in use"
            keywords = {
                "index": None,
                "placeholder": words,
                "label_visibility": "collapsed",
                "width": 320,
            }
            controls.bound(
                st.selectbox,
                f"more_{kind}",
                None,
                reveal,
                "Show another column",
                hidden,
                **keywords,
            )


def _card(key: str, name: str, role: str, preview: Preview, change: Callable[[str], None]) -> None:
    style = "unused" if role == "ignore" else "used"
    with st.container(border=True, width=128, gap="xxsmall", key=f"column_{style}_{key}"):
        text.say(name)
        label = f"Role of column {key.rpartition('_')[2]} of the {key.partition('_')[0]}"
        controls.bound(
            st.selectbox,
            f"role_{key}",
            role,
            change,
            label,
            preview.allowed,
            label_visibility="collapsed",
        )
        text.bullets(preview.rows[name][:SHOWN_ROWS].to_pylist())

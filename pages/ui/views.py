"""Putting a `View` on the page. Every chart goes through here, so the browser loads one Plotly."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson
import streamlit as st

from core.figures.theme import INK, PAPER, View

from .server import PLOTLY


def component(name: str) -> Callable[..., Any]:
    """The component whose script lies beside this file."""
    script = Path(__file__).with_name(f"{name}.js").read_text(encoding="utf-8")
    return st.components.v2.component(f"wundt_{name}", js=script, isolate_styles=False)


_view = component("view")


def as_json(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def show(
    view: View,
    key: str,
    on_click: Callable[[Any], None] | None = None,
    on_region: Callable[[list[Any]], None] | None = None,
) -> None:
    """`on_click` gets the clicked point's `customdata`, and `on_region` that of all lassoed points."""

    def relay(event: str, callback: Callable[[Any], None]) -> Callable[[], None]:
        return lambda: None if (value := st.session_state[key][event]) is None else callback(value)

    events = {"click": on_click, "region": on_region}
    data = {"name": key, "view": as_json(view), "plotly": PLOTLY, "ink": INK, "paper": PAPER}
    _view(
        key=key,
        data=data | {event: bool(callback) for event, callback in events.items()},
        **{
            f"on_{event}_change": relay(event, callback)
            for event, callback in events.items()
            if callback
        },
    )

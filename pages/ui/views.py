"""Putting a `View` on the page. Every chart goes through here, so the browser loads one Plotly."""

from collections.abc import Callable
from functools import partial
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
    on_lasso: Callable[[list[Any]], None] | None = None,
) -> None:
    """`on_click` gets the clicked point's `customdata`; `on_lasso`, the line's corners."""
    data = {
        "name": key,
        "view": as_json(view),
        "plotly": PLOTLY,
        "ink": INK,
        "paper": PAPER,
        "click": bool(on_click),
        "lasso": bool(on_lasso),
    }
    callbacks = {}
    if on_click:
        callbacks["on_click_change"] = partial(_relay, key, "click", on_click)
    if on_lasso:
        callbacks["on_lasso_change"] = partial(_relay, key, "lasso", on_lasso)
    _view(key=key, data=data, **callbacks)


def _relay(key: str, event: str, callback: Callable[[Any], None]) -> None:
    value = st.session_state[key][event]
    if value is not None:
        callback(value)

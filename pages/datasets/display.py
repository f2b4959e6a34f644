"""Widgets that display a value which is kept elsewhere."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st


@dataclass
class _OnScreen:
    value: Any
    serial: str = field(default_factory=lambda: uuid.uuid4().hex[:8])


def display(
    widget: Callable[..., Any],
    key: str,
    value: Any,
    change: Callable[[Any], None],
    *arguments: Any,
    **keywords: Any,
) -> None:
    """As `controls.bound`, but `change` hears only of what the analyst did.

    The browser reports a widget's default when it draws it anew, and its old value until a slow
    run has sent the new one. Streamlit takes both for changes. So `value` is the default, and a
    value that came from elsewhere gets a new widget.
    """
    widgets = st.session_state.setdefault("on_screen", {})
    if key not in widgets or widgets[key].value != value:
        widgets[key] = _OnScreen(value)
    on_screen = widgets[key]
    whole_key = f"{key}_{on_screen.serial}"

    def changed() -> None:
        if widgets[key] is not on_screen:  # The browser still reports one that was replaced.
            return
        on_screen.value = st.session_state[whole_key]
        change(on_screen.value)

    default = _as_default(widget.__name__, value, arguments)
    widget(*arguments, key=whole_key, on_change=changed, **default, **keywords)


def _as_default(widget: str, value: Any, arguments: tuple[Any, ...]) -> dict[str, Any]:
    if widget == "multiselect":
        return {"default": value}
    if widget in ("selectbox", "radio"):
        _, options = arguments
        return {"index": None if value is None else list(options).index(value)}
    return {"value": value}

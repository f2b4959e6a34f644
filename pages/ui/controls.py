"""Widgets that show a URL parameter and change it."""

from collections.abc import Callable, Sequence
from typing import Any, get_args

import streamlit as st

from core.closures import CLOSURES
from core.pipeline.stages import Run, embedder_title
from core.ranking import RULES
from core.settings import Protocol, Settings

from .state import PageState

_TITLES: dict[str, Callable[[Any], str]] = {
    "backbone": lambda name: Run(name).title,
    "embedder": embedder_title,
    "closure": lambda name: CLOSURES[name].title,
    "rule": lambda name: RULES[name].title,
    "protocol": str.capitalize,
    "familiarity": {"today": "Today", "then": "Then (as published)"}.__getitem__,
}


def bound(
    widget: Callable[..., Any],
    key: str,
    value: Any,
    change: Callable[[Any], None],
    *args: Any,
    **kw: Any,
) -> Any:
    """Draw a Streamlit widget that shows `value`, and hands a new one to `change`."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return widget(*args, key=key, on_change=lambda: change(st.session_state[key]), **kw)


def pick(
    state: PageState,
    param: str,
    label: str,
    options: Sequence[Any],
    value: Any = None,
    **keywords: Any,
) -> Any:
    """A select box for a URL parameter. Unless `value` is given, the URL's is shown, or else the first option."""
    if value is None:
        value = next(
            (option for option in options if str(option) == state.params.get(param)), options[0]
        )
    bound(
        st.selectbox,
        f"pick_{param}",
        value,
        lambda new: state.set(**{param: new}),
        label,
        options,
        **keywords,
    )
    return value


def dial(state: PageState, name: str, **keywords: Any) -> None:
    """The select box of a dial in `Settings`, with its title and help. Sliders are in `live`."""
    field, value = Settings.model_fields[name], getattr(state.requested, name)
    options = _options(state, name)
    options = options if value in options else [*options, value]
    title = _TITLES.get(name, str)
    pick(
        state,
        name,
        str(field.title),
        options,
        value,
        format_func=title,
        help=field.description,
        **keywords,
    )


def _options(state: PageState, name: str) -> Sequence[Any]:
    engine = state.engine
    if name == "backbone":
        landed = engine.backbones(variants=True)
        return [run for run in landed if "seed" not in Run(run).options]
    if name == "embedder":
        return engine.embedders()
    if name == "k":
        return engine.stops("k", state.requested)
    return get_args(Protocol) if name == "protocol" else engine.choices(name)

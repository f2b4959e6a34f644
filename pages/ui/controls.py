"""Widgets that show a URL parameter and change it."""

from collections.abc import Callable, Sequence
from typing import Any, get_args

import streamlit as st

from core.closures import CLOSURES
from core.pipeline.stages import Run, embedder_title
from core.ranking import RULES
from core.settings import Protocol, Settings

from .visit import Visit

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
    visit: Visit, param: str, label: str, options: Sequence[Any], value: Any = None, **keywords: Any
) -> Any:
    """A select box for a URL parameter. Unless `value` is given, the URL's is shown, or else the first option."""
    if value is None:
        value = next(
            (option for option in options if str(option) == visit.params.get(param)), options[0]
        )
    bound(
        st.selectbox,
        f"pick_{param}",
        value,
        lambda new: visit.set(**{param: new}),
        label,
        options,
        **keywords,
    )
    return value


def dial(visit: Visit, name: str, **keywords: Any) -> None:
    """The select box of a dial in `Settings`, with its title and help. Sliders are in `live`."""
    field, value = Settings.model_fields[name], getattr(visit.chosen, name)
    options = _options(visit, name)
    options = options if value in options else [*options, value]
    title = _TITLES.get(name, str)
    pick(
        visit,
        name,
        str(field.title),
        options,
        value,
        format_func=title,
        help=field.description,
        **keywords,
    )


def _options(visit: Visit, name: str) -> Sequence[Any]:
    engine = visit.engine
    if name == "backbone":
        landed = engine.backbones(variants=True)
        return [run for run in landed if "seed" not in Run(run).options]
    if name == "embedder":
        return engine.embedders()
    if name == "k":
        return engine.stops("k", visit.chosen)
    return get_args(Protocol) if name == "protocol" else engine.choices(name)

"""Widgets that show a parameter of the address and change it. Sliders are in `live`."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from core.closures import CLOSURES
from core.engine import Engine
from core.evidence.goals import GOALS, goal_named
from core.ranking.dials import LIST_LENGTH
from core.ranking.rules import RULES
from core.settings import SELECTORS

from .state import PageState

PERCENTAGES = ("0", "0.5", "1", "2", "3", "5", "10", "20")
FAMILIARITY_TITLES = {"today": "Today", "then": "Then (as published)"}


def bound(
    widget: Callable[..., Any],
    key: str,
    value: Any,
    change: Callable[[Any], None],
    *arguments: Any,
    **keywords: Any,
) -> Any:
    """Draw a Streamlit widget that shows `value`, and hands a new one to `change`."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return widget(*arguments, key=key, on_change=lambda: change(st.session_state[key]), **keywords)


def select(
    key: str,
    value: Any,
    change: Callable[[Any], None],
    label: str,
    options: Sequence[Any],
    **keywords: Any,
) -> None:
    """A select box that cannot be cleared."""
    # When a run is cut short by the next click, the browser may draw the box afresh at its
    # default and report that as a choice. So the default is the present value too.
    index = list(options).index(value) if value in options else 0
    bound(st.selectbox, key, value, change, label, options, index=index, **keywords)


def pick(
    state: PageState,
    param: str,
    label: str,
    options: Sequence[Any],
    value: Any = None,
    **keywords: Any,
) -> Any:
    """A select box for a parameter. It shows `value`, or the address's, or the first option."""
    if value is None:
        by_text = {str(option): option for option in options}
        value = by_text.get(state.params.get(param, ""), options[0])

    def change(new: Any) -> None:
        state.set(**{param: new})

    select(f"pick_{param}", value, change, label, options, **keywords)
    return value


def selector(state: PageState, name: str) -> None:
    """The select box of one of `SELECTORS`."""
    engine = state.engine
    value = getattr(state.requested, name)
    options = _offered(engine, name)
    if value not in options:  # It is not built yet, or only a link leads to it.
        options.append(value)
    titles = _titles(engine, name)
    pick(
        state,
        name,
        SELECTORS[name].title,
        options,
        value,
        format_func=lambda option: titles.get(option, option),
        help=SELECTORS[name].help,
    )


def list_length(state: PageState) -> None:
    """The select box of K."""
    stops = state.engine.stops(LIST_LENGTH, state.requested)
    pick(
        state, LIST_LENGTH.name, LIST_LENGTH.title, stops, state.requested.k, help=LIST_LENGTH.help
    )


def goal(state: PageState) -> None:
    """The select box of the goal. Only a link leads to a goal that is a bare metric."""
    present = state.aim.goal_name
    pick(
        state,
        "goal",
        "Goal",
        list(dict.fromkeys([*GOALS, present])),
        present,
        format_func=lambda name: goal_named(name).title,
        help="What counts as a gain. In any case, no other measure of breadth may clearly fall.",
    )


def budget(state: PageState) -> None:
    """The select box of the budget."""
    present = state.aim.percent
    pick(
        state,
        "budget",
        "Accuracy that may be lost",
        sorted({*PERCENTAGES, present}, key=float),
        present,
        format_func="{}%".format,
        help="The share of the backbone's NDCG that you can afford to give up.",
    )


def _offered(engine: Engine, name: str) -> list[str]:
    if name == "backbone":
        built = engine.built_backbones(variants=True)
        return [run for run in built if not engine.runs[run].is_repeat]
    if name == "embedder":
        return engine.built_embedders()
    return list(engine.options(name))


def _titles(engine: Engine, name: str) -> dict[str, str]:
    if name == "familiarity":
        return FAMILIARITY_TITLES
    registries: dict[str, Any] = {
        "backbone": engine.runs,
        "embedder": engine.embedders,
        "closure": CLOSURES,
        "rule": RULES,
    }
    return {option: entry.title for option, entry in registries[name].items()}

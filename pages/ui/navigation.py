"""The screens, in groups. Links carry the visitor's dataset, user and choices."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import streamlit as st

from . import views
from .state import PageState

_frame = views.component("frame")


@dataclass(frozen=True)
class Screen:
    """`name` is its module in `pages` and its address."""

    name: str
    title: str
    icon: str
    group: str = ""
    listed: bool = True

    @property
    def address(self) -> str:
        return "" if self.name == "home" else self.name

    def show(self, state: PageState) -> None:
        import_module(f"..{self.name}", __package__).show(state)


_ALL = [
    Screen("home", "Home", "home"),
    Screen("curiosity", "Curiosity", "area_chart", "Look"),
    Screen("rerank", "Re-rank", "swap_vert", "Look"),
    Screen("closures", "Closures", "bubble_chart", "Look"),
    Screen("tune", "Tune", "tune", "Tune"),
    Screen("compare", "Compare", "balance", "Compare"),
    Screen("backbones", "Backbones", "leaderboard", "Compare"),
    Screen("share", "Share", "ios_share", "Ship"),
    Screen("ship", "Ship", "package_2", "Ship"),
    Screen("experiment", "A/B test", "experiment", "Ship"),
    Screen("journey", "Journey", "route", "More"),
    Screen("whatif", "Try it yourself", "touch_app", "More"),
    Screen("research", "Research", "science", "More"),
    Screen("data", "Data", "database", "More"),
    Screen("tour", "Tour", "tour", listed=False),
]
SCREENS = {screen.name: screen for screen in _ALL}


def page(name: str) -> st.Page:
    """Streamlit does the routing; the shell draws the screen."""
    # No icon is given, because Streamlit would fetch it from Google.
    return st.Page(lambda: None, title=SCREENS[name].title, url_path=name, default=name == "home")


def link(state: PageState, name: str, label: str | None = None, **changes: Any) -> None:
    st.page_link(
        page(name),
        label=label,
        icon=f":material/{SCREENS[name].icon}:",
        query_params=state.link(**changes),
    )


def go(state: PageState, name: str, **changes: Any) -> None:
    """Open another screen, with these parameters changed, once this one is drawn."""
    open_screen(name, state.link(**changes))


def open_screen(name: str, parameters: Mapping[str, Any], replace: bool = False) -> None:
    """With these parameters and no others. With `replace`, Back skips the present address."""
    st.session_state["destination"] = {
        "address": SCREENS[name].address,
        "parameters": dict(parameters),
        "replace": replace,
    }


def confirm(state: PageState) -> None:
    """Tell the browser what links carry from now on. The time makes every run's word a new one."""
    addresses = [screen.address for screen in SCREENS.values()]
    _frame(data={"carried": state.link(), "addresses": addresses, "at": time.time()})


def leave() -> None:
    """Send the browser to the screen that was asked for in this run, if any."""
    if destination := st.session_state.pop("destination", None):
        _frame(data={"destination": destination, "at": time.time()})


def menu(state: PageState) -> None:
    group = ""
    for screen in SCREENS.values():
        if not screen.listed:
            continue
        if screen.group != group:
            group = screen.group
            st.caption(group)
        link(state, screen.name)

"""Five steps for someone who has read neither paper, on a user of the loaded data."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import streamlit as st

from core.evidence.verdict import verdict
from core.figures.bubble import bubble_view
from core.figures.curve import CurvePicture
from core.figures.evidence.verdict import stakes_view, verdict_view
from core.figures.lists import ListPicture
from core.figures.map import map_view

from .ui import navigation, shell, text, views
from .ui.state import PageState


@dataclass(frozen=True)
class Stop:
    """One step of the tour."""

    title: str
    story: str
    draw: Callable[[PageState, int], None]
    """It gets the index of the user whom the tour follows."""
    screen: str
    """Where to explore the same thing freely."""


def show(state: PageState) -> None:
    numbers = {str(number): number for number in range(1, len(STOPS) + 1)}
    number = numbers.get(state.params.get("stop", ""), 1)
    stop = STOPS[number - 1]
    user = _followed_user(state)

    text.heading(stop.title, f"The tour, step {number} of {len(STOPS)}")
    story, buttons = st.columns([3, 1], gap="large")
    with story:
        text.say(stop.story, "lead")
    with buttons, st.container(horizontal=True, horizontal_alignment="right"):
        st.button("Back", disabled=number == 1, on_click=state.set, kwargs={"stop": number - 1})
        if number < len(STOPS):
            st.button("Next", type="primary", on_click=state.set, kwargs={"stop": number + 1})
        elif st.button("Try it yourself", type="primary"):
            navigation.go(state, "whatif")
    with shell.explaining(state):
        stop.draw(state, user)
    label = f"Explore this on the {navigation.SCREENS[stop.screen].title} page"
    navigation.link(state, stop.screen, label, user=state.engine.dataset.user_ids([user])[0])


def _followed_user(state: PageState) -> int:
    """The chosen user, unless the backbone has no list for them.

    Then it is the user with the median length of history, among those who have a list.
    """
    engine = state.engine
    if not engine.is_built(*engine.stages_for(state.settings)):
        return state.user  # The stop says what it waits for.
    if len(state.person.candidates(state.settings).items):
        return state.user
    has_list = engine.panel.candidates(state.settings).pool_sizes > 0
    if not has_list.any():
        return state.user
    by_length = engine.panel.histories.lengths[has_list].argsort()
    return int(engine.panel.users[has_list][by_length[len(by_length) // 2]])


def _name(state: PageState, user: int) -> str:
    return f"User {state.engine.dataset.user_ids([user])[0]}"


def _bubble(state: PageState, user: int) -> None:
    views.show(bubble_view(state.engine.user(user), state.settings, _name(state, user)), "bubble")


def _curve(state: PageState, user: int) -> None:
    engine = state.engine
    settings = state.settings
    bolder = engine.examples(settings)["curious"]
    overlay = None
    if bolder != user:
        overlay = (engine.user(bolder), f"{_name(state, bolder)}, more curious")
    picture = CurvePicture(engine.user(user), settings, _name(state, user), overlay, height=480)
    views.show(replace(picture.draw(settings), note=""), "curve")


def _reranking(state: PageState, user: int) -> None:
    views.show(ListPicture(state.engine.user(user), state.settings).moves(state.settings), "moves")


def _map(state: PageState, user: int) -> None:
    views.show(map_view(state.engine, state.engine.user(user), state.requested, height=500), "map")


def _evidence(state: PageState, user: int) -> None:
    found = verdict(state.engine, state.requested, state.aim)
    views.show(verdict_view(found), "verdict")
    views.show(stakes_view(found), "stakes")
    navigation.link(state, "tune", "Let Wundt look for a better setting")


STOPS = [
    Stop(
        "The bubble",
        "A recommender learns what someone likes, and offers more of the same. That is safe, and "
        "in time it can be dull: people rarely meet anything that they would not have found "
        "alone. Here is one user from this data, and what the recommender offers them.",
        _bubble,
        "rerank",
    ),
    Stop(
        "The curve",
        "Too little surprise bores people, and too much puts them off. The blue bars sort this "
        "user's past choices from familiar, on the left, to strange, on the right. The green band "
        "is their Comfort Zone. Its darker half is a stretch that they are still used to. "
        "Everyone has their own curve: the dotted one is a bolder user's.",
        _curve,
        "curiosity",
    ),
    Stop(
        "The re-ranking",
        "Wundt keeps the recommender, here called the backbone, and only changes the order of its "
        "best suggestions. An item moves up if it stretches this user (green) or is unlike all "
        "that they know (orange). It still has to be relevant (grey). If the user really went on "
        "to like an item, it has a star.",
        _reranking,
        "rerank",
    ),
    Stop(
        "The map",
        "Every dot is an item, and similar items sit close together. The blue dots are this "
        "user's past choices, and the outline around them is their bubble, or closure. The "
        "diamonds are the recommender's suggestions. A flat map squeezes them inside the outline, "
        "so trust their colour: the darker, the farther outside the bubble.",
        _map,
        "closures",
    ),
    Stop(
        "The evidence",
        "One user proves nothing. So Wundt hides some of everyone's choices, and checks whether "
        "the new lists find more of the unusual ones that people liked, and what that costs "
        "in accuracy. As in a drug trial, the new lists have to beat a placebo. This is the "
        "answer for the present setting.",
        _evidence,
        "compare",
    ),
]

"""The proposal's case in five steps, for someone who has read neither paper."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from core.errors import WundtError
from core.report.examples import usual_roles
from core.report.story import TITLES, Chapter, Story

from .ui import controls, examples, navigation, people, shell, text, views
from .ui.state import PageState


@dataclass(frozen=True)
class Stop:
    """One step of the tour."""

    title: str
    draw: Callable[[PageState, Story], None]
    screen: str
    """Where to go on with the same thing."""


def show(state: PageState) -> None:
    numbers = {str(number): number for number in range(1, len(STOPS) + 1)}
    number = numbers.get(state.params.get("stop", ""), 1)
    stop = STOPS[number - 1]

    heading, buttons = st.columns([3, 1.2], vertical_alignment="center")
    with heading:
        text.heading(stop.title, f"The tour, step {number} of {len(STOPS)}")
    with buttons, st.container(horizontal=True, horizontal_alignment="right", key="tour_buttons"):
        st.button("Back", disabled=number == 1, on_click=state.set, kwargs={"stop": number - 1})
        if number < len(STOPS):
            st.button("Next", type="primary", on_click=_go_on, args=(state, number + 1))
        elif st.button("Try it yourself", type="primary"):
            navigation.go(state, "whatif")
    with shell.explaining(state):
        stop.draw(state, Story(state.engine, state.requested, state.aim))
    label = f"More on the {navigation.SCREENS[stop.screen].title} page"
    navigation.link(state, stop.screen, label)


def _go_on(state: PageState, number: int) -> None:
    """The lists are the first example's, unless the analyst has opened a user of their own."""
    engine = state.engine
    user = state.user
    if STOPS[number - 1].draw is _before_and_after and user == state.examples["typical"]:
        with suppress(WundtError):  # The step itself says what is wrong, or what it waits for.
            user = examples.shown(state)[0].user_index
    state.set(stop=number, user=engine.dataset.user_ids([user])[0])


def _tell(chapter: Chapter) -> None:
    text.say(chapter.lead, "lead")
    for key, view in chapter.views.items():
        views.show(view, key)


def _problem(state: PageState, story: Story) -> None:
    _tell(story.problem())


def _change(state: PageState, story: Story) -> None:
    _tell(story.change())
    text.say(f"The setting: {story.settings.words()}.", "small")


def _before_and_after(state: PageState, story: Story) -> None:
    name = f"User {state.user_id}"
    roles = usual_roles(state.engine, story.settings)
    chapter = story.before_and_after(state.user, name, roles.get(state.user, ""))
    lead, choice = st.columns([3, 1.2], gap="medium", vertical_alignment="center")
    with lead:
        text.say(chapter.lead, "lead")
    with choice:
        _example_picker(state)
    people.introduce(state)
    views.show(chapter.views["moves"], "moves")
    for key, view in story.pictures(state.user, name).items():
        views.show(view, key)
    people.pictures(state)


def _example_picker(state: PageState) -> None:
    dataset = state.engine.dataset
    names = {}
    for example in examples.shown(state):
        (user_id,) = dataset.user_ids([example.user_index])
        names[user_id] = f"{user_id}: {example.role}"
    names.setdefault(state.user_id, state.user_id)
    controls.pick(state, "user", "Example", list(names), state.user_id, format_func=names.get)


def _cost(state: PageState, story: Story) -> None:
    _tell(story.cost())


def _ask(state: PageState, story: Story) -> None:
    _tell(story.ask())
    if story.asks_for_a_test:
        navigation.link(state, "experiment", "Plan the A/B test")
    navigation.link(state, "share", "Get all this as a report")


STOPS = [
    Stop(TITLES["problem"], _problem, "compare"),
    Stop(TITLES["change"], _change, "rerank"),
    Stop(TITLES["before_and_after"], _before_and_after, "rerank"),
    Stop(TITLES["cost"], _cost, "compare"),
    Stop(TITLES["ask"], _ask, "tune"),
]

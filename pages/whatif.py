"""Try it yourself: a few picks, or an edited history, through the same engine."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import streamlit as st

from core.arrays import Array
from core.cohort import Cohort
from core.data.dataset import Dataset
from core.figures.curve import CurvePicture
from core.figures.lists import ListPicture
from core.figures.map import catalogue_view, map_view
from core.figures.theme import View
from core.journey.histories import edited, scorer_words
from core.pipeline.stages import StageId

from .ui import controls, id_lists, live, people, pickers, shell, text, views
from .ui.state import PageState

OFFERED = 300
MOST_PICKS = 100
"""The picks are kept in the address, which has a limit."""


def show(state: PageState) -> None:
    text.heading("Try it yourself", "Pick a few things that you like. Nothing here is stored.")
    engine = state.engine
    dataset = engine.dataset
    added = id_lists.read(state, "add", dataset.item_index, MOST_PICKS)
    dropped = id_lists.read(state, "drop", dataset.item_index, MOST_PICKS)
    popular = _popular_items(dataset)
    picks, charts = st.columns([1.15, 4], gap="medium")

    with picks:
        user = _starting_user(state)
        own = edited(dataset, user).items

        def take(item: int) -> None:
            if item in own:  # It comes back with its own rating and time.
                _write_items(state, "drop", [other for other in dropped if other != item])
            elif item not in added:
                _write_items(state, "add", [*added, item])

        pickers.item_search(state, "find_pick", "Add any item", take)
        unseen = popular[~np.isin(popular, own)]
        _chooser(state, "add", "Your picks", added, unseen, "Or choose popular ones")
        if user is not None:
            left_out = [item for item in dropped if item in own]
            _chooser(state, "drop", "Leave out", left_out, own[::-1][:OFFERED], "Latest first")
        text.say(scorer_words(engine, state.settings.backbone), "small")

    history = edited(dataset, user, added, dropped)
    with charts:
        if len(history.items):
            name = "You" if user is None else f"User {state.user_id}"
            _results(state, engine.imagine(history, user), name, take)
        else:
            _invitation(state, popular, take)


def _starting_user(state: PageState) -> int | None:
    """The user whose history is edited; None to start from nothing."""
    starts = {"blank": "Nothing: this is me", "user": f"User {state.user_id}'s history"}
    start = controls.pick(state, "start", "Start from", list(starts), format_func=starts.get)
    return state.user if start == "user" else None


def _invitation(state: PageState, popular: Array, take: Callable[[int], None]) -> None:
    text.notice(
        "Pick an item or two on the left. "
        "What you would be shown, today and under the proposal, appears here."
    )
    # Five from the top sixth of the chart, spaced out so that they are not all alike.
    spacing = max(len(popular) // 30, 1)
    five = popular[::spacing][:5].tolist()
    st.button(
        "Fill in five for me", type="primary", on_click=_write_items, args=(state, "add", five)
    )
    map_stage = StageId("map", state.requested.embedder)
    if map_stage in state.engine.stages and state.engine.is_built(map_stage):
        catalogue = catalogue_view(state.engine, state.requested, popular)
        views.show(catalogue, "catalogue", on_click=take)


def _results(state: PageState, person: Cohort, name: str, take: Callable[[int], None]) -> None:
    settings = state.settings
    drawings = dict(people.introduce_person(state, person, name))
    sliders = st.container()
    drawings["moves"] = ListPicture(person, settings).moves
    views.show(drawings["moves"](settings), "moves")
    with shell.explaining(state):
        views.show(_small_map(state, person), "map", on_click=take)
    with shell.explaining(state):
        drawings["curve"] = CurvePicture(person, settings, "This person", height=310).draw
        views.show(drawings["curve"](settings), "curve")
    people.pictures(state, person)
    live.sliders(state, sliders, drawings)


def _small_map(state: PageState, person: Cohort) -> View:
    view = map_view(state.engine, person, state.requested, height=300)
    assert view.figure
    view.figure["layout"]["dragmode"] = "zoom"
    return View(view.takeaway, view.figure, view.html, f"Click a dot to add it. {view.note}")


def _popular_items(dataset: Dataset) -> Array:
    """The most popular first."""
    chart = np.argsort(-dataset.popularity, kind="stable")[:OFFERED]
    return chart[dataset.popularity[chart] > 0]


def _chooser(
    state: PageState, param: str, label: str, chosen: list[int], offered: Array, hint: str
) -> None:
    """A box of items, bound to a parameter of the address."""
    items = list(dict.fromkeys([*offered.tolist(), *chosen]))
    names = _distinct_titles(state.engine.dataset, items)
    controls.bound(
        st.multiselect,
        f"pick_{param}",
        chosen,
        lambda new: _write_items(state, param, new),
        label,
        items,
        format_func=names.get,
        placeholder=hint,
        max_selections=MOST_PICKS,
        wrap=True,
        select_all=False,
    )


def _distinct_titles(dataset: Dataset, items: list[int]) -> dict[int, str]:
    """A title that several of these items share is followed by the item's id."""
    indices = np.array(items, int)
    titles = dataset.titles(indices)
    uses = Counter(titles)
    return {
        item: title if uses[title] == 1 else f"{title} [{item_id}]"
        for item, title, item_id in zip(items, titles, dataset.item_ids(indices), strict=True)
    }


def _write_items(state: PageState, param: str, items: list[int]) -> None:
    id_lists.write(state, param, state.engine.dataset.item_ids(np.array(items, int)))

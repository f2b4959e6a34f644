"""Try it yourself: a few picks, or an edited history, through the same engine."""

from collections import Counter
from contextlib import suppress
from functools import partial

import numpy as np
import orjson
import streamlit as st

from core.arrays import Array
from core.cohort import Cohort
from core.errors import WundtError
from core.figures.certainty import CertaintyPicture
from core.figures.lists import ListPicture
from core.figures.map import catalogue_view, map_view
from core.figures.theme import View
from core.journey.histories import edited, scorer_words

from .ui import controls, live, pickers, shell, text, views
from .ui.state import PageState

OFFERED = 300
MOST_PICKS = 100
"""The picks are kept in the URL, which has a limit."""


def show(state: PageState) -> None:
    text.heading("Try it yourself", "Pick a few things that you like. Nothing here is stored.")
    engine, settings, dataset = state.engine, state.settings, state.engine.dataset
    add, drop = _items(state, "add"), _items(state, "drop")
    picks, charts = st.columns([1.15, 4], gap="medium")
    with picks:
        starts = {"blank": "Nothing: this is me", "user": f"User {state.user_id}'s history"}
        user = None
        if (
            controls.pick(state, "start", "Start from", list(starts), format_func=starts.get)
            == "user"
        ):
            user = state.user
        own = edited(dataset, user).items
        take = partial(_add, state, add, drop, own)
        pickers.item_search(state, "find_pick", "Add any item", take)
        popular = np.argsort(-dataset.popularity, kind="stable")[
            : min(OFFERED, np.count_nonzero(dataset.popularity))
        ]
        _chooser(
            state,
            "add",
            "Your picks",
            add,
            popular[~np.isin(popular, own)],
            "Or choose popular ones",
        )
        if user is not None:
            gone = [item for item in drop if item in own]
            _chooser(state, "drop", "Leave out", gone, own[::-1][:OFFERED], "Latest first")
        text.say(scorer_words(engine, settings.backbone), "small")

    person = engine.imagine(edited(dataset, user, add, drop))
    if not len(person.histories.items):
        with charts:
            text.notice(
                "Pick an item or two on the left. Your curve, your place on the map and your list appear here."
            )
            st.button(
                "Fill in five for me",
                type="primary",
                on_click=_keep,
                args=(state, "add", _varied(popular)),
            )
            with suppress(WundtError):  # Without a map, the boxes do.
                views.show(
                    catalogue_view(engine, state.requested, popular), "catalogue", on_click=take
                )
        return
    drawings = {"top": ListPicture(person, settings).brief}
    sliders = charts.container()
    figures, listing = charts.columns([2.8, 1.2], gap="medium")
    with listing:
        views.show(drawings["top"](settings), "top")
    with figures, shell.explaining(state):
        certainty = CertaintyPicture(engine, person, settings, "This person")
        drawings |= {"curve": certainty.curve, "funnel": certainty.funnel}
        views.show(certainty.curve(settings), "curve")
    if "funnel" in drawings:
        with listing:
            views.show(drawings["funnel"](settings), "funnel")
    with figures, shell.explaining(state):
        views.show(_closure(state, person), "map", on_click=take)
    live.sliders(state, sliders, drawings)


def _closure(state: PageState, person: Cohort) -> View:
    view = map_view(state.engine, person, state.requested, height=270)
    assert view.figure
    view.figure["layout"] |= {
        "showlegend": False,
        "dragmode": "zoom",
        "annotations": [],
        "margin": dict.fromkeys("lrtb", 0),
    }
    view.figure["data"].sort(key=lambda trace: trace.get("name") == "History")
    note = "Click a dot to add it. The outline only illustrates the closure: distances are measured in the full space."
    return View(
        "Their bubble (blue), and the suggestions (darker is farther from it).",
        view.figure,
        note=note,
    )


def _varied(popular: Array) -> list[int]:
    return popular[:: max(len(popular) // 30, 1)][:5].tolist()


def _items(state: PageState, param: str) -> list[int]:
    """The items of a URL parameter that holds a JSON list of ids."""
    try:
        ids = orjson.loads(state.params.get(param, "[]"))
    except ValueError:
        ids = None
    if not isinstance(ids, list):
        state.complaints.append(f"The link's {param} is not a list of item ids, so it is ignored.")
        return []
    if len(ids) > MOST_PICKS:
        state.complaints.append(f"Only the first {MOST_PICKS} picks are used.")
    found = []
    for item_id in ids[:MOST_PICKS]:
        try:
            found.append(state.engine.dataset.item_index(str(item_id)))
        except WundtError as error:
            state.complaints.append(f"{error} It is ignored.")
    return list(dict.fromkeys(found))


def _keep(state: PageState, param: str, items: list[int]) -> None:
    state.set(
        **{param: views.as_json(state.engine.dataset.item_ids(np.array(items))) if items else None}
    )


def _add(state: PageState, add: list[int], drop: list[int], own: Array, item: int) -> None:
    """An item of the history that was left out comes back, with its own rating and time."""
    if item in own:
        _keep(state, "drop", [other for other in drop if other != item])
    elif item not in add:
        _keep(state, "add", [*add, item])


def _chooser(
    state: PageState, param: str, label: str, chosen: list[int], offered: Array, hint: str
) -> None:
    dataset, items = (
        state.engine.dataset,
        np.array(list(dict.fromkeys([*offered.tolist(), *chosen])), int),
    )
    titles = dataset.titles(items)
    uses = Counter(titles)
    names = {
        item: title if uses[title] == 1 else f"{title} [{item_id}]"
        for item, title, item_id in zip(
            items.tolist(), titles, dataset.item_ids(items), strict=True
        )
    }
    words = {
        "format_func": names.get,
        "placeholder": hint,
        "max_selections": MOST_PICKS,
        "wrap": True,
        "select_all": False,
    }
    controls.bound(
        st.multiselect,
        f"pick_{param}",
        chosen,
        lambda new: _keep(state, param, new),
        label,
        names,
        **words,
    )

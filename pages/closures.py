"""The catalogue on its map, with one user's history, closure and candidates."""

import numpy as np
import streamlit as st

from core.errors import WundtError
from core.figures.map import item_view, map_view, region_view

from .ui import controls, pickers, text, views
from .ui.state import PageState

OFFERED_LABELS = 200


def show(state: PageState) -> None:
    text.heading("Closures", f"How far is each item from what user {state.user_id} knows?")
    engine, person, settings = state.engine, state.person, state.requested
    dataset = engine.dataset

    def open_item(item: int) -> None:
        st.session_state.pop("region", None)
        state.set(item=dataset.item_ids([item])[0])

    def open_region(items: list[int]) -> None:
        st.session_state["region"] = (
            engine.built.stages["dataset"].key,
            np.unique(np.array(items, int)),
        )

    chart, side = st.columns([3.3, 1.1], gap="medium")
    closure, embedder, colour = chart.columns(3)
    with closure:
        controls.selector(state, "closure")
    if settings.embedder:
        with embedder:
            controls.selector(state, "embedder")
    with colour:
        label = _label(state)
    item = _item(state)
    with chart:
        view = map_view(engine, person, settings, label, item, height=590)
        views.show(view, "map", on_click=open_item, on_region=open_region)
    with side:
        pickers.item_search(state, "find_item", "Find an item", open_item)
        lassoed_in, region = st.session_state.get("region", ("", ()))
        if len(region) and lassoed_in == engine.built.stages["dataset"].key:
            views.show(region_view(engine, person, region), "inspector")
        elif item is not None:
            views.show(item_view(engine, person, settings, item), "inspector")
        text.say(
            "Click any point to measure it, or drag around a region to list what is in it.", "small"
        )


def _label(state: PageState) -> int | None:
    dataset = state.engine.dataset
    labels = {
        dataset.facts.label_names[label]: label
        for label in dataset.common_labels[:OFFERED_LABELS].tolist()
    }
    hint = f"Colour the commonest labels, or pick out one of the {len(labels)} commonest."
    options = ["", *sorted(labels)]
    return labels.get(
        controls.pick(
            state,
            "label",
            "Colour",
            options,
            format_func=lambda name: name or "Commonest labels",
            help=hint,
        )
    )


def _item(state: PageState) -> int | None:
    """The item in the URL, or else the top of the user's list."""
    if "item" in state.params:
        try:
            return state.engine.dataset.item_index(state.params["item"])
        except WundtError as error:
            state.complaints.append(str(error))
    lists = state.person.lists(state.requested.but(rule="blend"), 1)
    return int(lists.items[0, 0]) if lists.lengths[0] else None

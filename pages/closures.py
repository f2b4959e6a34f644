"""The catalogue on its map, with one user's history, closure and candidates."""

import numpy as np
import streamlit as st

from core.errors import WundtError
from core.figures.map import item_view, map_view, region_view
from core.pipeline.stages import DATASET
from core.ranking.rules import DEFAULT_RULE

from .ui import controls, pickers, text, views
from .ui.state import PageState

OFFERED_LABELS = 200


def show(state: PageState) -> None:
    text.heading("Closures", f"How far is each item from what user {state.user_id} knows?")
    engine = state.engine
    person = state.person
    settings = state.requested  # There is no map without the embedder, so this page waits for it.
    # A lasso holds item indices, which mean nothing in another dataset or split.
    dataset_key = engine.stages[DATASET].key

    def open_item(item: int) -> None:
        st.session_state.pop("region", None)
        state.set(item=engine.dataset.item_ids([item])[0])

    def open_region(items: list[int]) -> None:
        st.session_state["region"] = (dataset_key, np.unique(np.array(items, int)))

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
        if len(region) and lassoed_in == dataset_key:
            views.show(region_view(engine, person, region), "inspector")
        elif item is not None:
            views.show(item_view(engine, person, settings, item), "inspector")
        text.say(
            "Click any point to measure it, or drag around a region to list what is in it.", "small"
        )


def _label(state: PageState) -> int | None:
    """The label that is picked out, if any."""
    dataset = state.engine.dataset
    offered = dataset.common_labels[:OFFERED_LABELS].tolist()
    labels = {dataset.facts.label_names[label]: label for label in offered}
    chosen = controls.pick(
        state,
        "label",
        "Colour",
        ["", *sorted(labels)],
        format_func=lambda name: name or "Commonest labels",
        help=f"Colour the commonest labels, or pick out one of the {len(labels)} commonest.",
    )
    return labels.get(chosen)


def _item(state: PageState) -> int | None:
    """The item in the address, or else the top of the user's list."""
    if "item" in state.params:
        try:
            return state.engine.dataset.item_index(state.params["item"])
        except WundtError as error:
            state.complaints.append(str(error))
    # The default rule works with any backbone, which the chosen one may not.
    lists = state.person.lists(state.choices.for_rule(DEFAULT_RULE), 1)
    if not lists.lengths[0]:
        return None
    return int(lists.items[0, 0])

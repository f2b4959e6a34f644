"""The catalogue on its map, shaded by distance to one user's closure, with both lists."""

import numpy as np
import streamlit as st

from core.arrays import Array
from core.errors import WundtError
from core.figures.inspector import item_view, lasso_view
from core.figures.lasso import enclosed, lasso_text, read_lasso
from core.figures.map import MapPicture
from core.figures.map_ground import coordinates

from .ui import controls, live, people, pickers, shell, text, views
from .ui.state import PageState

OFFERED_LABELS = 200


def show(state: PageState) -> None:
    text.heading("Closures", f"How far is each item from what user {state.user_id} knows?")
    engine = state.engine
    person = state.person
    settings = state.requested  # There is no map without the embedder, so this page waits for it.
    xy = coordinates(engine, settings)

    def open_item(item: int) -> None:
        state.set(item=engine.dataset.item_ids([item])[0], lasso=None)

    def open_lasso(corners: list[list[float]]) -> None:
        state.set(item=None, lasso=lasso_text(np.array(corners)))

    who = st.container()
    sliders = st.container()
    chart, side = st.columns([3.3, 1.1], gap="medium")
    item = _item(state)
    lasso = _lasso(state)
    with side:
        pickers.item_search(state, "find_item", "Find an item", open_item)
        panel = st.container()
        controls.selector(state, "closure")
        outline = _outline(state)
        label = _label(state)
        controls.selector(state, "embedder")

    with chart, shell.explaining(state):
        with who:
            mix = people.introduce(state)
        picture = MapPicture(
            engine, person, settings, 470, outline=outline, label=label, item=item, lasso=lasso
        )
        drawings = {**mix, "map": picture.draw}
        views.show(picture.draw(settings), "map", on_click=open_item, on_lasso=open_lasso)
        text.say("Click a dot to measure it, or draw around some dots to list them.", "small")
        with panel:
            if lasso is not None:
                views.show(lasso_view(engine, person, enclosed(lasso, xy)), "inspector")
            elif item is not None:
                views.show(item_view(engine, person, settings, item), "inspector")
            else:
                drawings["listing"] = picture.listing
                views.show(picture.listing(settings), "listing")
            if "listing" not in drawings:
                st.button("Back to the list", on_click=lambda: state.set(item=None, lasso=None))
        live.sliders(state, sliders, drawings)


def _outline(state: PageState) -> bool:
    return controls.bound(
        st.toggle,
        "show_outline",
        state.params.get("outline") == "on",
        lambda is_on: state.set(outline="on" if is_on else None),
        "Outline the closure",
        help="The same shape around the history on this flat map. Nothing is measured on it.",
    )


def _label(state: PageState) -> int | None:
    """The label that is picked out, if any."""
    dataset = state.engine.dataset
    offered = dataset.common_labels[:OFFERED_LABELS].tolist()
    labels = {dataset.facts.label_names[label]: label for label in offered}
    chosen = controls.pick(
        state,
        "label",
        "Pick out a label",
        ["", *sorted(labels)],
        format_func=lambda name: name or "None",
        help=f"Show the items of one of the {len(labels)} commonest labels in violet.",
    )
    return labels.get(chosen)


def _item(state: PageState) -> int | None:
    if "item" in state.params:
        try:
            return state.engine.dataset.item_index(state.params["item"])
        except WundtError as error:
            state.complaints.append(str(error))
    return None


def _lasso(state: PageState) -> Array | None:
    if "lasso" in state.params:
        try:
            return read_lasso(state.params["lasso"])
        except WundtError as error:
            state.complaints.append(f"{error} The link's lasso is ignored.")
    return None

"""Leading one user, step by step, to something that is still too alien."""

import numpy as np
import streamlit as st

from core.errors import WundtError
from core.figures.journey import JourneyPicture
from core.journey import find_journey, require_embedder
from core.journey.histories import scorer_words
from core.journey.targets import label_target, suggestion, unfamiliar_labels

from .ui import controls, live, pickers, shell, text, views
from .ui.state import PageState

OFFERED_LABELS = 200


def show(state: PageState) -> None:
    text.heading(
        "Journey",
        f"A simulation: how could user {state.user_id} be led to something far from what they know?",
    )
    engine, settings = state.engine, state.requested
    require_embedder(settings)
    label, item, player = st.columns([1, 1.2, 2.4], gap="medium")
    with item:
        pickers.item_search(state, "find_target", "Or to an item", lambda at: _head_for(state, at))
    with label:
        target = _target(state)

    journey = find_journey(engine, state.user, target, settings)
    picture, moments = JourneyPicture(engine, journey, settings), range(len(journey.items) + 1)
    shown = next((moment for moment in moments if str(moment) == state.params.get("step")), 0)
    frames = [{"steps": picture.cards(moment)} for moment in moments]
    views.show(frames[shown]["steps"], "steps")
    drawings = {"journey_map": picture.map, "journey_curve": picture.curve}
    for column, (key, draw) in zip(st.columns(2, gap="medium"), drawings.items(), strict=True):
        with column, shell.explaining(state):
            for moment, frame in enumerate(frames):
                frame[key] = draw(moment)
            views.show(frames[shown][key], key)
    text.say(
        "This is a simulation: it assumes that the user takes and likes every step, and updates their familiarity, "
        "curve and closure after each. A jump is the true distance from all that they know by then; the flat map only "
        "illustrates it. Relevance is the share of the catalogue that scores lower for them. "
        + scorer_words(engine, settings.backbone),
        "small",
    )
    live.player(state, player, frames, shown, [state.user, target, settings.model_dump()])


def _head_for(state: PageState, item: int) -> None:
    state.set(target=state.engine.dataset.item_ids(np.array([item]))[0], towards=None, step=None)


def _target(state: PageState) -> int:
    """The URL's item, or else one typical of the URL's label, or else of the label that this user has met least."""
    dataset, user = state.engine.dataset, state.user
    vectors = state.engine.vectors(state.requested.embedder)
    labels, label, target = (
        unfamiliar_labels(dataset, user, OFFERED_LABELS),
        state.params.get("towards"),
        None,
    )
    try:
        if "target" in state.params:
            label, target = None, dataset.item_index(state.params["target"])
            if target in dataset.train.row(user):
                raise WundtError(
                    f"“{dataset.titles(np.array([target]))[0]}” is already in this user's history."
                )
        elif label is not None:
            target = label_target(dataset, vectors, user, label)
    except WundtError as error:
        state.complaints.append(f"{error} Showing another journey instead.")
        label = target = None
    if target is None:
        label, target = suggestion(dataset, vectors, user, labels)

    def choose(new: str | None) -> None:
        state.set(towards=new, target=None, step=None)

    options = labels if label is None or label in labels else [label, *labels]
    hint = "The labels that this user has met least come first."
    words = {"index": None, "placeholder": "Choose a label", "help": hint, "disabled": not options}
    controls.bound(
        st.selectbox, "pick_towards", label, choose, "Lead them to a label", options, **words
    )
    return target

"""Leading one user, step by step, to something that is still too alien."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import WundtError
from core.figures.journey import JourneyPicture
from core.figures.person import person_card
from core.journey import find_journey, require_embedder, require_unseen
from core.journey.histories import scorer_words
from core.journey.targets import label_target, suggestion, unfamiliar_labels

from .ui import controls, live, pickers, shell, text, views
from .ui.state import PageState

OFFERED_LABELS = 200
EXPLANATION = (
    "This is a simulation: it assumes that the user takes and likes every step, and updates their "
    "familiarity, curve and closure after each. A jump is the true distance from all that they "
    "know by then; the flat map only illustrates it. The bluer an item, the nearer it is to them "
    "today. Relevance is the share of the catalogue that scores lower for them."
)


def show(state: PageState) -> None:
    question = f"how could user {state.user_id} be led to something far from what they know?"
    text.heading("Journey", f"A simulation: {question}")
    require_embedder(state.requested)
    views.show(person_card(state.person, f"User {state.user_id}", state.engine.regions), "person")
    label_box, item_box, closure_box, player = st.columns([1.1, 1.2, 0.8, 2.2], gap="small")
    with closure_box:
        controls.selector(state, "closure")

    def head_for(item: int) -> None:
        state.set(target=state.engine.dataset.item_ids([item])[0], towards=None, step=None)

    with item_box:
        pickers.item_search(state, "find_target", "Or to an item", head_for)
    labels = unfamiliar_labels(state.engine.dataset, state.user, OFFERED_LABELS)
    label, target = _destination(state, labels)
    with label_box:
        _label_picker(state, labels, label)
    _journey(state, target, player)


def _destination(state: PageState, labels: list[str]) -> tuple[str | None, int]:
    """The target, after its label if it has one: the address's item or label, or a suggestion."""
    dataset = state.engine.dataset
    vectors = state.engine.vectors(state.requested.embedder)
    try:
        if "target" in state.params:
            target = dataset.item_index(state.params["target"])
            require_unseen(dataset, state.user, target)
            return None, target
        if "towards" in state.params:
            label = state.params["towards"]
            return label, label_target(dataset, vectors, state.user, label)
    except WundtError as error:
        state.complaints.append(f"{error} Showing another journey instead.")
    return suggestion(dataset, vectors, state.user, labels)


def _label_picker(state: PageState, labels: list[str], label: str | None) -> None:
    if label is not None and label not in labels:  # A link may name a rare one.
        labels = [label, *labels]
    controls.bound(
        st.selectbox,
        "pick_towards",
        label,
        lambda new: state.set(towards=new, target=None, step=None),
        "Lead them to a label",
        labels,
        index=None,
        placeholder="Choose a label",
        help="The labels that this user has met least come first.",
        disabled=not labels,
    )


def _journey(state: PageState, target: int, player: DeltaGenerator) -> None:
    """Every moment is drawn ahead, so that the player needs no trip to the server."""
    engine = state.engine
    settings = state.requested
    journey = find_journey(engine, state.user, target, settings)
    picture = JourneyPicture(engine, journey, settings)
    moments = {str(moment): moment for moment in range(len(journey.items) + 1)}
    shown = moments.get(state.params.get("step", ""), 0)

    frames = [{"steps": picture.cards(moment)} for moment in moments.values()]
    views.show(frames[shown]["steps"], "steps")
    drawings = {"journey_map": picture.map, "journey_curve": picture.curve}
    for column, (key, draw) in zip(st.columns(2, gap="medium"), drawings.items(), strict=True):
        with column, shell.explaining(state):
            for moment, frame in enumerate(frames):
                frame[key] = draw(moment)
            views.show(frames[shown][key], key)
    text.say(f"{EXPLANATION} {scorer_words(engine, settings.backbone)}", "small")
    live.player(state, player, frames, shown, [state.user, target, settings.document()])

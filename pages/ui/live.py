"""Sliders that redraw while they are dragged. Python draws a frame for every stop; the browser only steps through."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.figures.theme import HISTORY, RARE, STRETCH, UNEXPECTED, View
from core.ranking import RULES
from core.settings import Settings

from . import views
from .state import PageState

Drawings = Mapping[str, Callable[[Settings], View]]
"""For each view's key, how to draw it at any settings."""

COLOURS = {"decay": HISTORY, "alpha": UNEXPECTED, "theta": STRETCH, "gamma": RARE}
_sliders, _play = views.component("sliders"), views.component("play")


def sliders(state: PageState, place: DeltaGenerator, drawings: Drawings) -> None:
    """Put the rule's sliders in `place`. Call this last: the views are on screen while the frames are drawn."""
    settings, rule = state.settings, RULES[state.settings.rule]
    dials = list(
        dict.fromkeys(
            [*(("decay",) if rule.kind == "baseline" else RULES["blend"].dials), *rule.dials]
        )
    )
    bases = {key: vars(draw(settings)) for key, draw in drawings.items()}
    described = [_slider(state, dial, drawings, bases) for dial in dials]

    _mount(
        state,
        place,
        described,
        bases,
        [state.dataset, state.user, settings.model_dump(exclude=set(dials))],
    )


def player(
    state: PageState,
    place: DeltaGenerator,
    frames: Sequence[Mapping[str, View]],
    shown: int,
    story: Any,
) -> None:
    """A slider, with a button that plays it, through frames of views by key. `story` is whatever they depend on.

    The frame's number is the URL's `step`.
    """
    bases = {key: vars(view) for key, view in frames[shown].items()}
    slider = {
        "name": "step",
        "title": "Step",
        "help": "Drag through the steps, or play them.",
        "colour": STRETCH,
        "stops": list(range(len(frames))),
        "labels": [f"{step} of {len(frames) - 1}" for step in range(len(frames))],
        "index": shown,
        "frames": [
            {key: _difference(bases[key], vars(view)) for key, view in frame.items()}
            for frame in frames
        ],
    }
    button, track = place.columns([1, 6], vertical_alignment="center")
    _mount(state, track, [slider], bases, [state.dataset, state.user, story])
    with button:
        _play(key="play", data=views.as_json(story))


def _mount(
    state: PageState,
    place: DeltaGenerator,
    described: list[dict[str, Any]],
    bases: Any,
    context: Any,
) -> None:
    """A change of `context` discards whatever was dragged but not yet confirmed."""

    def commit() -> None:
        moved = st.session_state["sliders"]["commit"] or {}
        state.set(
            **{each["name"]: moved[each["name"]] for each in described if each["name"] in moved}
        )

    data = {
        "frames": views.as_json({"sliders": described, "bases": bases}),
        "context": views.as_json(context),
        "stamp": views.as_json([state.user_id, state.settings.model_dump()]),
    }
    with place:
        _sliders(key="sliders", data=data, on_commit_change=commit, height=62)


def _slider(
    state: PageState, dial: str, drawings: Drawings, bases: Mapping[str, Any]
) -> dict[str, Any]:
    settings, field = state.settings, Settings.model_fields[dial]
    stops, idle = state.engine.stops(dial, settings), _idle(state, dial)
    frames = [
        {
            key: _difference(bases[key], vars(draw(settings.but(**{dial: stop}))))
            for key, draw in drawings.items()
        }
        for stop in ([] if idle else stops)
    ]
    return {
        "name": dial,
        "title": field.title,
        "help": idle or field.description,
        "colour": COLOURS.get(dial, "var(--st-primary-color)"),
        "stops": stops,
        "labels": [f"{stop:.3g}" for stop in stops],
        "index": stops.index(getattr(settings, dial)),
        "frames": frames,
    }


def _idle(state: PageState, dial: str) -> str | None:
    """Why this slider would do nothing, if so."""
    rule = RULES[state.settings.rule]
    if dial in ("decay", "theta") and (fault := state.engine.curiosity.surprise.fault):
        return fault
    if dial == "alpha" and not state.settings.embedder:
        return "α needs item embeddings, which are not built yet."
    return None if dial in ("decay", *rule.dials) else f"The rule {rule.title} does not use this."


def _difference(base: Any, frame: Any) -> dict[str, Any] | None:
    """None if equal; `in` for a dictionary or list of dictionaries that keeps its shape; else `set`."""
    if base == frame:
        return None
    if isinstance(base, dict) and isinstance(frame, dict) and base.keys() == frame.keys():
        pairs = [(key, base[key], frame[key]) for key in base]
    elif (
        isinstance(frame, list) and frame and isinstance(frame[0], dict) and len(base) == len(frame)
    ):
        pairs = [(str(place), *pair) for place, pair in enumerate(zip(base, frame, strict=True))]
    else:
        return {"set": frame}
    return {"in": {key: part for key, old, new in pairs if (part := _difference(old, new))}}

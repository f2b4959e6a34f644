"""Sliders that redraw while they are dragged.

Python draws a frame for every stop, and `sliders.js` only steps through them. A frame holds just
what differs from the views on the page.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import palette
from core.figures.theme import View
from core.ranking.dials import DECAY, Dial
from core.ranking.rules import RULES
from core.settings import Settings

from . import views
from .state import PageState

Drawings = Mapping[str, Callable[[Settings], View]]
"""For each view's key, how to draw it at any settings."""
Patch = dict[str, Any] | None
BLOCK_START = re.compile(r"(?=<(?:li|div|p|path)[ >])")

_sliders = views.component("sliders")
_play = views.component("play")


@dataclass(frozen=True)
class Slider:
    """What `sliders.js` is told."""

    name: str
    title: str
    help: str
    colour: str
    stops: Sequence[float]
    labels: Sequence[str]
    index: int
    frames: Sequence[Mapping[str, Patch]]


def sliders(state: PageState, place: DeltaGenerator, drawings: Drawings) -> None:
    """Put a slider in `place` for each dial that can change the list, or else the views.

    Call this last, so that the views are on screen while the frames are drawn.
    """
    settings = state.settings
    dials = dict.fromkeys([DECAY, *RULES[settings.rule].dials])
    shown = _draw(drawings, settings)
    described = []
    for dial in dials:
        is_idle = _is_idle(state, dial)
        if is_idle and dial != DECAY:
            continue
        slider = _dial_slider(state, dial, drawings, shown)
        # λ moves the Comfort Zone, whether or not the rule uses it.
        if not is_idle or any(any(frame.values()) for frame in slider.frames):
            described.append(slider)

    sliding = {dial.flag for dial in dials}
    fixed = {flag: value for flag, value in settings.document().items() if flag not in sliding}
    _mount(state, place, described, shown, fixed)


def player(
    state: PageState,
    place: DeltaGenerator,
    frames: Sequence[Mapping[str, View]],
    shown: int,
    story: Any,
) -> None:
    """A slider through frames of views by key, with a button that plays it.

    `story` is whatever the frames depend on. The frame's number is the address's `step`.
    """
    steps = list(range(len(frames)))
    slider = Slider(
        name="step",
        title="Step",
        help="Drag through the steps, or play them.",
        colour=palette.STRETCH,
        stops=steps,
        labels=[f"{step} of {steps[-1]}" for step in steps],
        index=shown,
        frames=[_patches(frames[shown], frame) for frame in frames],
    )
    row = place.container(horizontal=True, vertical_alignment="center")
    button = row.container(width=96)
    track = row.container()
    _mount(state, track, [slider], frames[shown], story)
    with button:
        _play(key="play", data=views.as_json(story))


def _mount(
    state: PageState,
    place: DeltaGenerator,
    described: list[Slider],
    shown: Mapping[str, View],
    context: Any,
) -> None:
    """A change of dataset, user or `context` discards what was dragged but not yet confirmed."""
    names = [slider.name for slider in described]

    def commit() -> None:
        moved = st.session_state["sliders"]["commit"] or {}
        state.set(**{name: moved[name] for name in names if name in moved})

    pieces: dict[str, int] = {}
    for slider in described:
        for frame in slider.frames:
            _share_html(frame, pieces)
    data = {
        "frames": views.as_json({"sliders": described, "bases": dict(shown), "pieces": [*pieces]}),
        "context": views.as_json([state.dataset, state.user, context]),
        # Shown as `data-ready`, which says what the frames were drawn for.
        "stamp": views.as_json([state.user_id, state.settings.document()]),
    }
    with place:
        _sliders(key="sliders", data=data, on_commit_change=commit)


def _dial_slider(
    state: PageState, dial: Dial, drawings: Drawings, shown: Mapping[str, View]
) -> Slider:
    settings = state.settings
    stops = state.engine.stops(dial, settings)
    frames = [_patches(shown, _draw(drawings, settings.but(**{dial.name: stop}))) for stop in stops]
    return Slider(
        name=dial.name,
        title=dial.title,
        help=dial.help,
        colour=dial.colour,
        stops=stops,
        labels=[f"{stop:.3g}" for stop in stops],
        index=stops.index(settings.dials[dial.name]),
        frames=frames,
    )


def _is_idle(state: PageState, dial: Dial) -> bool:
    engine = state.engine
    if not engine.is_built(*engine.stages_for(state.settings)):
        return False
    return engine.idle(dial, state.settings) is not None


def _draw(drawings: Drawings, settings: Settings) -> dict[str, View]:
    return {key: draw(settings) for key, draw in drawings.items()}


def _share_html(frame: Mapping[str, Patch], pieces: dict[str, int]) -> None:
    """Have a frame's HTML `join` numbered `pieces`, since most rows recur in other frames."""
    for patch in frame.values():
        if patch and "html" in patch["in"]:
            parts = BLOCK_START.split(patch["in"]["html"]["set"])
            patch["in"]["html"] = {"join": [pieces.setdefault(part, len(pieces)) for part in parts]}


def _patches(shown: Mapping[str, View], frame: Mapping[str, View]) -> dict[str, Patch]:
    return {key: _patch(vars(shown[key]), vars(view)) for key, view in frame.items()}


def _patch(old: Any, new: Any) -> Patch:
    """None if they are equal, `in` with the patches of their parts, or `set` with the new value."""
    if old == new:
        return None
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        parts = {key: _patch(old[key], new[key]) for key in old}
    elif _holds_dictionaries(old) and _holds_dictionaries(new) and len(old) == len(new):
        parts = {str(place): _patch(old[place], new[place]) for place in range(len(old))}
    else:
        return {"set": new}
    return {"in": {key: part for key, part in parts.items() if part}}


def _holds_dictionaries(value: Any) -> bool:
    """True of a figure's traces. A list of numbers is smaller when it is sent whole."""
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)

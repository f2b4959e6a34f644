"""Choosing models, and showing how far each has come."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Literal

import streamlit as st

from core.backbones import BACKBONES
from core.data import sample
from core.data.dataset import Shape
from core.embeddings import EMBEDDERS
from core.errors import WundtError
from core.models import Model
from core.pipeline import background, imports, own_models, plans
from core.pipeline.built import Built, Status
from core.pipeline.manifest import Plan
from core.pipeline.stages import Run, embedder_title

from ..ui import text
from ..ui.server import writable
from ..ui.state import PageState
from . import actions

ModelKind = Literal["backbone", "embedder"]
BADGES: dict[str, tuple[str, Literal["green", "blue", "gray", "red"]]] = {
    "done": ("Ready", "green"),
    "running": ("Building", "blue"),
    "waiting": ("Waiting", "gray"),
    "declined": ("Declined", "gray"),
    "failed": ("Failed", "red"),
}
HINTS = {
    "Backbones": "The recommenders whose lists are re-ranked.",
    "Embedders": "They place items in space, for closures and the map.",
}


def duration(seconds: float) -> str:
    if seconds < 55:
        return (
            f"about {max(1, round(seconds))} s"
            if seconds < 10
            else f"about {5 * round(seconds / 5)} s"
        )
    return (
        f"about {round(seconds / 60)} min"
        if seconds < 5400
        else f"about {seconds / 3600:.0f} hours"
    )


def choose(shape: Shape, plan: Plan | None) -> plans.Request:
    """Boxes for the models that suit this data and are not in its `plan` yet, and the reasons why others do not."""
    planned = {*plan.backbones, *plan.embedders} if plan else set()
    ticked = Plan(backbones=(), embedders=(), map=False) if plan else Plan()
    left, right = st.columns(2)
    with left:
        backbones = _box("Backbones", BACKBONES, shape, ticked.backbones, planned)
    with right, st.container(horizontal=True, vertical_alignment="bottom"):
        embedders = _box("Embedders", EMBEDDERS, shape, ticked.embedders, planned)
        draw_map = bool(plan and plan.map) or st.checkbox("Draw the map", ticked.map)
    reasons = {
        name: model.declines(shape)
        for name, model in plans.MODELS.items()
        if name not in planned
    }
    if declined := {
        plans.MODELS[name].title: reason for name, reason in reasons.items() if reason
    }:
        with st.expander(f"Not possible on this data: {', '.join(declined)}", type="compact"):
            text.bullets(
                reason if title in reason else f"{title}: {reason}"
                for title, reason in declined.items()
            )
    return plans.Request(backbones, embedders, draw_map)


def _box(
    label: str,
    registry: Mapping[str, type[Model]],
    shape: Shape,
    ticked: Collection[str],
    planned: Collection[str],
) -> tuple[str, ...]:
    offered = [
        name
        for name, model in registry.items()
        if name not in planned and not model.declines(shape)
    ]
    start, hint = [name for name in ticked if name in offered], HINTS[label]
    key = f"{label}_{'_'.join(offered)}_with_{'_'.join(start)}"
    return tuple(
        st.multiselect(
            label,
            offered,
            start,
            lambda name: registry[name].title,
            key,
            hint,
            placeholder="Choose",
        )
    )


def add_more(built: Built) -> None:
    shape = built.dataset.training.shape
    request = choose(shape, built.manifest.plan)
    wider = request.apply(built.manifest)
    with st.container(horizontal=True, vertical_alignment="center"):

        def add() -> None:
            background.resume(imports.replan(built.store, request))

        actions.button("Add to the build", "add_models", add, disabled=wider == built.manifest)
        if wider != built.manifest:
            seconds = plans.estimate(wider, shape) - plans.estimate(built.manifest, shape)
            text.say(f"{duration(seconds).capitalize()} more.", "small")
    actions.outcome("add_models")


def table(state: PageState, built: Built) -> None:
    with st.container(gap=None):
        for number, (kind, name, title, stages) in enumerate(_rows(built)):
            status = _overall([built.status(stage) for stage in stages])
            with st.container(
                key=f"model_{number}", horizontal=True, vertical_alignment="center", wrap=False
            ):
                with st.container(width=200):
                    text.say(title)
                with st.container(width=80):
                    st.badge(BADGES[status.state][0], color=BADGES[status.state][1])
                text.say(
                    status.note
                    if status.state in ("declined", "failed")
                    else _about(built, kind, name),
                    "small",
                )
                if (
                    kind
                    and writable()
                    and (name not in plans.MODELS or built.manifest.origin != sample.NAME)
                ):
                    _removal(state, built, kind, name)


def _rows(built: Built) -> Iterator[tuple[ModelKind | None, str, str, list[str]]]:
    """Each model, and then the map, with the stages that make it."""
    manifest = built.manifest
    for name in (*manifest.scores, *manifest.plan.backbones):
        yield "backbone", name, Run(name).title, [f"backbone:{name}", f"scores:{name}"]
    for name in (*manifest.vectors, *manifest.plan.embedders):
        yield "embedder", name, embedder_title(name), [f"embedder:{name}"]
    if maps := [name for name, stage in built.stages.items() if stage.kind == "map"]:
        yield (
            None,
            "",
            "Map",
            [name for name in maps if built.status(name).state != "declined"] or maps,
        )


def _overall(statuses: list[Status]) -> Status:
    return min(
        statuses,
        key=lambda status: ("failed", "declined", "running", "waiting", "done").index(status.state),
    )


def _about(built: Built, kind: ModelKind | None, name: str) -> str:
    if not kind:
        return "The catalogue in two dimensions, for the Closures page."
    if name in plans.MODELS:
        lines = [plans.MODELS[name].summary]
    elif kind == "backbone":
        lines = ["Your own scores.", own_models.standing(built.manifest, name)]
    else:
        lines = ["Your own vectors."]
    with suppress(WundtError):
        lines += built.meta(f"{kind}:{name}").get("notes", [])
    return " ".join(lines)


def _removal(state: PageState, built: Built, kind: ModelKind, name: str) -> None:
    def remove() -> None:
        built.store.update(partial(plans.without, kind=kind, name=name))
        if built.status(f"{kind}:{name}").state == "running":
            background.halt(built.store)
        if state.params.get(kind) == name:
            state.set(**{kind: None})

    key = f"remove_{kind}_{name}"
    with st.popover("Remove", type="tertiary", size="small", key=f"ask_{key}"):
        own = name not in plans.MODELS
        text.say(
            "Its imported table is deleted. This cannot be undone."
            if own
            else "You can add it again later."
        )
        actions.button("Yes, remove it", key, remove)
        actions.outcome(key)

"""Choosing the models to build."""

from collections.abc import Collection, Mapping

import streamlit as st

from core.backbones import BACKBONES, default_backbones
from core.data.dataset import Shape
from core.embeddings import EMBEDDERS, encoders
from core.engine import Engine
from core.models import Model
from core.pipeline import imports, plans
from core.pipeline.manifest import Manifest, Plan

from ..ui import text
from . import actions
from .draft import Form

Registry = Mapping[str, type[Model]]


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"about {max(1, round(seconds))} s"
    if seconds < 55:
        return f"about {5 * round(seconds / 5)} s"
    if seconds < 90 * 60:
        return f"about {round(seconds / 60)} min"
    return f"about {seconds / 3600:.0f} hours"


def choose(form: Form, shape: Shape, manifest: Manifest | None) -> plans.Request:
    """Boxes for the models that the dataset lacks, and why some of them do not suit its data.

    A new dataset has no `manifest`, and starts with the default plan ticked.
    """
    if manifest:
        plan = manifest.plan
        backbones = _other_than(BACKBONES, [*plan.backbones, *manifest.scores])
        embedders = _other_than(EMBEDDERS, [*plan.embedders, *manifest.vectors])
        ticked = Plan(backbones=(), embedders=(), map=False)
    else:
        backbones = BACKBONES
        embedders = EMBEDDERS
        ticked = Plan(backbones=default_backbones(shape))
    has_map = manifest is not None and manifest.plan.map

    left, right = st.columns(2)
    with left:
        hint = "The recommenders whose lists are re-ranked."
        chosen_backbones = _box(form, "Backbones", hint, backbones, shape, ticked.backbones)
        assignments = _confidence(form, chosen_backbones, shape)
    with right, st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "They place items in space, for closures and the map."
        chosen_embedders = _box(form, "Embedders", hint, embedders, shape, ticked.embedders)
        draw_map = has_map or form.ask(st.checkbox, "map", ticked.map, "Draw the map")
    _downloads([embedders[name] for name in chosen_embedders])
    _declined({**backbones, **embedders}, shape)
    return plans.Request(chosen_backbones, chosen_embedders, draw_map, assignments=assignments)


def add_more(engine: Engine) -> None:
    shape = engine.dataset.training.shape
    form = Form.of_tab(f"more_{engine.name}")
    request = choose(form, shape, engine.manifest)
    wider = request.apply(engine.manifest)
    adds_something = wider != engine.manifest

    def add() -> None:
        manifest = imports.replan(engine.store, request)
        form.values.clear()
        Engine(engine.store, manifest).resume_building()

    with st.container(horizontal=True, vertical_alignment="center"):
        actions.button("Add to the build", "add_models", add, disabled=not adds_something)
        if adds_something:
            seconds = plans.estimate(wider, shape) - plans.estimate(engine.manifest, shape)
            text.say(f"{duration(seconds).capitalize()} more.", "small")
    actions.outcome("add_models")


def _confidence(form: Form, backbones: Collection[str], shape: Shape) -> list[str]:
    """Hyperparameters that let counts weigh, if the analyst wants that."""
    fields = {name: BACKBONES[name].options.model_fields.get("confidence") for name in backbones}
    able = [name for name, field in fields.items() if field and not field.default]
    if not able or not shape.has_counts:
        return []
    titles = " and ".join(BACKBONES[name].title for name in able)
    hint = f"In {titles}, a pair with n plays, units or repeats then weighs 1 + ln n."
    if not form.ask(
        st.checkbox, "confidence", False, "Let plays and repeats count for more", help=hint
    ):
        return []
    return [f"{name}.confidence=1" for name in able]


def _other_than(models: Registry, taken: Collection[str]) -> Registry:
    return {name: model for name, model in models.items() if name not in taken}


def _box(
    form: Form, label: str, hint: str, models: Registry, shape: Shape, ticked: Collection[str]
) -> tuple[str, ...]:
    offered = [name for name, model in models.items() if not model.declines(shape)]
    chosen = form.show(
        st.multiselect,
        label,
        [name for name in form.get(label, ticked) if name in offered],
        label,
        offered,
        format_func=lambda name: models[name].title,
        help=hint,
        placeholder="Choose",
    )
    return tuple(chosen)


def _downloads(chosen: Collection[type[Model]]) -> None:
    for what in dict.fromkeys(model.downloads for model in chosen if model.downloads):
        text.say(f"This downloads {what} from Hugging Face, once. No data is sent.", "small")
        if not encoders.installed():
            text.notice(encoders.NOT_INSTALLED, "warning")


def _declined(models: Registry, shape: Shape) -> None:
    reasons = {}
    for model in models.values():
        if reason := model.declines(shape):
            reasons[model.title] = reason if model.title in reason else f"{model.title}: {reason}"
    if reasons:
        with st.expander(f"Not possible on this data: {', '.join(reasons)}", type="compact"):
            text.bullets(reasons.values())

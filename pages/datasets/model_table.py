"""A row for each of a dataset's models, with how far it has come."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import streamlit as st

from core import own_models
from core.data import sample
from core.engine import Engine, Status
from core.models import Model
from core.pipeline import background, plans
from core.pipeline.manifest import digest
from core.pipeline.runs import ModelKind, missing_models
from core.pipeline.stages import DATASET, StageId
from core.scenarios import Scenarios

from ..ui import text
from ..ui.server import writable
from ..ui.state import PageState
from . import actions, trained_on
from .draft import Form

BADGES: dict[str, tuple[str, Literal["green", "blue", "gray", "red"]]] = {
    "failed": ("Failed", "red"),
    "declined": ("Declined", "gray"),
    "running": ("Building", "blue"),
    "waiting": ("Waiting", "gray"),
    "done": ("Ready", "green"),
    "missing": ("Missing", "gray"),
}
"""By state. A row with several stages shows the state that comes first here."""


@dataclass(frozen=True)
class Removal:
    kind: ModelKind
    name: str
    warning: str
    imported: bool = False


@dataclass(frozen=True)
class Row:
    title: str
    state: str
    about: str
    removal: Removal | None = None


def show(state: PageState) -> None:
    with st.container(gap=None):
        for number, row in enumerate(_rows(state.engine)):
            with st.container(
                key=f"model_{number}", horizontal=True, vertical_alignment="center", wrap=False
            ):
                with st.container(width=200):
                    text.say(row.title)
                with st.container(width=80):
                    label, colour = BADGES[row.state]
                    st.badge(label, color=colour)
                text.say(row.about, "small")
                if row.removal and writable():
                    if row.removal.imported and state.engine.is_built(DATASET):
                        _trained_on_button(state.engine, row.removal.kind, row.removal.name)
                    _remove_button(state, row.removal)


def _rows(engine: Engine) -> Iterator[Row]:
    """Backbones, then embedders, each with the imported ones first; then the map."""
    manifest = engine.manifest
    for name in manifest.scores:
        about = f"Your own scores. {own_models.standing(manifest, name)}"
        yield _imported_row(engine, "backbone", name, about)
    for name, run in engine.runs.items():
        if not run.imported and not run.options:
            yield _built_in_row(engine, "backbone", name, run.model)
    for name in manifest.vectors:
        about = f"Your own vectors. {own_models.standing(manifest, name, 'embedder')}"
        yield _imported_row(engine, "embedder", name, about)
    for name, embedder in engine.embedders.items():
        if embedder.model:
            yield _built_in_row(engine, "embedder", name, embedder.model)
    for kind, name in missing_models(manifest):
        about = f"This release of Wundt has no such {kind}, so it is left out."
        yield Row(name, "missing", about, Removal(kind, name, "It is taken out of the plan."))

    if maps := [engine.status(stage) for stage in engine.stages if stage.kind == "map"]:
        # One embedder that declines the data does not keep the others from having a map.
        possible = [status for status in maps if status.state != "declined"]
        about = "The catalogue in two dimensions, for the Closures page."
        yield _row("Map", possible or maps, about, None)


def _imported_row(engine: Engine, kind: ModelKind, name: str, about: str) -> Row:
    removal = Removal(
        kind, name, "Its imported table is deleted. This cannot be undone.", imported=True
    )
    return _model_row(engine, StageId(kind, name), name, about, removal)


def _built_in_row(engine: Engine, kind: ModelKind, name: str, model: type[Model]) -> Row:
    removal = None
    if engine.manifest.origin != sample.NAME:  # The sample plans every model again.
        removal = Removal(kind, name, "You can add it again later.")
    return _model_row(engine, StageId(kind, name), model.title, model.summary, removal)


def _model_row(
    engine: Engine, trained: StageId, title: str, about: str, removal: Removal | None
) -> Row:
    statuses = [engine.status(trained)]
    if trained.kind == "backbone":
        statuses.append(engine.status(StageId("scores", trained.subject)))
    if engine.is_built(trained):
        about = " ".join([about, *engine.training_record(trained).notes])
    return _row(title, statuses, about, removal)


def _row(title: str, statuses: list[Status], about: str, removal: Removal | None) -> Row:
    order = list(BADGES)
    worst = min(statuses, key=lambda status: order.index(status.state))
    return Row(title, worst.state, worst.note if worst.stopped else about, removal)


def _trained_on_button(engine: Engine, kind: ModelKind, name: str) -> None:
    # The key holds the answer in force, so that the popover closes once it has changed.
    key = f"trained_{kind}_{digest(name, own_models.standing(engine.manifest, name, kind))}"
    form = Form.of_tab(key)

    def save() -> None:
        assert answer  # The button is disabled without one.
        manifest = own_models.set_trained_on(engine, kind, name, *answer)
        form.values.clear()
        Engine(engine.store, manifest).resume_building()

    with st.popover("Trained on", type="tertiary", size="small", key=f"ask_{key}"):
        answer = trained_on.ask(engine, kind, form, horizontal=False)
        actions.button("Save the answer", f"save_{key}", save, disabled=answer is None)
        actions.outcome(f"save_{key}")


def _remove_button(state: PageState, removal: Removal) -> None:
    engine = state.engine
    stage = StageId(removal.kind, removal.name)

    def remove() -> None:
        engine.store.update(partial(plans.without, kind=removal.kind, name=removal.name))
        if stage in engine.stages and engine.status(stage).state == "running":
            background.halt(engine.store)
        if state.params.get(removal.kind) == removal.name:
            state.set(**{removal.kind: None})

    key = f"remove_{removal.kind}_{removal.name}"
    with st.popover("Remove", type="tertiary", size="small", key=f"ask_{key}"):
        text.say(removal.warning)
        if needed := Scenarios(engine.store).removal_warning(removal.kind, removal.name):
            text.notice(needed, "warning")
        actions.button("Yes, remove it", key, remove)
        actions.outcome(key)

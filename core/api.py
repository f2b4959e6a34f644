"""The Python API for notebooks."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go

from . import exports, own_models
from .backbones import BACKBONES
from .data.reading import ReadOptions, Sources, read, read_scores, read_vectors
from .data.reading.frames import as_files
from .data.writing import replacing
from .embeddings import EMBEDDERS
from .engine import Engine
from .errors import WundtError, validated
from .evaluation.metrics import METRICS
from .evaluation.protocols import parse_protocol, refuse_protocol
from .evidence import tuning
from .evidence.bubble import diagnose
from .evidence.challenger import challenge, refuse_idle
from .evidence.compare import compare
from .evidence.conditions import conditions
from .evidence.goals import Aim
from .evidence.handoff import settings_json
from .evidence.verdict import verdict
from .figures.curve import CurvePicture
from .figures.map import map_view
from .figures.population import users_view
from .models import Model
from .pipeline import imports, plans, replacement
from .pipeline.stages import StageId
from .pipeline.store import Store
from .production.export import bundle_files, check_folder, write_folder
from .settings import Settings
from .settings_file import Given


class Workbench:
    """One dataset. Bad input raises `WundtError`.

    `dials` are the selectors, dials and business rules, named as on the command line, with `decay`
    for λ. `settings=` among them is a saved setting, which the others override.
    """

    def __init__(self, name: str, usage: Sequence[str] = ()) -> None:
        self._engine = Engine.open(name)
        self._usage = usage

    @property
    def users(self) -> list[str]:
        return self._engine.dataset.users["user"].to_pylist()

    @property
    def notes(self) -> list[str]:
        """What was dropped, merged or assumed; after `create_dataset`, also each column's role."""
        return [*self._usage, *self._engine.dataset.facts.notes]

    def train_rows(self) -> pd.DataFrame:
        """As `export train`: what a model of your own may learn from, and still be judged."""
        dataset = self._engine.dataset
        return exports.interactions(dataset, dataset.train).to_pandas()

    def test_rows(self) -> pd.DataFrame:
        """As `export test`."""
        dataset = self._engine.dataset
        return exports.interactions(dataset, dataset.test).to_pandas()

    # Models of your own.

    def add_scores(
        self,
        name: str,
        scores: pd.DataFrame,
        *,
        trained_on: str | date = "unknown",
        replace: bool = False,
        roles: Mapping[str, str] | None = None,
    ) -> list[str]:
        """As `import-scores`. Returns its notes."""
        _check_is_free(name, self._engine.store.manifest().scores, replace)
        basis, until = own_models.parse_trained_on(str(trained_on))
        options = validated(ReadOptions, {"interactions": {"roles": roles or {}}})
        with as_files({"scores": scores}) as paths:
            table = read_scores(paths["scores"], options)
        notes = own_models.add_scores(self._engine, name, table, basis, until)
        self._engine = Engine.open(self._engine.name)
        return notes

    def add_vectors(
        self,
        name: str,
        vectors: pd.DataFrame,
        *,
        trained_on: str | date = "unknown",
        replace: bool = False,
        roles: Mapping[str, str] | None = None,
    ) -> list[str]:
        """As `import-vectors`. Returns its notes."""
        _check_is_free(name, self._engine.store.manifest().vectors, replace)
        basis, until = own_models.parse_trained_on(str(trained_on))
        options = validated(ReadOptions, {"items": {"roles": roles or {}}})
        with as_files({"vectors": vectors}) as paths:
            table = read_vectors(paths["vectors"], options)
        notes = own_models.add_vectors(self._engine, name, table, basis, until)
        self._engine = Engine.open(self._engine.name)
        return notes

    # Lists.

    def recommend(self, user: str, *, as_judged: bool = False, **dials: Any) -> pd.DataFrame:
        """The user's rows of `export lists`. The first call trains the models on all rows.

        `as_judged` gives the list that `compare` scores, which can hold items that the user has.
        """
        engine = self._engine
        engine.dataset.user_index(str(user))  # A mistyped id should not wait for training.
        settings = self._built_settings(_given(dials))
        if not as_judged:
            engine = engine.built_for_use(settings)
        lists = engine.user(engine.dataset.user_index(str(user))).lists(settings)
        return exports.list_table(engine.dataset, lists).to_pandas()

    def lists(self, *, as_judged: bool = False, **dials: Any) -> pd.DataFrame:
        """As `export lists`: `recommend` for every user."""
        engine = self._engine
        settings = self._built_settings(_given(dials))
        if not as_judged:
            engine = engine.built_for_use(settings)
        return exports.all_lists(engine, settings).to_pandas()

    def export_settings(self, path: str | Path, **dials: Any) -> None:
        """As `export settings`."""
        document = settings_json(self._engine, self._built_settings(_given(dials)))
        with replacing(Path(path)) as draft:
            draft.write_bytes(document)

    def export_bundle(self, folder: str | Path, **dials: Any) -> None:
        """As `export bundle`. `Reranker.load` opens the folder."""
        check_folder(Path(folder))
        settings = self._built_settings(_given(dials))
        engine = self._engine.built_for_use(settings)
        write_folder(bundle_files(engine, settings), Path(folder))

    # Evidence.

    def diagnose(self, **dials: Any) -> dict[str, Any]:
        """As `diagnose --json`."""
        settings = self._built_settings(_given(dials))
        return self._about(settings) | diagnose(self._engine, settings).document(self._engine)

    def tune(
        self,
        *,
        goal: str | None = None,
        budget: float | None = None,
        seed: int = 0,
        protocol: str = "full",
        **dials: Any,
    ) -> dict[str, Any]:
        """As `tune --json`. `budget` is in percent. Any method takes the result as `settings=`."""
        checked_protocol = parse_protocol(protocol)
        aim = Aim.read(goal, budget)
        given = _given(dials)
        tuning.refuse_swept_dials(given.by_hand)
        settings = self._built_settings(given)
        rule = given.by_hand.get("rule")
        tuned = tuning.tune(
            self._engine, settings, aim, rule=rule, protocol=checked_protocol, seed=seed
        )
        measured_on = conditions(self._engine, settings, checked_protocol)
        return tuned.document() | {"protocol": protocol, "conditions": measured_on}

    def verdict(
        self,
        *,
        goal: str | None = None,
        budget: float | None = None,
        challenger: str | None = None,
        **dials: Any,
    ) -> dict[str, Any]:
        """As `verdict --json`. `budget` is in percent."""
        aim = Aim.read(goal, budget)
        given = _given(dials)
        if not challenger:
            settings = self._built_settings(given)
            return self._about(settings) | verdict(self._engine, settings, aim).document()
        refuse_idle(given.by_hand)
        settings = self._built_settings(given)
        self._engine.built_choices({"backbone": challenger})
        contest = challenge(self._engine, challenger, settings, aim)
        return {"challenger": challenger, "backbone": settings.backbone, **contest.document()}

    def user_metrics(self, *, protocol: str = "full", **dials: Any) -> pd.DataFrame:
        """A row for each user behind `compare`, and a column for each metric that is their mean.

        A value is NaN where the user does not count, such as NDCG without a liked held-out item.
        """
        checked_protocol = parse_protocol(protocol)
        panel = self._engine.panel
        judged = panel.judge(self._built_settings(_given(dials)), checked_protocol)
        values = {name: each.values(judged) for name, each in METRICS.items() if each.per_user}
        user_ids = pd.Index(self._engine.dataset.user_ids(panel.users), name="user")
        return pd.DataFrame(values, index=user_ids)

    def compare(self, *, protocol: str | None = "full", **dials: Any) -> pd.DataFrame:
        """Every built or imported backbone under every method, with a column for each metric."""
        checked_protocol = parse_protocol(protocol or "full")
        choices = self._engine.built_choices(_given(dials))
        self._engine.ensure_scored()
        rows = compare(self._engine, choices, checked_protocol)
        return pd.DataFrame(row.document() for row in rows)

    def figure(self, kind: Literal["curve", "map", "users"], user: str, **dials: Any) -> go.Figure:
        """As on the pages: the user's curve, their closure on the map, or their place among all."""
        engine = self._engine
        user_index = engine.dataset.user_index(str(user))
        person = engine.user(user_index)
        settings = self._built_settings(_given(dials))
        if kind == "curve":
            view = CurvePicture(person, settings, f"User {user}").draw(settings)
            return go.Figure(view.figure).update_layout(template="none", showlegend=True)
        if kind == "map":
            engine.ensure_built([StageId("map", settings.embedder)])
            view = map_view(engine, person, settings)
        elif kind == "users":
            view = users_view(engine, settings, user_index)
        else:
            raise WundtError(f"There is no figure called {kind!r}. Choose curve, map or users.")
        return go.Figure(view.figure).update_layout(template="none")

    def _built_settings(self, given: Given) -> Settings:
        choices = self._engine.built_choices(given)
        for sentence in self._engine.ignored_dials(given.turned_by_hand(choices)):
            warnings.warn(sentence, stacklevel=3)
        return choices.settings

    def _about(self, settings: Settings) -> dict[str, Any]:
        return {"settings": settings.document(), "conditions": conditions(self._engine, settings)}


def open_dataset(name: str = "sample") -> Workbench:
    """Open a dataset of the cache. Planned stages are built when they are first needed."""
    return Workbench(name)


def create_dataset(
    name: str,
    interactions: pd.DataFrame,
    items: pd.DataFrame | None = None,
    users: pd.DataFrame | None = None,
    test: pd.DataFrame | None = None,
    *,
    backbones: Sequence[str] | None = None,
    embedders: Sequence[str] | None = None,
    split: Mapping[str, Any] | None = None,
    pool: int | None = None,
    options: ReadOptions | Mapping[str, Any] | None = None,
    replace: bool = False,
) -> Workbench:
    """As `build FILE --name NAME`, from DataFrames. The map waits until a figure needs it.

    `split` has fields of `Split`, and `options` those of `ReadOptions`.
    """
    store = Store.named(name)
    request = plans.Request(
        backbones=_model_names(backbones, BACKBONES),
        embedders=_model_names(embedders, EMBEDDERS),
        split=split or {},
        pool=pool,
    )
    request.apply(plans.BLANK)  # A mistyped keyword should not wait for large frames to be read.
    read_options = validated(ReadOptions, dict(options or {}))
    frames = plans.given(items=items, users=users, test=test)
    with as_files({"interactions": interactions, **frames}) as paths:
        tables = read(Sources(**paths), read_options)

    if exists := store.exists:
        change = replacement.compare(store, tables)
        if change.losses and not replace:
            raise WundtError(
                f"'{name}' holds other data. {' '.join(change.losses)} "
                "Choose another name, or pass replace=True."
            )
        tables = change.tables
    manifest = imports.import_data(store, tables, request, ["DataFrames"], replace=exists)

    engine = Engine(store, manifest)
    wanted = [stage for stage in engine.stages if stage.kind != "map"]
    engine.resume_building()
    engine.ensure_built(wanted)
    engine.require(*(stage for stage in wanted if engine.status(stage).state == "failed"))
    return Workbench(name, tables.usage)


def _given(dials: Mapping[str, Any]) -> Given:
    refuse_protocol(dials)
    by_hand = {key: value for key, value in dials.items() if key != "settings"}
    return Given(by_hand, dials.get("settings"))


def _model_names(
    names: Sequence[str] | None, registry: Mapping[str, type[Model]]
) -> tuple[str, ...] | None:
    if names is None:
        return None
    if isinstance(names, str):
        names = [name.strip() for name in names.split(",")]
    return plans.model_names(names, registry)


def _check_is_free(name: str, imported: Collection[str], replace: bool) -> None:
    if name in imported and not replace:
        raise WundtError(
            f"'{name}' was imported before. Choose another name, or pass replace=True."
        )

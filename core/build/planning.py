"""Changes to a dataset's manifest, as the pages and the commands make them: its data, its models, and own scores."""

import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock

from ..backbones import BACKBONES
from ..data import sample
from ..data.dataset import Dataset, Shape
from ..data.panel import panel_users
from ..data.prepare import prepare
from ..data.split import Split, microseconds
from ..data.tables import Tables
from ..embeddings import EMBEDDERS
from ..embeddings.map import seconds as map_seconds
from ..errors import WundtError
from ..models import Model
from ..scores.imported import match_scores, match_vectors
from ..settings import validated
from . import artifacts, packing
from .built import Built
from .manifest import Manifest, OwnScores, Plan
from .stages import graph
from .store import Store, check_name

MODELS: dict[str, type[Model]] = {**BACKBONES, **EMBEDDERS}
BLANK = Manifest(tables={"interactions": ""})


@dataclass(frozen=True)
class Request:
    """What a build is asked for. Whatever is left out stays as planned. `split` holds fields of `Split`."""

    backbones: tuple[str, ...] | None = None
    embedders: tuple[str, ...] | None = None
    map: bool = True
    split: Mapping[str, Any] = field(default_factory=dict)
    pool: int | None = None
    seeds: int | None = None
    tune: float | None = None
    assignments: Sequence[str] = ()

    def apply(self, manifest: Manifest, new: bool = False) -> Manifest:
        """A `new` dataset gets only the models named; any other gains them."""
        models = given(backbones=self.backbones, embedders=self.embedders)
        old = (manifest.planning(**models, map=False) if new else extended(manifest, **models)).plan
        fresh = {"kind": "auto", "cutoff": None} if {"kind", "cutoff"} & set(self.split) else {}
        changes = given(pool=self.pool, seeds=self.seeds, map=old.map or self.map)
        changes["split"] = validated(Split, {**old.split.model_dump(), **fresh, **self.split})
        if self.tune:
            tuned = [name for name in self.backbones or old.backbones if name != "popular"]
            changes["tuning"] = old.tuning | {name: self.tune / len(tuned) for name in tuned}
        planned = manifest.model_copy(update={"plan": validated(Plan, old.model_dump() | changes)})
        return with_options(planned, self.assignments)


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def name_after(file: str) -> str:
    """A name for a dataset or a model, from its file's."""
    words = " ".join(re.findall(r"\w[\w-]*", file.lstrip(".").partition(".")[0]))
    return words[:60].rstrip(" -") or "data"


def import_data(
    store: Store, tables: Tables, request: Request, sources: Sequence[str], origin: str = "", replace: bool = False
) -> Built:
    """Create the dataset or, with `replace`, give it these tables. If anything is wrong, nothing has changed."""

    def change(manifest: Manifest) -> Manifest:
        if store.exists and not replace:
            raise WundtError(f"There is already a dataset called '{store.name}'. Choose another name.")
        carried = manifest.planning(split=carried_split(manifest.plan.split, tables))
        planned = request.apply(carried, new=not store.exists)
        return planned.model_copy(update={"sources": tuple(sources), "origin": origin})

    dataset = split_data(tables, split := change(store.manifest() if store.exists else BLANK).plan.split)
    had_folder = store.folder.exists()
    try:
        built = Built(store, store.import_tables(tables, change))
    except BaseException:
        if not had_folder and not store.exists:
            shutil.rmtree(store.folder, ignore_errors=True)
        raise
    return _with_dataset(built, split, dataset)


def replan(store: Store, request: Request) -> Built:
    """Extend the plan. A split that the data does not allow is refused before it is stored."""
    if not request.split:
        return Built(store, store.update(request.apply))
    manifest = request.apply(store.manifest())
    dataset = split_data(store.tables(manifest), manifest.plan.split)
    return _with_dataset(Built(store, store.update(request.apply)), manifest.plan.split, dataset)


def carried_split(split: Split, tables: Tables) -> Split:
    """The split of earlier files where it makes sense for these, else the default. Its minimums always stay."""
    rows = tables.interactions
    if "held_out" in rows.column_names:
        fits = split.kind in ("auto", "file") and not split.cutoff
    elif "timestamp" not in rows.column_names:
        fits = split.kind in ("auto", "random", "none") and not split.cutoff
    else:
        first, last = pc.min_max(rows["timestamp"]).as_py().values()
        fits = split.kind != "file" and (not split.cutoff or first <= microseconds(split.cutoff) < last)
    return split if fits else split.model_copy(update={"kind": "auto", "cutoff": None})


def split_data(tables: Tables, split: Split) -> Dataset:
    """`prepare`, refusing a cut-off that would have no effect."""
    supplied = split.kind == "auto" and "held_out" in tables.interactions.column_names
    if split.cutoff and (supplied or split.kind not in ("auto", "date")):
        raise WundtError("A cut-off goes with the split 'date', and not with another split or a test file.")
    dataset = prepare(tables, split)
    if split.cutoff and not len(dataset.test.items):
        raise WundtError(f"No row comes after {split.cutoff:%Y-%m-%d %H:%M}, so nothing would be held out.")
    return dataset


def _with_dataset(built: Built, split: Split, dataset: Dataset) -> Built:
    """Keep the dataset that was prepared as a check, so that the build need not prepare it again."""
    if built.manifest.plan.split == split:
        built.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(built.path("dataset", ".lock")):
            if not built.has("dataset"):
                artifacts.write(built.path("dataset"), packing.pack(dataset))
    return built


def estimate(manifest: Manifest, shape: Shape) -> float:
    """Rough seconds on two cores for the plan's stages, less those that are declined."""
    panel = len(panel_users(shape.users))
    others = {"curiosity": 2 + shape.rows * 2e-6, "map": map_seconds(shape.items), "distances": 0.5 + panel * 5e-4}
    seconds: dict[str, float] = {}
    for name, stage in graph(manifest).items():
        if all(need in seconds for need in stage.needs) and not (stage.model and stage.model.declines(shape)):
            seconds[name] = stage.model.seconds(shape) if stage.model else others.get(stage.kind, 0.5)
    return sum(seconds.values())


def model_names(names: Iterable[str], registry: Mapping[str, type[Model]]) -> tuple[str, ...]:
    """Checked names, with `all` and `none` spelled out."""
    asked = [name.strip().lower() for name in names if name.strip()]
    if unknown := [name for name in asked if name not in (*registry, "all", "none")]:
        raise WundtError(
            f"There is no model called {unknown[0]!r} here. Choose from: {', '.join(registry)}, all, none."
        )
    return tuple(registry if "all" in asked else dict.fromkeys(name for name in asked if name != "none"))


def extended(manifest: Manifest, backbones: Sequence[str] = (), embedders: Sequence[str] = ()) -> Manifest:
    plan = manifest.plan
    return manifest.planning(
        backbones=tuple(dict.fromkeys([*plan.backbones, *backbones])),
        embedders=tuple(dict.fromkeys([*plan.embedders, *embedders])),
    )


def with_options(manifest: Manifest, assignments: Iterable[str]) -> Manifest:
    """Apply `model.option=value` texts, each checked by that model."""
    options: dict[str, dict[str, Any]] = dict(manifest.plan.options)
    for assignment in assignments:
        target, equals, value = assignment.partition("=")
        model, _, option = target.partition(".")
        if not equals or model not in MODELS:
            raise WundtError(f"{assignment!r} is not of the form model.option=value, such as svd.seed=1.")
        known = MODELS[model].options
        if option not in known.model_fields:
            raise WundtError(f"{model} has no option {option!r}. It has: {', '.join(known.model_fields)}.")
        checked = validated(known, {**options.get(model, {}), option: value})
        options[model] = checked.model_dump(mode="json", exclude_unset=True)
    return manifest.planning(options=options)


def sample_store() -> Store:
    """The sample's store, imported first if it is not there."""
    store = Store.named(sample.NAME)
    if not store.exists:
        store.import_tables(sample.load(), lambda manifest: manifest.model_copy(update={"origin": sample.NAME}))
    return store


def open_store(name: str) -> Store:
    return sample_store() if name == sample.NAME else Store.named(name)


def plan_everything(store: Store) -> None:
    """Add every model to the plan."""
    if extended(manifest := store.manifest(), list(BACKBONES), list(EMBEDDERS)) != manifest:
        store.update(lambda manifest: extended(manifest, list(BACKBONES), list(EMBEDDERS)))


def without(manifest: Manifest, kind: Literal["backbone", "embedder"], name: str) -> Manifest:
    """Take a model out of the plan, or own scores or vectors out of the dataset."""
    own, planned = ("scores", "backbones") if kind == "backbone" else ("vectors", "embedders")
    if name not in (*getattr(manifest, own), *getattr(manifest.plan, planned)):
        raise WundtError(f"This dataset has no {kind} called {name!r}.")
    kept = {key: value for key, value in getattr(manifest, own).items() if key != name}
    return manifest.model_copy(update={own: kept}).planning(
        **{planned: tuple(other for other in getattr(manifest.plan, planned) if other != name)},
        tuning={key: minutes for key, minutes in manifest.plan.tuning.items() if key != name},
    )


def add_scores(
    built: Built,
    name: str,
    table: pa.Table,
    trained_on: Literal["train", "until", "unknown"],
    until: date | None = None,
) -> list[str]:
    """Keep a (user, item, score) table as a backbone, in place of any of that name. Returns what was left out.

    A day without a time means the whole of that day, so that no row that the model saw is judged.
    """
    _check_own_name(name)
    if (trained_on == "until") != (until is not None):
        raise WundtError("Say either that the model was trained on Wundt's training rows, or up to which date.")
    moment = until if until is None or isinstance(until, datetime) else datetime.combine(until, time.max)
    if moment:
        times = built.dataset.test.times
        if times is None:
            raise WundtError("This data has no timestamps, so rows after a date cannot be told from earlier ones.")
        if not (times > microseconds(moment)).any():
            raise WundtError(
                f"No held-out row comes after {moment:%Y-%m-%d %H:%M}, so there is nothing to judge this model on. "
                "Import it as trained on unknown rows to explore its lists."
            )
    _, notes = match_scores(table, built.dataset)
    training = built.manifest.training if trained_on == "train" else ""

    def change(manifest: Manifest) -> Manifest:
        own = OwnScores(file=built.store.keep(table), trained_on=trained_on, until=moment, training=training)
        return manifest.model_copy(update={"scores": {**manifest.scores, name: own}})

    built.store.update(change)
    return notes


def standing(manifest: Manifest, name: str) -> str:
    """Which held-out rows these own scores are judged on, and why."""
    own = manifest.scores[name]
    if own.until:
        return f"Trained on everything up to {own.until:%Y-%m-%d %H:%M}, so only later held-out rows are judged."
    if own.training == manifest.training:
        return "Trained on Wundt's training rows, so every held-out row is judged."
    cause = "The training rows have changed since its import" if own.training else "Its training rows are unknown"
    return f"{cause}, so its lists can be explored but get no accuracy figures."


def add_vectors(built: Built, name: str, table: pa.Table) -> list[str]:
    """Keep an (item, vector) table as an embedder, in place of any of that name. Returns what was left out."""
    _check_own_name(name)
    _, notes = match_vectors(table, built.dataset)
    built.store.update(
        lambda manifest: manifest.model_copy(update={"vectors": {**manifest.vectors, name: built.store.keep(table)}})
    )
    return notes


def _check_own_name(name: str) -> None:
    if check_name(name).lower() in (*MODELS, "all", "none"):
        raise WundtError(f"'{name}' is taken by a built-in model. Choose another name.")

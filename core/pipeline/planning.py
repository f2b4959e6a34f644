"""Changes to a dataset's plan, as the pages and the commands make them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ..backbones import BACKBONES
from ..data import sample
from ..data.dataset import Shape
from ..data.split import Split
from ..embeddings import EMBEDDERS
from ..embeddings.map import seconds as map_seconds
from ..errors import WundtError, validated
from ..models import Model
from .manifest import Manifest, Plan
from .stages import StageId, graph
from .store import Store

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


def estimate(manifest: Manifest, shape: Shape) -> float:
    """Rough seconds on two cores for the plan's stages, less those that are declined."""
    others = {
        "curiosity": 2 + shape.rows * 2e-6,
        "map": map_seconds(shape.items),
    }
    seconds: dict[StageId, float] = {}
    for name, stage in graph(manifest).items():
        if all(need in seconds for need in stage.needs) and not (
            stage.model and stage.model.declines(shape)
        ):
            seconds[name] = (
                stage.model.seconds(shape) if stage.model else others.get(name.kind, 0.5)
            )
    return sum(seconds.values())


def model_names(names: Iterable[str], registry: Mapping[str, type[Model]]) -> tuple[str, ...]:
    """Checked names, with `all` and `none` spelled out."""
    asked = [name.strip().lower() for name in names if name.strip()]
    if unknown := [name for name in asked if name not in (*registry, "all", "none")]:
        raise WundtError(
            f"There is no model called {unknown[0]!r} here. Choose from: {', '.join(registry)}, all, none."
        )
    return tuple(
        registry if "all" in asked else dict.fromkeys(name for name in asked if name != "none")
    )


def extended(
    manifest: Manifest, backbones: Sequence[str] = (), embedders: Sequence[str] = ()
) -> Manifest:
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
            raise WundtError(
                f"{assignment!r} is not of the form model.option=value, such as svd.seed=1."
            )
        known = MODELS[model].options
        if option not in known.model_fields:
            raise WundtError(
                f"{model} has no option {option!r}. It has: {', '.join(known.model_fields)}."
            )
        checked = validated(known, {**options.get(model, {}), option: value})
        options[model] = checked.model_dump(mode="json", exclude_unset=True)
    return manifest.planning(options=options)


def sample_store() -> Store:
    """The sample's store, imported first if it is not there."""
    store = Store.named(sample.NAME)
    if not store.exists:
        store.import_tables(
            sample.load(), lambda manifest: manifest.model_copy(update={"origin": sample.NAME})
        )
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

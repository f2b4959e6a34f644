"""Changes to a dataset's plan, as the pages and the commands make them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..backbones import BACKBONES
from ..data import sample
from ..data.dataset import Shape
from ..data.label_plan import LabelPlan
from ..data.split import Split
from ..embeddings import EMBEDDERS
from ..embeddings.map import seconds as map_seconds
from ..errors import WundtError, validated
from ..models import Model
from .manifest import Manifest, Plan, check_storable
from .runs import ModelKind, runs
from .stages import Stage, StageId, graph
from .store import Store

BLANK = Manifest(tables={"interactions": ""})
"""What a dataset that does not exist yet starts from."""


def all_models() -> dict[str, type[Model]]:
    return {**BACKBONES, **EMBEDDERS}


@dataclass(frozen=True)
class Request:
    """What a build is asked for. Whatever is left out stays as planned."""

    backbones: tuple[str, ...] | None = None
    embedders: tuple[str, ...] | None = None
    map: bool = True
    split: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `Split`."""
    pool: int | None = None
    seeds: int | None = None
    search_minutes: float | None = None
    """In all, to search the backbones' options."""
    assignments: Sequence[str] = ()
    """Texts of the form `model.option=value`."""

    def apply(self, manifest: Manifest, new: bool = False) -> Manifest:
        """A `new` dataset gets only the models named; any other gains them."""
        models = given(backbones=self.backbones, embedders=self.embedders)
        if new:
            manifest = manifest.planning(**models, map=False)
        manifest = extended(manifest, **models)
        plan = manifest.plan
        changes = given(
            pool=self.pool,
            seeds=self.seeds,
            map=plan.map or self.map,
            split=self._changed_split(plan.split),
            tuning=plan.tuning | self._searches(manifest),
        )
        plan = validated(Plan, plan.model_dump() | changes)
        manifest = with_options(manifest.model_copy(update={"plan": plan}), self.assignments)
        check_storable(manifest.plan.model_dump())
        return manifest

    def _changed_split(self, split: Split) -> Split:
        if not self.split:
            return split
        # To ask for a split is to ask for today's version of it.
        values = split.model_dump(exclude={"version"})
        # These two go together, so a new value of one must not meet an old value of the other.
        if "kind" in self.split or "cutoff" in self.split:
            values |= {"kind": "auto", "cutoff": None}
        return validated(Split, {**values, **self.split})

    def _searches(self, manifest: Manifest) -> dict[str, float]:
        """The minutes, shared evenly among the backbones that have something to search."""
        if not self.search_minutes:
            return {}
        trained = {name for name, run in runs(manifest).items() if not run.imported}
        asked = self.backbones or manifest.plan.backbones
        searched = [name for name in asked if name in trained and name != "popular"]
        return {name: self.search_minutes / len(searched) for name in searched}


def given(**values: Any) -> dict[str, Any]:
    """Those that are not None."""
    return {name: value for name, value in values.items() if value is not None}


def estimate(manifest: Manifest, shape: Shape) -> float:
    """Rough seconds on two cores for the plan's stages, less those that are declined."""
    seconds: dict[StageId, float] = {}
    for stage in graph(manifest).values():
        declined = stage.model and stage.model.declines(shape)
        if not declined and all(need in seconds for need in stage.needs):
            seconds[stage.id] = _stage_seconds(stage, shape)
    return sum(seconds.values())


def _stage_seconds(stage: Stage, shape: Shape) -> float:
    if stage.model:
        return stage.model.seconds(shape)
    if stage.id.kind == "curiosity":
        return 2 + shape.rows * 2e-6
    if stage.id.kind == "map":
        return map_seconds(shape.items)
    return 0.5


def model_names(names: Iterable[str], registry: Mapping[str, type[Model]]) -> tuple[str, ...]:
    """Checked names, with `all` and `none` spelled out. `all` downloads nothing."""
    asked = [name.strip().lower() for name in names if name.strip()]
    offered = [*registry, "all", "none"]
    for name in asked:
        if name not in offered:
            raise WundtError(
                f"There is no model called {name!r} here. Choose from: {', '.join(offered)}."
            )
    named = [name for name in asked if name in registry]
    if "all" in asked:
        named = [*_without_downloads(registry), *named]
    return tuple(dict.fromkeys(named))


def _without_downloads(registry: Mapping[str, type[Model]]) -> list[str]:
    return [name for name, model in registry.items() if not model.downloads]


def extended(
    manifest: Manifest, backbones: Sequence[str] = (), embedders: Sequence[str] = ()
) -> Manifest:
    """With these built-in models in the plan, except where an import has the name."""

    def joined(
        planned: Sequence[str], added: Sequence[str], imported: Collection[str]
    ) -> tuple[str, ...]:
        free = [name for name in added if name not in imported]
        return tuple(dict.fromkeys([*planned, *free]))

    return manifest.planning(
        backbones=joined(manifest.plan.backbones, backbones, manifest.scores),
        embedders=joined(manifest.plan.embedders, embedders, manifest.vectors),
    )


def without(manifest: Manifest, kind: ModelKind, name: str) -> Manifest:
    """Take a model out of the plan, or own scores or vectors out of the dataset."""

    def others(by_name: Mapping[str, Any]) -> dict[str, Any]:
        return {other: value for other, value in by_name.items() if other != name}

    plan = manifest.plan
    if kind == "backbone" and name in (*plan.backbones, *manifest.scores):
        backbones = tuple(other for other in plan.backbones if other != name)
        manifest = manifest.planning(backbones=backbones, tuning=others(plan.tuning))
        return manifest.model_copy(update={"scores": others(manifest.scores)})
    if kind == "embedder" and name in (*plan.embedders, *manifest.vectors):
        embedders = tuple(other for other in plan.embedders if other != name)
        manifest = manifest.planning(embedders=embedders)
        return manifest.model_copy(update={"vectors": others(manifest.vectors)})
    raise WundtError(f"This dataset has no {kind} called {name!r}.")


def with_options(manifest: Manifest, assignments: Iterable[str]) -> Manifest:
    """Apply `model.option=value` texts, each checked by that model."""
    models = all_models()
    options = dict(manifest.plan.options)
    for assignment in assignments:
        target, equals, value = assignment.partition("=")
        model, _, option = target.partition(".")
        if not equals or model not in models:
            raise WundtError(
                f"{assignment!r} is not of the form model.option=value, such as svd.seed=1."
            )
        schema = models[model].options
        if option not in schema.model_fields:
            raise WundtError(
                f"{model} has no option {option!r}. It has: {', '.join(schema.model_fields)}."
            )
        checked = validated(schema, {**options.get(model, {}), option: value})
        options[model] = checked.model_dump(mode="json", exclude_unset=True)
    return manifest.planning(options=options)


def replace_labels(store: Store, before: LabelPlan, after: LabelPlan) -> Manifest:
    """Store `after`, unless that would overwrite a change made elsewhere since `before`."""

    def change(manifest: Manifest) -> Manifest:
        if manifest.plan.labels != before:
            raise WundtError("The labels were changed elsewhere just now. Look at them again.")
        return manifest.planning(labels=after)

    return store.update(change)


def plan_everything(store: Store) -> None:
    """Add every model to the plan, but those that would download something."""

    def with_everything(manifest: Manifest) -> Manifest:
        return extended(manifest, _without_downloads(BACKBONES), _without_downloads(EMBEDDERS))

    stored = store.manifest()
    if with_everything(stored) != stored:  # Pages call this often, and should seldom write.
        store.update(with_everything)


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

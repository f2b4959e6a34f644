"""The graph of stages that a manifest asks for. A stage's key is a digest of all that its result depends on."""

from dataclasses import dataclass
from typing import Any, Literal

from ..backbones import BACKBONES
from ..embeddings import EMBEDDERS
from ..models import Model
from .manifest import Manifest, digest

RECIPE = 1
"""Raise this when a release changes what a stage computes, so that old results are rebuilt."""

Kind = Literal[
    "dataset", "curiosity", "tuning", "backbone", "scores", "embedder", "map", "distances"
]


@dataclass(frozen=True)
class Run:
    """One training of a backbone: `svd`, or a variant such as `svd@seed=1` or `spr@alpha=0.25`."""

    name: str

    @property
    def backbone(self) -> str:
        return self.name.partition("@")[0]

    @property
    def options(self) -> dict[str, float]:
        option, _, value = self.name.partition("@")[2].partition("=")
        return {option: float(value)} if option else {}

    @property
    def title(self) -> str:
        title = BACKBONES[self.backbone].title if self.backbone in BACKBONES else self.backbone
        return title + "".join(f" ({option} {value:g})" for option, value in self.options.items())


def embedder_title(name: str) -> str:
    return EMBEDDERS[name].title if name in EMBEDDERS else name


@dataclass(frozen=True)
class Stage:
    """`name` is the kind and the subjects joined by colons, such as `distances:ease:hine`."""

    kind: Kind
    subjects: tuple[str, ...]
    title: str
    needs: tuple[str, ...]
    key: str

    @property
    def name(self) -> str:
        return ":".join([self.kind, *self.subjects])

    @property
    def model(self) -> type[Model] | None:
        """The registered model that this stage trains, if any."""
        if self.kind in ("tuning", "backbone"):
            return BACKBONES.get(Run(self.subjects[0]).backbone)
        return EMBEDDERS.get(self.subjects[0]) if self.kind == "embedder" else None


def runs(manifest: Manifest) -> list[Run]:
    """Planned backbones and imported scores, then the variants of the former."""
    plan = manifest.plan
    names = [*plan.backbones, *manifest.scores]
    for name in plan.backbones:
        if dial := BACKBONES[name].trade_off:
            names += [f"{name}@{dial[0]}={value:g}" for value in dial[1]]
        names += [f"{name}@seed={seed}" for seed in range(1, plan.seeds)]
    return [Run(name) for name in names]


def graph(manifest: Manifest) -> dict[str, Stage]:
    """Every stage by name, each after those that it needs."""
    plan = manifest.plan
    stages: dict[str, Stage] = {}

    def add(
        kind: Kind, subjects: tuple[str, ...], title: str, needs: list[str], *inputs: Any
    ) -> str:
        key = digest(RECIPE, kind, subjects, inputs, [stages[need].key for need in needs])
        stage = Stage(kind, subjects, title, tuple(needs), key)
        stages[stage.name] = stage
        return stage.name

    add(
        "dataset",
        (),
        "Splitting the data",
        [],
        manifest.tables,
        manifest.notes,
        plan.split.model_dump(),
    )
    add("curiosity", (), "Fitting curiosity curves", ["dataset"])
    for name, minutes in plan.tuning.items():
        add("tuning", (name,), f"Tuning {Run(name).title}", ["dataset"], minutes)
    for run in runs(manifest):
        own = manifest.scores.get(run.name)
        needs = ["dataset", *([f"tuning:{run.backbone}"] if run.backbone in plan.tuning else [])]
        title = f"{'Matching' if own else 'Training'} {run.title}"
        trained = add(
            "backbone",
            (run.name,),
            title,
            needs,
            own.file if own else plan.options.get(run.backbone, {}),
        )
        add("scores", (run.name,), f"Scoring with {run.title}", [trained], plan.pool)
    for name in (*plan.embedders, *manifest.vectors):
        title, source = (
            embedder_title(name),
            manifest.vectors.get(name) or plan.options.get(name, {}),
        )
        embedded = add("embedder", (name,), f"Embedding items with {title}", ["dataset"], source)
        for run in runs(manifest):
            add(
                "distances",
                (run.name, name),
                f"Closures: {run.title}, {title}",
                [f"scores:{run.name}", embedded],
            )
        if plan.map:
            add("map", (name,), f"Drawing the {title} map", [embedded])
    return stages

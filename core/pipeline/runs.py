"""What each model name in a manifest stands for.

The analyst's import keeps its name, even if a later release has a built-in model of that name.
A planned model that this release does not have is passed over, and stays in the plan.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..backbones import BACKBONES
from ..backbones.base import Backbone
from ..embeddings import EMBEDDERS
from ..models import Model
from ..scores.imported import ImportedScores
from .manifest import Manifest, OwnModel

ModelKind = Literal["backbone", "embedder"]


@dataclass(frozen=True)
class Run:
    """One source of scores: `svd`, a variant such as `svd@seed=1`, or an import."""

    backbone: str
    model: type[Backbone]
    options: Mapping[str, float] = field(default_factory=dict, hash=False)
    """What makes it a variant: another seed, or another value of a baseline's trade-off."""
    imported: OwnModel | None = None

    @property
    def name(self) -> str:
        variant = "".join(f"@{option}={value:g}" for option, value in self.options.items())
        return self.backbone + variant

    @property
    def title(self) -> str:
        if self.imported:
            return self.backbone
        variant = "".join(f" ({option} {value:g})" for option, value in self.options.items())
        return self.model.title + variant

    @property
    def is_repeat(self) -> bool:
        """Whether it differs from another run only by its seed."""
        return "seed" in self.options


@dataclass(frozen=True)
class Embedder:
    """One source of item vectors. Imported ones have no `model`."""

    name: str
    model: type[Model] | None = None

    @property
    def title(self) -> str:
        return self.model.title if self.model else self.name


def runs(manifest: Manifest) -> dict[str, Run]:
    """By name: planned backbones, imported scores, then the variants of the former."""
    plan = manifest.plan
    planned = [
        Run(name, BACKBONES[name])
        for name in plan.backbones
        if name in BACKBONES and name not in manifest.scores
    ]
    imported = [Run(name, ImportedScores, imported=own) for name, own in manifest.scores.items()]
    variants = []
    for run in planned:
        if run.model.trade_off:
            option, values = run.model.trade_off
            variants += [Run(run.backbone, run.model, {option: value}) for value in values]
        variants += [Run(run.backbone, run.model, {"seed": seed}) for seed in range(1, plan.seeds)]
    return {run.name: run for run in (*planned, *imported, *variants)}


def embedders(manifest: Manifest) -> dict[str, Embedder]:
    """By name: planned embedders, then imported vectors."""
    planned = [name for name in manifest.plan.embedders if name in EMBEDDERS]
    built_in = {name: Embedder(name, EMBEDDERS[name]) for name in planned}
    return built_in | {name: Embedder(name) for name in manifest.vectors}


def missing_models(manifest: Manifest) -> list[tuple[ModelKind, str]]:
    """The kind and name of each planned model that this release does not have."""
    missing: list[tuple[ModelKind, str]] = []
    for name in manifest.plan.backbones:
        if name not in BACKBONES and name not in manifest.scores:
            missing.append(("backbone", name))
    for name in manifest.plan.embedders:
        if name not in EMBEDDERS and name not in manifest.vectors:
            missing.append(("embedder", name))
    return missing

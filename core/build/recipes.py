"""How each kind of stage is computed."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..closures import CLOSURES
from ..curiosity.model import study
from ..data.prepare import prepare
from ..errors import Unavailable
from ..models import Model, Progress
from ..scores.imported import match_scores, match_vectors
from . import packing, scoring
from .artifacts import Artifact
from .built import Built
from .shards import over_shards
from .stages import Kind, Run, Stage


@dataclass(frozen=True)
class Job:
    built: Built
    stage: Stage
    progress: Progress
    scheduler: str | None = None

    def compute(self) -> Artifact:
        """Raises `Unavailable` if the stage's model declines the data."""
        model = self.stage.model
        if model and (reason := model.declines(self.built.dataset.training.shape)):
            raise Unavailable(reason)
        return _RECIPES[self.stage.kind](self, *self.stage.subjects)

    def train(self, model: type[Model], options: Mapping[str, Any]) -> Artifact:
        start = time.perf_counter()
        fit = model.train(self.built.dataset.training, options, self.progress)
        seconds = time.perf_counter() - start
        meta = {"seconds": seconds, "curve": fit.curve, "measure": fit.measure, "notes": fit.notes}
        return Artifact(fit.arrays, meta=meta)

    def over_panel(self, work: Callable[..., Any]) -> list[Any]:
        shared = (self.built, *self.stage.subjects)
        return list(
            over_shards(
                work, self.built.panel, *shared, scheduler=self.scheduler, progress=self.progress
            )
        )


def _dataset(job: Job) -> Artifact:
    manifest = job.built.manifest
    return packing.pack(prepare(job.built.store.tables(manifest), manifest.plan.split))


def _curiosity(job: Job) -> Artifact:
    return Artifact(study(job.built.dataset, job.progress))


def _tuning(job: Job, name: str) -> Artifact:
    from ..backbones.search import tune

    built = job.built
    found = tune(
        built.model(name), built.dataset.training, built.manifest.plan.tuning[name], 0, job.progress
    )
    return Artifact(meta={"options": found})


def _backbone(job: Job, name: str) -> Artifact:
    built, run, plan = job.built, Run(name), job.built.manifest.plan
    if own := built.manifest.scores.get(name):
        arrays, notes = match_scores(built.store.table(own.file), built.dataset)
        return Artifact(arrays, meta={"notes": notes})
    tuned = built.meta(f"tuning:{run.backbone}")["options"] if run.backbone in plan.tuning else {}
    return job.train(
        built.model(name), {**tuned, **plan.options.get(run.backbone, {}), **run.options}
    )


def _scores(job: Job, run: str) -> Artifact:
    return Artifact(vars(scoring.join(job.over_panel(scoring.score_users))))


def _embedder(job: Job, name: str) -> Artifact:
    built = job.built
    if model := job.stage.model:
        return job.train(model, built.manifest.plan.options.get(name, {}))
    vectors, notes = match_vectors(built.store.table(built.manifest.vectors[name]), built.dataset)
    return Artifact({"vectors": vectors}, meta={"notes": notes})


def _map(job: Job, embedder: str) -> Artifact:
    from ..embeddings.map import lay_out

    return Artifact(
        {
            "coordinates": lay_out(
                job.built.vectors(embedder), job.built.dataset.popularity, job.progress
            )
        }
    )


def _distances(job: Job, run: str, embedder: str) -> Artifact:
    shards = job.over_panel(scoring.measure_panel)
    order = np.argsort(np.concatenate([places for places, _ in shards]))
    return Artifact(
        {name: np.concatenate([found[name] for _, found in shards])[order] for name in CLOSURES}
    )


_RECIPES: dict[Kind, Callable[..., Artifact]] = {
    "dataset": _dataset,
    "curiosity": _curiosity,
    "tuning": _tuning,
    "backbone": _backbone,
    "scores": _scores,
    "embedder": _embedder,
    "map": _map,
    "distances": _distances,
}

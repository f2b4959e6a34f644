"""How each kind of stage is computed."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..breadth.regions import find_regions
from ..curiosity.population import study
from ..data.prepare import prepare
from ..embeddings.themes import find_themes
from ..errors import Unavailable
from ..models import Model, Progress
from ..scores.imported import match_scores, match_vectors
from . import dataset_artifact, score_tables
from .artifacts import Artifact
from .built import Built
from .item_tables import study_items
from .shards import over_shards, shards_of
from .stages import THEMES, Kind, Stage, StageId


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
        return _RECIPES[self.stage.id.kind](self)

    @property
    def subject(self) -> str:
        return self.stage.id.subject

    def train(self, model: type[Model], options: Mapping[str, Any]) -> Artifact:
        start = time.perf_counter()
        fit = model.train(self.built.dataset.training, options, self.progress)
        seconds = time.perf_counter() - start
        meta = {"seconds": seconds, "curve": fit.curve, "measure": fit.measure, "notes": fit.notes}
        return Artifact(fit.arrays, meta=meta)


def planned_options(built: Built, backbone: str) -> dict[str, Any]:
    """A built-in backbone's options: what a search found, under what the analyst fixed."""
    search = StageId("search", backbone)
    found = built.meta(search)["options"] if search in built.stages else {}
    return {**found, **built.manifest.plan.options.get(backbone, {})}


def _themes(job: Job) -> Artifact:
    manifest = job.built.manifest
    assert manifest.plan.labels.themes
    items = job.built.store.table(manifest.tables["items"])
    return Artifact(
        tables={"themes": find_themes(items, manifest.plan.labels.themes, job.progress)}
    )


def _dataset(job: Job) -> Artifact:
    manifest = job.built.manifest
    tables = job.built.store.tables(manifest).without_notes()
    plan = manifest.plan
    themes = job.built.load(THEMES).tables["themes"] if plan.labels.themes else None
    return dataset_artifact.pack(prepare(tables, plan.split, plan.labels.clean, themes))


def _curiosity(job: Job) -> Artifact:
    dataset = job.built.dataset
    return Artifact(study(dataset, job.progress) | study_items(dataset))


def _search(job: Job) -> Artifact:
    from ..backbones.search import tune  # Optuna is slow to import.

    built = job.built
    model = built.runs[job.subject].model
    minutes = built.manifest.plan.tuning[job.subject]
    return Artifact(meta={"options": tune(model, built.dataset.training, minutes, 0, job.progress)})


def _backbone(job: Job) -> Artifact:
    built = job.built
    run = built.runs[job.subject]
    if run.imported:
        arrays, notes = match_scores(built.store.table(run.imported.file), built.dataset)
        return Artifact(arrays, meta={"notes": notes})
    return job.train(run.model, {**planned_options(built, run.backbone), **run.options})


def _scores(job: Job) -> Artifact:
    tables = over_shards(
        score_tables.score_users,
        shards_of(job.built.panel),
        job.built,
        job.subject,
        scheduler=job.scheduler,
        progress=job.progress,
    )
    return Artifact(vars(score_tables.join(tables)))


def _embedder(job: Job) -> Artifact:
    embedded = _vectors(job)
    regions = find_regions(job.built.dataset, embedded.arrays["vectors"])
    return Artifact(
        arrays={**embedded.arrays, "regions": regions.parts},
        tables={"regions": pa.table({"name": regions.names})},
        meta=embedded.meta,
    )


def _vectors(job: Job) -> Artifact:
    built = job.built
    if job.stage.model:
        return job.train(job.stage.model, built.manifest.plan.options.get(job.subject, {}))
    table = built.store.table(built.manifest.vectors[job.subject].file)
    vectors, notes = match_vectors(table, built.dataset)
    return Artifact({"vectors": vectors}, meta={"notes": notes})


def _map(job: Job) -> Artifact:
    from ..embeddings.map import lay_out

    built = job.built
    coordinates = lay_out(built.vectors(job.subject), built.dataset.popularity, job.progress)
    return Artifact({"coordinates": coordinates})


_RECIPES: dict[Kind, Callable[[Job], Artifact]] = {
    "themes": _themes,
    "dataset": _dataset,
    "curiosity": _curiosity,
    "search": _search,
    "backbone": _backbone,
    "scores": _scores,
    "embedder": _embedder,
    "map": _map,
}

"""The graph of stages that a manifest asks for.

A stage's key is a digest of exactly what its result depends on: its kind's version, its own
inputs, and the keys of the stages that it needs.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ..models import Model
from .manifest import Manifest, digest
from .runs import embedders, runs

Kind = Literal["themes", "dataset", "curiosity", "search", "backbone", "scores", "embedder", "map"]

VERSIONS: dict[Kind | Literal["distances", "forecast"], int] = {
    "themes": 1,
    "dataset": 7,
    "curiosity": 3,
    "search": 1,
    "backbone": 3,
    "scores": 1,
    "embedder": 2,
    "map": 1,
    "distances": 1,
    "forecast": 1,
}
"""Raise one when a release changes what that kind computes. It and what follows it are rebuilt."""


class StageId(NamedTuple):
    """`subject` is the name of the run or the embedder that the stage is about, if any."""

    kind: Kind
    subject: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}".rstrip()


THEMES = StageId("themes")
DATASET = StageId("dataset")
CURIOSITY = StageId("curiosity")


@dataclass(frozen=True)
class Stage:
    id: StageId
    title: str
    needs: tuple[StageId, ...]
    key: str
    model: type[Model] | None = None
    """The registered model that this stage trains, if any."""

    @property
    def folder_name(self) -> str:
        return f"{self.id.kind}-{self.key}"


def graph(manifest: Manifest) -> dict[StageId, Stage]:
    """Every stage, each after those that it needs."""
    plan = manifest.plan
    stages: dict[StageId, Stage] = {}
    rows = [VERSIONS["dataset"], manifest.tables, plan.split.identity]
    labels = [
        plan.labels.model_dump(exclude_defaults=True),
        plan.labels.themes and VERSIONS["themes"],
    ]

    def add(
        stage: StageId,
        title: str,
        needs: list[StageId],
        inputs: Any = None,
        model: type[Model] | None = None,
        reads_labels: bool = True,
    ) -> None:
        # The dataset stands for its rows, and for its labels only to a stage that reads them.
        of_dataset = [rows, labels] if reads_labels else rows
        upstream = [of_dataset if need == DATASET else stages[need].key for need in needs]
        key = digest(stage.kind, VERSIONS[stage.kind], inputs, upstream)
        stages[stage] = Stage(stage, title, tuple(needs), key, model)

    if plan.labels.themes:
        add(THEMES, "Finding themes", [], [manifest.tables["items"], plan.labels.themes])
    # Edits of labels are made when the dataset is opened, so that they show at once.
    add(DATASET, "Splitting the data", list(stages), [rows, plan.labels.clean])
    add(CURIOSITY, "Studying items and curiosity", [DATASET])

    for run in runs(manifest).values():
        trained = StageId("backbone", run.name)
        if run.imported:
            file = {"file": run.imported.file}
            add(trained, f"Matching {run.title}", [DATASET], file, reads_labels=False)
        else:
            reads_labels = run.model.reads_labels
            needs = [DATASET]
            if minutes := plan.tuning.get(run.backbone):
                search = StageId("search", run.backbone)
                title = f"Searching the options of {run.model.title}"
                add(search, title, [DATASET], [run.backbone, minutes], run.model, reads_labels)
                needs.append(search)
            inputs = [run.backbone, {**plan.options.get(run.backbone, {}), **run.options}]
            add(trained, f"Training {run.title}", needs, inputs, run.model, reads_labels)
        add(StageId("scores", run.name), f"Scoring with {run.title}", [trained], plan.pool)

    for embedder in embedders(manifest).values():
        embedded = StageId("embedder", embedder.name)
        title = f"Embedding items with {embedder.title}"
        if embedder.model:
            inputs = [embedder.name, plan.options.get(embedder.name, {})]
            add(embedded, title, [DATASET], inputs, embedder.model)
        else:
            add(embedded, title, [DATASET], {"file": manifest.vectors[embedder.name].file})
        if plan.map:
            add(StageId("map", embedder.name), f"Drawing the {embedder.title} map", [embedded])
    return stages

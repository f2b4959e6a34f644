"""What has been built for one manifest, read lazily and held once. `Engine` is the door to it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from threading import RLock
from typing import Any, Literal

import orjson
import psutil
from filelock import FileLock

from ..arrays import Array
from ..backbones.base import Backbone
from ..caching import forget, memoized
from ..curiosity.population import Population
from ..data.dataset import Dataset
from ..data.label_plan import edited
from ..data.panel import panel_users
from ..errors import NotBuilt, Unavailable, WundtError
from ..ranking.catalogue import Catalogue
from ..ranking.partition import Partition
from . import artifacts, cleanup, dataset_artifact, item_tables
from .artifacts import Artifact
from .manifest import FIRST_EMBEDDERS, Manifest
from .runs import embedders, runs
from .stages import CURIOSITY, DATASET, Stage, StageId, graph
from .store import Store

UNSTORED_BYTES = 256 * 2**20

Arrays = Mapping[str, Array]


@dataclass(frozen=True)
class Status:
    """`note` is the current step, or the reason for being declined or having failed."""

    state: Literal["done", "declined", "failed", "running", "waiting"]
    note: str = ""
    share: float = 0

    @property
    def pending(self) -> bool:
        return self.state in ("running", "waiting")

    @property
    def stopped(self) -> bool:
        return self.state in ("declined", "failed")


class Built:
    """Stage folders are named by their keys, so manifests of one dataset share what they can.

    With `read_only`, derived arrays are kept in memory and not on the disk.
    A build on all rows has none held out to learn a forecast from. It takes that of its `teacher`.
    """

    def __init__(
        self,
        store: Store,
        manifest: Manifest,
        read_only: bool = False,
        teacher: "Built | None" = None,
    ) -> None:
        self.store = store
        self.read_only = read_only
        self.manifest = manifest
        self.teacher = teacher
        self.runs = runs(manifest)
        self.embedders = embedders(manifest)
        self.stages = graph(manifest)
        self.folder = cleanup.stages_folder(store.folder, manifest)
        self._loaded: dict[StageId, Artifact] = {}
        self._unstored: dict[Path, Arrays] = {}
        self._lease: cleanup.Lease | None = None
        self._loading = RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the address, and maps the same files."""
        return _reopen, (self.store.folder, self.manifest.model_dump_json(), self.teacher)

    def take_lease(self) -> None:
        """While this object lives, its stages outlast any change of the stored plan."""
        self._lease = self._lease or cleanup.Lease(self.folder, self.stages.values())

    def release(self) -> None:
        """Let go of every open file. What is asked for again is opened again."""
        with self._loading:
            self._loaded.clear()
            self._lease = None
            forget(self)

    def stage(self, stage: StageId) -> Stage:
        if stage in self.stages:
            return self.stages[stage]
        name = self.store.name
        if stage.kind == "map" and stage.subject in self.embedders:
            raise Unavailable(f"'{name}' was built without a map. Add it on the Data page.")
        model = "embedder" if stage.kind in ("embedder", "map") else "backbone"
        called = f" called {stage.subject!r}" if stage.subject else ""
        raise Unavailable(
            f"'{name}' has no {model}{called}. Add one on the Data page, or with: build --{model}s"
        )

    def path(self, stage: StageId, suffix: str = "") -> Path:
        """The stage's folder or, with a suffix, a file beside it."""
        return self.folder / f"{self.stage(stage).folder_name}{suffix}"

    def has(self, stage: StageId) -> bool:
        if stage in self._loaded:
            return True
        return stage in self.stages and artifacts.exists(self.path(stage))

    def status(self, stage: StageId) -> Status:
        if self.has(stage):
            return Status("done")
        if progress := _read_marker(self.path(stage, ".progress")):
            pid, share, step = progress
            if psutil.pid_exists(pid):  # Otherwise a killed build left the marker.
                return Status("running", step, share)
        if stopped := _read_marker(self.path(stage, ".stopped")):
            return Status(*stopped)
        for need in self.stages[stage].needs:
            if (upstream := self.status(need)).stopped:
                return upstream
        return Status("waiting")

    def declined(self, stage: StageId) -> bool:
        return self.status(stage).state == "declined"

    def load(self, stage: StageId) -> Artifact:
        """Raises the reason if the stage was declined or has failed, and else `NotBuilt`."""
        with self._loading:
            if stage not in self._loaded:
                artifact = artifacts.read(self.path(stage))
                if artifact is None:
                    raise self._absence(stage)
                self._loaded[stage] = artifact
            return self._loaded[stage]

    def meta(self, stage: StageId) -> Mapping[str, Any]:
        """What a stage says of itself, without mapping its arrays."""
        return _read_marker(self.path(stage) / "meta.json") or self.load(stage).meta

    def derived(self, parent: StageId, key: str, compute: Callable[[], Arrays]) -> Arrays:
        """Arrays that are computed on first use, and kept in the folder of the stage `parent`.

        `key` is a digest of whatever else they depend on. A cache that cannot be written only
        costs time.
        """
        folder = self.path(parent) / f"{cleanup.derived_prefix()}{key}"
        if stored := artifacts.read(folder):
            return stored.arrays
        if self.read_only:
            return self._in_memory(folder, compute)
        values = compute()
        if not artifacts.exists(folder.parent):  # Taking the lock would bring back its folder.
            return values
        with suppress(OSError), FileLock(folder.with_suffix(".lock")):
            if not artifacts.exists(folder):
                artifacts.write(folder, Artifact(values))
        return values

    def _in_memory(self, folder: Path, compute: Callable[[], Arrays]) -> Arrays:
        """The most recently used arrays stay, up to `UNSTORED_BYTES`."""
        with self._loading:
            values = self._unstored.pop(folder, None)
        if values is None:
            values = compute()
        with self._loading:
            self._unstored[folder] = values
            while sum(map(_bytes, self._unstored.values())) > UNSTORED_BYTES:
                self._unstored.pop(next(iter(self._unstored)))
        return values

    @cached_property
    def dataset(self) -> Dataset:
        # The reader's notes name the source files, so they stay out of the stage and its key.
        dataset = dataset_artifact.unpack(self.load(DATASET), self.manifest.notes)
        return edited(dataset, self.manifest.plan.labels.edits)

    @cached_property
    def panel(self) -> Array:
        return panel_users(len(self.dataset.users))

    @cached_property
    def population(self) -> Population:
        return Population(self.dataset, self.load(CURIOSITY).arrays)

    @cached_property
    def catalogue(self) -> Catalogue:
        return item_tables.catalogue(self.dataset, self.load(CURIOSITY).arrays, self.population)

    @memoized(32)
    def backbone(self, run: str) -> Backbone:
        trained = self.load(StageId("backbone", run))
        return self.runs[run].model(trained.arrays)

    def vectors(self, embedder: str) -> Array:
        return self.load(StageId("embedder", embedder)).arrays["vectors"]

    def default_embedder(self) -> str:
        """The first that has not declined the data; empty if there is none.

        One that has failed stays the default, so that a mishap moves no list and no yardstick.
        """
        ranked = sorted(self.embedders, key=lambda name: name not in FIRST_EMBEDDERS)
        possible = (name for name in ranked if not self.declined(StageId("embedder", name)))
        return next(possible, "")

    def embedders_behind(self, embedder: str) -> list[str]:
        """The chosen embedder, and the default one, whose regions are the yardstick of breadth."""
        if not embedder:
            return []
        return [name for name in dict.fromkeys([embedder, self.default_embedder()]) if name]

    def suspect_vectors(self, embedder: str) -> str | None:
        """The name of imported vectors behind this embedder that may have seen held-out rows."""
        for name in self.embedders_behind(embedder):
            own = self.manifest.vectors.get(name)
            if own and not self.manifest.can_judge(own):
                return name
        return None

    @memoized(4)
    def regions(self, embedder: str) -> Partition:
        embedded = self.load(StageId("embedder", embedder))
        names = embedded.tables["regions"]["name"].to_pylist()
        return Partition(embedded.arrays["regions"], tuple(names))

    def _absence(self, stage: StageId) -> WundtError:
        status = self.status(stage)
        if status.state == "declined":
            return Unavailable(status.note)
        if status.state == "failed":
            return WundtError(status.note)
        return NotBuilt(stage)


@lru_cache(4)  # A worker process gets the same address with each of many shards.
def _reopen(folder: Path, manifest: str, teacher: Built | None) -> Built:
    return Built(Store(folder), Manifest.model_validate_json(manifest), teacher=teacher)


def _bytes(arrays: Arrays) -> int:
    return sum(array.nbytes for array in arrays.values())


def _read_marker(path: Path) -> Any:
    try:
        return orjson.loads(path.read_bytes())
    except (OSError, ValueError):
        return None

"""What has been built for one manifest, read lazily and held once."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from threading import RLock
from typing import Any, Literal

import orjson
import psutil

from ..arrays import Array
from ..backbones import BACKBONES
from ..backbones.base import Backbone
from ..curiosity.model import Curiosity
from ..data.dataset import Dataset
from ..data.panel import panel_users
from ..errors import NotBuilt, Unavailable, WundtError
from ..scores.imported import ImportedScores
from . import artifacts, packing
from .artifacts import Artifact
from .manifest import Manifest, digest
from .stages import Run, graph
from .store import Store


@dataclass(frozen=True)
class Status:
    """`note` is the current step, or the reason for being declined or having failed."""

    state: Literal["done", "declined", "failed", "running", "waiting"]
    note: str = ""
    share: float = 0

    @property
    def pending(self) -> bool:
        return self.state in ("running", "waiting")


class Built:
    """Stage folders are named by their keys, so manifests of one dataset share whatever they have in common."""

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self.store = store
        self.manifest = manifest
        self.stages = graph(manifest)
        self.folder = store.folder / "built" / digest(manifest.tables)
        self._loaded: dict[str, Artifact] = {}
        self._backbones: dict[str, Backbone] = {}
        self._loading = RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the address, and maps the same files."""
        return _reopen, (self.store.folder, self.manifest.model_dump_json())

    def path(self, name: str, suffix: str = "") -> Path:
        """The stage's folder, or with a suffix, its marker file."""
        if name not in self.stages:
            raise Unavailable(
                f"'{name}' is not part of the dataset '{self.store.name}'. Add it with `build`."
            )
        return self.folder / f"{self.stages[name].kind}-{self.stages[name].key}{suffix}"

    def has(self, name: str) -> bool:
        return name in self._loaded or (name in self.stages and artifacts.exists(self.path(name)))

    def status(self, name: str) -> Status:
        if self.has(name):
            return Status("done")
        if progress := _marker(self.path(name, ".progress")):
            pid, share, step = progress
            if psutil.pid_exists(pid):
                return Status("running", step, share)
        if stopped := _marker(self.path(name, ".stopped")):
            return Status(*stopped)
        upstream = (self.status(need) for need in self.stages[name].needs)
        return next(
            (status for status in upstream if status.state in ("declined", "failed")),
            Status("waiting"),
        )

    def load(self, name: str) -> Artifact:
        with self._loading:
            if name not in self._loaded:
                artifact = artifacts.read(self.path(name))
                if artifact is None:
                    status = self.status(name)
                    if status.state == "declined":
                        raise Unavailable(status.note)
                    raise WundtError(status.note) if status.state == "failed" else NotBuilt(name)
                self._loaded[name] = artifact
            return self._loaded[name]

    def meta(self, name: str) -> Mapping[str, Any]:
        """A model's `seconds`, validation `curve` and its `measure`, and `notes`, without mapping its arrays."""
        return _marker(self.path(name) / "meta.json") or self.load(name).meta

    @cached_property
    def dataset(self) -> Dataset:
        return packing.unpack(self.load("dataset"))

    @cached_property
    def curiosity(self) -> Curiosity:
        return Curiosity(self.dataset, self.load("curiosity").arrays)

    @cached_property
    def panel(self) -> Array:
        return panel_users(len(self.dataset.users))

    def model(self, run: str) -> type[Backbone]:
        return BACKBONES.get(Run(run).backbone, ImportedScores)

    def backbone(self, run: str) -> Backbone:
        if run not in self._backbones:
            self._backbones[run] = self.model(run)(self.load(f"backbone:{run}").arrays)
        return self._backbones[run]

    def vectors(self, embedder: str) -> Array:
        return self.load(f"embedder:{embedder}").arrays["vectors"]

    def coordinates(self, embedder: str) -> Array:
        return self.load(f"map:{embedder}").arrays["coordinates"]


@lru_cache(2)
def _reopen(folder: Path, manifest: str) -> Built:
    return Built(Store(folder), Manifest.model_validate_json(manifest))


def _marker(path: Path) -> Any:
    try:
        return orjson.loads(path.read_bytes())
    except (OSError, ValueError):
        return None

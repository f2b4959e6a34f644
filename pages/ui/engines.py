"""One engine per dataset, shared by every page and tab."""

from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock

from core.data import sample
from core.engine import Engine
from core.errors import WundtError
from core.pipeline import plans
from core.pipeline.processes import leave_a_core
from core.pipeline.store import Store, dataset_names

OPEN_AT_ONCE = 3
_opening = Lock()
"""Tabs that arrive together must not both import the sample, or get an engine each."""


def default_dataset() -> str:
    """The sample, unless the cache holds only other datasets."""
    names = dataset_names()
    if names and sample.NAME not in names:
        return names[0]
    return sample.NAME


def engine_for(name: str) -> Engine:
    """A new one whenever the dataset's manifest was written again."""
    with _opening:
        store = plans.open_store(name)
        if store.manifest().origin == sample.NAME:
            _plan_every_model(store.folder)
        written = (store.given / "dataset.json").stat().st_mtime_ns
        return _engine(store.folder, written)


def warm_up() -> None:
    """Start the build, or load the first page's kernels, before the first visitor asks."""
    leave_a_core()
    with suppress(WundtError, OSError):  # The pages report any fault.
        engine = engine_for(default_dataset())
        engine.keep_building()
        engine.panel.lists(engine.as_built(engine.settings()))


@lru_cache(OPEN_AT_ONCE)
def _engine(folder: Path, written: int) -> Engine:
    """`written` only tells one state of the manifest from the next."""
    return Engine(Store(folder), serving=True)


@cache
def _plan_every_model(folder: Path) -> None:
    """Once for each server, so that a model which the analyst removes does not come back."""
    with suppress(OSError):  # A full or read-only disk still shows what is built.
        plans.plan_everything(Store(folder))

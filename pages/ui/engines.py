"""One engine per dataset, shared by every page and tab."""

import time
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

from .server import meant_to_write, writable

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
    """For this visitor. A new one whenever the dataset's manifest was written again."""
    if writable():
        return _writing_engine(name)
    with _opening:
        return _current_engine(Store.named(name), read_only=True)


def warm_up() -> None:
    """Start the build, or load the first page's kernels, before the first visitor asks."""
    leave_a_core()
    first = default_dataset()
    with suppress(WundtError, OSError):  # The pages report any fault.
        engine = _writing_engine(first)
        engine.keep_building()
        engine.panel.lists(engine.as_built(engine.settings()))
    if not meant_to_write():
        for name in dict.fromkeys([first, *dataset_names()]):
            with suppress(WundtError, OSError):
                _finish_build(Engine(Store.named(name), serving=True))


def _finish_build(engine: Engine) -> None:
    """No visitor of a read-only server starts a build, so the server itself sees to the plan."""
    while any(engine.status(stage).pending for stage in engine.stages):
        if engine.keep_building() or engine.store.manifest() != engine.manifest:
            return
        time.sleep(1)


def _writing_engine(name: str) -> Engine:
    with _opening:
        store = plans.open_store(name)
        if store.manifest().origin == sample.NAME and meant_to_write():
            _plan_every_model(store.folder)
        return _current_engine(store, read_only=False)


def _current_engine(store: Store, read_only: bool) -> Engine:
    store.manifest()  # Says so if there is no such dataset.
    written = (store.given / "dataset.json").stat().st_mtime_ns
    return _engine(store.folder, written, read_only)


@lru_cache(OPEN_AT_ONCE)
def _engine(folder: Path, written: int, read_only: bool) -> Engine:
    """`written` only tells one state of the manifest from the next."""
    return Engine(Store(folder), serving=True, read_only=read_only)


@cache
def _plan_every_model(folder: Path) -> None:
    """Once for each server, so that a model which the analyst removes does not come back."""
    with suppress(OSError):  # A full or read-only disk still shows what is built.
        plans.plan_everything(Store(folder))

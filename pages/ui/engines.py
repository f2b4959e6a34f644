"""One engine per dataset, shared by every page and tab."""

from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from threading import Lock

from core.data import sample
from core.engine import Engine
from core.errors import WundtError
from core.pipeline import background, planning
from core.pipeline.built import Built
from core.pipeline.processes import leave_a_core
from core.pipeline.store import Store, dataset_names

OPEN_AT_ONCE = 3
_lock = Lock()
_open: OrderedDict[Path, tuple[int, Engine]] = OrderedDict()


def default_dataset() -> str:
    """The sample, unless the cache holds only other datasets."""
    names = dataset_names()
    return names[0] if names and sample.NAME not in names else sample.NAME


def engine_for(name: str) -> Engine:
    """A new one whenever the dataset's manifest was written again."""
    with _lock:
        store = planning.open_store(name)
        manifest = store.manifest()
        if store.folder not in _open and manifest.origin == sample.NAME:
            with suppress(OSError):  # A full or read-only disk still shows what is built.
                planning.plan_everything(store)
        stamp = _stamp(store)
        if _open.get(store.folder, (None,))[0] != stamp:
            _open[store.folder] = stamp, Engine(Built(store, store.manifest()), serving=True)
        _open.move_to_end(store.folder)
        if len(_open) > OPEN_AT_ONCE:
            _open.popitem(last=False)
        return _open[store.folder][1]


def warm_up() -> None:
    """Start the build, or load the first page's kernels, before the first visitor asks. Pages report any fault."""
    leave_a_core()
    with suppress(WundtError, OSError):
        engine = engine_for(default_dataset())
        background.keep_building(engine.built)
        engine.panel.lists(engine.so_far(engine.settings()))


def _stamp(store: Store) -> int:
    return (store.given / "dataset.json").stat().st_mtime_ns

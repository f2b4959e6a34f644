"""Removing from `built/` what nothing uses any more.

A stage stays for one of three reasons:

- It is in the stored plan.
- A living process has built with it, and holds a *lease* on it.
- It was built for a side plan, such as the refit or a paper's preset, and its *anchor* is still in
  the stored plan. The anchor is the stored stage that it stands in for, or else the stored split.
"""

import shutil
import uuid
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from .manifest import Manifest, digest
from .stages import DATASET, VERSIONS, Stage, graph


def stages_folder(dataset: Path, manifest: Manifest) -> Path:
    """Where the stages of these tables are."""
    return dataset / "built" / digest(manifest.tables)


def derived_prefix() -> str:
    """How the folder of a derived array begins, as long as no stage's computation changes."""
    return f"derived-{digest(VERSIONS)}-"


class Lease:
    """Keeps stages from being removed until this object, or its process, ends."""

    def __init__(self, folder: Path, stages: Iterable[Stage]) -> None:
        listing = folder / f"{uuid.uuid4().hex}.lease"
        lock = _lock_of(listing)
        lock.acquire()
        weakref.finalize(self, _end_lease, listing, lock)
        listing.write_text(" ".join(stage.folder_name for stage in stages))


def anchor(folder: Path, stage: Stage, built_for: Manifest, stored: Manifest) -> None:
    """Keep a side plan's stage for as long as its counterpart in the `stored` plan stays."""
    if not built_for.own_files <= stored.own_files:  # No side plan: an import has been deleted.
        return
    planned = graph(stored)
    counterpart = planned.get(stage.id, planned[DATASET])
    if counterpart.key != stage.key:
        (folder / f"{stage.folder_name}.anchor").write_text(_anchor_text(counterpart))


def sweep(dataset: Path, stored: Manifest) -> None:
    """The caller holds the store's lock. What cannot be removed now is left for the next sweep."""
    current = stages_folder(dataset, stored)
    for folder in list(current.parent.glob("*/")):
        with suppress(OSError):
            if folder == current:
                _sweep_stages(folder, list(graph(stored).values()))
            elif not _leased(folder):
                shutil.rmtree(folder)


def _sweep_stages(folder: Path, planned: list[Stage]) -> None:
    # Listed before the leases are read, since a build takes its lease before it writes.
    paths = list(folder.glob("*-*"))
    anchors = {_anchor_text(stage) for stage in planned}
    used = _leased(folder) | {stage.folder_name for stage in planned}
    used |= {path.stem for path in folder.glob("*.anchor") if path.read_text() in anchors}
    unused = [path for path in paths if path.stem not in used]

    # A derived array lies in the folder of its scores, but may have come from any embedder.
    lost_an_embedder = any(path.match("embedder-*") and path.is_dir() for path in unused)
    for path in folder.glob("*/derived-*"):
        if lost_an_embedder or not path.name.startswith(derived_prefix()):
            unused.insert(0, path)
    for path in unused:
        with suppress(OSError):
            _remove(path)


def _leased(folder: Path) -> set[str]:
    """The stages of living processes. The leases of killed ones are removed."""
    names: set[str] = set()
    for listing in folder.glob("*.lease"):
        lock = _lock_of(listing)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            names.update(listing.read_text().split())
        else:
            _end_lease(listing, lock)
    return names


def _lock_of(listing: Path) -> FileLock:
    return FileLock(listing.with_suffix(".lock"), thread_local=False)


def _end_lease(listing: Path, lock: FileLock) -> None:
    with suppress(OSError):
        lock.release()
        listing.unlink(missing_ok=True)
        Path(lock.lock_file).unlink(missing_ok=True)


def _anchor_text(stage: Stage) -> str:
    return digest(stage.folder_name, VERSIONS)


def _remove(path: Path) -> None:
    if path.is_dir():
        (path / "checksums.json").unlink(missing_ok=True)  # From here on it counts as not built.
        shutil.rmtree(path)
    else:
        path.unlink()

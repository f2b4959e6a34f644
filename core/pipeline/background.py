"""The server's side of background builds: at most one worker per task, however many tabs ask."""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import RLock

import orjson

from .built import Built
from .manifest import digest
from .runner import forget_failures, stop
from .stages import StageId
from .store import PACKAGE, Store

Task = tuple[Path, str]
_lock = RLock()
_workers: dict[Task, subprocess.Popen[bytes]] = {}
_faults: dict[Task, str] = {}
_deaths: Counter[Path] = Counter()


def keep_building(built: Built, wanted: Sequence[StageId] | None = None) -> str | None:
    """Make sure that a worker is on whatever is pending. Returns why none can be, if so.

    Without `wanted`, the task is the dataset's stored plan. With it, it is those stages of `built`'s own manifest.
    """
    store = built.store
    task = (store.folder, digest([built.stages[name].key for name in wanted]) if wanted else "")
    with _lock:
        if worker := _workers.get(task):
            if worker.poll() is None:
                return None
            _bury(built, task)
        if task in _faults:
            return _faults[task]
        if not any(built.status(name).pending for name in wanted or built.stages):
            return None
        if _paused(store).exists():
            return "The build was cancelled."
        manifest = built.manifest.model_dump(mode="json") if wanted else None
        _workers[task] = _spawn(
            folder=str(store.folder),
            manifest=manifest,
            wanted=[list(stage) for stage in wanted or ()],
        )
        return None


def halt(store: Store) -> None:
    """End this dataset's workers. What they finished is kept."""
    with _lock:
        for task in [task for task in _workers if task[0] == store.folder]:
            with _workers.pop(task) as worker:
                worker.kill()


def cancel(store: Store) -> None:
    """`halt`, and stay halted until `resume`, also after a restart."""
    with _lock:
        _paused(store).touch()
        halt(store)


def resume(built: Built) -> None:
    """Lift a cancellation, and give failed stages another try."""
    with _lock:
        _paused(built.store).unlink(missing_ok=True)
        forget_failures(built)
        _deaths.clear()
        for task in [task for task in _faults if task[0] == built.store.folder]:
            del _faults[task]


def _paused(store: Store) -> Path:
    return store.folder / "cancelled"


def _spawn(**task: object) -> subprocess.Popen[bytes]:
    root = Path(__file__).resolve().parents[2]
    command = [sys.executable, "-m", f"{PACKAGE}.pipeline.worker"]
    worker = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert worker.stdin
    with worker.stdin:
        worker.stdin.write(orjson.dumps({**task, "parent": os.getpid()}))
    return worker


def _bury(built: Built, task: Task) -> None:
    """After a worker's end. A stage that kills it twice has failed, and the others go on."""
    with _workers.pop(task) as worker:
        assert worker.stdout
        last_words = worker.stdout.read().decode(errors="replace")
    if worker.returncode == 0 or not built.folder.parent.parent.exists():
        return
    cut_short = [name for name in built.stages if built.path(name, ".progress").exists()]
    cut_short = [name for name in cut_short if built.status(name).state == "waiting"]
    place = built.path(cut_short[0]) if cut_short else built.folder
    _deaths[place] += 1
    if _deaths[place] < 2:
        return
    reason = last_words or "The build process was killed twice, most likely for lack of memory."
    _faults[task] = reason
    if cut_short:
        with suppress(OSError):
            stop(
                built,
                cut_short[0],
                "failed",
                f"{built.stages[cut_short[0]].title} failed: {reason}",
            )
            del _faults[task]

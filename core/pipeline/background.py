"""The server's side of background builds: at most one worker per task, however many tabs ask."""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import NamedTuple

import orjson

from .built import Built
from .runner import forget_failures, stop
from .stages import StageId
from .store import PACKAGE, Store


class Task(NamedTuple):
    folder: Path
    """The dataset's."""
    keys: tuple[str, ...]
    """Of the stages that are wanted; none for the stored plan."""


_lock = RLock()
_workers: dict[Task, subprocess.Popen[bytes]] = {}
_faults: dict[Task, str] = {}
"""Why no new worker is started on a task."""
_deaths: Counter[Path] = Counter()
"""How many workers have died, by the folder of the stage that they were building."""


def keep_building(built: Built, wanted: Sequence[StageId] | None = None) -> str | None:
    """Make sure that a worker is on whatever is pending. Returns why none can be, if so.

    Without `wanted`, the task is the dataset's stored plan. With it, it is those stages of
    `built`'s own manifest.
    """
    task = Task(built.store.folder, tuple(built.stages[stage].key for stage in wanted or ()))
    with _lock:
        if worker := _workers.get(task):
            if worker.poll() is None:
                return None
            _collect_ended(built, task)
        if task in _faults:
            return _faults[task]
        if not any(built.status(stage).pending for stage in wanted or built.stages):
            return None
        if _cancellation(built.store).exists():
            return "The build was cancelled."
        if built.read_only:
            return _left_to_the_operator(built)
        _workers[task] = _spawn(built, wanted or ())
        return None


def halt(store: Store) -> None:
    """End this dataset's workers. What they finished is kept."""
    with _lock:
        for task in _tasks_of(store, _workers):
            with _workers.pop(task) as worker:
                worker.kill()


@contextmanager
def halted(store: Store) -> Iterator[None]:
    """`halt`, and let no tab start another worker meanwhile."""
    with _lock:
        halt(store)
        yield


def cancel(store: Store) -> None:
    """`halt`, and stay halted until `resume`, also after a restart."""
    with _lock:
        _cancellation(store).touch()
        halt(store)


def resume(built: Built) -> None:
    """Lift a cancellation, and give failed stages another try."""
    with _lock:
        _cancellation(built.store).unlink(missing_ok=True)
        forget_failures(built)
        _deaths.clear()
        for task in _tasks_of(built.store, _faults):
            del _faults[task]


def _left_to_the_operator(built: Built) -> str | None:
    if any(built.status(stage).state == "running" for stage in built.stages):
        return None
    return "The build is unfinished, and a read-only server starts none for a visitor."


def _tasks_of(store: Store, tasks: Iterable[Task]) -> list[Task]:
    return [task for task in tasks if task.folder == store.folder]


def _cancellation(store: Store) -> Path:
    return store.folder / "cancelled"


def _spawn(built: Built, wanted: Sequence[StageId]) -> subprocess.Popen[bytes]:
    orders = {
        "folder": str(built.store.folder),
        "manifest": built.manifest.model_dump(mode="json") if wanted else None,
        "wanted": [list(stage) for stage in wanted],
        "parent": os.getpid(),
    }
    root = Path(__file__).resolve().parents[2]
    command = [sys.executable, "-m", f"{PACKAGE}.pipeline.worker"]
    worker = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert worker.stdin
    with worker.stdin:
        worker.stdin.write(orjson.dumps(orders))
    return worker


def _collect_ended(built: Built, task: Task) -> None:
    """After a worker's end. A stage that kills it twice has failed, and the others go on."""
    with _workers.pop(task) as worker:
        assert worker.stdout
        complaint = worker.stdout.read().decode(errors="replace")
    if worker.returncode == 0 or not built.store.folder.exists():
        return
    stage = _interrupted_stage(built)
    place = built.path(stage) if stage else built.folder
    _deaths[place] += 1
    if _deaths[place] < 2:
        return
    reason = complaint or "The build process was killed twice, most likely for lack of memory."
    if stage:
        with suppress(OSError):  # If the failure cannot be recorded, the whole task stops.
            stop(built, stage, "failed", f"{built.stages[stage].title} failed: {reason}")
            return
    _faults[task] = reason


def _interrupted_stage(built: Built) -> StageId | None:
    """One with a marker of progress, but no living process behind it."""
    for stage in built.stages:
        if built.path(stage, ".progress").exists() and built.status(stage).state == "waiting":
            return stage
    return None

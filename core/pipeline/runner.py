"""Running stages. Each is locked while it runs, so that builds share work and none repeats it."""

import os
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Literal

import orjson
from filelock import FileLock

from ..backbones import default_backbones
from ..errors import NotBuilt, Unavailable, WundtError, describe
from ..models import Progress
from . import artifacts, cleanup
from .built import Built
from .manifest import FIRST_EMBEDDERS, Manifest
from .recipes import Job
from .stages import DATASET, Stage, StageId

Watcher = Callable[[Stage, float, str], None]
"""Told the running stage, its share done and its current step."""

REPORT_EVERY = 0.25
"""Seconds between two reports of progress."""


def schedule(built: Built) -> list[StageId]:
    """Every stage, in the order that fills the pages soonest.

    First come the leading models with their scores and map, then the other models, cheapest first,
    and last the variants.
    """
    if not built.has(DATASET):
        return list(built.stages)
    shape = built.dataset.training.shape
    leading = _leading_models(built)
    # A stage's turn is its round and its place in that round. It never precedes those it needs.
    turns: dict[StageId, tuple[int, float]] = {}
    for stage in built.stages.values():
        kind, subject = stage.id
        turn: tuple[int, float] = (0, 0)
        if kind in ("backbone", "embedder") and subject in leading:
            turn = (1, leading.index(subject))
        elif stage.model:
            is_variant = kind == "backbone" and built.runs[subject].options
            turn = (3 if is_variant else 2, stage.model.seconds(shape))
        turns[stage.id] = max([turn, *(turns[need] for need in stage.needs)])
    return sorted(built.stages, key=turns.__getitem__)


def _leading_models(built: Built) -> list[str]:
    manifest = built.manifest
    first = default_backbones(built.dataset.training.shape)
    leading = [*first, *manifest.scores, *FIRST_EMBEDDERS, *manifest.vectors]
    if set(first) & set(manifest.plan.backbones):
        return leading
    return [*manifest.plan.backbones[:1], *leading]


def run_stage(
    built: Built, stage: StageId, watch: Watcher | None = None, scheduler: str | None = None
) -> None:
    """Build a pending stage, after those that it needs. A failure is recorded, not raised."""
    if not built.status(stage).pending:
        return
    for need in built.stages[stage].needs:
        run_stage(built, need, watch, scheduler)
    if watch:
        watch(built.stages[stage], 0, "")
    _move_in(built)
    try:
        cleanup.anchor(built.folder, built.stages[stage], built.manifest, _stored_manifest(built))
        with FileLock(built.path(stage, ".lock")):
            damaged = _run_locked(built, stage, watch, scheduler)
    finally:
        _stored_manifest(built)  # If the dataset has gone, that is the cause of any other error.
    if damaged:
        run_stage(built, damaged, watch, scheduler)
        run_stage(built, stage, watch, scheduler)


def _run_locked(
    built: Built, stage: StageId, watch: Watcher | None, scheduler: str | None
) -> StageId | None:
    """Returns the needed stage that turned out to be damaged, if one did."""
    marker = built.path(stage, ".progress")
    marker.unlink(missing_ok=True)
    if not built.status(stage).pending:  # Another build did it while this one waited.
        return None
    try:
        progress = _reporter(built, built.stages[stage], watch)
        progress(0, "")
        job = Job(built, built.stages[stage], progress, scheduler)
        artifacts.write(built.path(stage), job.compute())
    except NotBuilt as error:
        return error.stage
    except Unavailable as error:
        stop(built, stage, "declined", str(error))
    except Exception as error:
        stop(built, stage, "failed", _logged_failure(built, stage, error))
    finally:
        marker.unlink(missing_ok=True)
    return None


def _logged_failure(built: Built, stage: StageId, error: Exception) -> str:
    """The message for the analyst. It names the log that holds the traceback."""
    message = f"{built.stages[stage].title} failed: {describe(error)}"
    log = built.path(stage, ".log")
    with suppress(OSError):  # The failure may be a full disk.
        log.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
        message += f" (Details: {log.relative_to(built.store.folder.parent)} in the cache.)"
    return message


def run_all(
    built: Built,
    wanted: Iterable[StageId],
    watch: Watcher | None = None,
    scheduler: str | None = None,
) -> None:
    """Build these stages, also those that failed before or turn out to be damaged."""
    stages = {DATASET, *wanted}
    with suppress(OSError):  # A cache that cannot be written still gives what is built.
        _move_in(built)
    for stage in stages:
        if built.status(stage).state == "failed":
            forget_failures(built)
        with suppress(WundtError):
            built.load(stage)  # Loading discards a damaged stage, which is then pending again.
    run_stage(built, DATASET, watch)
    for stage in schedule(built):
        if stage in stages:
            run_stage(built, stage, watch, scheduler)


def stop(built: Built, stage: StageId, state: Literal["declined", "failed"], reason: str) -> None:
    built.path(stage, ".stopped").write_bytes(orjson.dumps([state, reason]))


def forget_failures(built: Built) -> None:
    for stage in built.stages:
        if built.status(stage).state != "declined":
            built.path(stage, ".stopped").unlink(missing_ok=True)


def _move_in(built: Built) -> None:
    """Make the stages' folder, take a lease on them, and clear away what nothing uses.

    No parent folder is made, so a dataset that was deleted during the build stays deleted.
    """
    _stored_manifest(built)
    built.folder.parent.mkdir(exist_ok=True)
    built.folder.mkdir(exist_ok=True)
    built.take_lease()
    built.store.tidy()


def _stored_manifest(built: Built) -> Manifest:
    """Ends a build whose data is no longer the dataset's."""
    name = built.store.name
    if not built.store.exists:
        raise WundtError(f"The dataset '{name}' was renamed or deleted during this build.")
    stored = built.store.manifest()
    if stored.tables != built.manifest.tables:
        raise WundtError(f"The data of '{name}' was replaced during this build.")
    return stored


def _reporter(built: Built, stage: Stage, watch: Watcher | None) -> Progress:
    """Tells the watcher, and other processes through the stage's marker."""
    reported_at = -REPORT_EVERY

    def report(share: float, step: str) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at < REPORT_EVERY:
            return
        reported_at = time.monotonic()
        with suppress(OSError):
            marker = orjson.dumps([os.getpid(), float(share), step])
            built.path(stage.id, ".progress").write_bytes(marker)
        if watch:
            watch(stage, share, step)

    return report

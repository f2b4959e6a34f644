"""Running stages. Each is locked while it runs, so that any number of builds share the work and none repeats it."""

import logging
import os
import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

import orjson
from filelock import FileLock

from ..errors import NotBuilt, Unavailable, WundtError
from . import artifacts
from .built import Built
from .manifest import FIRST_BACKBONES, FIRST_EMBEDDERS
from .recipes import Job
from .stages import Run, Stage

Watcher = Callable[[Stage, float, str], None]
"""Told the running stage, its share done and its current step."""


def schedule(built: Built) -> list[str]:
    """Every stage, in the order that fills the pages soonest: the first models and their map, then cheapest first."""
    if not built.has("dataset"):
        return list(built.stages)
    shape = built.dataset.training.shape
    lead = (*FIRST_BACKBONES, *built.manifest.scores, *FIRST_EMBEDDERS, *built.manifest.vectors)
    if not set(FIRST_BACKBONES) & set(built.manifest.plan.backbones):
        lead = (*built.manifest.plan.backbones[:1], *lead)
    turns: dict[str, tuple[int, float]] = {}
    for name, stage in built.stages.items():
        turn = max((turns[need] for need in stage.needs), default=(0, 0))
        if stage.subjects and stage.subjects[0] in lead and stage.kind in ("backbone", "embedder"):
            turn = max(turn, (1, lead.index(stage.subjects[0])))
        elif stage.model:
            turn = max(
                turn, (3 if Run(stage.subjects[0]).options else 2, stage.model.seconds(shape))
            )
        turns[name] = turn
    return sorted(built.stages, key=lambda name: turns[name])


def run_stage(
    built: Built, name: str, watch: Watcher | None = None, scheduler: str | None = None
) -> None:
    """Build one stage after those that it needs, unless it is done, declined or has failed. A failure is recorded."""
    stage = built.stages[name]
    if not built.status(name).pending:
        return
    for need in stage.needs:
        run_stage(built, need, watch, scheduler)
    _make_folder(built)
    if watch:
        watch(stage, 0, "")
    with FileLock(built.path(name, ".lock")):
        built.path(name, ".progress").unlink(missing_ok=True)
        if not built.status(name).pending:
            return
        damaged = None
        try:
            progress = _reporter(built, stage, watch)
            progress(0, "")
            artifacts.write(built.path(name), Job(built, stage, progress, scheduler).compute())
        except NotBuilt as error:
            damaged = error.stage
        except Unavailable as error:
            stop(built, name, "declined", str(error))
        except Exception as error:
            logging.getLogger(__name__).debug("%s failed", name, exc_info=True)
            stop(built, name, "failed", f"{stage.title} failed: {describe(error)}")
        finally:
            built.path(name, ".progress").unlink(missing_ok=True)
    if damaged:
        run_stage(built, damaged, watch, scheduler)
        run_stage(built, name, watch, scheduler)


def run_all(
    built: Built, wanted: Iterable[str], watch: Watcher | None = None, scheduler: str | None = None
) -> None:
    """Build these stages, also those that failed before or turn out to be damaged."""
    names = set(wanted)
    for name in {"dataset", *names}:
        if built.status(name).state == "failed":
            forget_failures(built)
        with suppress(WundtError):
            built.load(name)
    run_stage(built, "dataset", watch)
    for name in schedule(built):
        if name in names:
            run_stage(built, name, watch, scheduler)


def stop(built: Built, name: str, state: str, reason: str) -> None:
    built.path(name, ".stopped").write_bytes(orjson.dumps([state, reason]))


def forget_failures(built: Built) -> None:
    for name in built.stages:
        if built.status(name).state != "declined":
            built.path(name, ".stopped").unlink(missing_ok=True)


def describe(error: BaseException) -> str:
    """An error in a sentence."""
    if isinstance(error, WundtError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}{f' ({error.filename})' if error.filename else ''}."
    return (
        "There is not enough memory."
        if isinstance(error, MemoryError)
        else f"{type(error).__name__}: {error}"
    )


def _make_folder(built: Built) -> None:
    """Also clears what was built from tables that have since been replaced. A deleted dataset stays deleted."""
    if built.store.manifest().tables != built.manifest.tables:
        raise WundtError(f"The data of '{built.store.name}' was replaced during this build.")
    built.folder.parent.mkdir(exist_ok=True)
    built.folder.mkdir(exist_ok=True)
    for other in built.folder.parent.iterdir():
        if other != built.folder:
            shutil.rmtree(other, ignore_errors=True)


def _reporter(built: Built, stage: Stage, watch: Watcher | None) -> Callable[[float, str], None]:
    written = -1.0

    def report(share: float, step: str) -> None:
        nonlocal written
        if time.monotonic() - written > 0.25:
            written = time.monotonic()
            with suppress(OSError):
                built.path(stage.name, ".progress").write_bytes(
                    orjson.dumps([os.getpid(), float(share), step])
                )
            if watch:
                watch(stage, share, step)

    return report

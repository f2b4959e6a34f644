"""Opening a dataset in a program that can wait for a build: the command line, or a notebook."""

from collections.abc import Mapping
from typing import Any

from .build.built import Built
from .build.planning import open_store
from .build.runner import Watcher, run_all
from .engine import Engine
from .errors import WundtError
from .settings import Settings


def open_engine(name: str, watch: Watcher | None = None) -> Engine:
    store = open_store(name)
    built = Built(store, store.manifest())
    run_all(built, ["curiosity"], watch)
    return Engine(built)


def ready(
    engine: Engine,
    dials: Mapping[str, Any],
    watch: Watcher | None = None,
    scheduler: str | None = None,
) -> Settings:
    """Settings from `dials`, after building the planned stages that they need."""
    before = None
    while (
        settings := engine.settings(dials)
    ) != before:  # A default model may turn out to decline the data.
        before = settings
        if not settings.backbone:
            raise WundtError(
                f"'{engine.name}' has no backbone. Add one with: build --backbones ease"
            )
        needed = [f"{kind}:{settings.backbone}" for kind in ("backbone", "scores")]
        if settings.embedder:
            needed += [
                f"embedder:{settings.embedder}",
                f"distances:{settings.backbone}:{settings.embedder}",
            ]
        run_all(engine.built, needed, watch, scheduler)
    return settings


def ready_to_compare(
    engine: Engine, dials: Mapping[str, Any], watch: Watcher | None = None
) -> Settings:
    """`ready`, and with scores and closures for every trained or imported backbone. No other one is trained."""
    settings, built = ready(engine, dials, watch), engine.built
    runs = [
        run
        for run in engine.choices("backbone")
        if run in built.manifest.scores or built.has(f"backbone:{run}")
    ]
    needed = [f"scores:{run}" for run in runs]
    if settings.embedder:
        needed += [f"distances:{run}:{settings.embedder}" for run in runs]
    run_all(built, needed, watch)
    return settings

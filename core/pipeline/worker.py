"""The background build: `python -m core.pipeline.worker`, told its task on standard input."""

import os
import sys
from pathlib import Path

import orjson

from ..errors import WundtError, describe
from .built import Built
from .manifest import Manifest
from .processes import follow_parent, leave_a_core, lower_priority
from .runner import run_stage, schedule
from .stages import DATASET, StageId
from .store import Store


def work(store: Store, fixed: Manifest | None, wanted: list[StageId]) -> None:
    """Build until nothing waits. Without a `fixed` manifest, follow the stored one as it changes."""
    built = None
    while True:
        manifest = fixed or store.manifest()
        if built is None or built.manifest != manifest:
            built = Built(store, manifest)
        run_stage(built, DATASET)
        pending = (name for name in wanted or schedule(built) if built.status(name).pending)
        if (name := next(pending, None)) is None:
            return
        run_stage(built, name)


def main() -> None:
    task = orjson.loads(sys.stdin.buffer.read())
    follow_parent(task["parent"])
    lower_priority()
    leave_a_core()
    wanted = [StageId(*stage) for stage in task["wanted"]]
    report = os.dup(1)
    os.dup2(2, 1)  # Libraries may print; standard output is for the one sentence below.
    try:
        work(
            Store(Path(task["folder"])),
            task["manifest"] and Manifest(**task["manifest"]),
            wanted,
        )
    except (WundtError, OSError) as error:
        os.write(report, describe(error).encode()[:2000])
        sys.exit(1)


if __name__ == "__main__":
    main()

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
    """Build until nothing waits. Without a `fixed` manifest, follow the stored one's changes."""
    built = None
    while True:
        manifest = fixed or store.manifest()
        if built is None or built.manifest != manifest:
            built = Built(store, manifest)
        run_stage(built, DATASET)
        pending = (stage for stage in wanted or schedule(built) if built.status(stage).pending)
        stage = next(pending, None)
        if stage is None:
            del built  # Its lease may be all that keeps a model which has been removed since.
            store.tidy()
            return
        run_stage(built, stage)


def main() -> None:
    orders = orjson.loads(sys.stdin.buffer.read())
    follow_parent(orders["parent"])
    lower_priority()
    leave_a_core()
    store = Store(Path(orders["folder"]))
    manifest = Manifest(**orders["manifest"]) if orders["manifest"] else None
    wanted = [StageId(*stage) for stage in orders["wanted"]]

    # Libraries may print, but the server takes standard output for the reason why this ended.
    to_server = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        work(store, manifest, wanted)
    except (WundtError, OSError) as error:
        # Short enough for the pipe's buffer, which is read only after this process has ended.
        os.write(to_server, describe(error).encode()[:2000])
        sys.exit(1)


if __name__ == "__main__":
    main()

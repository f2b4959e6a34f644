"""Child processes that never outlive the server."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psutil

T = TypeVar("T")


def follow_parent(pid: int) -> None:
    """End this process when that one ends, however it does."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def lower_priority() -> None:
    """Let the pages go first."""
    with suppress(psutil.AccessDenied):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))


def elsewhere(work: Callable[..., T], *arguments: Any) -> T:
    """`work(*arguments)` in a helper process that stays warm for ten minutes, so that the server needs no torch."""
    from joblib.externals.loky import get_reusable_executor

    executor = get_reusable_executor(1, timeout=600, initializer=follow_parent, initargs=(os.getpid(),))
    return executor.submit(work, *arguments).result()

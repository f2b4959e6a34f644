"""Processes that share the machine, and never outlive the server."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psutil
from threadpoolctl import threadpool_limits

from ..threads import usable_cores

T = TypeVar("T")
_helpers: set[Any] = set()
"""The executors that `in_helper_process` has used."""


def follow_parent(pid: int) -> None:
    """End this process when that one ends, however it does."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def leave_a_core() -> None:
    """Keep numerical libraries off one core, and their idle threads asleep.

    Call it before torch is imported. Their threads otherwise spin while they wait for one another,
    and next to other work, such as the pages or a second build, training takes tens of times as
    long.
    """
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if "OMP_NUM_THREADS" not in os.environ:
        threads = max(1, usable_cores() - 1)
        os.environ["OMP_NUM_THREADS"] = str(threads)
        threadpool_limits(threads)


def lower_priority() -> None:
    """Let the pages go first."""
    with suppress(psutil.AccessDenied):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))


def in_helper_process(work: Callable[..., T], *arguments: Any) -> T:
    """`work(*arguments)` in a helper process, so that the server needs no torch.

    The helper stays for ten minutes after its last work, so only the first call waits for it.
    """
    from joblib.externals.loky import get_reusable_executor

    executor = get_reusable_executor(
        1, timeout=600, initializer=follow_parent, initargs=(os.getpid(),)
    )
    _helpers.add(executor)
    return executor.submit(work, *arguments).result()


def end_helper_process() -> None:
    """Once it has done its present work. The next work starts a new one."""
    while _helpers:
        _helpers.pop().shutdown()

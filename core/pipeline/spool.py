"""Uploaded files on the disk, and a process of their own that reads them.

The server then holds neither a file nor its tables, and a file that exhausts the memory ends only
that process.
"""

import os
import re
import shutil
import uuid
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from threading import RLock
from typing import Any, TypeVar

from filelock import FileLock

from ..errors import WundtError
from .processes import follow_parent
from .store import cache_folder

T = TypeVar("T")
IDLE_SECONDS = 300
"""After these the process ends. The next work starts another."""


class Spool:
    """`files` are by what they hold, such as `interactions`. A new file has a new path."""

    def __init__(self) -> None:
        self.folder = _all_spools() / uuid.uuid4().hex
        self.files: dict[str, Path] = {}
        self._in_use = FileLock(self.folder.with_suffix(".lock"), thread_local=False)
        self._lock = RLock()
        self._executor: Any = None
        self._latest: dict[Callable[..., Any], tuple[tuple[Any, ...], Future[Any]]] = {}
        """The last call of each function, with its arguments."""

    def put(self, kind: str, name: str, content: bytes) -> None:
        """An earlier file of this kind goes only once the new one is written."""
        if not self._in_use.is_locked:
            remove_abandoned()
            self._in_use.acquire()
            self.folder.mkdir(mode=0o700, exist_ok=True)
        path = self.folder / uuid.uuid4().hex / safe_name(name)
        path.parent.mkdir()
        path.write_bytes(content)
        self.remove(kind)
        self.files[kind] = path

    def remove(self, kind: str) -> None:
        if path := self.files.pop(kind, None):
            shutil.rmtree(path.parent, ignore_errors=True)

    def clear(self) -> None:
        """End the process, and delete the files with all that was made of them."""
        with self._lock:
            self.files = {}
            self._end_process()
            if self._in_use.is_locked:
                _delete(self.folder, self._in_use)

    def warm_up(self, work: Callable[..., Any]) -> None:
        """Start the process, and have it import `work`'s module while the analyst picks a file."""
        if self._executor is None:
            self._submit(callable, (work,))

    def run(self, work: Callable[..., T], *arguments: Any) -> T:
        """`work(*arguments)` in the process."""
        return self._awaited(self._submit(work, arguments))

    def result(self, work: Callable[..., T], *arguments: Any) -> T:
        """As `run`, but the result or the complaint stands until `work` gets other arguments."""
        with self._lock:
            earlier, future = self._latest.get(work, ((), None))
            if future is None or earlier != arguments or _failed_by_chance(future):
                future = self._submit(work, arguments)
                self._latest[work] = (arguments, future)
        return self._awaited(future)

    def _submit(self, work: Callable[..., T], arguments: tuple[Any, ...]) -> Future[T]:
        from joblib.externals.loky import ProcessPoolExecutor

        with self._lock:
            if self._executor is not None:
                with suppress(BrokenExecutor):
                    return self._executor.submit(work, *arguments)
            self._executor = ProcessPoolExecutor(
                1, timeout=IDLE_SECONDS, initializer=follow_parent, initargs=(os.getpid(),)
            )
            return self._executor.submit(work, *arguments)

    def _awaited(self, future: Future[T]) -> T:
        try:
            return future.result()
        except BrokenExecutor:
            raise WundtError(
                "The process that reads the files was killed, most likely for lack of memory. "
                "Your files and choices are kept."
            ) from None

    def _end_process(self) -> None:
        self._latest.clear()
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None


def safe_name(name: str) -> str:
    """The browser may send any name. The reader needs it for messages, and to know public data."""
    last_part = PureWindowsPath(name).name  # It ends at either kind of slash.
    harmless = re.sub(r"[^\w .,()&+-]", "_", last_part)
    return harmless[-60:].strip(". ") or "upload"


def remove_abandoned() -> None:
    """Delete the spools of servers that have ended. A living one holds its spools' locks."""
    for path in _all_spools().glob("*.lock"):
        with suppress(OSError):  # Which a lock's timeout is too.
            lock = FileLock(path)
            lock.acquire(blocking=False)
            _delete(path.with_suffix(""), lock)


def _failed_by_chance(future: Future[Any]) -> bool:
    """Such as for a full disk. A complaint about the files would only come again."""
    return future.done() and not isinstance(future.exception(), WundtError | None)


def _delete(folder: Path, held: FileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    held.release()
    Path(held.lock_file).unlink(missing_ok=True)


def _all_spools() -> Path:
    """Not the system's temporary folder, which may itself lie in memory."""
    return cache_folder() / ".uploads"

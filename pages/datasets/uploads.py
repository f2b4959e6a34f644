"""Uploaded files. They stay in memory, and lie on the disk only while they are being read."""

import copy
import re
import tempfile
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.data.reading import ReadOptions
from core.errors import WundtError

T = TypeVar("T")


@dataclass(frozen=True)
class _Remembered:
    key: Hashable
    result: Any


@dataclass(frozen=True)
class Uploads:
    """`files` by what they hold, such as `interactions`."""

    files: Mapping[str, UploadedFile]

    @property
    def key(self) -> str:
        return "_".join(file.file_id for file in self.files.values())

    def read(self, reader: Callable[[dict[str, Path], ReadOptions], T], options: ReadOptions) -> T:
        """`reader` of the files' paths, remembered until the files or the options change."""

        def work() -> T:
            with tempfile.TemporaryDirectory(prefix="wundt-upload-") as folder:
                paths = {}
                for kind, file in self.files.items():
                    paths[kind] = Path(folder, kind, safe_name(file.name))
                    paths[kind].parent.mkdir()
                    paths[kind].write_bytes(file.getbuffer())
                return reader(paths, options)

        return self.remember(reader.__name__, options.model_dump_json(), work)

    def remember(self, slot: str, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`, or its complaint, kept in `slot` until the files or `key` change.

        A build draws the page again and again, and must not read the files each time.
        """
        slots = _slots(next(iter(self.files)))
        whole_key = (self.key, key)
        if slot not in slots or slots[slot].key != whole_key:
            slots.pop(slot, None)  # Free its memory before the work.
            with st.spinner("Reading…"):
                slots[slot] = _Remembered(whole_key, _result_or_complaint(work))
        result = slots[slot].result
        if isinstance(result, WundtError):
            raise result.with_traceback(None)
        return result

    def clear(self) -> None:
        """Empty these files' boxes, and with them what was read."""
        for kind in self.files:
            st.session_state[f"round_{kind}"] = _round(kind) + 1


def uploader(label: str, kind: str) -> dict[str, UploadedFile]:
    """The file under its `kind`, if there is one."""
    if file := st.file_uploader(label, key=f"upload_{kind}_{_round(kind)}"):
        return {kind: file}
    _slots(kind).clear()
    return {}


def safe_name(name: str) -> str:
    """The browser may send any name. The reader needs it for messages, and to know public data."""
    last_part = PureWindowsPath(name).name  # It ends at either kind of slash.
    harmless = re.sub(r"[^\w .,()&+-]", "_", last_part)
    return harmless[-60:].strip(". ") or "upload"


def _result_or_complaint(work: Callable[[], T]) -> T | WundtError:
    try:
        return work()
    except WundtError as error:
        return copy.copy(error)  # Without its traceback, which holds the file's contents.


def _round(kind: str) -> int:
    """Streamlit empties an upload box only when its key changes, so the key holds this count."""
    return st.session_state.get(f"round_{kind}", 0)


def _slots(kind: str) -> dict[str, _Remembered]:
    return st.session_state.setdefault(f"read_from_{kind}", {})

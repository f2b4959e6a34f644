"""Uploaded files. They stay in memory, and lie on the disk only while they are being read."""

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
class Uploads:
    """`files` by what they hold, such as `interactions`."""

    files: Mapping[str, UploadedFile]

    @property
    def key(self) -> str:
        return "_".join(file.file_id for file in self.files.values())

    def read(self, reader: Callable[[dict[str, Path], ReadOptions], T], options: ReadOptions) -> T:
        """`reader` of the files' paths. Its result, or its complaint, is remembered until files or options change."""

        def work() -> T:
            with tempfile.TemporaryDirectory(prefix="wundt-upload-") as folder:
                paths = {
                    kind: Path(folder, kind, safe_name(file.name))
                    for kind, file in self.files.items()
                }
                for kind, path in paths.items():
                    path.parent.mkdir()
                    path.write_bytes(self.files[kind].getbuffer())
                return reader(paths, options)

        return self.remember(reader.__name__, options.model_dump_json(), work)

    def remember(self, slot: str, key: Hashable, work: Callable[[], T]) -> T:
        """One result to a slot, for these files. A build draws the page again and again, and must not read again."""
        slots, key = _slots(next(iter(self.files))), (self.key, key)
        if slots.get(slot, (None,))[0] != key:
            slots.pop(slot, None)
            with st.spinner("Reading…"):
                try:
                    slots[slot] = key, work()
                except WundtError as error:
                    slots[slot] = (
                        key,
                        type(error)(str(error)),
                    )  # A copy: the traceback holds the file's contents.
        if isinstance(result := slots[slot][1], WundtError):
            raise result.with_traceback(None)
        return result

    def clear(self) -> None:
        """Empty these files' boxes, and with them what was read."""
        for kind in self.files:
            st.session_state[f"round_{kind}"] = st.session_state.get(f"round_{kind}", 0) + 1


def uploader(label: str, kind: str) -> dict[str, UploadedFile]:
    """The file under its `kind`, if there is one."""
    file = st.file_uploader(label, key=f"upload_{kind}_{st.session_state.get(f'round_{kind}', 0)}")
    if not file:
        _slots(kind).clear()
    return {kind: file} if file else {}


def safe_name(name: str) -> str:
    """The browser may send any name. The reader needs it for messages, and to know public datasets."""
    return re.sub(r"[^\w .,()&+-]", "_", PureWindowsPath(name).name)[-60:].strip(". ") or "upload"


def _slots(kind: str) -> dict[str, Any]:
    return st.session_state.setdefault(f"read_from_{kind}", {})

"""A stage's result on disk: a folder that appears whole, is checked when opened, and is mapped."""

import shutil
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from types import SimpleNamespace
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from ..arrays import Array

_parsing_header = Lock()
"""NumPy reads a header with `ast`, which in Python 3.11 fails when two threads use it at once."""


@dataclass(frozen=True)
class Artifact:
    arrays: Mapping[str, Array] = field(default_factory=dict)
    tables: Mapping[str, pa.Table] = field(default_factory=dict)
    meta: Mapping[str, Any] = field(default_factory=dict)


def write(folder: Path, artifact: Artifact) -> None:
    """The caller holds the stage's lock, so any earlier draft was left by a killed build."""
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        for name, array in artifact.arrays.items():
            _save(draft / f"{name}.npy", array)
        for name, table in artifact.tables.items():
            with pa.ipc.new_file(str(draft / f"{name}.arrow"), table.schema) as writer:
                writer.write_table(table.combine_chunks())
        meta = orjson.dumps(artifact.meta, option=orjson.OPT_SERIALIZE_NUMPY)
        (draft / "meta.json").write_bytes(meta)
        checksums = {path.name: _checksum(path) for path in draft.iterdir()}
        (draft / "checksums.json").write_bytes(orjson.dumps(checksums))
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _save(path: Path, array: Array) -> None:
    with path.open("wb") as file:
        # Given a real file, NumPy writes through C's buffer, and misses a failure to flush it.
        writer: Any = SimpleNamespace(write=file.write)
        np.save(writer, array, allow_pickle=False)


def exists(folder: Path) -> bool:
    return (folder / "checksums.json").exists()


def read(folder: Path) -> Artifact | None:
    """None if it is not there. A damaged one is discarded, so that it gets built again."""
    if not exists(folder):
        return None
    try:
        checksums = orjson.loads((folder / "checksums.json").read_bytes())
        if {name: _checksum(folder / name) for name in checksums} == checksums:
            return _mapped(folder, checksums)
    except (FileNotFoundError, EOFError, ValueError, TypeError):
        pass
    (folder / "checksums.json").unlink(missing_ok=True)
    return None


def _mapped(folder: Path, files: Iterable[str]) -> Artifact:
    arrays = {}
    tables = {}
    for name in files:
        path = folder / name
        if path.suffix == ".npy":
            # Copy-on-write, or Numba would compile every kernel again for read-only arrays.
            with _parsing_header:
                arrays[path.stem] = np.asarray(np.load(path, mmap_mode="c"))
        elif path.suffix == ".arrow":
            tables[path.stem] = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
    return Artifact(arrays, tables, orjson.loads((folder / "meta.json").read_bytes()))


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            total = zlib.crc32(block, total)
    return total

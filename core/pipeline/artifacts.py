"""A stage's result on disk: a folder that appears whole, is checked when opened, and is memory-mapped."""

import shutil
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from ..arrays import Array


@dataclass(frozen=True)
class Artifact:
    arrays: Mapping[str, Array] = field(default_factory=dict)
    tables: Mapping[str, pa.Table] = field(default_factory=dict)
    meta: Mapping[str, Any] = field(default_factory=dict)


def write(folder: Path, artifact: Artifact) -> None:
    """The caller holds the stage's lock, so a draft that is already there was left by a killed build."""
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        for name, array in artifact.arrays.items():
            np.save(draft / f"{name}.npy", array, allow_pickle=False)
        for name, table in artifact.tables.items():
            with pa.ipc.new_file(str(draft / f"{name}.arrow"), table.schema) as writer:
                writer.write_table(table.combine_chunks())
        (draft / "meta.json").write_bytes(
            orjson.dumps(artifact.meta, option=orjson.OPT_SERIALIZE_NUMPY)
        )
        (draft / "checksums.json").write_bytes(
            orjson.dumps({path.name: _checksum(path) for path in draft.iterdir()})
        )
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def exists(folder: Path) -> bool:
    return (folder / "checksums.json").exists()


def read(folder: Path) -> Artifact | None:
    """None if it is not there. A damaged one is discarded, so that it gets built again."""
    if not exists(folder):
        return None
    try:
        checksums = orjson.loads((folder / "checksums.json").read_bytes())
        whole = {name: _checksum(folder / name) for name in checksums} == checksums
    except (FileNotFoundError, ValueError, TypeError):
        whole = False
    if not whole:
        (folder / "checksums.json").unlink(missing_ok=True)
        return None
    paths = [folder / name for name in checksums]
    return Artifact(
        # Copy-on-write, because Numba would compile every kernel a second time for read-only arrays.
        {
            path.stem: np.asarray(np.load(path, mmap_mode="c"))
            for path in paths
            if path.suffix == ".npy"
        },
        {
            path.stem: pa.ipc.open_file(pa.memory_map(str(path))).read_all()
            for path in paths
            if path.suffix == ".arrow"
        },
        orjson.loads((folder / "meta.json").read_bytes()),
    )


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            total = zlib.crc32(block, total)
    return total

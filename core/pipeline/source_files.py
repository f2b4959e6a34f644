"""Remembering which files a dataset was read from, so that no export overwrites one."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import WundtError
from .manifest import Manifest, digest
from .store import Store, cache_folder, dataset_names

_WRITTEN_ENDINGS = (".csv", ".parquet", ".json", ".html", ".htm")


def place(path: Path) -> str:
    """A digest of where a file is. A dataset that is passed on should not show the path."""
    return digest(str(path.resolve()).encode(errors="replace").decode())


def places(sources: Iterable[Path]) -> tuple[str, ...]:
    """Of these files, and of those in these folders that an export could be named like."""
    files = []
    for source in sources:
        files.append(source)
        files += [path for path in source.rglob("*") if path.suffix.lower() in _WRITTEN_ENDINGS]
    return tuple(map(place, files))


def refuse_to_overwrite(out: Path) -> None:
    if not out.exists():
        return
    for name in dataset_names():
        if out.resolve().is_relative_to(cache_folder() / name / "given"):
            raise WundtError(f"Cannot write {out}: it is part of the dataset '{name}'.")
        if _was_read(out.resolve(), Store.named(name)):
            raise WundtError(
                f"Cannot write {out}: the dataset '{name}' was read from that file. "
                "Choose another name."
            )


def _was_read(file: Path, store: Store) -> bool:
    with suppress(WundtError):  # A dataset that cannot be opened names no files.
        return _is_source(file, store.manifest())
    return False


def _is_source(file: Path, manifest: Manifest) -> bool:
    if manifest.places:
        return place(file) in manifest.places
    # Of uploads, and in format 1, only the names are known.
    return file.name in manifest.sources or place(file.parent) == manifest.origin

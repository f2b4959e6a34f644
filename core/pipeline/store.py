"""The cache folder.

Each dataset has `given/`, which only the analyst can replace, and `built/`, which can be rebuilt.
"""

import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import orjson
import platformdirs
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from ..data.tables import Tables
from ..data.writing import replacing
from ..errors import Damaged, WundtError
from . import cleanup
from .manifest import FORMAT, Manifest, check_storable, migrated

PACKAGE = __name__.partition(".")[0]
"""`core` in a checkout, `wundt` when installed."""
TABLES = ("interactions", "items", "users")
_NOT_A_DEVICE = r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))"  # Windows reserves these names.
_NAME = re.compile(_NOT_A_DEVICE + r"\w([\w .-]{0,62}\w)?", re.IGNORECASE)


def cache_folder() -> Path:
    if chosen := os.environ.get("WUNDT_CACHE"):
        return Path(chosen).expanduser().resolve()
    if PACKAGE == "core":
        return Path(__file__).resolve().parents[2] / "cache"
    return platformdirs.user_data_path("wundt")


def dataset_names() -> list[str]:
    found = (path.parents[1].name for path in cache_folder().glob("*/given/dataset.json"))
    return sorted(filter(_NAME.fullmatch, found))


def check_name(name: str) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise WundtError(
            f"{name!r} will not do as a name. "
            "Use up to 64 letters and digits, with spaces, dots or dashes between."
        )
    return name


@dataclass(frozen=True)
class Store:
    """One dataset's folder."""

    folder: Path

    @classmethod
    def named(cls, name: str) -> "Store":
        return cls(cache_folder() / check_name(name))

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def given(self) -> Path:
        return self.folder / "given"

    @property
    def exists(self) -> bool:
        return (self.given / "dataset.json").exists()

    def manifest(self) -> Manifest:
        try:
            fields = orjson.loads((self.given / "dataset.json").read_bytes())
            if fields["format"] > FORMAT:
                raise WundtError(
                    f"The dataset '{self.name}' is stored in format {fields['format']}, and this "
                    f"release of Wundt reads up to format {FORMAT}. Upgrade Wundt to open it. "
                    "Nothing was changed."
                )
            return migrated(fields)
        except FileNotFoundError:
            known = ", ".join(dataset_names()) or "none yet"
            raise WundtError(
                f"There is no dataset called '{self.name}'. Datasets: {known}."
            ) from None
        except (ValueError, KeyError, TypeError) as error:
            raise Damaged(
                f"given/dataset.json of the dataset '{self.name}' is damaged. Restore it from a "
                "backup, replace the dataset's data, or delete the dataset. The imported files "
                "beside it are untouched."
            ) from error

    def intact_manifest(self) -> Manifest | None:
        """None if there is none, or it is damaged. One of a newer format is still refused."""
        if self.exists:
            with suppress(Damaged):
                return self.manifest()
        return None

    def update(self, change: Callable[[Manifest], Manifest]) -> Manifest:
        """Replace the manifest with `change` of it. `change` may `keep` files."""
        self.manifest()  # Taking the lock would make the folder of a dataset that is absent.
        with self._lock():
            return self._commit(change(self.manifest()))

    def tidy(self) -> None:
        """Remove what nothing uses any more. Every change of the manifest does so too."""
        self.manifest()
        with suppress(OSError), self._lock():
            self._sweep(self.manifest())

    def import_tables(
        self, tables: Tables, change: Callable[[Manifest], Manifest] = lambda manifest: manifest
    ) -> Manifest:
        """Create the dataset, or replace its tables. Its plan, own models and scenarios stay.

        The tables that are replaced are kept until the next replacement.
        """
        self.intact_manifest()
        self.given.mkdir(parents=True, exist_ok=True)
        with self._lock():
            before = self.intact_manifest()
            if self.exists and not before:
                self._set_aside()
            files = {name: self._file_of(tables, name, before) for name in TABLES}
            after = before or Manifest(tables=files)
            if after.tables != files:
                after = after.model_copy(update={"previous": after.as_previous()})
            after = after.model_copy(update={"tables": files, "notes": tables.notes})
            return self._commit(change(after))

    def undo_replacement(self) -> Manifest:
        """Swap the data, with its split, for the previous. Doing it again swaps them back."""

        def swap(manifest: Manifest) -> Manifest:
            if manifest.previous is None:
                raise WundtError(f"The data of '{self.name}' has never been replaced.")
            fields = dict(manifest.previous)
            restored = manifest.planning(split=fields.pop("split"))
            restored = restored.model_copy(update={**fields, "previous": manifest.as_previous()})
            self.tables(restored)  # Refuses files that have been damaged since.
            return restored

        return self.update(swap)

    def keep(self, table: pa.Table) -> str:
        """Write a table into `given/`, and return its file's name."""
        draft = self.given / "incoming.parquet"
        with replacing(draft) as part:
            pq.write_table(table, part)
        return draft.replace(self.given / _content_name(draft)).name

    def table(self, file: str) -> pa.Table:
        path = self.given / Path(file).name
        if not path.exists() or _content_name(path) != file:
            raise Damaged(
                f"The imported file given/{file} of '{self.name}' is missing or damaged. "
                "Import it again."
            )
        return pq.read_table(path)

    def tables(self, manifest: Manifest) -> Tables:
        interactions, items, users = (self.table(manifest.tables[name]) for name in TABLES)
        return Tables(interactions, items, users, manifest.notes)

    def rename(self, name: str) -> "Store":
        self._require_ours()
        renamed = Store(self.folder.with_name(check_name(name)))
        if renamed.folder.exists():
            raise WundtError(f"There is already a dataset called '{name}'.")
        self.folder.rename(renamed.folder)
        return renamed

    def delete(self) -> None:
        self._require_ours()
        # Renamed first, so that nothing can open a half-deleted dataset.
        self.folder.rename(self.folder.with_name(f".deleted-{uuid.uuid4().hex}"))
        self._finish_deletions()

    def _finish_deletions(self) -> None:
        """Also those of other datasets, which a killed process left half done."""
        for doomed in self.folder.parent.glob(".deleted-*"):
            shutil.rmtree(doomed, ignore_errors=True)

    def _require_ours(self) -> None:
        """A dataset that is absent or of a newer format is left untouched."""
        with suppress(Damaged):
            self.manifest()

    def _file_of(self, tables: Tables, name: str, before: Manifest | None) -> str:
        """An unchanged table keeps its file. Read and written again, its bytes would differ."""
        table = getattr(tables, name)
        with suppress(Damaged):
            if before and self.table(before.tables[name]).equals(table):
                return before.tables[name]
        return self.keep(table)

    def _set_aside(self) -> None:
        """Copy a damaged manifest and the files that it may name, such as own scores."""
        aside = self.given / f"damaged-{uuid.uuid4().hex[:8]}"
        aside.mkdir()
        for path in [self.given / "dataset.json", *self.given.glob("*.parquet")]:
            shutil.copy(path, aside)

    def _lock(self) -> FileLock:
        return FileLock(self.given / ".lock")

    def _commit(self, manifest: Manifest) -> Manifest:
        """Store the manifest, then remove the files that it does not name."""
        check_storable(manifest.plan.model_dump())
        with replacing(self.given / "dataset.json") as draft:
            draft.write_bytes(manifest.model_dump_json(indent=1).encode())
        used = {*manifest.tables.values(), *manifest.own_files}
        if manifest.previous:
            used.update(manifest.previous.tables.values())
        for path in [*self.given.glob("*.parquet"), *self.given.glob(".*.part")]:
            if path.name not in used:
                path.unlink()
        self._sweep(manifest)
        return manifest

    def _sweep(self, manifest: Manifest) -> None:
        cleanup.sweep(self.folder, manifest)
        self._finish_deletions()


def _content_name(path: Path) -> str:
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}.parquet"

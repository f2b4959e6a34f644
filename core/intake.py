"""The steps from uploaded files to a dataset or an own model, as a spool's process takes them.

A step returns only what a page shows. The tables and the split dataset wait in the spool's folder
for the next step, so the files are parsed once and split once.
"""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

import pyarrow as pa

from . import own_models
from .data import reading
from .data.dataset import Dataset, Shape
from .data.labels import label_matrix
from .data.reading import Kind, Preview, ReadOptions, Sources, where_it_fits
from .data.split import Split
from .data.tables import EventType, Tables
from .data.writing import replacing
from .engine import Engine
from .pipeline import imports, replacement
from .pipeline.manifest import Manifest, TrainedOn, digest
from .pipeline.plans import Request
from .pipeline.store import Store
from .scores.imported import match_scores, match_vectors

T = TypeVar("T")
OwnKind = Literal["scores", "vectors"]
Previews = tuple[ReadOptions, dict[Kind, Preview]]
"""The options that fit the files, and the start of each table."""


@dataclass(frozen=True)
class Replaced:
    """The dataset whose data the files would replace. `manifest` is None if it is damaged."""

    store: Store
    manifest: Manifest | None
    keep_tables: bool


@dataclass(frozen=True)
class Contents:
    """What the files hold, with any tables that are kept. `summary` is `summarise`'s."""

    summary: dict[str, Any]
    events: tuple[EventType, ...]
    labels: tuple[str, ...]
    has_test_rows: bool
    start: Split
    """The split that they get unless another is asked for."""
    keepable: tuple[str, ...]
    """The replaced dataset's tables that can stay."""
    losses: tuple[str, ...]

    @property
    def period(self) -> tuple[date, date] | None:
        if not self.summary["first_time"]:
            return None
        first = datetime.fromisoformat(self.summary["first_time"])
        last = datetime.fromisoformat(self.summary["last_time"])
        return first.date(), last.date()


@dataclass(frozen=True)
class Rehearsal:
    """What a split makes of the files. `notes` follow those on reading."""

    shape: Shape
    held_out: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class DataFiles:
    """A dataset's files in the spool `folder`."""

    folder: Path
    sources: Sources
    options: ReadOptions
    replaced: Replaced | None = None

    def previews(self) -> Previews:
        return where_it_fits(self.options, lambda options: reading.preview(self.sources, options))

    def contents(self) -> Contents:
        change = self._replacement()
        tables = change.tables
        start = Split()
        keepable = change.kept
        if self.replaced and self.replaced.manifest:
            start = imports.carried_split(self.replaced.manifest.plan.split, tables)
        if self.replaced and not self.replaced.keep_tables:
            keepable = replacement.compare(self.replaced.store, tables).kept
        _, labels = label_matrix(tables.items)
        return Contents(
            summary=reading.summarise(tables),
            events=tables.events,
            labels=labels,
            has_test_rows="held_out" in tables.interactions.column_names,
            start=start,
            keepable=keepable,
            losses=change.losses,
        )

    def rehearse(self, split: Split) -> Rehearsal:
        dataset = self._split(self._replacement().tables.without_notes(), split)
        return Rehearsal(dataset.training.shape, len(dataset.test.items), dataset.facts.notes)

    def keep(self, store: Store, request: Request, replace: bool) -> Manifest:
        names = [path.name for _, path in self.sources if path]
        tables = self._replacement().tables
        return imports.import_data(
            store, tables, request, names, replace=replace, splitter=self._split
        )

    def _tables(self) -> Tables:
        def read() -> Tables:
            _, tables = where_it_fits(self.options, lambda fit: reading.read(self.sources, fit))
            return tables

        return _once(self.folder, "tables", (self.sources, self.options), read)

    def _replacement(self) -> replacement.Replacement:
        if self.replaced is None:
            return replacement.Replacement(self._tables())
        return replacement.compare(self.replaced.store, self._tables(), self.replaced.keep_tables)

    def _split(self, tables: Tables, split: Split) -> Dataset:
        inputs = (self, split.model_dump_json())
        return _once(self.folder, "dataset", inputs, lambda: imports.split_data(tables, split))


@dataclass(frozen=True)
class ModelFile:
    """A file of scores or vectors in the spool `folder`."""

    folder: Path
    path: Path
    kind: OwnKind
    options: ReadOptions

    def previews(self) -> Previews:
        return where_it_fits(
            self.options, lambda fit: {self.kind: reading.preview_table(self.path, self.kind, fit)}
        )

    def notes(self, store: Store, manifest: Manifest) -> list[str]:
        """What was read, and what of it does not match the dataset."""
        table = self._table()
        match = match_scores if self.kind == "scores" else match_vectors
        _, mismatches = match(table, Engine(store, manifest).dataset)
        return [f"{len(table):,} rows were read.", *mismatches]

    def keep(
        self, store: Store, manifest: Manifest, name: str, trained_on: TrainedOn, until: date | None
    ) -> Sequence[str]:
        add = own_models.add_scores if self.kind == "scores" else own_models.add_vectors
        return add(Engine(store, manifest), name, self._table(), trained_on, until)

    def _table(self) -> pa.Table:
        read = reading.read_scores if self.kind == "scores" else reading.read_vectors
        return _once(self.folder, "table", self, lambda: read(self.path, self.options))


def read_test_files(log: Path, arms: Path, options: ReadOptions) -> tuple[Tables, pa.Table]:
    """A live test's interactions, and its users with their arms."""

    def read(fit: ReadOptions) -> tuple[Tables, pa.Table]:
        return reading.read(Sources(interactions=log), fit), reading.read_arms(arms, fit.users)

    _, tables = where_it_fits(options, read)
    return tables


def _once(folder: Path, name: str, inputs: object, work: Callable[[], T]) -> T:
    """`work`'s result, which waits in `folder` until there is one for other `inputs`.

    Only this function writes the pickles, and an upload lies in a subfolder, so it cannot be one.
    """
    path = folder / f"{name}-{digest(repr(inputs))}.pickle"
    if path.exists():
        with path.open("rb") as stored:
            return pickle.load(stored)
    for outdated in folder.glob(f"{name}-*.pickle"):
        outdated.unlink()
    result = work()
    with replacing(path) as part, part.open("wb") as file:
        pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
    return result

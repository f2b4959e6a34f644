"""Files → Tables, and what to show of them before and after."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ..tables import Tables
from .attributes import Described, describe, item_table, user_table, vectors
from .interactions import Interactions, clean, with_test
from .locate import locate, open_path
from .options import Kind, ReadOptions, Role, Sources
from .raw import Cells, Raw
from .roles import ALLOWED, Roles, guess_roles, having, problem
from .values import ids, mask, numbers, shown

PREVIEW_ROWS = 10
_PREVIEW_CHARACTERS = 200
_ABOUT_ITEMS: tuple[Role, ...] = ("title", "labels", "year", "available")
_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class Preview:
    """A table's first rows as text.

    `roles` has every column, in order. `problem` says why they will not do.
    """

    file: str
    rows: pa.Table
    roles: dict[str, Role]
    allowed: tuple[Role, ...]
    problem: str | None
    separator: str | None
    header_row: int | None
    sheet: str | None
    sheets: tuple[str, ...]


def preview(sources: Sources, options: ReadOptions = _DEFAULTS) -> dict[Kind, Preview]:
    """The start of `interactions`, and of `items` and `users` where there are any."""
    found = locate(sources, options)
    tables: dict[Kind, Raw | None] = {
        "interactions": found.interactions,
        "items": found.items,
        "users": found.users,
    }
    return {kind: _preview(raw, kind, options) for kind, raw in tables.items() if raw}


def preview_table(path: Path, kind: Kind, options: ReadOptions = _DEFAULTS) -> Preview:
    """The same for one file, such as a table of `scores` or `vectors`."""
    return _preview(open_path(Path(path), kind, options.of(kind)), kind, options)


def read(sources: Sources, options: ReadOptions = _DEFAULTS) -> Tables:
    found = locate(sources, options)
    notes: list[str] = []

    # An items or users file takes the place of what the interactions say about them.
    unused: tuple[Role, ...] = ()
    if found.items:
        unused += _ABOUT_ITEMS
    if found.users:
        unused += ("segment",)
    rows = _interactions(found.interactions, options, unused, notes)
    interactions = rows.table
    if sources.test:
        test = _test_rows(sources.test, rows.roles, options, notes)
        interactions = with_test(interactions, test, notes)
    lowest, highest = _extremes(interactions, "rating")
    if lowest is not None and lowest == highest:
        notes.append(
            "Every rating is the same, "
            "so each interaction counts as liked and rating models are off."
        )

    tables = {}
    items: Described | None
    if found.items:
        items = describe(*_load(found.items, "items", options), "item", notes)
    else:
        items = rows.describe("item", *_ABOUT_ITEMS)
    if items:
        tables["items"] = item_table(items, options, sources.media, notes)

    users: Described | None
    if found.users:
        users = describe(*_load(found.users, "users", options), "user", notes)
    else:
        users = rows.describe("user", "segment")
    if users:
        tables["users"] = user_table(users, _distinct(interactions["user"]))

    if found.items:
        _check_overlap(found.items, "item", interactions, tables["items"], notes)
    if found.users:
        _check_overlap(found.users, "user", interactions, tables["users"], notes)
    return Tables(interactions, **tables, notes=tuple(notes))


def summarise(tables: Tables) -> dict[str, Any]:
    """What `wundt inspect --json` prints."""
    rows = tables.interactions
    first_time, last_time = _extremes(rows, "timestamp")
    rating_min, rating_max = _extremes(rows, "rating")
    n_labels = 0
    if "labels" in tables.items.column_names:
        n_labels = len(pc.unique(pc.list_flatten(tables.items["labels"])))
    return {
        "rows": len(rows),
        "users": len(_distinct(rows["user"])),
        "items": len(_distinct(rows["item"])),
        "labels": n_labels,
        "first_time": _iso_time(first_time),
        "last_time": _iso_time(last_time),
        "rating_min": rating_min,
        "rating_max": rating_max,
        "notes": list(tables.notes),
    }


def read_scores(path: Path, options: ReadOptions = _DEFAULTS) -> pa.Table:
    """user, item (strings) and score (float64, higher is better), in file order, with any repeats.

    `table.schema.metadata[b"from"]` is b"score", or b"rank" where the score is minus a rank.
    A file with both gives its scores, unless they contradict its ranks.
    """
    raw = open_path(Path(path), "scores", options.interactions)
    cells, roles = _load(raw, "scores", options)
    columns = {roles[name]: column for name, column in cells.items()}
    users = ids(columns["user"])
    items = ids(columns["item"])
    missing = {"user": mask(users.is_null()), "item": mask(items.is_null())}
    values: dict[Role, Array] = {}
    for role, column in columns.items():
        if role in ("score", "rank"):
            values[role] = numbers(column, options.decimal)
            missing[role] = np.isnan(values[role])
    not_blank = ~np.logical_and.reduce(list(missing.values()))
    if not not_blank.any():
        raise raw.file.error("it has no data rows.")

    source = _score_or_rank(values, users)
    for role in ("user", "item", source):
        incomplete = missing[role] & not_blank
        if incomplete.any():
            raise columns[role].error(incomplete, f"leaves the row without its {role}.")
    scores = values[source]
    if source == "rank":
        scores = 0.0 - scores  # negating would turn the rank 0 into -0.0
    table = pa.table(
        {"user": users.cast(pa.string()), "item": items.cast(pa.string()), "score": scores}
    )
    return table.filter(not_blank).replace_schema_metadata({"from": source})


def read_vectors(path: Path, options: ReadOptions = _DEFAULTS) -> pa.Table:
    """item (unique) and vector (lists of float32, of one length). Blank vectors are left out."""
    raw = open_path(Path(path), "vectors", options.items)
    items = describe(*_load(raw, "vectors", options), "item", notes=[])
    if len(items.keys) < len(items.owners):
        most_repeated = int(np.bincount(items.owners).argmax())
        raise raw.file.error(f"the item {items.keys[most_repeated].as_py()!r} has several rows.")
    column = vectors(items.columns("vector"), options.decimal)
    table = pa.table({"item": items.keys, "vector": column}).drop_null()
    if not len(table):
        raise raw.file.error("no row has a vector.")
    return table


def _score_or_rank(values: dict[Role, Array], users: pa.DictionaryArray) -> Role:
    """Which column orders a user's items."""
    if "rank" not in values:
        return "score"
    if "score" not in values or np.isnan(values["score"]).all():
        return "rank"
    same_user = np.diff(users.indices.fill_null(-1).to_numpy()) == 0
    rise_together = np.diff(values["rank"]) * np.diff(values["score"]) > 0
    if (same_user & rise_together).any():
        return "rank"
    return "score"


def _preview(raw: Raw, kind: Kind, options: ReadOptions) -> Preview:
    roles = guess_roles(raw, kind, options.of(kind).roles)
    first_rows = raw.head.slice(0, PREVIEW_ROWS)
    columns = {}
    for name in roles:
        shortened = [text[:_PREVIEW_CHARACTERS] for text in shown(first_rows[name])]
        columns[name] = pa.array(shortened, pa.string())
    cause = problem(roles, kind)
    return Preview(
        file=raw.file.name,
        rows=pa.table(columns),
        roles=roles,
        allowed=ALLOWED[kind],
        problem=str(raw.file.error(cause)) if cause else None,
        separator=raw.separator,
        header_row=raw.header_row,
        sheet=raw.sheet,
        sheets=raw.sheets,
    )


def _load(
    raw: Raw, kind: Kind, options: ReadOptions, unused: tuple[Role, ...] = ()
) -> tuple[dict[str, Cells], Roles]:
    guessed = guess_roles(raw, kind, options.of(kind).roles)
    roles: Roles = {name: "ignore" if role in unused else role for name, role in guessed.items()}
    if cause := problem(roles, kind):
        raise raw.file.error(cause)
    used = [name for name in roles if roles[name] != "ignore"]
    repetitive = []
    if kind in ("interactions", "scores"):
        repetitive = having(roles, "user", "item", "segment", *_ABOUT_ITEMS)
    return raw.load(used, repetitive), roles


def _interactions(
    raw: Raw, options: ReadOptions, unused: tuple[Role, ...], notes: list[str]
) -> Interactions:
    cells, roles = _load(raw, "interactions", options, unused)
    if not raw.has_names:
        notes.append(
            f"{raw.file.name} has no header; its columns are read as {', '.join(roles.values())}."
        )
    return clean(cells, roles, options, notes)


def _test_rows(path: Path, roles: Roles, options: ReadOptions, notes: list[str]) -> pa.Table:
    """A test file's interactions. Columns that the training file has too keep their `roles`."""
    raw = open_path(path, "interactions", options.interactions)
    shared_roles = {name: role for name, role in roles.items() if name in raw.columns}
    table_options = options.interactions.model_copy(update={"roles": shared_roles})
    options = options.model_copy(update={"interactions": table_options})
    return _interactions(raw, options, _ABOUT_ITEMS, notes).table


def _extremes(table: pa.Table, name: str) -> tuple[Any, Any]:
    """A column's lowest and highest value; both None if there is no such column."""
    if name not in table.column_names:
        return None, None
    extremes = pc.min_max(table[name]).as_py()
    return extremes["min"], extremes["max"]


def _iso_time(microseconds: int | None) -> str | None:
    if microseconds is None:
        return None
    return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=microseconds)).isoformat()


def _distinct(column: pa.ChunkedArray) -> pa.Array:
    return pc.unique(column).cast(pa.string())


def _check_overlap(
    raw: Raw, key: str, interactions: pa.Table, side_table: pa.Table, notes: list[str]
) -> None:
    """Refuse an items or users file that matches no interaction, and note one with gaps."""
    used = _distinct(interactions[key])
    listed = side_table[key].combine_chunks()
    unlisted = used.filter(pc.invert(pc.is_in(used, listed)))
    if len(unlisted) == len(used):
        raise raw.file.error(
            f"none of its {key}s occurs in the interactions. "
            f"It has ids like {listed[0].as_py()!r}, and they have ids like {used[0].as_py()!r}."
        )
    if len(unlisted):
        notes.append(
            f"{raw.file.name} lacks {len(unlisted):,} of the {len(used):,} {key}s, "
            f"such as {unlisted[0].as_py()!r}."
        )

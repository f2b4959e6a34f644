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
from .attributes import describe, item_table, user_table, vectors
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
    """A table's first rows as text. `roles` has every column, in order; `problem` says why they will not do."""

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
    """`interactions`, and `items` and `users` where there are any. Only the start of each file is read."""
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
    found, notes = locate(sources, options), list[str]()
    unused: tuple[Role, ...] = (
        *(_ABOUT_ITEMS if found.items else ()),
        *(("segment",) if found.users else ()),
    )
    rows = _interactions(found.interactions, options, unused, notes)
    interactions = rows.table
    if sources.test:
        test = open_path(sources.test, "interactions", options.interactions)
        roles = {name: role for name, role in rows.roles.items() if name in test.columns}
        alike = options.model_copy(
            update={"interactions": options.interactions.model_copy(update={"roles": roles})}
        )
        interactions = with_test(
            interactions, _interactions(test, alike, _ABOUT_ITEMS, notes).table, notes
        )
    if (
        "rating" in interactions.column_names
        and len(set(pc.min_max(interactions["rating"]).as_py().values())) == 1
    ):
        notes.append(
            "Every rating is the same, so each interaction counts as liked and rating models are off."
        )

    tables = {}
    items = describe(*_load(found.items, "items", options), "item", notes) if found.items else None
    if items := items or rows.describe("item", *_ABOUT_ITEMS):
        tables["items"] = item_table(items, options, sources.media, notes)
    users = describe(*_load(found.users, "users", options), "user", notes) if found.users else None
    if users := users or rows.describe("user", "segment"):
        tables["users"] = user_table(users, _distinct(interactions["user"]))
    for raw, key in ((found.items, "item"), (found.users, "user")):
        if raw:
            _check_overlap(raw, key, _distinct(interactions[key]), tables[f"{key}s"][key], notes)
    return Tables(interactions, **tables, notes=tuple(notes))


def summarise(tables: Tables) -> dict[str, Any]:
    """What `wundt inspect --json` prints."""
    rows = tables.interactions

    def extremes(name: str) -> list[Any]:
        return (
            list(pc.min_max(rows[name]).as_py().values())
            if name in rows.column_names
            else [None, None]
        )

    epoch = datetime(1970, 1, 1, tzinfo=UTC)
    first, last = (
        None if at is None else (epoch + timedelta(microseconds=at)).isoformat()
        for at in extremes("timestamp")
    )
    low, high = extremes("rating")
    labelled = "labels" in tables.items.column_names
    return {
        "rows": len(rows),
        "users": len(_distinct(rows["user"])),
        "items": len(_distinct(rows["item"])),
        "labels": len(pc.unique(pc.list_flatten(tables.items["labels"]))) if labelled else 0,
        "first_time": first,
        "last_time": last,
        "rating_min": low,
        "rating_max": high,
        "notes": list(tables.notes),
    }


def read_scores(path: Path, options: ReadOptions = _DEFAULTS) -> pa.Table:
    """user, item (strings) and score (float64, higher is better), in file order, with any repeats.

    `table.schema.metadata[b"from"]` is b"score", or b"rank" where the score is minus a rank. A file with both
    gives its scores, unless they contradict its ranks.
    """
    cells, roles = _load(open_path(Path(path), "scores", options.interactions), "scores", options)
    columns = {roles[name]: column for name, column in cells.items()}
    keys = {"user": ids(columns["user"]), "item": ids(columns["item"])}
    values: dict[Role, Array] = {
        role: numbers(columns[role], options.decimal)
        for role in columns
        if role in ("score", "rank")
    }
    gaps: dict[str, Array] = {role: mask(key.is_null()) for role, key in keys.items()}
    gaps.update((role, np.isnan(found)) for role, found in values.items())
    kept = ~np.logical_and.reduce(list(gaps.values()))
    if not kept.any():
        raise columns["user"].raw.file.error("it has no data rows.")
    source: Role = (
        "score"
        if "score" in values and not gaps["score"].all()
        else "rank"
        if "rank" in values
        else "score"
    )
    if len(values) == 2:
        same_user = np.diff(keys["user"].indices.fill_null(-1).to_numpy()) == 0
        source = (
            "rank"
            if (same_user & (np.diff(values["rank"]) * np.diff(values["score"]) > 0)).any()
            else source
        )
    for role in ("user", "item", source):
        if (gaps[role] & kept).any():
            raise columns[role].error(gaps[role] & kept, f"leaves the row without its {role}.")
    score = values[source] if source == "score" else 0.0 - values[source]
    table = pa.table(
        {**{role: key.cast(pa.string()) for role, key in keys.items()}, "score": score}
    )
    return table.filter(kept).replace_schema_metadata({"from": source})


def read_vectors(path: Path, options: ReadOptions = _DEFAULTS) -> pa.Table:
    """item (unique) and vector (lists of float32, all of one length). Items with a blank vector are left out."""
    raw = open_path(Path(path), "vectors", options.items)
    items = describe(*_load(raw, "vectors", options), "item", [])
    if len(items.keys) < len(items.owners):
        raise raw.file.error(
            f"the item {items.keys[int(np.bincount(items.owners).argmax())].as_py()!r} has several rows."
        )
    table = pa.table(
        {"item": items.keys, "vector": vectors(items.columns("vector"), options.decimal)}
    ).drop_null()
    if not len(table):
        raise raw.file.error("no row has a vector.")
    return table


def _preview(raw: Raw, kind: Kind, options: ReadOptions) -> Preview:
    roles = guess_roles(raw, kind, options.of(kind).roles)
    first = raw.head.slice(0, PREVIEW_ROWS)
    rows = pa.table(
        {
            name: pa.array([text[:_PREVIEW_CHARACTERS] for text in shown(first[name])], "str")
            for name in roles
        }
    )
    cause = problem(roles, kind)
    trouble = str(raw.file.error(cause)) if cause else None
    return Preview(
        raw.file.name,
        rows,
        roles,
        ALLOWED[kind],
        trouble,
        raw.separator,
        raw.header_row,
        raw.sheet,
        raw.sheets,
    )


def _load(
    raw: Raw, kind: Kind, options: ReadOptions, unused: tuple[Role, ...] = ()
) -> tuple[dict[str, Cells], Roles]:
    guessed = guess_roles(raw, kind, options.of(kind).roles)
    roles: Roles = {name: "ignore" if role in unused else role for name, role in guessed.items()}
    if cause := problem(roles, kind):
        raise raw.file.error(cause)
    repetitive = (
        having(roles, "user", "item", "segment", *_ABOUT_ITEMS)
        if kind in ("interactions", "scores")
        else []
    )
    return raw.load([name for name in roles if roles[name] != "ignore"], repetitive), roles


def _interactions(
    raw: Raw, options: ReadOptions, unused: tuple[Role, ...], notes: list[str]
) -> Interactions:
    cells, roles = _load(raw, "interactions", options, unused)
    if raw.header_row == 0 and raw.columns[0] == "column 1":
        notes.append(
            f"{raw.file.name} has no header; its columns are read as {', '.join(roles.values())}."
        )
    return clean(cells, roles, options, notes)


def _distinct(column: pa.ChunkedArray) -> pa.Array:
    return pc.unique(column).cast(pa.string())


def _check_overlap(
    raw: Raw, key: str, used: pa.Array, listed: pa.ChunkedArray, notes: list[str]
) -> None:
    unlisted = used.filter(pc.invert(pc.is_in(used, listed.combine_chunks())))
    if len(unlisted) == len(used):
        examples = (
            f"It has ids like {listed[0].as_py()!r}, and they have ids like {used[0].as_py()!r}."
        )
        raise raw.file.error(f"none of its {key}s occurs in the interactions. {examples}")
    if len(unlisted):
        notes.append(
            f"{raw.file.name} lacks {len(unlisted):,} of the {len(used):,} {key}s, such as {unlisted[0].as_py()!r}."
        )

"""Files → Tables, and what to show of them before and after."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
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
from .questions import Choice, Unmatched
from .raw import Cells, Raw
from .roles import ABOUT_ITEMS, ALLOWED, Guess, Roles, having
from .values import ends_in_total, ids, mask, numbers, shown

PREVIEW_ROWS = 10
_PREVIEW_CHARACTERS = 200
_MOST_LISTED = 12
_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class Preview:
    """A table's first rows as text.

    `roles` has every column, in order. `problem` says why they will not do, and `choices`
    are ways out of it.
    """

    file: str
    rows: pa.Table
    roles: dict[str, Role]
    allowed: tuple[Role, ...]
    problem: str | None
    choices: tuple[Choice, ...]
    separator: str | None
    header_row: int | None
    sheet: str | None
    sheets: tuple[str, ...]
    files: tuple[str, ...]
    """Those that the option `file` can name."""


def preview(sources: Sources, options: ReadOptions = _DEFAULTS) -> dict[Kind, Preview]:
    """The start of `interactions`, and of `items`, `users` and `test` where there are any."""
    found = locate(sources, options)
    return {kind: _preview(guess, found.files[kind]) for kind, guess in found.tables.items()}


def preview_table(path: Path, kind: Kind, options: ReadOptions = _DEFAULTS) -> Preview:
    """The same for one file, such as a table of `scores` or `vectors`."""
    return _preview(open_path(path, kind, options.of(kind)))


def read(sources: Sources, options: ReadOptions = _DEFAULTS) -> Tables:
    """Raises `Ambiguous` where the files leave something open."""
    found = locate(sources, options)
    guesses = found.tables
    notes = [note for guess in guesses.values() for note in guess.notes]

    # What an items or users file says takes the place of what the interactions say.
    described = [guess.roles for guess in (guesses.get("items"), found.labels) if guess]
    replaced = [role for role in ABOUT_ITEMS if any(having(roles, role) for roles in described)]
    rows = _interactions(guesses["interactions"], options, replaced, notes)
    usage = [_usage(guesses["interactions"].raw, rows.roles)]
    _check_event_names(rows, options)
    interactions = rows.table
    if "test" in guesses:
        uses = {each.name: each.use for each in rows.events}
        same_uses = options.model_copy(update={"events": uses})
        test = _interactions(guesses["test"], same_uses, [*ABOUT_ITEMS, "segment"], notes)
        usage.append(_usage(guesses["test"].raw, test.roles))
        interactions = with_test(interactions, test.table, notes)
    lowest, highest = _extremes(interactions, "rating")
    if lowest is not None and lowest == highest:
        notes.append(
            "Every rating is the same, "
            "so each interaction counts as liked and rating models are off."
        )

    item_tables = []
    for guess in filter(None, (found.labels, guesses.get("items"))):
        items = describe(_load(guess), guess.roles, "item", notes)
        table = item_table(items, options, sources.media, notes, by_support=guess is found.labels)
        _check_overlap(guess.raw, "item", interactions, table, notes)
        item_tables.append(table)
        usage.append(_usage(guess.raw, guess.roles))
    if items_in_rows := rows.describe("item", *ABOUT_ITEMS):
        item_tables.append(item_table(items_in_rows, options, None, notes))

    user_tables = []
    active = _distinct(interactions["user"])
    if "users" in guesses:
        guess = guesses["users"]
        user_tables.append(user_table(describe(_load(guess), guess.roles, "user", notes), active))
        _check_overlap(guess.raw, "user", interactions, user_tables[0], notes)
        usage.append(_usage(guess.raw, guess.roles))
    if users_in_rows := rows.describe("user", "segment"):
        user_tables.append(user_table(users_in_rows, active))

    if found.unused:
        usage.append(f"Not used: {_listed(found.unused)}.")
    return Tables(
        interactions,
        items=_side_by_side(item_tables, "item"),
        users=_side_by_side(user_tables, "user"),
        notes=tuple(notes),
        events=rows.events,
        usage=tuple(usage),
    )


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
        "events": [asdict(each) for each in tables.events],
        "usage": list(tables.usage),
    }


def read_scores(path: Path, options: ReadOptions = _DEFAULTS) -> pa.Table:
    """user, item (strings) and score (float64, higher is better), in file order, with any repeats.

    `table.schema.metadata[b"from"]` is b"score", or b"rank" where the score is minus a rank.
    A file with both gives its scores, unless they contradict its ranks.
    """
    guess = open_path(path, "scores", options.interactions)
    columns = {guess.roles[name]: column for name, column in _load(guess).items()}
    users = ids(columns["user"])
    items = ids(columns["item"])
    missing = {"user": mask(users.is_null()), "item": mask(items.is_null())}
    values: dict[Role, Array] = {}
    for role, column in columns.items():
        if role in ("score", "rank"):
            values[role] = numbers(column, options.decimal)
            missing[role] = np.isnan(values[role])
    not_blank = ~np.logical_and.reduce(list(missing.values())) & ~ends_in_total(users)
    if not not_blank.any():
        raise guess.raw.error("it has no data rows.")

    source = score_or_rank(values, users)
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
    guess = open_path(path, "vectors", options.items)
    raw = guess.raw
    items = describe(_load(guess), guess.roles, "item", notes=[])
    if len(items.keys) < len(items.owners):
        most_repeated = int(np.bincount(items.owners).argmax())
        raise raw.error(f"the item {items.keys[most_repeated].as_py()!r} has several rows.")
    column = vectors(items.columns("vector"), options.decimal)
    table = pa.table({"item": items.keys, "vector": column}).drop_null()
    if not len(table):
        raise raw.error("no row has a vector.")
    return table


def score_or_rank(values: dict[Role, Array], users: pa.DictionaryArray) -> Role:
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


def _preview(guess: Guess, files: tuple[str, ...] = ()) -> Preview:
    raw = guess.raw
    roles = guess.roles
    first_rows = raw.head.slice(0, PREVIEW_ROWS)
    columns = {}
    for name in roles:
        shortened = [text[:_PREVIEW_CHARACTERS] for text in shown(first_rows[name])]
        columns[name] = pa.array(shortened, pa.string())
    return Preview(
        file=raw.name,
        rows=pa.table(columns),
        roles=roles,
        allowed=ALLOWED[raw.kind],
        problem=guess.problem.finding if guess.problem else None,
        choices=guess.problem.choices if guess.problem else (),
        separator=raw.separator,
        header_row=raw.header_row,
        sheet=raw.sheet,
        sheets=raw.sheets,
        files=files,
    )


def _load(guess: Guess, unused: Collection[Role] = ()) -> dict[str, Cells]:
    if guess.problem:
        raise guess.problem
    used = [name for name, role in guess.roles.items() if role not in ("ignore", *unused)]
    repetitive = []
    if guess.raw.kind in ("interactions", "test", "scores"):
        repetitive = having(guess.roles, "user", "item", "event", "segment", *ABOUT_ITEMS)
    return guess.raw.load(used, repetitive)


def _interactions(
    guess: Guess, options: ReadOptions, unused: Collection[Role], notes: list[str]
) -> Interactions:
    cells = _load(guess, unused)
    if not guess.raw.has_names:
        listed = ", ".join(guess.roles.values())
        notes.append(f"{guess.raw.name} has no header; its columns are read as {listed}.")
    return clean(cells, guess, options, notes)


def _check_event_names(rows: Interactions, options: ReadOptions) -> None:
    """A mistyped name would silently leave its type as it was."""
    names = [each.name for each in rows.events]
    unknown = [name for name in options.events if name not in names]
    if names and unknown:
        message = f"There is no event type {unknown[0]!r}. The types are: {_listed(names)}."
        raise Unmatched(message, ["events"], unknown)


def _usage(raw: Raw, roles: Roles) -> str:
    """Which of a table's columns are used, as what, and which are not."""
    how: str = raw.kind
    if raw.text and raw.text.encoding not in (None, "utf-8"):
        how += f", read as {raw.text.encoding}"
    used = [f"{name} ({role})" for name, role in roles.items() if role != "ignore"]
    sentence = f"{raw.name} ({how}): used {_listed(used)}"
    if unused := having(roles, "ignore"):
        sentence += f"; not used: {_listed(unused)}"
    return f"{sentence}."


def _listed(names: list[str]) -> str:
    listed = ", ".join(name[:60] for name in names[:_MOST_LISTED])
    if len(names) > _MOST_LISTED:
        listed += f" and {len(names) - _MOST_LISTED:,} more"
    return listed


def _side_by_side(tables: list[pa.Table], key: str) -> pa.Table:
    """A row for each id in any table, and each column from the first table that has it."""
    if len(tables) == 1:
        return tables[0]
    keys = pc.unique(pa.chunked_array([table[key].combine_chunks() for table in tables], "str"))
    columns = {key: keys}
    for table in tables:
        rows = pc.index_in(keys, table[key].combine_chunks())
        for name in table.column_names:
            if name not in columns:
                columns[name] = table[name].take(rows)
    return pa.table(columns)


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
        raise raw.error(
            f"none of its {key}s occurs in the interactions. "
            f"It has ids like {listed[0].as_py()!r}, and they have ids like {used[0].as_py()!r}."
        )
    if len(unlisted):
        notes.append(
            f"{raw.name} lacks {len(unlisted):,} of the {len(used):,} {key}s, "
            f"such as {unlisted[0].as_py()!r}."
        )

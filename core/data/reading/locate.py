"""Which file of a zip or folder is which table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import WundtError
from .files import File, files_in
from .formats import open_table
from .known import ENDINGS, FORMATS, GENRES_FILE, NAMES, TRACK_COLUMN, TRACKS_FILE, named
from .options import Kind, ReadOptions, Sources, TableOptions
from .raw import HEAD_ROWS, Raw
from .roles import guess_roles


@dataclass(frozen=True)
class Located:
    interactions: Raw
    items: Raw | None
    users: Raw | None


def locate(sources: Sources, options: ReadOptions) -> Located:
    bundle = files_in(sources.interactions)
    main = _pick(bundle, "interactions", sources.interactions)
    others = [file for file in bundle if file != main]
    return Located(
        interactions=open_table(main, "interactions", options.interactions),
        items=_side_table("items", sources.items, others, options.items),
        users=_side_table("users", sources.users, others, options.users),
    )


def _side_table(
    kind: Kind, path: Path | None, bundled: list[File], options: TableOptions
) -> Raw | None:
    """The items or users: from the `path` given, else from among the interactions' neighbours."""
    file: File | None
    if path:
        files = files_in(path)
        file = _pick(files, kind, path)
    else:
        files = []
        file = _by_name(bundled, kind)
    if file is None:
        return None
    if kind == "items" and named(f"{TRACKS_FILE}|{GENRES_FILE}", file.name):
        at_hand = [file, *files, *bundled]
        if path and len(files) == 1:
            at_hand += [File(beside) for beside in sorted(path.parent.iterdir())]
        return _tracks_with_genres(at_hand, options)
    return open_table(file, kind, options)


def open_path(path: Path, kind: Kind, options: TableOptions) -> Raw:
    return open_table(_pick(files_in(path), kind, path), kind, options)


def _pick(files: list[File], kind: Kind, path: Path) -> File:
    if len(files) == 1:
        return files[0]
    if found := _by_name(files, kind):
        return found
    tables = [file for file in files if named(rf".+\.({FORMATS})(\.gz)?", file.name)]
    tables = [file for file in tables if not named(r"(readme|licen[cs]e).*", file.name)]
    if len(tables) > 1 and kind == "interactions":
        tables = [file for file in tables[:50] if _holds_interactions(file)]
    if len(tables) != 1:
        listed = ", ".join(file.name for file in (tables or files)[:10]) or "no files"
        raise WundtError(
            f"{path.name}: cannot tell which file holds the {kind}. "
            f"It has: {listed}. Give that file."
        )
    return tables[0]


def _by_name(files: list[File], kind: Kind) -> File | None:
    for pattern in NAMES.get(kind, ()):
        found = [file for file in files if named(f"({pattern}){ENDINGS}", file.name)]
        if kind == "interactions":
            # `meta_Reviews` holds items, although its name ends like that of interactions.
            surely_items = f"({NAMES['items'][0]}){ENDINGS}"
            found = [file for file in found if not named(surely_items, file.name)]
        # A folder often has both a zip and what was unpacked from it.
        unpacked = [file for file in found if not file.member]
        found = unpacked or found
        if len(found) > 1:
            listed = ", ".join(file.member or file.name for file in found[:10])
            raise WundtError(
                f"Several files could hold the {kind}: {listed}. Give the files one by one."
            )
        if found:
            return found[0]
    return None


def _holds_interactions(file: File) -> bool:
    try:
        raw = open_table(file, "interactions", TableOptions())
    except WundtError:
        return False
    return {"user", "item"} <= set(guess_roles(raw, "interactions", {}).values())


def _first_named(pattern: str, files: list[File]) -> File | None:
    return next((file for file in files if named(pattern, file.name)), None)


def _tracks_with_genres(files: list[File], options: TableOptions) -> Raw:
    """Million Song's tracks, with their genres when those are at hand."""
    tracks_file = _first_named(TRACKS_FILE, files)
    genres_file = _first_named(GENRES_FILE, files)
    if tracks_file is None:
        raise files[0].error(
            "its genres are keyed by track, and plays by song. Put unique_tracks.txt beside it."
        )
    tracks = open_table(tracks_file, "items", options)
    if genres_file is None:
        return tracks
    raw_genres = open_table(genres_file, "items", TableOptions())
    if TRACK_COLUMN not in tracks.columns or TRACK_COLUMN not in raw_genres.columns:
        return tracks
    loaded = raw_genres.load(raw_genres.columns)
    genres = pa.table({name: cells.values for name, cells in loaded.items()})

    def with_genres(table: pa.Table) -> pa.Table:
        rows = pc.index_in(table[TRACK_COLUMN], genres[TRACK_COLUMN].combine_chunks())
        added = genres.take(rows).drop_columns(TRACK_COLUMN)
        names = [*table.column_names, *added.column_names]
        return pa.table([*table.columns, *added.columns], names=names)

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        for batch in tracks.batches(tracks.columns):
            yield with_genres(batch).select(columns)

    return replace(tracks, head=with_genres(tracks.head.slice(0, HEAD_ROWS)), batches=batches)

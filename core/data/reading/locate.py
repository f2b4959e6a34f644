"""Which file of a zip or folder is which table."""

from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import WundtError
from .files import File, files_in
from .formats import open_table
from .known import BRIDGE, BRIDGE_KEY, BRIDGED, ENDINGS, FORMATS, NAMES, named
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

    def side(kind: Kind, path: Path | None) -> Raw | None:
        files = files_in(path) if path else others
        file = _pick(files, kind, path) if path else _by_name(files, kind)
        if file and kind == "items" and named(f"{BRIDGE}|{BRIDGED}", file.name):
            beside = (
                [File(found) for found in sorted(path.parent.iterdir())]
                if path and len(files) == 1
                else []
            )
            return _bridged([file, *files, *others, *beside], options.items)
        return open_table(file, kind, options.of(kind)) if file else None

    interactions = open_table(main, "interactions", options.interactions)
    return Located(interactions, side("items", sources.items), side("users", sources.users))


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
            f"{path.name}: cannot tell which file holds the {kind}. It has: {listed}. Give that file."
        )
    return tables[0]


def _by_name(files: list[File], kind: Kind) -> File | None:
    for pattern in NAMES.get(kind, ()):
        found = [file for file in files if named(f"({pattern}){ENDINGS}", file.name)]
        if kind == "interactions":
            found = [
                file for file in found if not named(f"({NAMES['items'][0]}){ENDINGS}", file.name)
            ]
        found = [file for file in found if not file.member] or found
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


def _bridged(files: list[File], options: TableOptions) -> Raw:
    """Million Song's tracks, with their genres when those are at hand."""
    bridge, bridged = (
        next((file for file in files if named(name, file.name)), None) for name in (BRIDGE, BRIDGED)
    )
    if bridge is None:
        raise files[0].error(
            "its genres are keyed by track, and plays by song. Put unique_tracks.txt beside it."
        )
    tracks = open_table(bridge, "items", options)
    genres = open_table(bridged, "items", TableOptions()) if bridged else None
    if genres is None or BRIDGE_KEY not in set(tracks.columns) & set(genres.columns):
        return tracks
    extra = pa.table({name: cells.values for name, cells in genres.load(genres.columns).items()})

    def joined(table: pa.Table) -> pa.Table:
        found = extra.take(
            pc.index_in(table[BRIDGE_KEY], extra[BRIDGE_KEY].combine_chunks())
        ).drop_columns(BRIDGE_KEY)
        return pa.table(
            [*table.columns, *found.columns], names=[*table.column_names, *found.column_names]
        )

    return replace(
        tracks,
        head=joined(tracks.head.slice(0, HEAD_ROWS)),
        batches=lambda columns: (
            joined(batch).select(columns) for batch in tracks.batches(tracks.columns)
        ),
    )

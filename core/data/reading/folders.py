"""The tables that a path holds: files, the sheets of workbooks, and files that are parts of one."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import pyarrow as pa

from ...errors import WundtError
from .files import File, files_in
from .formats import open_table, sheet_names
from .known import ENDINGS, FORMATS, named
from .layouts import long_form
from .options import Kind, TableOptions
from .raw import HEAD_ROWS, Raw

_PART = r"part[-_.].*|(data|chunk|shard)?[-_]?[\d_-]+|[0-9a-f-]{32,}(-\d+)?"
_NUMBERING = r"([ _.-]*(\(\d+\)|(part|chunk|shard|page|of|q)?[ _-]?\d+|copy))+$"
_PARTITION = re.compile(r"(\w+)=(.*)")  # a folder of Hive's, such as day=2023-11-20
_DOCUMENT = r"(readme|licen[cs]e|changelog|notice).*|.*\.(pdf|md|html?|docx?|png|jpe?g|mp3|wav)"


@dataclass(eq=False)
class Entry:
    """One table, not yet opened. `stem` is its name without endings and numbers of parts."""

    name: str
    stem: str
    parts: list[tuple[File, str | None]]
    """Each a file, and its sheet."""
    _opened: dict[str, list[Raw]] = field(default_factory=dict)

    @property
    def file(self) -> File:
        return self.parts[0][0]

    @property
    def is_sheet(self) -> bool:
        return self.parts[0][1] is not None

    @property
    def looks_like_a_table(self) -> bool:
        name = self.file.name
        return named(rf".+\.({FORMATS})(\.gz)?|{_PART}", name) and not named(_DOCUMENT, name)

    def open(self, kind: Kind, options: TableOptions) -> Raw:
        layout = options.model_dump_json(exclude={"roles", "file", "sheet"})
        if layout not in self._opened:
            self._opened[layout] = [open_table(file, sheet, options) for file, sheet in self.parts]
        parts = [replace(part, kind=kind) for part in self._opened[layout]]
        if kind in ("items", "users"):
            parts = [replace(part, batches=part.lenient_batches or part.batches) for part in parts]
        raw = replace(_joined(list(map(_with_partitions, parts))), label=self.name)
        if kind in ("interactions", "test", "scores"):
            return long_form(raw, options)
        return raw


def entries_in(path: Path) -> list[Entry]:
    """Files whose names differ only in a number, and the parts of a Spark folder, are one table."""
    groups: dict[tuple[str, ...], list[File]] = defaultdict(list)
    files = files_in(path)
    for file in files:
        groups[_table_key(file)].append(file)
    entries = []
    for (_, stem, *_), parts in groups.items():
        if len(parts) > 1:
            name = f"{parts[0].name} and {len(parts) - 1:,} more"
            entries.append(Entry(name, stem, [(file, None) for file in parts]))
            continue
        file = parts[0]
        sheets = []
        if len(files) == 1 or named(r".*\.xls.?", file.name):
            with suppress(WundtError):  # Damage is reported if the file turns out to be needed.
                sheets = sheet_names(file)
        if len(sheets) > 1:
            entries += [Entry(f"{file.name} [{sheet}]", sheet, [(file, sheet)]) for sheet in sheets]
        else:
            entries.append(Entry(file.name, stem, [(file, None)]))
    return entries


def matching(entries: list[Entry], options: TableOptions) -> list[Entry]:
    """Those that the options' `file` and `sheet` name. Several that match a * become one."""
    if options.file is None and options.sheet is None:
        return entries
    parts = [part for entry in entries for part in entry.parts]
    if options.file is not None:
        parts = [(file, sheet) for file, sheet in parts if _matches(file.inner_path, options.file)]
    if options.sheet is not None:
        files = dict.fromkeys(file for file, _ in parts)
        sheets = [(file, sheet) for file in files for sheet in sheet_names(file, hidden_too=True)]
        parts = [(file, sheet) for file, sheet in sheets if _matches(sheet, options.sheet)]
    same = [entry for entry in entries if set(entry.parts) <= set(parts)]
    is_whole_workbook = options.sheet is None and all(entry.is_sheet for entry in same)
    covers_all = sum(len(entry.parts) for entry in same) == len(parts)
    if covers_all and (len(same) == 1 or is_whole_workbook):
        return same
    if not parts:
        return []
    names = [f"{file.name} [{sheet}]" if sheet else file.name for file, sheet in parts]
    name = names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"
    return [Entry(name, _table_key(parts[0][0])[1], parts)]


def _matches(name: str, patterns: str) -> bool:
    """`patterns` may have wildcards, and bars between them."""
    names = (name, PurePosixPath(name).name)
    return any(
        each in (pattern, patterns) or fnmatch.fnmatchcase(each, pattern)
        for pattern in patterns.split("|")
        for each in names
    )


def _table_key(file: File) -> tuple[str, ...]:
    """What the parts of one table share: an archive and folder, a stem, and an ending."""
    *folders, name = (file.path.parent / file.path.name / (file.packed_name or "")).parts
    folders = [folder for folder in folders if not _PARTITION.fullmatch(folder)]
    ending = re.search(rf"{ENDINGS}$", name, re.IGNORECASE)
    stem = name[: ending.start()] if ending else name
    if named(_PART, stem) and folders:
        stem = re.sub(rf"{ENDINGS}$", "", folders[-1])
    elif ending and ending[0]:
        stem = re.sub(_NUMBERING, "", stem, flags=re.IGNORECASE)
    return "/".join(folders), stem, ending[0].lower() if ending else ""


def _with_partitions(raw: Raw) -> Raw:
    """Hive keeps a column in the names of folders, and leaves it out of the files."""
    folders = PurePosixPath(raw.file.inner_path).parts[:-1]
    found = filter(None, map(_PARTITION.fullmatch, folders))
    constants = {each[1]: unquote(each[2]) for each in found if each[1] not in raw.columns}
    if not constants:
        return raw

    def widened(table: pa.Table) -> pa.Table:
        for name, value in constants.items():
            table = table.append_column(name, pa.repeat(value, len(table)))
        return table

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        stored = [name for name in columns if name not in constants] or raw.columns[:1]
        return (widened(batch).select(columns) for batch in raw.batches(stored))

    return replace(raw, head=widened(raw.head), batches=batches)


def _joined(parts: list[Raw]) -> Raw:
    """The parts, one after another. Those after the first need no header."""
    first = parts[0]
    if len(parts) == 1:
        return first
    own_names = []
    for part in parts:
        if set(part.columns) >= set(first.columns):
            own_names.append({name: name for name in first.columns})
        elif not part.has_names and len(part.columns) == len(first.columns):
            own_names.append(dict(zip(first.columns, part.columns, strict=True)))
        else:
            raise first.question(
                f"{part.file.name} is named like a part of the same table, but has other columns.",
                [
                    first.choice(f"Read only {each.file.name}", file=each.file.inner_path)
                    for each in (first, part)
                ],
            )
    starts: list[int] = []

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        starts.clear()
        n_rows = 0
        for part, names in zip(parts, own_names, strict=True):
            starts.append(n_rows)
            for batch in part.batches([names[name] for name in columns]):
                n_rows += len(batch)
                yield batch.rename_columns(columns)

    def origin(index: int) -> tuple[File, int]:
        number = max(number for number, start in enumerate(starts) if start <= index)
        return parts[number].place(index - starts[number])

    # Some rows of each part, since a part may hold only one day or one event type.
    heads = [
        part.head.select(list(names.values()))
        .rename_columns(first.columns)
        .slice(0, max(100, HEAD_ROWS // len(parts)))
        for part, names in zip(parts, own_names, strict=True)
    ]
    head = pa.concat_tables([each for each in heads if each.schema == heads[0].schema])
    return replace(first, head=head, batches=batches, origin=origin)

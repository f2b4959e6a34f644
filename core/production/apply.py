"""A bundle applied to whole tables.

Neither table need be sorted, or fit in memory. Their rows are dealt into parts on the disk, each
with all the rows of some users, and one part is ranked at a time.
"""

import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array
from ..bundle.answers import answer
from ..bundle.contents import Bundle
from ..bundle.requests import Requests
from ..bundle.reranker import Reranker
from ..bundle.storage import Files, unpack
from ..data.reading import ReadOptions
from ..data.reading.batches import HISTORY_SCHEMA, SCORE_SCHEMA, history_batches, score_batches
from ..data.writing import write_table
from ..errors import WundtError, validated
from ..pipeline.shards import SHARD, over_parts

PART_ROWS = 500_000
"""Of both tables together, on average. This bounds the memory."""
_UNIT_NAMES = {10**6: "s", 10**3: "ms", 1: "us", None: None}

Opener = Callable[[str], pa.NativeFile]


@dataclass(frozen=True)
class Job:
    """What another process needs to rank a part. It shares no files with this one."""

    files: Files
    keep_new_items: bool = False
    with_reasons: bool = False

    @property
    def schema(self) -> pa.Schema:
        columns = {"user": pa.string(), "item": pa.string(), "rank": pa.int64()}
        if self.with_reasons:
            columns["reason"] = pa.string()
        return pa.schema(columns)


def apply_bundle(
    job: Job, histories: Path, scores: Path, out: Path, scheduler: str | None = None
) -> Counter[str]:
    """Write every scored user's list. Returns counts of users and rows, by the names in `_rank`."""
    bundle = Reranker.of_files(job.files, job.keep_new_items).bundle
    options = validated(ReadOptions, {"time_unit": _UNIT_NAMES[bundle.time_unit]})
    counts: Counter[str] = Counter()
    # Beside the output, since the system's temporary folder is often held in memory.
    with tempfile.TemporaryDirectory(prefix=".wundt-apply-", dir=out.parent) as name:
        folder = Path(name)
        n_rows = _append(folder / "histories", history_batches(histories, options))
        n_rows += _append(folder / "scores", score_batches(scores, options))
        n_parts = 1 + n_rows // PART_ROWS
        _deal(folder / "histories", HISTORY_SCHEMA, n_parts)
        _deal(folder / "scores", SCORE_SCHEMA, n_parts)
        parts = (
            (
                _whole(folder / f"histories.{part}", HISTORY_SCHEMA),
                _whole(folder / f"scores.{part}", SCORE_SCHEMA),
            )
            for part in range(n_parts)
        )
        for lists, part_counts in over_parts(_rank, parts, job, scheduler=scheduler):
            _append(folder / "lists", [lists])
            counts.update(part_counts)
        _check(counts, bundle, histories, scores)
        write_table(_whole(folder / "lists", job.schema, pa.memory_map), out)
    return counts


def _check(counts: Counter[str], bundle: Bundle, histories: Path, scores: Path) -> None:
    """Ids that match nothing would give empty lists, or lists that were never re-ranked."""
    spelling = f"The bundle's items have ids like {bundle.item_ids[0]!r}."
    if not counts["scores"]:
        raise WundtError(f"{scores.name}: it has no data rows.")
    if counts["unknown_scores"] == counts["scores"]:
        raise WundtError(f"{scores.name}: none of its items is in the bundle. {spelling}")
    if not counts["history_rows"]:
        raise WundtError(f"{histories.name}: it has none of the users of {scores.name}.")
    if counts["unknown_history_rows"] == counts["history_rows"]:
        raise WundtError(f"{histories.name}: none of its items is in the bundle. {spelling}")


def _append(path: Path, tables: Iterable[pa.Table]) -> int:
    """Add Arrow messages to a file, which is not kept open. Returns the number of rows."""
    n_rows = 0
    with path.open("ab") as file:
        for table in tables:
            n_rows += len(table)
            file.writelines(batch.serialize() for batch in table.to_batches())
    return n_rows


def _stored(path: Path, schema: pa.Schema, opener: Opener = pa.OSFile) -> Iterator[pa.RecordBatch]:
    if path.exists():
        with opener(str(path)) as file:
            for message in pa.ipc.MessageReader.open_stream(file):
                yield pa.ipc.read_record_batch(message, schema)


def _whole(path: Path, schema: pa.Schema, opener: Opener = pa.OSFile) -> pa.Table:
    return pa.Table.from_batches(_stored(path, schema, opener), schema)


def _deal(path: Path, schema: pa.Schema, n_parts: int) -> None:
    """Move a file's rows, in their order, to one file for each part, by a hash of their user."""
    for batch in _stored(path, schema):
        users = batch["user"].dictionary_encode()
        hashes = np.array([zlib.crc32(user.encode()) for user in users.dictionary.to_pylist()])
        for part, rows in _grouped(pa.table(batch), hashes[users.indices.to_numpy()] % n_parts):
            _append(path.with_suffix(f".{part}"), [rows])
    path.unlink()


def _grouped(table: pa.Table, keys: Array) -> Iterator[tuple[int, pa.Table]]:
    """Each key with its rows, in their order."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    for key, rows in zip(distinct.tolist(), np.split(order, starts[1:]), strict=False):
        yield key, table.take(rows)


def _rank(part: tuple[pa.Table, pa.Table], job: Job) -> tuple[pa.Table, Counter[str]]:
    """The lists of a part's users, in the order of their ids, and counts for the summary."""
    bundle = unpack(job.files)
    users = pc.unique(part[1]["user"]).sort()
    unknown: dict[str, int] = {}
    histories, scores = (_numbered(table, users, bundle, unknown) for table in part)
    histories_by_shard = dict(_grouped(histories, histories["person"].to_numpy() // SHARD))

    lists = [job.schema.empty_table()]
    for shard, scored in _grouped(scores, scores["person"].to_numpy() // SHARD):
        chosen = histories_by_shard.get(shard, histories.slice(0, 0))
        lists.append(_lists(job, bundle, chosen, scored))
    table = pa.concat_tables(lists)
    n_items = len(bundle.item_ids)
    counts = Counter(
        users=len(users),
        users_with_history=len(pc.unique(histories["person"])),
        lists=len(pc.unique(table["user"])),
        history_rows=len(histories),
        unknown_history_rows=int((histories["index"].to_numpy() >= n_items).sum()),
        scores=len(scores),
        unknown_scores=int((scores["index"].to_numpy() >= n_items).sum()),
    )
    return table, counts


def _numbered(
    table: pa.Table, users: pa.Array, bundle: Bundle, unknown: dict[str, int]
) -> pa.Table:
    """The rows of these users, with each one's `person` and its item's `index`."""
    items = table["item"].combine_chunks().dictionary_encode()
    indices = bundle.indices(items.dictionary.to_pylist(), unknown)[items.indices.to_numpy()]
    people = pc.index_in(table["user"], users).cast(pa.int64())
    return table.append_column("person", people).append_column("index", [indices]).drop_null()


def _lists(job: Job, bundle: Bundle, histories: pa.Table, scores: pa.Table) -> pa.Table:
    """For the people of one shard."""
    scored_people = scores["person"].to_numpy() % SHARD
    requests = Requests(
        n_people=int(scored_people.max()) + 1,
        choosers=histories["person"].to_numpy() % SHARD,
        chosen=histories["index"].to_numpy(),
        ratings=histories["rating"].to_numpy(),
        times=histories["time"].to_numpy(),
        liked=histories["liked"].to_numpy(),
        scored_people=scored_people,
        scored=scores["index"].to_numpy(),
        scores=scores["score"].to_numpy(),
    )
    answers = answer(bundle, requests, job.keep_new_items, job.with_reasons)
    picks = [pick for picks in answers for pick in picks]
    listed = scores.take(pa.array([pick.row for pick in picks], pa.int64()))
    columns = {
        "user": listed["user"],
        "item": listed["item"],
        "rank": [rank for picks in answers for rank in range(1, len(picks) + 1)],
        "reason": [pick.reason for pick in picks],
    }
    return pa.table(columns, schema=job.schema)

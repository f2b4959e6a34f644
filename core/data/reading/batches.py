"""Histories and scores, a batch of rows at a time, for tables that need not fit in memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ...errors import WundtError
from .locate import open_path
from .options import Kind, ReadOptions, Role, TableOptions
from .raw import Cells
from .reader import score_or_rank
from .roles import Guess, having
from .times import ABSENT, times
from .values import TRUE, ids, mask, numbers, present

_PAIR = {"user": pa.string(), "item": pa.string()}
HISTORY_SCHEMA = pa.schema(
    {**_PAIR, "rating": pa.float64(), "time": pa.float64(), "liked": pa.bool_()}
)
SCORE_SCHEMA = pa.schema({**_PAIR, "score": pa.float64()})
_BY_NAME: dict[Kind, dict[str, Role]] = {
    "interactions": {
        "user": "user",
        "item": "item",
        "rating": "rating",
        "timestamp": "timestamp",
        "liked": "ignore",  # It has no role: it is read by its name.
    },
    "scores": {"user": "user", "item": "item", "score": "score"},
}


def history_batches(path: Path, options: ReadOptions) -> Iterator[pa.Table]:
    """user, item, rating, time (float64 µs) and liked. What is unknown is NaN, or not liked."""
    guess = _opened(path, "interactions")
    for name in having(guess.roles, "event", "outcome"):
        # Which events count is decided for a whole dataset, and a batch cannot tell.
        raise guess.raw.error(
            f"the column {name!r} says which rows count. Give only the rows that do, "
            "with the columns of `export train`."
        )
    names = having(guess.roles, "user", "item", "rating", "timestamp", "count")
    names += [name for name in guess.raw.columns if name == "liked"]
    for cells in _batches(guess, names):
        by_role = {guess.roles[name]: column for name, column in cells.items()}
        table = _pairs(by_role)
        rating = np.full(len(table), np.nan)
        time = np.full(len(table), np.nan)
        liked = np.zeros(len(table), bool)
        if "rating" in by_role:
            rating = numbers(by_role["rating"], options.decimal)
        if timestamps := having(guess.roles, "timestamp"):
            found = times([cells[name] for name in timestamps], options)
            time = np.where(found == ABSENT, np.nan, found)
        if "liked" in cells:
            liked = mask(pc.is_in(pc.utf8_lower(present(cells["liked"])), pa.array(TRUE)))
        table = pa.table([*table.columns, rating, time, liked], schema=HISTORY_SCHEMA)
        if "count" in by_role:  # A return is no choice.
            table = table.filter(~(numbers(by_role["count"], options.decimal, whole=True) <= 0))
        yield table.drop_null()


def score_batches(path: Path, options: ReadOptions) -> Iterator[pa.Table]:
    """user, item and score, which is minus the rank in a table of ranks, and NaN where blank."""
    guess = _opened(path, "scores")
    source = None
    for cells in _batches(guess, having(guess.roles, "user", "item", "score", "rank")):
        by_role = {guess.roles[name]: column for name, column in cells.items()}
        values: dict[Role, Array] = {
            role: numbers(column, options.decimal)
            for role, column in by_role.items()
            if role in ("score", "rank")
        }
        source = source or score_or_rank(values, ids(by_role["user"]))
        scores = values[source] if source == "score" else 0.0 - values[source]
        yield _pairs(by_role).append_column("score", pa.array(scores)).drop_null()


def _opened(path: Path, kind: Kind) -> Guess:
    """Columns with the names of Wundt's own exports need no guessing."""
    raw = open_path(path, kind, TableOptions()).raw
    named = {name: role for name, role in _BY_NAME[kind].items() if name in raw.columns}
    guess = Guess(raw, named)
    if guess.problem:
        listed = ", ".join(_BY_NAME[kind])
        raise WundtError(f"{guess.problem.finding} Call its columns: {listed}.")
    return guess


def _batches(guess: Guess, names: list[str]) -> Iterator[dict[str, Cells]]:
    start = 0
    for batch in guess.raw.batches(names):
        rows = np.arange(start, start + len(batch))
        start += len(batch)
        if len(batch):
            yield {name: Cells(guess.raw, name, batch[name], rows) for name in names}


def _pairs(by_role: dict[Role, Cells]) -> pa.Table:
    """user and item, as text. Null where blank."""
    pairs = pa.table({"user": ids(by_role["user"]), "item": ids(by_role["item"])})
    return pairs.cast(pa.schema(_PAIR))

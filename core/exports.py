"""The engine's results as tables with the analyst's ids."""

import numpy as np
import pyarrow as pa

from .arrays import Array
from .data.dataset import Dataset
from .data.histories import Histories
from .engine import Engine
from .models import Progress, silent
from .pipeline.shards import over_shards
from .ranking.lists import Lists
from .ranking.rules import all_signals
from .settings import Settings

FIRST_COLUMNS = (
    *("user", "item", "rank", "title", "backbone_rank", "score", "surprise", "familiarity"),
    *("stimulus", "distance", "unexpectedness", "utility", "in_stretch_band"),
)
"""Programs may read these by position, so any other signal's columns follow them."""


def interactions(dataset: Dataset, rows: Histories) -> pa.Table:
    """user, item, rating, timestamp."""
    columns = {
        "user": dataset.users["user"].take(rows.owners),
        "item": dataset.items["item"].take(rows.items),
        "rating": pa.nulls(len(rows.items), pa.float64()),
        "timestamp": pa.nulls(len(rows.items), pa.int64()),
    }
    if rows.ratings is not None:
        columns["rating"] = rows.ratings
    if rows.times is not None:
        columns["timestamp"] = rows.times // _time_unit(dataset)
    return pa.table(columns)


def _time_unit(dataset: Dataset) -> int:
    """In µs: the coarsest of a second, a millisecond and a microsecond that loses nothing."""
    parts = [part.times for part in (dataset.train, dataset.test) if part.times is not None]
    times = np.concatenate(parts)
    return next(unit for unit in (10**6, 10**3, 1) if not (times % unit).any())


def embeddings(dataset: Dataset, vectors: Array) -> pa.Table:
    dimensions = {f"d{axis}": column for axis, column in enumerate(vectors.T)}
    return pa.table({"item": dataset.items["item"], **dimensions})


def list_table(dataset: Dataset, lists: Lists) -> pa.Table:
    """One row per listed item, with every signal's columns. Undefined values are null."""
    candidates = lists.candidates
    people, places = np.nonzero(lists.filled)
    positions = lists.positions[lists.filled]
    users = candidates.users[people]
    items = dataset.items.select(["item", "title"]).take(candidates.items[positions])
    columns = {
        "user": dataset.users["user"].take(pa.array(users, mask=users < 0)),
        "item": items["item"],
        "rank": places + 1,
        "title": items["title"],
        "backbone_rank": positions - candidates.indptr[people] + 1,
    }
    per_candidate = {"score": candidates.scores, "utility": lists.utility}
    for signal in all_signals():
        per_candidate |= signal.columns(candidates, lists.terms.dials)
    for name, values in per_candidate.items():
        listed = values[positions]
        columns[name] = pa.array(listed, mask=~np.isfinite(listed))
    return pa.table(columns).select(list(dict.fromkeys([*FIRST_COLUMNS, *columns])))


def all_lists(
    engine: Engine, settings: Settings, scheduler: str | None = None, progress: Progress = silent
) -> pa.Table:
    """Every user's top K, in the order of their ids."""
    panel = engine.panel.users
    others = np.setdiff1d(np.arange(len(engine.dataset.users)), panel)
    tables: list[pa.Table] = []
    for users in (panel, others):  # Apart, so that the panel's shards use the stored scores.
        tables += over_shards(
            _shard_lists, users, engine, settings, scheduler=scheduler, progress=progress
        )
    return pa.concat_tables(tables).sort_by("user")


def _shard_lists(users: Array, engine: Engine, settings: Settings) -> pa.Table:
    return list_table(engine.dataset, engine.cohort(users).lists(settings))

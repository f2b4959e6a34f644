"""The engine's results as tables with the analyst's ids."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .arrays import Array
from .data.dataset import Dataset
from .data.histories import Histories
from .engine import Engine
from .evaluation.protocols import is_among
from .models import Progress, silent
from .pipeline.shards import over_shards, shards_of
from .ranking.candidates import Candidates
from .ranking.lists import Lists
from .ranking.rules import RULES, all_signals
from .settings import Settings

FIRST_COLUMNS = (
    *("user", "item", "rank", "title", "backbone_rank", "score", "surprise", "familiarity"),
    *("stimulus", "distance", "unexpectedness", "utility", "in_stretch_band"),
)
"""Programs may read these by position, so any other signal's columns follow them."""
AS_JUDGED = (
    "Lists as judged come from the training rows alone, so they can hold items that the user has "
    "in the held-out rows. The column already_has marks those."
)


def interactions(dataset: Dataset, rows: Histories) -> pa.Table:
    """user, item, rating, timestamp; and liked, where event types decide that."""
    columns = {
        "user": dataset.users["user"].take(rows.owners),
        "item": dataset.items["item"].take(rows.items),
        "rating": pa.nulls(len(rows.items), pa.float64()),
        "timestamp": pa.nulls(len(rows.items), pa.int64()),
    }
    if rows.ratings is not None:
        columns["rating"] = pa.array(rows.ratings, from_pandas=True)  # NaN becomes a blank.
    if rows.times is not None:
        columns["timestamp"] = rows.times // time_unit(dataset)
    if rows.liked is not None:
        columns["liked"] = dataset.liked(rows)
    return pa.table(columns)


def time_unit(dataset: Dataset) -> int:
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
    columns["already_has"] = _already_has(dataset, candidates)[positions]
    return pa.table(columns).select(list(dict.fromkeys([*FIRST_COLUMNS, *columns])))


def _already_has(dataset: Dataset, candidates: Candidates) -> Array:
    """A mask of the candidates among their user's held-out rows. Training rows enter no pool."""
    is_real = candidates.users >= 0
    held_out = dataset.test.take(candidates.users * is_real)
    return is_among(candidates.indptr, candidates.items, held_out) & candidates.spread(is_real)


def all_lists(
    engine: Engine, settings: Settings, scheduler: str | None = None, progress: Progress = silent
) -> pa.Table:
    """Every user's top K, in the order of their ids. `Engine.for_use` makes them fit for use."""
    if RULES[settings.rule].uses_forecast:
        engine.forecast_weights(settings)  # Learned once and stored, not by each worker.
    panel = engine.panel.users
    others = np.setdiff1d(np.arange(len(engine.dataset.users)), panel)
    # Apart, so that the panel's shards use the stored scores.
    shards = [*shards_of(panel), *shards_of(others)]
    tables = over_shards(
        _shard_lists, shards, engine, settings, scheduler=scheduler, progress=progress
    )
    return pa.concat_tables(tables).sort_by("user")


def _shard_lists(users: Array, engine: Engine, settings: Settings) -> pa.Table:
    return list_table(engine.dataset, engine.cohort(users).lists(settings))


def list_sizes(lengths: Array) -> str:
    """Such as `10` or `3 to 10`, from the lengths of lists. An empty one is no list."""
    lengths = lengths[lengths > 0]
    if not len(lengths):
        return "0"
    if lengths.min() == lengths.max():
        return f"{lengths.max():,}"
    return f"{lengths.min():,} to {lengths.max():,}"


def lists_summary(engine: Engine, settings: Settings, table: pa.Table) -> str:
    """Whose lists a table of `all_lists` holds, how long they are, and what made them."""
    lengths = pc.value_counts(table["user"]).field("counts").to_numpy()
    models = engine.runs[settings.backbone].title
    if settings.embedder:
        models += f" with {engine.embedders[settings.embedder].title}"
    return (
        f"Lists for {len(lengths):,} of {len(engine.dataset.users):,} users. "
        f"Items a list: {list_sizes(lengths)}. {settings.words()}, on top of {models}."
    )

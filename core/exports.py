"""The engine's results as tables with the analyst's ids."""

import numpy as np
import pyarrow as pa

from .arrays import Array
from .build.built import Built
from .build.shards import over_shards
from .cohort import Cohort
from .data.dataset import Dataset
from .data.histories import Histories
from .models import Progress, silent
from .ranking.lists import Lists
from .settings import Settings


def interactions(dataset: Dataset, rows: Histories) -> pa.Table:
    """user, item, rating, timestamp. Time is in whole seconds, or in the coarsest of ms and µs that loses nothing."""
    columns = {
        "user": dataset.users["user"].take(rows.owners),
        "item": dataset.items["item"].take(rows.items),
    }
    columns["rating"] = (
        pa.nulls(len(rows.items), pa.float64()) if rows.ratings is None else rows.ratings
    )
    columns["timestamp"] = pa.nulls(len(rows.items), pa.int64())
    if rows.times is not None:
        every = np.concatenate(
            [part.times for part in (dataset.train, dataset.test) if part.times is not None]
        )
        columns["timestamp"] = rows.times // next(
            unit for unit in (10**6, 10**3, 1) if not (every % unit).any()
        )
    return pa.table(columns)


def embeddings(dataset: Dataset, vectors: Array) -> pa.Table:
    return pa.table(
        {
            "item": dataset.items["item"],
            **{f"d{axis}": column for axis, column in enumerate(vectors.T)},
        }
    )


def list_table(lists: Lists) -> pa.Table:
    """One row per listed item, with everything that put it there. Undefined values are null."""
    scene, pools = lists.scene, lists.scene.pools
    people, ranks = np.nonzero(lists.filled)
    at = lists.positions[lists.filled]
    items = pools.dataset.items.select(["item", "title"]).take(pools.items[at])
    distance = np.full(len(at), np.nan) if pools.distance is None else pools.distance[at]
    numbers = {
        "score": pools.scores[at],
        "surprise": pools.exposure.surprise[at],
        "familiarity": pools.exposure.familiarity[at],
        "stimulus": scene.x[at],
        "distance": distance,
        "unexpectedness": np.maximum(distance, 0),
        "utility": lists.utility[at],
    }
    users = pools.users[people]
    return pa.table(
        {
            "user": pools.dataset.users["user"].take(pa.array(users, mask=users < 0)),
            "item": items["item"],
            "rank": ranks + 1,
            "title": items["title"],
            "backbone_rank": at - pools.indptr[people] + 1,
            **{
                name: pa.array(values, mask=~np.isfinite(values))
                for name, values in numbers.items()
            },
            "in_stretch_band": scene.fit[at] > 0,
        }
    )


def all_lists(
    built: Built, settings: Settings, scheduler: str | None = None, progress: Progress = silent
) -> pa.Table:
    """Every user's top K, in the order of their ids."""
    everyone = np.arange(len(built.dataset.users))
    shards = [
        table
        for users in (built.panel, np.setdiff1d(everyone, built.panel))
        for table in over_shards(
            _shard_lists, users, built, settings, scheduler=scheduler, progress=progress
        )
    ]
    return pa.concat_tables(shards).sort_by("user")


def _shard_lists(users: Array, built: Built, settings: Settings) -> pa.Table:
    return list_table(Cohort(built, users).lists(settings))

"""Seeded, long-tailed data with planted tastes.

python -m benchmarks.generate 1m FOLDER    writes FOLDER/ratings.csv and FOLDER/items.csv
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from core import arrays
from core.arrays import Array
from core.data.dataset import Dataset
from core.data.tables import Tables
from core.embeddings.neighbours import neighbours

SIZES = {
    "100k": (100_000, 3_250, 12_250),
    "panel": (154_000, 5_000, 18_850),
    "1m": (1_000_000, 32_500, 122_500),
    "4m": (4_000_000, 130_000, 490_000),
    "48m": (48_000_000, 1_000_000, 385_000),
}
"""Rows, users and items. 4m is the size of Fu & Niu's Amazon Books, and 48m of the Million Song taste profiles."""

TASTES = 20
LOYALTY = 0.8
TELLING_LABELS = 0.3
YEAR = 365 * 86_400


@dataclass(frozen=True)
class Generated:
    """User `u<n>` has the taste `user_tastes[n]`, and item `i<n>` the taste `item_tastes[n]`."""

    tables: Tables
    user_tastes: Array
    item_tastes: Array

    def tastes_of(self, dataset: Dataset) -> Array:
        """The items' tastes in the order of a dataset that was made from these tables."""
        return self.item_tastes[
            pc.utf8_slice_codeunits(dataset.items["item"], 1).cast(pa.int32()).to_numpy()
        ]

    def recovery(self, vectors: Array, dataset: Dataset) -> float:
        """How often the ten nearest neighbours of a trained item have its taste. Chance is 1 / TASTES."""
        n = dataset.facts.n_trained
        tastes = self.tastes_of(dataset)
        rows = np.random.default_rng(0).permutation(n)[:2_000]
        return float(np.mean(tastes[neighbours(vectors[:n], rows, 10)[0]] == tastes[rows, None]))


def generate(
    rows: int, users: int, items: int, *, labels: int = 500, heavy_user: int = 0, seed: int = 0
) -> Generated:
    """Exactly `rows` distinct pairs, in which every user and every item occurs, and `labels` distinct labels.

    Activity is log-normal and popularity follows Zipf's law. A pick is from the user's own taste with probability
    LOYALTY, else from any, and is rated higher when the tastes agree. An item draws two to four labels, each from
    those of its taste with probability TELLING_LABELS. `heavy_user` gives `u0` at least that many interactions.
    """
    if min(users, items, labels) < TASTES or heavy_user > items:
        raise ValueError(
            f"It takes {TASTES} users, items and labels, and as many items as the heavy user has."
        )
    if not users + items + heavy_user <= rows <= users * items // 4:
        raise ValueError(
            "The rows must cover every user, every item and the heavy user, and leave 3/4 of pairs free."
        )
    rng = np.random.default_rng(seed)
    user, item = np.divmod(_pairs(rows, users, items, heavy_user, rng), items)
    stars = (
        2.8
        + 1.3 * (user % TASTES == item % TASTES)
        + rng.normal(0, 0.4, items)[item]
        + rng.normal(0, 0.7, rows)
    )
    seconds = (
        40 * YEAR + rng.integers(8 * YEAR, size=users)[user] + rng.integers(2 * YEAR, size=rows)
    )

    # So far an item's number tells its taste and popularity. Its id must not.
    drawn_as = rng.permutation(items)
    item_ids = _names("i", items)
    interactions = {
        "user": pa.DictionaryArray.from_arrays(user.astype(np.int32), _names("u", users)),
        "item": pa.DictionaryArray.from_arrays(
            np.argsort(drawn_as).astype(np.int32)[item], item_ids
        ),
        "rating": stars.round().clip(1, 5),
        "timestamp": seconds * 10**6,
    }
    tastes = drawn_as % TASTES
    catalogue = {
        "item": item_ids,
        "title": _names("Item ", items),
        "labels": _labels(tastes, labels, rng),
    }
    return Generated(
        Tables(pa.table(interactions), pa.table(catalogue)), np.arange(users) % TASTES, tastes
    )


def _pairs(rows: int, users: int, items: int, heavy_user: int, rng: np.random.Generator) -> Array:
    """Sorted distinct keys user·items + item. Number n has the taste n % TASTES."""

    def picks(user: Array) -> Array:
        taste = np.where(
            rng.random(len(user)) < LOYALTY, user % TASTES, rng.integers(TASTES, size=len(user))
        )
        return user * items + _zipf(items // TASTES, len(user), rng) * TASTES + taste

    activity = rng.lognormal(0, 1, users)
    every_item = np.arange(items)
    first_fan = rng.integers(users // TASTES, size=items) * TASTES + every_item % TASTES
    keys = _distinct(
        first_fan * items + every_item, picks(np.arange(users)), rng.permutation(items)[:heavy_user]
    )
    while missing := rows - len(keys):
        keys = _distinct(
            keys,
            picks(np.repeat(np.arange(users), rng.multinomial(missing, activity / activity.sum()))),
        )
    return keys


def _labels(tastes: Array, labels: int, rng: np.random.Generator) -> pa.Array:
    item = np.repeat(np.arange(len(tastes)), rng.integers(2, 5, len(tastes)))
    taste = np.where(
        rng.random(len(item)) < TELLING_LABELS, tastes[item], rng.integers(TASTES, size=len(item))
    )
    drawn = _zipf(labels // TASTES, len(item), rng) * TASTES + taste
    unused = np.setdiff1d(np.arange(labels), drawn)
    keys = _distinct(
        item * labels + drawn, rng.integers(len(tastes), size=len(unused)) * labels + unused
    )
    indptr = arrays.offsets(np.bincount(keys // labels)).astype(np.int32)
    return pa.ListArray.from_arrays(indptr, _names("topic ", labels).take(keys % labels))


def _zipf(ranks: int, size: int, rng: np.random.Generator) -> Array:
    """Ranks below `ranks`, with odds of about 1 / (rank + 1.5)."""
    return np.minimum(np.expm1(rng.random(size) * np.log1p(ranks)).astype(np.int64), ranks - 1)


def _distinct(*parts: Array) -> Array:
    keys = np.sort(np.concatenate(parts))
    return keys[np.concatenate([[True], keys[1:] != keys[:-1]])]


def _names(prefix: str, count: int) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(np.arange(count)).cast(pa.string()), "")


def write(tables: Tables, folder: Path) -> None:
    """ratings.csv (user,item,rating,timestamp in seconds) and items.csv (item,title,genres joined by |)."""
    folder.mkdir(parents=True, exist_ok=True)
    rows, items = tables.interactions, tables.items
    plain = csv.WriteOptions(quoting_style="none", quoting_header="none")
    csv.write_csv(
        rows.set_column(3, "timestamp", pc.divide(rows["timestamp"], 10**6)),
        folder / "ratings.csv",
        plain,
    )
    csv.write_csv(
        items.set_column(2, "genres", pc.binary_join(items["labels"], "|")),
        folder / "items.csv",
        plain,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--labels", type=int, default=500)
    parser.add_argument(
        "--heavy-user", type=int, default=0, help="give user u0 at least this many interactions"
    )
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    try:
        made = generate(
            *SIZES[args.size], labels=args.labels, heavy_user=args.heavy_user, seed=args.seed
        )
    except ValueError as error:
        parser.error(str(error))
    write(made.tables, args.folder)


if __name__ == "__main__":
    main()

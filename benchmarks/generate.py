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
"""Rows, users and items.

4m is the size of Fu & Niu's Amazon Books, and 48m that of the Million Song taste profiles.
"""

TASTES = 20
LOYALTY = 0.8
"""The probability that a user picks from their own taste, and not from any."""
TELLING_LABELS = 0.3
"""The probability that an item draws a label from those of its taste, and not from any."""
YEAR = 365 * 86_400
MICROSECONDS = 10**6


@dataclass(frozen=True)
class Generated:
    """User `u<n>` has the taste `user_tastes[n]`, and item `i<n>` the taste `item_tastes[n]`."""

    tables: Tables
    user_tastes: Array
    item_tastes: Array

    def tastes_of(self, dataset: Dataset) -> Array:
        """The items' tastes in the order of a dataset that was made from these tables."""
        numbers = pc.utf8_slice_codeunits(dataset.items["item"], 1).cast(pa.int32())
        return self.item_tastes[numbers.to_numpy()]

    def recovery(self, vectors: Array, dataset: Dataset) -> float:
        """How often a trained item's ten nearest neighbours have its taste. Chance: 1 / TASTES."""
        n_trained = dataset.facts.n_trained
        tastes = self.tastes_of(dataset)
        items = np.random.default_rng(0).permutation(n_trained)[:2_000]
        nearest, _ = neighbours(vectors[:n_trained], items, 10)
        return float(np.mean(tastes[nearest] == tastes[items, None]))


def generate(
    rows: int, users: int, items: int, *, labels: int = 500, heavy_user: int = 0, seed: int = 0
) -> Generated:
    """Exactly `rows` distinct pairs, in which every user and item occurs, and `labels` labels.

    Activity is log-normal and popularity follows Zipf's law. A user rates the items of their own
    taste higher. `heavy_user` gives `u0` at least that many interactions.

    While they are drawn, users, items and labels are numbered rank·TASTES + taste.
    """
    if min(users, items, labels) < TASTES or heavy_user > items:
        raise ValueError(
            f"It takes {TASTES} users, items and labels, and as many items as the heavy user has."
        )
    if not users + items + heavy_user <= rows <= users * items // 4:
        raise ValueError(
            "The rows must cover every user, every item and the heavy user, "
            "and leave 3/4 of pairs free."
        )
    rng = np.random.default_rng(seed)
    user, item = np.divmod(_pairs(rows, users, items, heavy_user, rng), items)

    stars = 2.8 + 1.3 * (user % TASTES == item % TASTES)
    stars += rng.normal(0, 0.4, items)[item]  # The item's quality.
    stars += rng.normal(0, 0.7, rows)
    # Each user joins at some time in eight years from 2010, and stays for two.
    joined = 40 * YEAR + rng.integers(8 * YEAR, size=users)
    seconds = joined[user] + rng.integers(2 * YEAR, size=rows)

    # So far an item's number tells its taste and popularity. Its id must not.
    number_of_id = rng.permutation(items)
    id_of_number = np.argsort(number_of_id).astype(np.int32)
    item_ids = _names("i", items)
    item_tastes = number_of_id % TASTES
    interactions = {
        "user": pa.DictionaryArray.from_arrays(user.astype(np.int32), _names("u", users)),
        "item": pa.DictionaryArray.from_arrays(id_of_number[item], item_ids),
        "rating": stars.round().clip(1, 5),
        "timestamp": seconds * MICROSECONDS,
    }
    catalogue = {
        "item": item_ids,
        "title": _names("Item ", items),
        "labels": _labels(item_tastes, labels, rng),
    }
    return Generated(
        tables=Tables(pa.table(interactions), pa.table(catalogue)),
        user_tastes=np.arange(users) % TASTES,
        item_tastes=item_tastes,
    )


def _pairs(rows: int, users: int, items: int, heavy_user: int, rng: np.random.Generator) -> Array:
    """`rows` sorted, distinct keys user·items + item."""

    def pick_for(user: Array) -> Array:
        return user * items + _draw(user % TASTES, LOYALTY, items, rng)

    activity = rng.lognormal(0, 1, users)
    every_item = np.arange(items)
    first_fan = rng.integers(users // TASTES, size=items) * TASTES + every_item % TASTES
    one_for_each_item = first_fan * items + every_item
    one_for_each_user = pick_for(np.arange(users))
    for_the_heavy_user = rng.permutation(items)[:heavy_user]
    keys = _distinct(one_for_each_item, one_for_each_user, for_the_heavy_user)

    # Some picks are repeats, so it takes several rounds.
    while len(keys) < rows:
        n_picks = rng.multinomial(rows - len(keys), activity / activity.sum())
        keys = _distinct(keys, pick_for(np.repeat(np.arange(users), n_picks)))
    return keys


def _labels(item_tastes: Array, labels: int, rng: np.random.Generator) -> pa.Array:
    """Each item draws two to four labels. A label that none has drawn goes to a random item."""
    n_items = len(item_tastes)
    item = np.repeat(np.arange(n_items), rng.integers(2, 5, n_items))
    label = _draw(item_tastes[item], TELLING_LABELS, labels, rng)
    unused = np.setdiff1d(np.arange(labels), label)
    random_items = rng.integers(n_items, size=len(unused))
    keys = _distinct(item * labels + label, random_items * labels + unused)

    item, label = np.divmod(keys, labels)
    indptr = arrays.offsets(np.bincount(item)).astype(np.int32)
    return pa.ListArray.from_arrays(indptr, _names("topic ", labels).take(label))


def _draw(own_tastes: Array, loyalty: float, count: int, rng: np.random.Generator) -> Array:
    """For each taste, a number below `count`: of that taste with probability `loyalty`, else any.

    Within a taste, ranks follow Zipf's law, with odds of about 1 / (rank + 1.5).
    """
    size = len(own_tastes)
    loyal = rng.random(size) < loyalty
    taste = np.where(loyal, own_tastes, rng.integers(TASTES, size=size))
    n_ranks = count // TASTES
    rank = np.expm1(rng.random(size) * np.log1p(n_ranks)).astype(np.int64)
    return np.minimum(rank, n_ranks - 1) * TASTES + taste


def _distinct(*parts: Array) -> Array:
    """The sorted union. On millions of keys this is much faster than `np.unique`."""
    keys = np.sort(np.concatenate(parts))
    is_new = np.concatenate([[True], keys[1:] != keys[:-1]])
    return keys[is_new]


def _names(prefix: str, count: int) -> pa.Array:
    numbers = pa.array(np.arange(count)).cast(pa.string())
    return pc.binary_join_element_wise(prefix, numbers, "")


def write(tables: Tables, folder: Path) -> None:
    """Write ratings.csv (user, item, rating, time in seconds) and items.csv (item, title, a|b)."""
    seconds = pc.divide(tables.interactions["timestamp"], MICROSECONDS)
    ratings = tables.interactions.set_column(3, "timestamp", seconds)
    genres = pc.binary_join(tables.items["labels"], "|")
    items = tables.items.set_column(2, "genres", genres)

    folder.mkdir(parents=True, exist_ok=True)
    unquoted = csv.WriteOptions(quoting_style="none", quoting_header="none")
    csv.write_csv(ratings, folder / "ratings.csv", unquoted)
    csv.write_csv(items, folder / "items.csv", unquoted)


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
        generated = generate(
            *SIZES[args.size], labels=args.labels, heavy_user=args.heavy_user, seed=args.seed
        )
    except ValueError as error:
        parser.error(str(error))
    write(generated.tables, args.folder)


if __name__ == "__main__":
    main()

"""Small seeded data with known answers."""

import numpy as np
import pyarrow as pa

from core.data.tables import Tables

GENRES = [f"genre {letter}" for letter in "abcdefgh"]


def planted(users=90, items=150, clusters=3, seed=0, loyalty=0.9):
    """User `u<n>` and item `i<n>` belong to cluster n % clusters.

    People mostly pick, and like, items of their own cluster.
    """
    rng = np.random.default_rng(seed)
    interactions = []
    for user in range(users):
        own = np.arange(items) % clusters == user % clusters
        weights = np.where(own, loyalty / own.sum(), (1 - loyalty) / (~own).sum())
        history = rng.choice(items, rng.integers(12, 36), replace=False, p=weights)
        for day, item in enumerate(history):
            rating = rng.choice([4.0, 4.5, 5.0] if own[item] else [1.0, 1.5, 2.0])
            time = (1_500_000_000 + 86_400 * day + user) * 10**6
            interactions.append(
                {"user": f"u{user}", "item": f"i{item}", "rating": rating, "timestamp": time}
            )

    # Genres have a long tail, so that some pairs of labels are rare and surprise varies.
    odds = 1 / np.arange(1, len(GENRES) + 1)
    item_rows = []
    for item in range(items):
        genres = rng.choice(GENRES, rng.integers(1, 3), replace=False, p=odds / odds.sum())
        labels = [f"cluster {item % clusters}", *genres]
        item_rows.append({"item": f"i{item}", "title": f"Title {item}", "labels": labels})

    user_rows = [{"user": f"u{user}", "plan": ("free", "paid")[user % 2]} for user in range(users)]
    return Tables(
        interactions=pa.Table.from_pylist(interactions),
        items=pa.Table.from_pylist(item_rows),
        users=pa.Table.from_pylist(user_rows),
    )

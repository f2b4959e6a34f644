"""Small seeded data with known answers."""

import numpy as np
import pyarrow as pa

from core.data.tables import Tables

GENRES = [f"genre {letter}" for letter in "abcdefgh"]


def planted(users=90, items=150, clusters=3, seed=0, loyalty=0.9):
    """User `u<n>` and item `i<n>` belong to cluster n % clusters. People mostly pick, and like, their own."""
    rng = np.random.default_rng(seed)
    rows = []
    for user in range(users):
        own = np.arange(items) % clusters == user % clusters
        weights = np.where(own, loyalty / own.sum(), (1 - loyalty) / (~own).sum())
        for step, item in enumerate(
            rng.choice(items, rng.integers(12, 36), replace=False, p=weights)
        ):
            rating = rng.choice([4.0, 4.5, 5.0] if own[item] else [1.0, 1.5, 2.0])
            rows.append(
                (f"u{user}", f"i{item}", rating, (1_500_000_000 + 86_400 * step + user) * 10**6)
            )
    odds = 1 / np.arange(1, len(GENRES) + 1)
    labels = [
        [
            f"cluster {item % clusters}",
            *rng.choice(GENRES, rng.integers(1, 3), replace=False, p=odds / odds.sum()),
        ]
        for item in range(items)
    ]
    return Tables(
        pa.table(
            dict(zip(("user", "item", "rating", "timestamp"), zip(*rows, strict=True), strict=True))
        ),
        pa.table(
            {
                "item": [f"i{item}" for item in range(items)],
                "title": [f"Title {item}" for item in range(items)],
                "labels": labels,
            }
        ),
        pa.table(
            {
                "user": [f"u{user}" for user in range(users)],
                "plan": ["free", "paid"] * (users // 2) + ["free"] * (users % 2),
            }
        ),
    )

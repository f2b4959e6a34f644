"""The users behind population figures."""

import numpy as np

from ..arrays import Array

PANEL = 5000


def panel_users(n_users: int) -> Array:
    """Everyone up to 5,000, else a seeded sample of that many, in order."""
    rng = np.random.default_rng(0)
    return np.sort(rng.choice(n_users, min(n_users, PANEL), replace=False))

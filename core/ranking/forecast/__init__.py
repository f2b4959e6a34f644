"""The forecast f: the log-odds that a candidate will be liked, up to a constant for each person.

f = w · inputs. `inputs.py` computes the inputs, and `core/forecasts.py` learns the weights w.
"""

import numpy as np

from ...arrays import Array
from ...caching import memoized
from ..candidates import Candidates
from .inputs import INPUT_NAMES, forecast_inputs

BACKBONE_WEIGHT = 0.5
"""About the log-odds that one standard deviation of a backbone's score is worth."""


def backbone_weights() -> Array:
    """The weights before anything is learned. They give the backbone's own order."""
    return np.where(np.array(INPUT_NAMES) == "score", BACKBONE_WEIGHT, 0.0)


def weights_of(candidates: Candidates) -> Array:
    """(people, inputs)."""
    weights = backbone_weights()
    if candidates.forecast_weights:
        weights = candidates.forecast_weights()
    return np.broadcast_to(weights, (len(candidates.users), len(INPUT_NAMES)))


@memoized(1)
def log_odds(candidates: Candidates) -> Array:
    """f of each candidate; −∞ for one without a score."""
    per_person = weights_of(candidates)
    f = np.einsum("ic,ci->c", forecast_inputs(candidates), per_person[candidates.owners])
    return np.where(np.isnan(candidates.scores), -np.inf, f)

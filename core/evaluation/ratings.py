"""How far predicted ratings are from real ones."""

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.histories import Histories
from .metrics import mean


def rating_errors(
    predicted: Array, held_out: Histories, train: Histories, scale: tuple[float, float]
) -> dict[str, float]:
    """RMSE and MAE over all held-out rows, with predictions clipped to the scale.

    No backbone scores an item without a training row (NaN); the user's mean training rating stands in there.
    """
    assert train.ratings is not None and held_out.ratings is not None
    usual = arrays.ratio(
        arrays.row_sums(train.indptr, train.ratings), train.lengths, mean(train.ratings)
    )
    error = (
        np.clip(np.where(np.isnan(predicted), usual[held_out.owners], predicted), *scale)
        - held_out.ratings
    )
    return {"rmse": mean(error**2) ** 0.5, "mae": mean(np.abs(error))}

"""How far predicted ratings are from real ones."""

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.histories import Histories
from .metrics import mean


def rating_errors(
    predicted: Array, held_out: Histories, train: Histories, scale: tuple[float, float]
) -> dict[str, float]:
    """RMSE and MAE over all held-out rows with a rating."""
    errors = residuals(predicted, held_out, train, scale)
    errors = errors[~np.isnan(errors)]
    return {"rmse": mean(errors**2) ** 0.5, "mae": mean(np.abs(errors))}


def residuals(
    predicted: Array, held_out: Histories, train: Histories, scale: tuple[float, float]
) -> Array:
    """Each held-out row's prediction, clipped to the scale, less its rating; NaN if unrated.

    No backbone scores an item without a training row. The user's mean rating stands in for its NaN.
    """
    train = train.rated()
    assert train.ratings is not None and held_out.ratings is not None
    totals = arrays.row_sums(train.indptr, train.ratings)
    user_means = arrays.ratio(totals, train.lengths, otherwise=mean(train.ratings))
    predicted = np.where(np.isnan(predicted), user_means[held_out.owners], predicted)
    return np.clip(predicted, *scale) - held_out.ratings

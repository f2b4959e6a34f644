"""The curiosity curve and its Comfort Zone (Fu & Niu, eq. 3-4 and §3.2).

The curve is a Beta(a, b) fitted to the stimuli x of a person's history.
"""

from dataclasses import dataclass, fields

import numpy as np
from scipy import special

from .. import arrays
from ..arrays import Array

FLOOR = 1e-6
CEILING = 0.99
MIN_ITEMS = 10
"""A shorter history borrows pseudo-items from the population."""
TAIL = float(special.ndtr(-1))
"""The share of a normal curve beyond each of its inflection points."""
BINS = 20
NO_SPREAD = 1e-9


def personalised(surprise: Array, familiarity: Array, decay: float | Array) -> Array:
    """SI = S · exp(−λ·F)."""
    return surprise * np.exp(-decay * familiarity)


def stimulus(surprise: Array, familiarity: Array, decay: float | Array, highest: float) -> Array:
    """x = SI / max S, clipped so that its logarithms exist."""
    return np.clip(personalised(surprise, familiarity, decay) / highest, FLOOR, CEILING)


@dataclass(frozen=True)
class Curves:
    """Per person: Beta(a, b), the zone's bounds, and the numbers of own and borrowed items."""

    a: Array
    b: Array
    lower: Array
    upper: Array
    own: Array
    borrowed: Array

    @property
    def middle(self) -> Array:
        return (self.lower + self.upper) / 2

    @property
    def width(self) -> Array:
        return self.upper - self.lower

    @property
    def inflected(self) -> Array:
        """Whether the zone lies between inflection points, rather than between quantiles."""
        return _inflected(self.a, self.b)

    def take(self, people: Array) -> "Curves":
        return Curves(*(getattr(self, field.name)[people] for field in fields(self)))

    def density(self, person: int, x: Array) -> Array:
        a = self.a[person]
        b = self.b[person]
        return np.exp(special.xlogy(a - 1, x) + special.xlog1py(b - 1, -x) - special.betaln(a, b))


def log_means(indptr: Array, x: Array) -> Array:
    """(2, people): mean ln x and mean ln(1 − x), all that the fit needs. 0 for an empty row."""
    sums = np.array([arrays.row_sums(indptr, np.log(x)), arrays.row_sums(indptr, np.log1p(-x))])
    return sums / np.maximum(np.diff(indptr), 1)


def borrowing(means: Array, own: Array) -> Array:
    """Pseudo-items per person: up to ten items in all, and at least one where all x are equal."""
    return np.maximum(MIN_ITEMS - own, _spread(means) < NO_SPREAD)


def fit_curves(means: Array, own: Array, population: Array) -> Curves:
    """Fit everyone at once. `population` (2, 1) is the mean of all people's `log_means`."""
    borrowed = borrowing(means, own)
    a, b = fit_beta((own * means + borrowed * population) / (own + borrowed))
    inflected = _inflected(a, b)
    bounds = np.empty((2, len(a)))
    bounds[:, inflected] = _inflection_points(a[inflected], b[inflected])
    bounds[:, ~inflected] = special.betaincinv(a[~inflected], b[~inflected], [[TAIL], [1 - TAIL]])
    return Curves(a, b, bounds[0], bounds[1], own, borrowed)


def fit_beta(means: Array) -> Array:
    """Maximum-likelihood (a, b), by Newton's method on

        ψ(a) − ψ(a + b) = mean ln x        ψ(b) − ψ(a + b) = mean ln(1 − x)

    The start solves these with ψ(z) ≈ ln(z − ½). With next to no spread it is exact, and is kept.
    """
    spread = _spread(means)
    shapes = 0.5 + np.exp(means) / (2 * np.maximum(spread, NO_SPREAD))
    moving = np.flatnonzero(spread > 1e-6)
    for _ in range(100):
        if not len(moving):
            break
        now = shapes[:, moving]
        total = now.sum(0)
        gradient = special.digamma(now) - special.digamma(total) - means[:, moving]
        # ζ(2, z) is ψ′(z). The Hessian diag(own) − shared·11ᵀ is inverted by Sherman-Morrison.
        own = special.zeta(2, now)
        shared = special.zeta(2, total)
        step = (gradient + (gradient / own).sum(0) / (1 / shared - (1 / own).sum(0))) / own
        shapes[:, moving] = np.maximum(now - step, now / 4)  # A long step must not pass zero.
        moving = moving[(np.abs(step) > 1e-6 * now).any(0)]
    return shapes


def histograms(indptr: Array, x: Array) -> Array:
    """(people, 20): counts of x in equal bins on [0, 1]."""
    cells = arrays.owners(indptr) * BINS + (x * BINS).astype(np.int64)
    return np.bincount(cells, minlength=(len(indptr) - 1) * BINS).reshape(-1, BINS)


def zone_fit(x: Array, middle: Array, upper: Array) -> Array:
    """C = 1 − ½·(UB − x)/(UB − mid) in the stretch band mid < x < UB; 0 outside it, and for NaN."""
    in_band = (middle < x) & (x < upper)
    return np.where(in_band, 1 - 0.5 * (upper - x) / np.maximum(upper - middle, 1e-300), 0)


def _inflected(a: Array, b: Array) -> Array:
    return (a > 2) & (b > 2)


def _inflection_points(a: Array, b: Array) -> Array:
    """(2, people): (a − 1 ∓ k) / (a + b − 2)."""
    k = np.sqrt((a - 1) * (b - 1) / (a + b - 3))
    return np.array([a - 1 - k, a - 1 + k]) / (a + b - 2)


def _spread(means: Array) -> Array:
    """1 minus the geometric means of x and of 1 − x: 0 exactly when all x are equal."""
    return 1 - np.exp(means).sum(0)

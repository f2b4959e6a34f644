"""The curiosity curve and its Comfort Zone (Fu & Niu, eq. 3-4 and §3.2).

The curve is a Beta(a, b) fitted to the stimuli x of a person's history.
"""

from dataclasses import dataclass, fields

import numpy as np
from scipy import special

from .. import arrays
from ..arrays import Array
from ..compiling import compiled

FLOOR = 1e-6
CEILING = 0.99
MIN_ITEMS = 10
"""A shorter history borrows pseudo-items from the population."""
TAIL = float(special.ndtr(-1))
"""The share of a normal curve beyond each of its inflection points."""
BINS = 20
NO_SPREAD = 1e-9
BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66)
"""B₂, B₄ and so on."""


def personalised(surprise: Array, familiarity: Array, decay: float | Array) -> Array:
    """SI = S · exp(−λ·F)."""
    return surprise * np.exp(-decay * familiarity)


def stimulus(surprise: Array, familiarity: Array, decay: float | Array, highest: float) -> Array:
    """x = SI / max S, clipped so that its logarithms exist."""
    return (personalised(surprise, familiarity, decay) / highest).clip(FLOOR, CEILING)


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
    return sums / np.maximum(arrays.lengths(indptr), 1)


def borrowing(means: Array, own: Array) -> Array:
    """Pseudo-items per person: up to ten items in all, and at least one where all x are equal."""
    return np.maximum(MIN_ITEMS - own, _spread(means) < NO_SPREAD)


def fit_curves(means: Array, own: Array, population: Array) -> Curves:
    """Fit everyone at once. `population` (2, 1) is the mean of all people's `log_means`."""
    borrowed = borrowing(means, own)
    a, b = fit_beta((own * means + borrowed * population) / (own + borrowed))
    inflected = _inflected(a, b)
    bounds = np.empty((2, len(a)))
    if inflected.any():
        bounds[:, inflected] = _inflection_points(a[inflected], b[inflected])
    if not inflected.all():
        flat = ~inflected
        bounds[:, flat] = special.betaincinv(a[flat], b[flat], [[TAIL], [1 - TAIL]])
    return Curves(a, b, bounds[0], bounds[1], own, borrowed)


def fit_beta(means: Array) -> Array:
    """Maximum-likelihood (a, b), by Newton's method on

        ψ(a) − ψ(a + b) = mean ln x        ψ(b) − ψ(a + b) = mean ln(1 − x)

    The start solves these with ψ(z) ≈ ln(z − ½). With next to no spread it is exact, and is kept.
    """
    spread = _spread(means)
    shapes = 0.5 + np.exp(means) / (2 * np.maximum(spread, NO_SPREAD))
    _newton(shapes, means, spread > 1e-6)
    return shapes


@compiled(error_model="numpy")
def _newton(shapes: Array, means: Array, moving: Array) -> None:
    """Improve the `shapes` (2, people) of the people in the mask `moving`, in place."""
    for person in range(len(moving)):
        if not moving[person]:
            continue
        a = shapes[0, person]
        b = shapes[1, person]
        for _ in range(100):
            psi_a, slope_a = _digamma(a)
            psi_b, slope_b = _digamma(b)
            psi_total, shared = _digamma(a + b)
            error_a = psi_a - psi_total - means[0, person]
            error_b = psi_b - psi_total - means[1, person]
            # The Hessian diag(slopes) − shared·11ᵀ is inverted by Sherman-Morrison.
            both = (error_a / slope_a + error_b / slope_b) / (
                1 / shared - 1 / slope_a - 1 / slope_b
            )
            step_a = (error_a + both) / slope_a
            step_b = (error_b + both) / slope_b
            has_settled = abs(step_a) <= 1e-6 * a and abs(step_b) <= 1e-6 * b
            a = max(a - step_a, a / 4)  # A long step must not pass zero.
            b = max(b - step_b, b / 4)
            if has_settled:
                break
        shapes[0, person] = a
        shapes[1, person] = b


@compiled(error_model="numpy")
def _digamma(z: float) -> tuple[float, float]:
    """ψ(z) and ψ′(z), which compiled code cannot take from SciPy.

    ψ(z) = ψ(z + 1) − 1/z raises z to where ψ(z) = ln z − 1/2z − Σ B₂ₙ / (2n·z²ⁿ) is exact enough.
    """
    psi = 0.0
    slope = 0.0
    while z < 16:
        psi -= 1 / z
        slope += 1 / z**2
        z += 1
    psi += np.log(z) - 1 / (2 * z)
    slope += 1 / z + 1 / (2 * z**2)
    power = 1.0
    for n, bernoulli in enumerate(BERNOULLI, 1):
        power /= z**2
        psi -= bernoulli * power / (2 * n)
        slope += bernoulli * power / z
    return psi, slope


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

"""Paired statistics. Inputs hold one value per user, NaN for users who do not count."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from ..arrays import Array

LEVEL = 0.05
POWER = 0.8
NAN = math.nan


@dataclass(frozen=True)
class Difference:
    """`value` against `baseline`. `low` and `high` bound `change` at 95%; `relative` is change ÷ baseline.

    `p` is two-sided and uncorrected. `users_needed` would show a change of this size four times in five.
    """

    users: int = 0
    value: float = NAN
    baseline: float = NAN
    change: float = NAN
    low: float = NAN
    high: float = NAN
    relative: float = NAN
    relative_low: float = NAN
    relative_high: float = NAN
    p: float = NAN
    users_needed: int | None = None

    @property
    def direction(self) -> int:
        """1 or −1 for a significant change, else 0."""
        return int(np.sign(self.change)) if self.p < LEVEL else 0

    def words(self) -> str:
        """Such as `+5.1% (95% interval +1.0% to +9.3%)`; absolute where the baseline may be zero."""
        if math.isnan(self.low):
            return "unknown"
        if math.isnan(self.relative_low):
            text = f"{self.change:+.3f} (95% interval {self.low:+.3f} to {self.high:+.3f})"
        else:
            text = f"{self.relative:+.1%} (95% interval {self.relative_low:+.1%} to {self.relative_high:+.1%})"
        return text.replace("-", "−")


@dataclass(frozen=True)
class Verdict:
    """Whether a loss stays within `budget`, a share of the baseline. `users_needed` is for 'cannot tell'."""

    answer: Literal["within budget", "over budget", "cannot tell"]
    budget: float
    cost: Difference
    users_needed: int | None = None

    def words(self) -> str:
        if math.isnan(self.cost.low):
            return "Cannot tell: too few users have a liked held-out item."
        text = f"{self.answer.capitalize()}: NDCG changes by {self.cost.words()}; the limit is −{100 * self.budget:g}%."
        if self.users_needed:
            text += f" Telling would take about {self.users_needed:,} users with a liked item, not {self.cost.users:,}."
        return text


def paired(values: Array, baseline: Array) -> Difference:
    """Student's paired t-test, and Fieller's interval for the ratio of the means.

    With m users who differ, no test by signs could give p below 2^(1 − m); neither does this one.
    """
    a, b = _both(values, baseline)
    n, d = len(a), a - b
    if n == 0:
        return Difference()
    value, base, change = float(a.sum() / n), float(b.sum() / n), float(d.sum() / n)
    relative = change / base if base else NAN
    if n == 1:
        return Difference(n, value, base, change, relative=relative)
    differing = int(np.count_nonzero(np.abs(d) > 1e-12))
    d, b = d - change, b - base
    dd, db, bb = (
        float(first @ second) / (n * (n - 1)) for first, second in ((d, d), (d, b), (b, b))
    )
    t, error = float(special.stdtrit(n - 1, 1 - LEVEL / 2)), math.sqrt(dd)
    p = 2 * float(special.stdtr(n - 1, -abs(change) / error)) if error else 0.0
    # The ratios ρ for which mean(d − ρ·b) is not significant lie between the roots of A·ρ² − 2·B·ρ + C.
    A, B, C = base**2 - t**2 * bb, change * base - t**2 * db, change**2 - t**2 * dd
    reach = math.sqrt(max(B**2 - A * C, 0))
    ratios = ((B - reach) / A, (B + reach) / A) if A > 0 else (NAN, NAN)
    interval = (change - t * error, change + t * error)
    p = min(1.0, max(p, 2.0 ** (1 - differing)))
    return Difference(
        n, value, base, change, *interval, relative, *ratios, p, sample_size(change, dd * n)
    )


def non_inferiority(values: Array, baseline: Array, budget: float) -> Verdict:
    """Is mean(values) ≥ (1 − budget)·mean(baseline)? Yes or no only if the whole 95% interval says so."""
    cost, margin = paired(values, baseline), paired(values, (1 - budget) * baseline)
    if margin.low >= 0 and cost.baseline > 0:
        return Verdict("within budget", budget, cost)
    if margin.high < 0:
        return Verdict("over budget", budget, cost)
    return Verdict("cannot tell", budget, cost, margin.users_needed)


def standard_error(values: Array) -> float:
    """Of the mean; infinite with fewer than two values."""
    known = values[~np.isnan(values)]
    return float(known.std(ddof=1)) / math.sqrt(len(known)) if len(known) > 1 else math.inf


def holm(p: Array) -> Array:
    """Holm's step-down adjustment. NaN stays NaN and is no test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def _both(values: Array, baseline: Array) -> tuple[Array, Array]:
    known = ~np.isnan(values + baseline)
    return values[known], baseline[known]


def sample_size(effect: float, variance: float) -> int | None:
    """n = (z_0.975 + z_0.8)² · variance / effect², rounded up to two digits."""
    if abs(effect) < 1e-12:
        return None
    n = max(
        2,
        math.ceil(
            (special.ndtri(1 - LEVEL / 2) + special.ndtri(POWER)) ** 2 * variance / effect**2
        ),
    )
    step = 10 ** max(len(str(n)) - 2, 0)
    return -(-n // step) * step

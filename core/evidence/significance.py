"""Tests and intervals. Inputs hold one value per user, NaN for users who do not count."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from ..arrays import Array

LEVEL = 0.05
POWER = 0.8
NEGLIGIBLE = 1e-12
"""A difference this small is rounding."""
NAN = math.nan


@dataclass(frozen=True)
class Difference:
    """`value` against `baseline`. `low` and `high` bound `change` at 95%."""

    users: int = 0
    value: float = NAN
    baseline: float = NAN
    change: float = NAN
    low: float = NAN
    high: float = NAN
    relative: float = NAN
    """change ÷ baseline."""
    relative_low: float = NAN
    relative_high: float = NAN
    p: float = NAN
    """Two-sided, and uncorrected unless it comes from `holm_corrected`."""
    users_needed: int | None = None
    """So many would show a change of this size four times in five."""

    @property
    def direction(self) -> int:
        """1 or −1 for a significant change, else 0."""
        return int(np.sign(self.change)) if self.p < LEVEL else 0

    def words(self) -> str:
        """Such as `+5.1% (95% interval +1.0% to +9.3%)`; absolute if the baseline may be zero."""
        if math.isnan(self.low):
            return "unknown"
        if math.isnan(self.relative_low):
            text = f"{self.change:+.3f} (95% interval {self.low:+.3f} to {self.high:+.3f})"
        else:
            interval = f"{self.relative_low:+.1%} to {self.relative_high:+.1%}"
            text = f"{self.relative:+.1%} (95% interval {interval})"
        return text.replace("-", "−")


@dataclass(frozen=True)
class NonInferiority:
    """Whether a loss stays within `budget`, a share of the baseline."""

    answer: Literal["within budget", "over budget", "cannot tell"]
    budget: float
    cost: Difference
    users_needed: int | None = None
    """Only for 'cannot tell'."""

    @classmethod
    def of(cls, cost: Difference, margin: Difference, budget: float) -> "NonInferiority":
        """`margin` is against (1 − budget)·baseline. Only its whole 95% interval can decide."""
        if margin.low >= 0 and cost.baseline > 0:
            return cls("within budget", budget, cost)
        if margin.high < 0:
            return cls("over budget", budget, cost)
        return cls("cannot tell", budget, cost, margin.users_needed)


@dataclass(frozen=True)
class Estimate:
    """One group's figure, with its standard error and 95% interval."""

    users: int
    value: float = NAN
    error: float = NAN
    low: float = NAN
    high: float = NAN

    def scaled(self, factor: float) -> "Estimate":
        figures = (self.value, self.error, self.low, self.high)
        return Estimate(self.users, *(factor * figure for figure in figures))

    def words(self, style: str, most: float) -> str:
        """The interval is cut to what the figure can be: from 0 to `most`."""
        if math.isnan(self.error):
            return format(self.value, style)
        low = max(self.low, 0)
        high = min(self.high, most)
        return f"{self.value:{style}} ({low:{style}} to {high:{style}})"


def paired(values: Array, baseline: Array) -> Difference:
    """Student's paired t-test, and Fieller's interval for the ratio of the means.

    With m users who differ, no test by signs could give p below 2^(1 − m); neither does this one.
    """
    counted = ~np.isnan(values + baseline)
    values = values[counted]
    baseline = baseline[counted]
    changes = values - baseline
    n = len(changes)
    if n == 0:
        return Difference()
    value = float(values.sum() / n)
    base = float(baseline.sum() / n)
    change = float(changes.sum() / n)
    relative = change / base if base else NAN
    if n == 1:
        return Difference(n, value, base, change, relative=relative)

    # The covariance matrix of the two means: the change and the baseline.
    centred = np.stack([changes - change, baseline - base])
    covariance = centred @ centred.T / (n * (n - 1))
    error = math.sqrt(covariance[0, 0])
    t = float(special.stdtrit(n - 1, 1 - LEVEL / 2))
    p = student_p(change, error, n - 1)
    differing = int(np.count_nonzero(np.abs(changes) > NEGLIGIBLE))
    relative_low, relative_high = _fieller(change, base, covariance, t)
    return Difference(
        users=n,
        value=value,
        baseline=base,
        change=change,
        low=change - t * error,
        high=change + t * error,
        relative=relative,
        relative_low=relative_low,
        relative_high=relative_high,
        p=min(1.0, max(p, 2.0 ** (1 - differing))),
        users_needed=sample_size(change, error**2 * n),
    )


def ratio_estimate(numerators: Array, denominators: Array) -> Estimate:
    """Σ numerators / Σ denominators over users, with its error by the delta method.

    With denominators of 1, that is the mean and its usual error.
    """
    counted = denominators > 0
    n = int(np.count_nonzero(counted))
    if n == 0:
        return Estimate(0)
    value = float(numerators.sum() / denominators.sum())
    if n == 1:
        return Estimate(1, value)
    residuals = (numerators - value * denominators)[counted] / denominators[counted].mean()
    error = float(residuals.std(ddof=1)) / math.sqrt(n)
    reach = error * float(special.stdtrit(n - 1, 1 - LEVEL / 2))
    return Estimate(n, value, error, value - reach, value + reach)


def independent(own: Estimate, baseline: Estimate) -> Difference:
    """Welch's test of two groups of different users, and Fieller's interval for their ratio."""
    users = own.users + baseline.users
    change = own.value - baseline.value
    relative = change / baseline.value if baseline.value else NAN
    error = math.hypot(own.error, baseline.error)
    if not error > 0:  # Too few users, or all alike: there is nothing to judge chance by.
        return Difference(users, own.value, baseline.value, change, relative=relative)
    degrees_of_freedom = error**4 / sum(
        each.error**4 / (each.users - 1) for each in (own, baseline)
    )
    t = float(special.stdtrit(degrees_of_freedom, 1 - LEVEL / 2))
    shared = baseline.error**2
    covariance = np.array([[error**2, -shared], [-shared, shared]])
    relative_low, relative_high = _fieller(change, baseline.value, covariance, t)
    return Difference(
        users=users,
        value=own.value,
        baseline=baseline.value,
        change=change,
        low=change - t * error,
        high=change + t * error,
        relative=relative,
        relative_low=relative_low,
        relative_high=relative_high,
        p=student_p(change, error, degrees_of_freedom),
    )


def student_p(change: float, error: float, degrees_of_freedom: float) -> float:
    """The two-sided p of a change with this standard error."""
    if not error:
        return float(change == 0)
    return 2 * float(special.stdtr(degrees_of_freedom, -abs(change) / error))


def _fieller(change: float, base: float, covariance: Array, t: float) -> tuple[float, float]:
    """The ratios ρ for which change − ρ·base is not significant.

    They lie between the roots of a·ρ² − 2·b·ρ + c, and are unbounded if `base` may be zero.
    """
    a = base**2 - t**2 * covariance[1, 1]
    b = change * base - t**2 * covariance[0, 1]
    c = change**2 - t**2 * covariance[0, 0]
    if a <= 0:
        return NAN, NAN
    reach = math.sqrt(max(b**2 - a * c, 0))
    return float((b - reach) / a), float((b + reach) / a)


def non_inferiority(values: Array, baseline: Array, budget: float) -> NonInferiority:
    """Is mean(values) ≥ (1 − budget)·mean(baseline)?"""
    margin = paired(values, (1 - budget) * baseline)
    return NonInferiority.of(paired(values, baseline), margin, budget)


def holm(p: Array) -> Array:
    """Holm's step-down adjustment. NaN stays NaN and is no test."""
    tests = np.count_nonzero(~np.isnan(p))
    smallest_first = np.argsort(p)[:tests]
    scaled = p[smallest_first] * np.arange(tests, 0, -1)
    adjusted = np.full(len(p), np.nan)
    adjusted[smallest_first] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted


def holm_corrected(differences: Iterable[Difference]) -> list[Difference]:
    """The same differences, with each p corrected over all of them."""
    differences = list(differences)
    adjusted = holm(np.array([difference.p for difference in differences])).tolist()
    return [replace(difference, p=p) for difference, p in zip(differences, adjusted, strict=True)]


def sample_size(effect: float, variance: float) -> int | None:
    """n = (z_0.975 + z_0.8)² · variance / effect², rounded up to two digits."""
    if abs(effect) < NEGLIGIBLE:
        return None
    z = special.ndtri(1 - LEVEL / 2) + special.ndtri(POWER)
    n = max(2, math.ceil(z**2 * variance / effect**2))
    step = 10 ** max(len(str(n)) - 2, 0)
    return (n + step - 1) // step * step

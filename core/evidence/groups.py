"""Who gains and who loses: a setting's effect on each user, and on kinds of user."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..arrays import Array
from ..engine import Engine
from ..evaluation.metrics import METRICS
from ..evaluation.protocols import Protocol
from ..settings import Settings
from .significance import Difference, holm_corrected, paired

QUARTILES = (0.25, 0.5, 0.75)
MOST_GROUPS = 8
UNKNOWN = "(unknown)"
SEGMENT_PREFIX = "users."
"""Keeps a column of the users table apart from the built-in groupings."""


@dataclass(frozen=True)
class Grouping:
    names: list[str]
    codes: Array
    """For each user of the panel, an index into `names`."""


@dataclass(frozen=True)
class Effects:
    """One metric for each user of the panel; NaN for those who do not count."""

    values: Array
    baseline: Array
    """Under the backbone's own order."""

    @property
    def changes(self) -> Array:
        # The same items in another order can sum to a slightly different number.
        return (self.values - self.baseline).round(12)

    def counts(self) -> tuple[int, int, int]:
        """How many users go up, stay and go down."""
        changes = self.changes
        return int((changes > 0).sum()), int((changes == 0).sum()), int((changes < 0).sum())

    def by(self, grouping: Grouping) -> dict[str, Difference]:
        """The difference in each group where somebody counts, with p corrected over the groups."""
        found = {}
        for code, name in enumerate(grouping.names):
            members = grouping.codes == code
            difference = paired(self.values[members], self.baseline[members])
            if difference.users:
                found[name] = difference
        return dict(zip(found, holm_corrected(found.values()), strict=True))


def effects(
    engine: Engine, settings: Settings, metric: str, protocol: Protocol = "full"
) -> Effects:
    own = engine.panel.judge(settings, protocol)
    base = engine.panel.judge(settings.but(rule="base"), protocol)
    return Effects(METRICS[metric].values(own), METRICS[metric].values(base))


def groupings(engine: Engine) -> dict[str, str]:
    """The ways to group users here, with their titles."""
    titles = {"history": "History length"}
    if not engine.curiosity.surprise.fault:
        titles["curiosity"] = "Curiosity"
    return titles | {SEGMENT_PREFIX + name: name for name in engine.dataset.segments}


def grouping(engine: Engine, settings: Settings, by: str, counted: Array) -> Grouping:
    """Numbers are cut into quartiles of the `counted` users."""
    panel = engine.panel
    if by == "history":
        return _quartiles(panel.histories.lengths, counted, "{:,.0f}".format, "{} items")
    if by == "curiosity":
        return _quartiles(panel.curves(settings).middle, counted, "{:.3f}".format, "Zone centre {}")
    column = engine.dataset.users[by.removeprefix(SEGMENT_PREFIX)].take(panel.users)
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return _numbers(column.cast(pa.float64(), safe=False).to_numpy(), counted)
    return _categories(column.cast(pa.string()).fill_null(UNKNOWN).to_numpy(), counted)


def _numbers(values: Array, counted: Array) -> Grouping:
    """In rising order: a few values as they are, and more in quartiles. The unknown come last."""
    known = np.isfinite(values)
    distinct, codes = np.unique(values[known], return_inverse=True)
    groups = Grouping([_number_words(value) for value in distinct], codes)
    if len(distinct) > MOST_GROUPS:
        groups = _quartiles(values[known], counted[known], _number_words, "{}")
    all_codes = np.full(len(values), len(groups.names))
    all_codes[known] = groups.codes
    return Grouping([*groups.names, UNKNOWN], all_codes)


def _number_words(number: float) -> str:
    """Without an exponent, and without a comma in what may be a year."""
    if abs(number) >= 10_000:
        return f"{number:,.2f}".removesuffix(".00")
    return np.format_float_positional(number, precision=6, fractional=False, trim="-")


def _quartiles(
    values: Array, counted: Array, spell: Callable[[float], str], template: str
) -> Grouping:
    """Equal values stay together, so there may be fewer than four groups."""
    if not counted.any():
        counted = np.ones(len(values), bool)
    edges = np.unique(np.quantile(values[counted], QUARTILES, method="lower"))
    edges = edges[edges < values[counted].max()]
    codes = np.searchsorted(edges, values)
    names = []
    for code in range(codes.max() + 1):
        members = values[(codes == code) & counted]
        lowest = spell(members.min())
        highest = spell(members.max())
        names.append(template.format(lowest if lowest == highest else f"{lowest} to {highest}"))
    return Grouping(names, codes)


def _categories(values: Array, counted: Array) -> Grouping:
    """The largest groups first; past eight, the smallest share one."""
    names, codes = np.unique(values, return_inverse=True)
    largest_first = np.argsort(-np.bincount(codes, counted), kind="stable")
    shown = names[largest_first].tolist()
    if len(shown) > MOST_GROUPS:
        pooled = len(shown) - MOST_GROUPS + 1
        shown = [*shown[: MOST_GROUPS - 1], f"({pooled:,} others)"]
    ranks = np.argsort(largest_first)
    return Grouping(shown, np.minimum(ranks[codes], MOST_GROUPS - 1))

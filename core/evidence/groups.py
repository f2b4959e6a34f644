"""Who gains and who loses: a setting's effect on each user, and on kinds of user."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ..arrays import Array
from ..engine import Engine
from ..settings import Settings
from .assessment import judged
from .significance import Difference, holm, paired

QUANTILES = 4
MOST_GROUPS = 8


@dataclass(frozen=True)
class Effects:
    """One metric for each panel user, under a setting and under the backbone; NaN for users who do not count."""

    values: Array
    baseline: Array

    @property
    def changes(self) -> Array:
        return (self.values - self.baseline).round(12)

    def counts(self) -> tuple[int, int, int]:
        """How many users go up, stay and go down."""
        changes = self.changes
        return int((changes > 0).sum()), int((changes == 0).sum()), int((changes < 0).sum())

    def by(self, grouping: "Grouping") -> dict[str, Difference]:
        """Each group's difference, with p corrected over the groups. Groups where nobody counts are left out."""
        masks = {name: grouping.codes == code for code, name in enumerate(grouping.names)}
        found = {
            name: paired(self.values[mask], self.baseline[mask]) for name, mask in masks.items()
        }
        p = holm(np.array([difference.p for difference in found.values()])).tolist()
        return {
            name: replace(each, p=p[code])
            for code, (name, each) in enumerate(found.items())
            if each.users
        }


@dataclass(frozen=True)
class Grouping:
    """For each panel user, an index into `names`."""

    names: list[str]
    codes: Array


def effects(engine: Engine, settings: Settings, metric: str) -> Effects:
    return Effects(
        *(
            judged(engine.panel, each).values(metric)
            for each in (settings, settings.but(rule="base"))
        )
    )


def groupings(engine: Engine) -> dict[str, str]:
    """The ways to group users here, with their titles."""
    curiosity = {} if engine.curiosity.surprise.fault else {"curiosity": "Curiosity"}
    return {
        "history": "History length",
        **curiosity,
        **{f"users.{name}": name for name in engine.dataset.segments},
    }


def grouping(engine: Engine, settings: Settings, by: str, counted: Array) -> Grouping:
    """Numbers are cut into quartiles of the `counted` users."""
    if by == "history":
        return _quartiles(
            engine.panel.histories.lengths.astype(float), counted, "{:,.0f}", "{} items"
        )
    if by == "curiosity":
        return _quartiles(
            engine.panel.appetite(settings).curves.middle, counted, "{:.3f}", "Zone centre {}"
        )
    column = engine.dataset.users[by.removeprefix("users.")].take(engine.built.panel)
    return _categories(column.cast(pa.string()).fill_null("(unknown)").to_numpy(), counted)


def _quartiles(values: Array, counted: Array, style: str, unit: str) -> Grouping:
    """Equal values stay together, so there may be fewer than four groups."""
    counted = counted | ~counted.any()
    among = values[counted]
    edges = np.unique(np.quantile(among, np.arange(1, QUANTILES) / QUANTILES, method="lower"))
    codes = np.searchsorted(edges[edges < among.max()], values)
    parts = (values[(codes == code) & counted] for code in range(codes.max() + 1))
    names = [" to ".join(dict.fromkeys(map(style.format, (own.min(), own.max())))) for own in parts]
    return Grouping([unit.format(name) for name in names], codes)


def _categories(values: Array, counted: Array) -> Grouping:
    """The largest groups first; past eight, the smallest share one."""
    names, codes = np.unique(values, return_inverse=True)
    order = np.argsort(-np.bincount(codes, counted), kind="stable")
    shown = names[order].tolist()
    if len(shown) > MOST_GROUPS:
        shown = [*shown[: MOST_GROUPS - 1], f"({len(shown) - MOST_GROUPS + 1:,} others)"]
    return Grouping(shown, np.minimum(np.argsort(order)[codes], MOST_GROUPS - 1))

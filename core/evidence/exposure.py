"""Which items gain and lose places in the lists: by item, by main label and by popularity."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..arrays import Array
from ..data.dataset import Dataset
from ..engine import Engine
from ..settings import Settings

DECILES = 10


@dataclass(frozen=True)
class Shift:
    """For each of some groups of items, its places in the backbone's lists and in the setting's."""

    names: list[str]
    before: Array
    after: Array


@dataclass(frozen=True)
class ExposureChange:
    """`before` and `after` count, for each item, the panel's lists that hold it."""

    engine: Engine
    before: Array
    after: Array

    def by_label(self) -> Shift:
        labels = self.engine.catalogue.main_labels
        return self._by([*labels.names, "(no main label)"], labels.parts % (len(labels.names) + 1))

    def by_decile(self) -> Shift:
        names = [str(decile + 1) for decile in range(DECILES)]
        return self._by(names, popularity_deciles(self.engine.dataset))

    def movers(self, count: int) -> tuple[Array, Array]:
        """The items that gain most, and those that lose most."""
        change = self.after - self.before
        gaining = np.argsort(-change, kind="stable")[:count]
        losing = np.argsort(change, kind="stable")[:count]
        return gaining[change[gaining] > 0], losing[change[losing] < 0]

    def table(self) -> pa.Table:
        """One row for each item that is in any list, the greatest gain first."""
        dataset = self.engine.dataset
        labels = self.engine.catalogue.main_labels
        items = np.flatnonzero(self.before + self.after)
        items = items[np.argsort(self.before[items] - self.after[items], kind="stable")]
        label_names = pa.array([*labels.names, None], pa.string())
        return pa.table(
            {
                "item": dataset.item_ids(items),
                "title": dataset.titles(items),
                "main_label": label_names.take(labels.parts[items] % len(label_names)),
                "popularity_decile": popularity_deciles(dataset)[items] + 1,
                "lists_before": self.before[items],
                "lists_after": self.after[items],
            }
        )

    def _by(self, names: list[str], groups: Array) -> Shift:
        before = np.bincount(groups, self.before, len(names))
        return Shift(names, before, np.bincount(groups, self.after, len(names)))


def exposure_change(engine: Engine, settings: Settings) -> ExposureChange:
    before = engine.panel.judge(settings.but(rule="base")).item_counts
    return ExposureChange(engine, before, engine.panel.judge(settings).item_counts)


def popularity_deciles(dataset: Dataset) -> Array:
    """From 0 for the greatest hits. Each holds a tenth of the training rows, not of the items.

    By tenths of the items, nearly every place in a list would go to the first. Items of equal
    popularity stay together.
    """
    _, levels = np.unique(-dataset.popularity, return_inverse=True)
    rows = np.bincount(levels, dataset.popularity)
    rows_above = (rows.cumsum() - rows)[levels]
    return np.minimum(rows_above * DECILES // rows.sum(), DECILES - 1).astype(int)

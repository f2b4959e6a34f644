"""What each assigned user chose during a test, set against where they were at home before it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ... import arrays
from ...arrays import Array
from ...data.dataset import Dataset
from ...data.histories import Histories
from ...engine import Engine
from ...errors import WundtError
from ...ranking.partition import Homes, Partition

Ratio = tuple[Array, Array]
"""Each assigned user's numerator and denominator. An arm's figure is the ratio of their sums."""


@dataclass(frozen=True)
class OwnChoices:
    """A *choice* is a distinct (user, item) of the log. People are the assigned users, in order."""

    engine: Engine
    before: Histories
    """Each person's rows in the dataset from before the test; none for a user whom it lacks."""
    people: Array
    """For each choice, its person."""
    items: Array
    """For each choice, its item's index, or −1 for an item that the dataset lacks."""
    unassigned_rows: int

    def per_person(self, counted: Array | None = None) -> Array:
        return np.bincount(self.people, counted, len(self.before)).astype(float)

    def share_away(self, partition: Partition) -> Ratio:
        """Among the choices that can be placed, of people who have a home."""
        homes = Homes.of(partition, self.before)
        has_home = homes.counts.sum(axis=1) > 0
        placed = (self.items >= 0) & (partition.parts[self.items] >= 0) & has_home[self.people]
        away = placed & homes.away(self.people, self.items)
        return self.per_person(away), self.per_person(placed)


def own_choices(engine: Engine, log: pa.Table, assigned_users: pa.Array) -> OwnChoices:
    """`log` has the columns of `Tables.interactions`."""
    dataset = engine.dataset
    people = _indices(log["user"], assigned_users)
    assigned = people >= 0
    if not assigned.any():
        raise WundtError(
            f"No user of the log has an arm. The log has ids like {log['user'][0].as_py()!r}, "
            f"and the arms have ids like {assigned_users[0].as_py()!r}."
        )
    logged_items = pc.unique(log["item"]).cast(pa.string())
    pairs = np.unique(people[assigned] << 32 | _indices(log["item"], logged_items)[assigned])
    people, logged = np.divmod(pairs, 2**32)
    items = _indices(logged_items, dataset.items["item"].combine_chunks())[logged]

    start = pc.min(log["timestamp"]).as_py() if "timestamp" in log.column_names else None
    users = _indices(assigned_users, dataset.users["user"].combine_chunks())
    before = _histories_before(dataset, users, start)
    return OwnChoices(engine, before, people, items, int(np.count_nonzero(~assigned)))


def _indices(ids: pa.Array | pa.ChunkedArray, known: pa.Array) -> Array:
    """Each id's place among the `known` ones, or −1."""
    found = pc.index_in(ids.cast(pa.string()), known.cast(pa.string()))
    return found.fill_null(-1).to_numpy().astype(np.int64)


def _histories_before(dataset: Dataset, users: Array, start: int | None) -> Histories:
    """Training and held-out rows alike. A newer dataset may hold the test's own, which must go."""
    known = np.flatnonzero(users >= 0)
    people = []
    items = []
    for part in (dataset.train, dataset.test):
        rows = part.take(users[known])
        if start is not None and rows.times is not None:
            rows = rows.where(rows.times < start)
        people.append(known[rows.owners])
        items.append(rows.items)
    owners = np.concatenate(people)
    indptr = arrays.offsets(np.bincount(owners, minlength=len(users)))
    return Histories(indptr, np.concatenate(items)[np.argsort(owners, kind="stable")])


@dataclass(frozen=True)
class Measure:
    title: str
    style: str
    ratio: Callable[[OwnChoices], Ratio | None]
    """None where the dataset cannot give it."""
    offline: str
    """The metric of the lists that is nearest to it."""

    @property
    def most(self) -> float:
        """A share, which is shown in percent, cannot exceed 1."""
        return 1 if self.style.endswith("%") else np.inf


def _per_assigned_user(values: Array) -> Ratio:
    return values.astype(float), np.ones(len(values))


def _away(choices: OwnChoices) -> Ratio | None:
    engine = choices.engine
    return choices.share_away(engine.regions) if engine.embedders else None


def _label_away(choices: OwnChoices) -> Ratio:
    return choices.share_away(choices.engine.catalogue.main_labels)


def _regions(choices: OwnChoices) -> Ratio | None:
    if not choices.engine.embedders:
        return None
    known = choices.items >= 0
    regions = choices.engine.regions
    counts = regions.counts(choices.people[known], choices.items[known], len(choices.before))
    return _per_assigned_user(np.count_nonzero(counts, axis=1))


def _long_tail(choices: OwnChoices) -> Ratio:
    """An item that the dataset lacks is no hit."""
    is_hit = (choices.items >= 0) & choices.engine.catalogue.head[choices.items]
    return choices.per_person(~is_hit), choices.per_person()


def _active(choices: OwnChoices) -> Ratio:
    return _per_assigned_user(choices.per_person() > 0)


def _activity(choices: OwnChoices) -> Ratio:
    return _per_assigned_user(choices.per_person())


MEASURES = {
    "away": Measure("Choices outside usual tastes", ".1%", _away, "away_share"),
    "label_away": Measure("Choices outside usual labels", ".1%", _label_away, "label_breakouts"),
    "regions": Measure("Regions per user", ".2f", _regions, "regions"),
    "long_tail": Measure("Choices not among the hits", ".1%", _long_tail, "discoveries"),
    "active": Measure("Users who chose anything", ".1%", _active, "recall"),
    "activity": Measure("Choices per user", ".2f", _activity, "ndcg"),
}
MAIN_MEASURES = {"variety": ("regions",), "long-tail": ("long_tail",)}
"""By goal, where it is not the share that is away."""

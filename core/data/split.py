"""Which interactions are held out."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from .. import arrays
from ..arrays import Array
from ..errors import WundtError
from .histories import Histories
from .ordering import stable_order
from .shuffling import item_order, renumbered, row_keys
from .visits import are_enough, last_visits, opens_visit

SplitKind = Literal["auto", "last", "date", "random", "file", "none"]


class Split(BaseModel, frozen=True, extra="forbid"):
    """How to hold out interactions.

    `auto` is `file` with a test file, `date` with a cut-off, `last` with timestamps, else `random`.
    """

    kind: SplitKind = "auto"
    share: float = Field(0.2, gt=0, lt=1)
    cutoff: datetime | None = None
    seed: int = Field(0, ge=0)
    min_history: int = Field(1, ge=1, description="Drop users with fewer distinct items.")
    min_item_users: int = Field(1, ge=1, description="Drop items with fewer distinct users.")
    only_labels: tuple[str, ...] = Field(
        (), description="Keep only items with one of these labels."
    )
    version: Literal[1, 2] = 2
    """1 is how datasets of stored format 1 were split. Their imported scores depend on it."""

    @property
    def identity(self) -> dict[str, Any]:
        """What a digest of this split is taken from. Version 1 had no number."""
        fields = self.model_dump(mode="json", exclude_defaults=True, exclude={"version"})
        if self.version > 1:
            fields["version"] = self.version
        return fields

    def resolved_kind(self, has_times: bool, has_test_file: bool) -> SplitKind:
        if self.kind != "auto":
            return self.kind
        if has_test_file:
            return "file"
        if self.cutoff:
            return "date"
        if has_times:
            return "last"
        return "random"


def microseconds(moment: datetime) -> int:
    """µs since 1970; a moment without a zone is UTC."""
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return round(moment.timestamp() * 1e6)


def random_keys(n: int, seed: int) -> Array:
    """Version 1's sort keys. They go by position, and so by the items' ids."""
    return np.random.default_rng(seed).integers(1 << 20, size=n, dtype=np.int32)


@dataclass(frozen=True)
class HeldOut:
    mask: Array
    words: str
    horizons: Array | None = None
    """In a split by time, each user's last moment whose rows may be trained on."""
    notes: tuple[str, ...] = ()


def hold_out(rows: Histories, split: Split, in_test_file: Array | None) -> HeldOut:
    kind = split.resolved_kind(rows.times is not None, in_test_file is not None)
    if kind == "none":
        return HeldOut(np.zeros(len(rows.items), bool), "nothing held out")
    if kind == "file":
        if in_test_file is None:
            raise WundtError("The split 'file' needs a test file (--test).")
        return HeldOut(in_test_file, "supplied test file held out")
    if kind == "random":
        return _at_random(rows, split)
    if rows.times is None:
        raise WundtError(
            f"The split '{kind}' needs timestamps, and this data has none. Use the split 'random'."
        )
    if kind == "last" and split.version == 1:
        return _last_rows(rows, split)
    if kind == "last":
        return _last_visits(rows, rows.times, split)
    if split.cutoff is None:
        raise WundtError("The split 'date' needs a cut-off date (--cutoff).")
    cutoff = microseconds(split.cutoff)
    words = f"rows after {split.cutoff:%Y-%m-%d %H:%M} held out"
    return HeldOut(rows.times > cutoff, words, horizons=np.full(len(rows), cutoff))


def _at_random(rows: Histories, split: Split) -> HeldOut:
    if split.version == 1:
        keys = random_keys(len(rows.items), split.seed)
    else:
        keys = row_keys(renumbered(rows, item_order(rows)), split.seed)
    mask = np.zeros(len(rows.items), bool)
    mask[stable_order(rows.owners, keys)] = rows.last(rows.share_of_each(split.share))
    return HeldOut(mask, f"a random {split.share:.0%} of each history held out (seed {split.seed})")


def _last_rows(rows: Histories, split: Split) -> HeldOut:
    """Version 1's `last`, in which ties in time go by item id."""
    mask = rows.last(rows.share_of_each(split.share))
    words = f"last {split.share:.0%} of each history held out"
    n_cut = np.count_nonzero(mask[1:] & ~mask[:-1] & ~opens_visit(rows)[1:])
    if not n_cut:
        return HeldOut(mask, words)
    note = (
        "This dataset keeps the held-out rows of an earlier release, in which rows with one time "
        "go by item id. `build --split last` keeps each visit on one side; imported scores must "
        "then be trained again."
    )
    words += f", which cuts through a visit for {n_cut:,} of {len(rows):,} users"
    return HeldOut(mask, words, notes=(note,))


def _last_visits(rows: Histories, times: Array, split: Split) -> HeldOut:
    wanted = rows.share_of_each(split.share)
    mask = last_visits(rows, wanted)
    taken = arrays.row_sums(rows.indptr, mask)
    n_wanted = int(np.count_nonzero(wanted))
    n_judged = int(np.count_nonzero(taken))
    if not are_enough(n_judged, n_wanted):
        at_random = _at_random(rows, split)
        why = f"only {n_judged:,} of {len(rows):,} histories can be cut between two visits"
        return replace(at_random, words=f"{at_random.words}, because {why}")

    words = f"last {split.share:.0%} of each history held out"
    if (taken != wanted).any():
        words += ", to the nearest whole visit"
    notes = []
    if n_judged < n_wanted:
        notes.append(
            f"Nothing is held out for {n_wanted - n_judged:,} of {len(rows):,} users, because "
            "their last visit (their last rows with one time) is most of their history."
        )
    horizons = np.full(len(rows), np.iinfo(np.int64).max)
    np.minimum.at(horizons, rows.owners[mask], times[mask] - 1)
    return HeldOut(mask, words, horizons, tuple(notes))

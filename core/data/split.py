"""Which interactions are held out."""

from datetime import UTC, datetime
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from ..arrays import Array
from ..errors import WundtError
from .histories import Histories
from .ordering import stable_order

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
    version: Literal[1, 2] = 2
    """1 is how datasets of stored format 1 were split. Their imported scores depend on it."""

    @property
    def identity(self) -> dict[str, Any]:
        """What a digest of this split is taken from. Version 1 had no number."""
        fields = self.model_dump(mode="json", exclude_defaults=True, exclude={"version"})
        if self.version > 1:
            fields["version"] = self.version
        return fields


def microseconds(moment: datetime) -> int:
    """µs since 1970; a moment without a zone is UTC."""
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return round(moment.timestamp() * 1e6)


def random_keys(n: int, seed: int) -> Array:
    """Random sort keys, of few bits so that they sort quickly."""
    return np.random.default_rng(seed).integers(1 << 20, size=n, dtype=np.int32)


def hold_out(rows: Histories, split: Split, in_test_file: Array | None) -> tuple[Array, str]:
    """A mask of the held-out rows, and the split in words."""
    kind = _resolved_kind(split, rows.times is not None, in_test_file is not None)
    if kind == "none":
        return np.zeros(len(rows.items), bool), "nothing held out"
    if kind == "file":
        if in_test_file is None:
            raise WundtError("The split 'file' needs a test file (--test).")
        return in_test_file, "supplied test file held out"
    if kind == "random":
        shuffled = stable_order(rows.owners, random_keys(len(rows.items), split.seed))
        mask = np.zeros(len(rows.items), bool)
        mask[shuffled] = rows.last(split.share)
        return mask, f"a random {split.share:.0%} of each history held out (seed {split.seed})"
    if rows.times is None:
        raise WundtError(
            f"The split '{kind}' needs timestamps, and this data has none. Use the split 'random'."
        )
    if kind == "last":
        return rows.last(split.share), f"last {split.share:.0%} of each history held out"
    if split.cutoff is None:
        raise WundtError("The split 'date' needs a cut-off date (--cutoff).")
    is_later = rows.times > microseconds(split.cutoff)
    return is_later, f"rows after {split.cutoff:%Y-%m-%d %H:%M} held out"


def _resolved_kind(split: Split, has_times: bool, has_test_file: bool) -> SplitKind:
    if split.kind != "auto":
        return split.kind
    if has_test_file:
        return "file"
    if split.cutoff:
        return "date"
    if has_times:
        return "last"
    return "random"

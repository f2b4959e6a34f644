"""The analyst's data in Wundt's own columns: what reading produces and the store keeps."""

from dataclasses import dataclass, field, replace

import pyarrow as pa


@dataclass(frozen=True)
class Tables:
    """Clean tables. Ids are non-empty text. Columns in brackets exist only when the data has them.

    interactions: user, item (string, or dictionary of string), [rating: float64],
        [timestamp: int64, µs since 1970, UTC], [count: float64], [text: string],
        [held_out: bool, from a supplied test file].
        In file order, with repeats. Only `text` may hold nulls.
    items: item (unique), [title], [labels: list of string], [year: int32], [text],
        [image], [audio] (absolute paths), [vector: list of float32], [available: bool].
        Any but `item` may hold nulls.
    users: user (unique), [friends: list of string]; every other column is a segment, as string.
    notes: what was dropped, merged or assumed while reading, one sentence each.
    """

    interactions: pa.Table
    items: pa.Table = field(default_factory=lambda: pa.table({"item": pa.array([], pa.string())}))
    users: pa.Table = field(default_factory=lambda: pa.table({"user": pa.array([], pa.string())}))
    notes: tuple[str, ...] = ()

    def without_notes(self) -> "Tables":
        return replace(self, notes=())

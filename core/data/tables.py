"""The analyst's data in Wundt's own columns: what reading produces and the store keeps."""

from dataclasses import dataclass, field, replace
from typing import Literal

import pyarrow as pa

EventUse = Literal["liked", "seen", "ignore"]
"""What rows of an event type are: history and liked, only history, or left out."""


@dataclass(frozen=True)
class EventType:
    name: str
    rows: int
    use: EventUse


@dataclass(frozen=True)
class Tables:
    """Clean tables. Ids are non-empty text. Columns in brackets exist only when the data has them.

    interactions: user, item (string, or dictionary of string), [rating: float64],
        [timestamp: int64, µs since 1970, UTC], [count: float64], [text: string],
        [liked: bool, from event types], [held_out: bool, from a supplied test file].
        In file order, with repeats. An unrated row has the rating NaN. Only `text` may hold nulls.
    items: item (unique), [title], [labels: list of string], [year: int32], [text],
        [image], [audio] (absolute paths), [vector: list of float32], [available: bool].
        Every other column is a group, such as a brand, as string. Any but `item` may hold nulls.
    users: user (unique), [friends: list of string]; every other column is a segment, as string.
    notes: what was dropped, merged or assumed while reading, one sentence each.
    events, usage: the event types, and which files and columns were used. These are not stored.
    """

    interactions: pa.Table
    items: pa.Table = field(default_factory=lambda: pa.table({"item": pa.array([], pa.string())}))
    users: pa.Table = field(default_factory=lambda: pa.table({"user": pa.array([], pa.string())}))
    notes: tuple[str, ...] = ()
    events: tuple[EventType, ...] = ()
    usage: tuple[str, ...] = ()

    def without_notes(self) -> "Tables":
        return replace(self, notes=())

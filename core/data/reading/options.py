"""What to read, every choice about how, and the limits."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from ..tables import EventUse

Kind = Literal["interactions", "items", "users", "test", "scores", "vectors"]
Role = Literal[
    "user", "item", "rating", "count", "event", "outcome", "timestamp", "review", "title", "labels",
    "year", "text", "image", "audio", "vector", "available", "group", "segment", "friends",
    "score", "rank", "ignore",
]  # fmt: skip

MAX_UNPACKED_BYTES = 64 << 30
MAX_EXPANSION = 200
MAX_WHOLE_BYTES = 1 << 30
MAX_MEMORY_BYTES = 8 << 30
MAX_ROW_BYTES = 16 << 20
MAX_ROWS = 200_000_000
MAX_COLUMNS = 5_000
MAX_WORKBOOK_CELLS = 30_000_000
MAX_FILES = 10_000
MAX_LABELS_PER_ITEM = 2_000
MAX_NESTING = 32


class Sources(BaseModel, frozen=True, extra="forbid"):
    """Leave `media` out for uploads: without it, no path named in a table is ever followed."""

    interactions: Path = Field(
        description="A table of interactions, or a zip or folder that holds a dataset."
    )
    items: Path | None = Field(None, description="A table of items: titles, labels and features.")
    users: Path | None = Field(None, description="A table of users: segments and friends.")
    test: Path | None = Field(None, description="Interactions to hold out.")
    item_labels: Path | None = Field(
        None, description="A table with a row for each label that an item was given."
    )
    label_names: Path | None = Field(
        None, description="A table of ids and names, where those labels are ids."
    )
    media: Path | None = Field(
        None, description="The folder that holds the items' images and audio."
    )


class TableOptions(BaseModel, frozen=True, extra="forbid"):
    """Choices about one file. Whatever is left out is worked out from the file."""

    roles: dict[str, Role] = Field(
        {}, description="Roles by column name or number (from 1), overriding the guesses."
    )
    separator: str | None = Field(None, min_length=1, description="What stands between fields.")
    header_row: int | None = Field(
        None, ge=0, description="The row that holds the column names; 0 if none does."
    )
    file: str | None = Field(
        None, description="The file in a zip or folder. Several, as in a|b or a*, are joined."
    )
    sheet: str | None = Field(None, description="The sheet of a workbook. Several are joined.")
    layout: Literal["rows", "lists", "matrix"] | None = Field(
        None, description="One item to a row, a user's items side by side, or users by items."
    )
    encoding: str | None = Field(None, description="The text encoding, such as cp1252.")


class ReadOptions(BaseModel, frozen=True, extra="forbid"):
    """Choices about all files.

    `interactions` also applies to scores, and to a test file unless `test` differs.
    `items` also applies to a table of vectors.
    """

    interactions: TableOptions = TableOptions()
    items: TableOptions = TableOptions()
    users: TableOptions = TableOptions()
    test: TableOptions = TableOptions()
    events: dict[str, EventUse] = Field({}, description="What each event type counts as.")
    unrated: list[str] | None = Field(
        None, description="A rating that stands for 'not rated'; empty if none does."
    )
    placeholder: list[str] | None = Field(
        None, description="An id that stands for no one user or item; empty if none does."
    )
    day_first: bool | None = Field(None, description="Whether 01/02/2024 is the first of February.")
    time_unit: Literal["s", "ms", "us", "ns", "min", "h", "day"] | None = Field(
        None, description="The unit of numeric timestamps."
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    label_separator: str | None = Field(
        None, description="What stands between labels in a cell; empty for nothing."
    )

    @staticmethod
    def field_of(kind: Kind) -> str:
        """The field that has the choices about a table of this kind."""
        return {"scores": "interactions", "vectors": "items"}.get(kind, kind)

    def of(self, kind: Kind) -> TableOptions:
        return getattr(self, self.field_of(kind))

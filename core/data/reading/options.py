"""What to read, every choice about how, and the limits."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from ...errors import WundtError

Kind = Literal["interactions", "items", "users", "scores", "vectors"]
Role = Literal[
    "user", "item", "rating", "count", "timestamp", "review", "title", "labels", "year", "text",
    "image", "audio", "vector", "available", "segment", "friends", "score", "rank", "ignore",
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


class AmbiguousDates(WundtError):
    """Day and month cannot be told apart. Ask, and read again with `day_first`."""

    def __init__(self, finding: str) -> None:
        super().__init__(finding)
        self.finding = finding
        """The message without the flags, for a page that asks in its own way."""

    def __str__(self) -> str:
        return f"{self.finding} Say which (--day-first or --month-first)."


class Sources(BaseModel, frozen=True, extra="forbid"):
    """Leave `media` out for uploads: without it, no path named in a table is ever followed."""

    interactions: Path = Field(
        description="A table of interactions, or a zip or folder that holds a dataset."
    )
    items: Path | None = Field(None, description="A table of items: titles, labels and features.")
    users: Path | None = Field(None, description="A table of users: segments and friends.")
    test: Path | None = Field(None, description="Interactions to hold out.")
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
    sheet: str | None = Field(None, description="The sheet of a workbook.")
    encoding: str | None = Field(None, description="The text encoding, such as cp1252.")


class ReadOptions(BaseModel, frozen=True, extra="forbid"):
    """Choices about all files.

    `interactions` also applies to a test file and to scores, and `items` to a table of vectors.
    """

    interactions: TableOptions = TableOptions()
    items: TableOptions = TableOptions()
    users: TableOptions = TableOptions()
    day_first: bool | None = Field(None, description="Whether 01/02/2024 is the first of February.")
    time_unit: Literal["s", "ms", "us", "ns"] | None = Field(
        None, description="The unit of numeric timestamps."
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    label_separator: str | None = Field(
        None, description="What stands between labels in a cell; empty for nothing."
    )

    def of(self, kind: Kind) -> TableOptions:
        if kind == "users":
            return self.users
        if kind in ("items", "vectors"):
            return self.items
        return self.interactions

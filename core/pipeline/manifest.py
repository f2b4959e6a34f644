"""A dataset's table of contents: what the analyst gave, and what is to be built from it."""

import hashlib
from datetime import datetime
from typing import Any, Literal

import orjson
from pydantic import BaseModel, Field

from ..data.split import Split
from ..scores.table import POOL

FORMAT = 1
FIRST_BACKBONES = ("ease", "popular", "svd")
FIRST_EMBEDDERS = ("hine",)


class Plan(BaseModel, frozen=True):
    """`options` holds hyperparameters by model, and `tuning` the minutes of search by backbone."""

    split: Split = Split()
    pool: int = Field(POOL, ge=1, le=10_000)
    backbones: tuple[str, ...] = FIRST_BACKBONES
    embedders: tuple[str, ...] = FIRST_EMBEDDERS
    map: bool = True
    seeds: int = Field(1, ge=1, le=20)
    options: dict[str, dict[str, Any]] = {}
    tuning: dict[str, float] = {}


class OwnScores(BaseModel, frozen=True):
    """Imported scores. `training` identifies the training rows that `trained_on="train"` refers to."""

    file: str
    trained_on: Literal["train", "until", "unknown"] = "unknown"
    until: datetime | None = None
    training: str = ""


class Manifest(BaseModel, frozen=True):
    """`tables`, `OwnScores.file` and the values of `vectors` name files in `given/` by a digest of their content.

    `sources` are the names of the files that were read, and `origin` is a digest of where they were.
    """

    format: int = FORMAT
    tables: dict[str, str]
    sources: tuple[str, ...] = ()
    origin: str = ""
    notes: tuple[str, ...] = ()
    plan: Plan = Plan()
    scores: dict[str, OwnScores] = {}
    vectors: dict[str, str] = {}

    def planning(self, **changes: Any) -> "Manifest":
        """A copy with these fields of the plan changed."""
        return self.model_copy(update={"plan": self.plan.model_copy(update=changes)})

    @property
    def training(self) -> str:
        """Changes whenever the training rows may."""
        return digest(
            self.tables["interactions"],
            self.plan.split.model_dump(mode="json", exclude_defaults=True),
        )


def digest(*parts: Any) -> str:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]

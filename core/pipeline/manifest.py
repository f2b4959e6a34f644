"""A dataset's table of contents: what the analyst gave, and what is to be built from it."""

import hashlib
import math
from datetime import datetime
from typing import Any, Literal

import orjson
from pydantic import BaseModel, Field

from ..data.label_plan import LabelPlan
from ..data.split import Split
from ..errors import WundtError
from ..scores.table import POOL

FORMAT = 2
FIRST_BACKBONES = ("ease", "popular", "svd")
FIRST_EMBEDDERS = ("hine",)

TrainedOn = Literal["train", "until", "content", "unknown"]
"""What an import learned from: Wundt's training rows, all rows up to a moment, or no row at all."""


class Plan(BaseModel, frozen=True):
    """What is to be built."""

    split: Split = Split()
    labels: LabelPlan = LabelPlan()
    pool: int = Field(POOL, ge=1, le=10_000)
    backbones: tuple[str, ...] = FIRST_BACKBONES
    embedders: tuple[str, ...] = FIRST_EMBEDDERS
    map: bool = True
    seeds: int = Field(1, ge=1, le=20)
    options: dict[str, dict[str, Any]] = {}
    """The hyperparameters that the analyst fixed, by model."""
    tuning: dict[str, float] = {}
    """The minutes to search for the others, by backbone."""


class OwnModel(BaseModel, frozen=True):
    """Imported scores or vectors."""

    file: str
    trained_on: TrainedOn = "unknown"
    until: datetime | None = None
    training: str = ""
    """With `trained_on="train"`, `Manifest.training` at the time of the import."""


class Previous(BaseModel, frozen=True):
    """What the last replacement of a dataset's data took away. The fields are `Manifest`'s."""

    tables: dict[str, str]
    sources: tuple[str, ...]
    origin: str
    places: tuple[str, ...]
    notes: tuple[str, ...]
    split: Split
    before_cutoff: Split | None = None


class Manifest(BaseModel, frozen=True):
    """`tables` and `OwnModel.file` name files in `given/` by a digest of content."""

    format: int = FORMAT
    tables: dict[str, str]
    sources: tuple[str, ...] = ()
    """The names of the files that were read."""
    origin: str = ""
    """A digest of where those files were, or the sample's name."""
    places: tuple[str, ...] = ()
    """A digest of the path of each file that was read, where that is known."""
    previous: Previous | None = None
    notes: tuple[str, ...] = ()
    plan: Plan = Plan()
    before_cutoff: Split | None = None
    """While the plan has a cut-off, the split that it took the place of, if any."""
    scores: dict[str, OwnModel] = {}
    vectors: dict[str, OwnModel] = {}

    def planning(self, **changes: Any) -> "Manifest":
        """A copy with these fields of the plan changed."""
        return self.model_copy(update={"plan": self.plan.model_copy(update=changes)})

    @property
    def own_files(self) -> set[str]:
        """Those of the imported scores and vectors."""
        return {own.file for own in (*self.scores.values(), *self.vectors.values())}

    def as_previous(self) -> Previous:
        return Previous(**dict(self), split=self.plan.split)

    @property
    def training(self) -> str:
        """Changes whenever the training rows may."""
        return digest(self.tables["interactions"], self.plan.split.identity)

    @property
    def trained_on_these_rows(self) -> list[str]:
        """The imports that another split would leave unjudged."""
        imports = [*self.scores.items(), *self.vectors.items()]
        return [name for name, own in imports if own.training == self.training]

    def can_judge(self, own: OwnModel) -> bool:
        """Whether it is known which held-out rows this import has not seen."""
        return own.trained_on in ("content", "until") or own.training == self.training


def migrated(fields: dict[str, Any]) -> Manifest:
    """A stored manifest of this format or an earlier one. Any field that it lacks is defaulted."""
    if fields.get("format") == 1:  # It did not ask what vectors were trained on.
        vectors = {name: {"file": file} for name, file in fields.get("vectors", {}).items()}
        fields = fields | {"vectors": vectors}
    manifest = Manifest.model_validate(fields)
    if manifest.format == 1:
        manifest = manifest.planning(split=manifest.plan.split.model_copy(update={"version": 1}))
        manifest = manifest.planning(labels=LabelPlan(clean=False))
    return manifest.model_copy(update={"format": FORMAT})


def check_storable(value: Any, name: str = "") -> None:
    """Refuse a number, anywhere in `value`, that JSON would not give back."""
    if isinstance(value, dict):
        for key, inner in value.items():
            check_storable(inner, f"{name}.{key}".lstrip("."))
    elif isinstance(value, float) and not math.isfinite(value):
        raise WundtError(f"{value} will not do for {name}: it must be a finite number.")
    elif isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise WundtError(f"{value} will not do for {name}: it is too large.")


def digest(*parts: Any) -> str:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]

"""A paper's set-up, and running it on a dataset."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...backbones import BACKBONES
from ...data.split import Split
from ...engine import Engine
from ...errors import Unavailable, WundtError
from ...evaluation.protocols import Protocol
from ...pipeline.stages import CURIOSITY, StageId
from ...settings import Settings
from ..conditions import conditions
from .exhibits import Cell, Results, by_exhibit

POOL = 100


@dataclass(frozen=True)
class Paper:
    title: str
    summary: str
    split: Split
    protocol: Protocol
    backbones: tuple[str, ...]
    published: Mapping[str, Any]
    """Its rule, selectors and dials, so that no default of Wundt's comes into it."""
    cells: Callable[[Engine, Settings, Sequence[str]], Iterable[Cell]]
    """Makes every exhibit from the backbones that are built."""
    cut: str = ""
    """The list lengths in words, if there are several."""
    needs_curve: bool = False
    needs_embedder: bool = False
    needs_ratings: bool = False


class Experiment:
    """A paper's set-up on this dataset. Its stages live beside the dataset's own.

    Each backbone's options are searched for `search_minutes`, on the training rows of this split.
    """

    def __init__(
        self,
        engine: Engine,
        paper: Paper,
        embedder: str,
        backbones: Sequence[str] = (),
        search_minutes: float = 0,
    ) -> None:
        if not 0 <= search_minutes < math.inf:
            raise WundtError("The minutes to search must be a finite number, from 0 up.")
        if paper.needs_embedder and not embedder:
            raise Unavailable(
                f"The experiments of {paper.title} need an embedder: build --embedders hine"
            )
        if paper.needs_curve:
            engine.curiosity.require()
        self.paper = paper
        self.embedder = embedder if paper.needs_embedder else ""
        self.backbones = tuple(name for name in backbones or paper.backbones if name in BACKBONES)
        self.search_minutes = search_minutes
        # The dataset's own searches have seen rows that this split holds out, so none is reused.
        tuning = dict.fromkeys(self.backbones, search_minutes)
        only_labels = engine.manifest.plan.split.only_labels
        split = paper.split.model_copy(update={"only_labels": only_labels})
        self.engine = engine.replanned(
            split=split, backbones=self.backbones, pool=POOL, seeds=1, tuning=tuning
        )

    def stages(self) -> list[StageId]:
        needed = (stage for backbone in self.backbones for stage in self._stages_of(backbone))
        return list(dict.fromkeys(needed))

    def built_backbones(self) -> list[str]:
        return [name for name in self.backbones if self.engine.is_built(*self._stages_of(name))]

    def missing(self) -> dict[str, str]:
        """By backbone, why it was declined or has failed."""
        reasons = {}
        for backbone in self.backbones:
            for status in map(self.engine.status, self._stages_of(backbone)):
                if status.stopped:
                    reasons[backbone] = status.note
        return reasons

    def results(self) -> Results:
        paper = self.paper
        backbones = self.built_backbones()
        missing = self.missing()
        if not backbones:
            reasons = " ".join(dict.fromkeys(missing.values()))
            raise WundtError(reasons or "No backbone has been trained yet.")

        given = {**paper.published, "backbone": backbones[0], "embedder": self.embedder}
        departure = ""
        if given.get("familiarity", "today") not in self.engine.options("familiarity"):
            given["familiarity"] = "today"
            departure = " This data has no timestamps, so familiarity is 'today'."
        settings = self.engine.settings(given)
        if not self.engine.panel.truth(settings, paper.protocol).n_liked.any():
            raise Unavailable("After the paper's filters, no user has a liked held-out item.")
        measured_on = conditions(self.engine, settings, paper.protocol, paper.cut)
        exhibits = by_exhibit(paper.cells(self.engine, settings, backbones))
        words = f"{paper.summary} {self._search_words()} {measured_on}{departure}"
        return Results(exhibits, words, missing)

    def _search_words(self) -> str:
        if not self.search_minutes:
            return "The backbones are not tuned."
        return f"Each backbone is tuned by Bayesian search for {self.search_minutes:.3g} min."

    def _stages_of(self, backbone: str) -> list[StageId]:
        stages = [CURIOSITY, StageId("scores", backbone)]
        if self.embedder:
            stages.append(StageId("embedder", self.embedder))
        return stages

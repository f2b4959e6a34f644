"""What the pages, the commands and the report ask questions of."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .arrays import Array
from .build.built import Built
from .build.manifest import FIRST_EMBEDDERS
from .build.stages import Run, runs
from .closures import CLOSURES
from .cohort import Cohort
from .curiosity.curve import MIN_ITEMS
from .curiosity.model import Curiosity
from .data.dataset import Dataset
from .data.histories import Histories
from .errors import WundtError
from .ranking import RULES
from .settings import DIALS, PUBLIC, STOPS, Settings, validated


class Engine:
    """One dataset as its manifest stood when opened. Asking for a stage that has not landed raises `NotBuilt`."""

    def __init__(self, built: Built, serving: bool = False) -> None:
        self.built = built
        self.serving = serving
        self.user = lru_cache(32)(self._user)
        self._examples = lru_cache(8)(self._find_examples)

    @property
    def name(self) -> str:
        return self.built.store.name

    @property
    def dataset(self) -> Dataset:
        return self.built.dataset

    @property
    def curiosity(self) -> Curiosity:
        return self.built.curiosity

    @cached_property
    def panel(self) -> Cohort:
        """The users behind every population figure."""
        return Cohort(self.built, self.built.panel)

    @property
    def panel_words(self) -> str:
        everyone, panel = len(self.dataset.users), len(self.built.panel)
        return (
            f"all {everyone:,} users"
            if panel == everyone
            else f"a random {panel:,} of {everyone:,} users"
        )

    def imagine(self, histories: Histories) -> Cohort:
        """People who are not in the data, or whose history is edited. Nothing is stored."""
        return Cohort(self.built, np.full(len(histories), -1), histories, self.serving)

    def backbones(self, variants: bool = False) -> list[str]:
        """The backbones whose scores have landed; with `variants`, also their other seeds and dial values."""
        planned = (run for run in runs(self.built.manifest) if variants or not run.options)
        return [run.name for run in planned if self.built.has(f"scores:{run.name}")]

    def embedders(self) -> list[str]:
        return [name for name in self.choices("embedder") if self.built.has(f"embedder:{name}")]

    def choices(self, dial: str) -> Sequence[str]:
        """What a dial that names something may be set to here, built yet or not."""
        manifest = self.built.manifest
        return {
            "backbone": [run.name for run in runs(manifest)],
            "embedder": [*manifest.plan.embedders, *manifest.vectors],
            "closure": list(CLOSURES),
            "rule": list(RULES),
            "familiarity": ["today"] if self.dataset.train.times is None else ["today", "then"],
        }[dial]

    def stops(self, dial: str, settings: Settings) -> list[float]:
        """Where a slider rests, the present value included."""
        return sorted(
            {
                *(self.curiosity.decay_stops if dial == "decay" else STOPS[dial]),
                getattr(settings, dial),
            }
        )

    def settings(self, chosen: Mapping[str, Any] | None = None) -> Settings:
        """Settings from dials by public or field name. The rest take this dataset's, and the rule's, defaults."""
        values = {
            DIALS.get(name, name): value
            for name, value in (chosen or {}).items()
            if value is not None
        }
        for dial in ("backbone", "embedder", "closure", "rule", "familiarity"):
            if dial in values and values[dial] not in (choices := self.choices(dial)):
                if (dial, values[dial]) == ("familiarity", "then"):
                    raise WundtError(
                        "The familiarity 'then' needs timestamps, and this data has none."
                    )
                if (dial, values[dial]) != ("embedder", ""):
                    offered = ", ".join(name for name in choices if not Run(name).options) or "none"
                    raise WundtError(
                        f"'{self.name}' has no {dial} called {values[dial]!r}. It has: {offered}."
                    )
        defaults = {
            "backbone": self._default("scores", ("ease", "apr", "svd"), self.choices("backbone")),
            "embedder": self._default("embedder", FIRST_EMBEDDERS, self.choices("embedder")),
            "decay": self.curiosity.default_decay,
            **RULES[values.get("rule", "blend")].defaults,
        }
        return validated(
            Settings, {PUBLIC.get(name, name): value for name, value in (defaults | values).items()}
        )

    def so_far(self, settings: Settings) -> Settings:
        """The same settings, but without an embedder until its distances have landed."""
        landed = self.built.has(f"distances:{settings.backbone}:{settings.embedder}")
        return settings if landed else settings.but(embedder="")

    def examples(self, settings: Settings) -> dict[str, int]:
        """The most curious, a typical and the most conservative user, among those with the fullest evidence."""
        return self._examples(Settings(familiarity=settings.familiarity, decay=settings.decay))

    def _find_examples(self, settings: Settings) -> dict[str, int]:
        curves, lengths = self.panel.appetite(settings).curves, self.panel.histories.lengths
        liked = (
            np.bincount(
                self.panel.held_out.owners, self.dataset.liked(self.panel.held_out), len(lengths)
            )
            > 0
        )
        solid = np.ones(len(lengths), bool)
        for wish in (lengths > 0, curves.own >= MIN_ITEMS, curves.inflected, liked):
            solid = solid & wish if (solid & wish).sum() >= 3 else solid
        people = np.flatnonzero(solid)
        traits: Array = np.nan_to_num(
            [curves.middle[people], curves.width[people], np.log1p(lengths[people])]
        )
        oddness = (
            np.abs(traits - np.median(traits, axis=1, keepdims=True)).T / (traits.std(1) + 1e-12)
        ).sum(1)
        found = {
            "curious": traits[0].argmax(),
            "typical": oddness.argmin(),
            "conservative": traits[0].argmin(),
        }
        return {kind: int(self.built.panel[people[place]]) for kind, place in found.items()}

    def _user(self, user: int) -> Cohort:
        return Cohort(self.built, np.array([user]), serving=self.serving)

    def _default(self, kind: str, preferred: Sequence[str], choices: Sequence[str]) -> str:
        """The first preferred choice that is built or still can be, else any such choice. Pages do not wait for a
        preferred backbone while another is ready.
        """
        ranked = [*(name for name in preferred if name in choices), *choices]
        if self.serving and kind == "scores":
            ranked.sort(key=lambda name: not self.built.has(f"scores:{name}"))
        possible = (
            name
            for name in ranked
            if self.built.status(f"{kind}:{name}").state not in ("declined", "failed")
        )
        return next(possible, ranked[0] if ranked and kind == "scores" else "")

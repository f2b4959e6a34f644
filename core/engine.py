"""The one door to a dataset. Pages, figures, evidence, commands and the API ask here."""

import gc
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast
from weakref import WeakSet

import numpy as np

from .arrays import Array
from .caching import forget, memoized
from .closures import CLOSURES
from .cohort import CandidateSource, Cohort, panel_of, shared_weights
from .curiosity.familiarity import FamiliarityMode
from .curiosity.model import Curiosity
from .curiosity.population import familiarity_modes
from .data.dataset import Dataset
from .data.histories import Histories
from .errors import WundtError
from .examples import example_users
from .forecasts import teaching_people
from .pipeline import background, item_limits, runner, score_tables
from .pipeline.built import Built
from .pipeline.built import Status as Status
from .pipeline.manifest import Manifest
from .pipeline.plans import open_store
from .pipeline.processes import end_helper_process, in_helper_process
from .pipeline.recipes import planned_options
from .pipeline.runner import Watcher as Watcher
from .pipeline.stages import CURIOSITY, StageId
from .pipeline.store import Store
from .ranking.business import BUSINESS_RULES, BusinessRules
from .ranking.catalogue import Catalogue
from .ranking.dials import DECAY, LIST_LENGTH, Dial
from .ranking.limits import Limits
from .ranking.partition import Partition
from .ranking.rules import DEFAULT_RULE, RULES, all_dials
from .settings import SELECTORS, Choices, Settings, dials_of, read_dials

PREFERRED_BACKBONES = ("ease", "ials", "apr", "svd")


@dataclass(frozen=True)
class TrainingRecord:
    """What a model's stage says of itself. `curve` is (epoch, `measure`) on validation rows."""

    seconds: float = 0
    curve: Sequence[Sequence[float]] = ()
    measure: str = ""
    notes: Sequence[str] = ()


class Engine:
    """One dataset, as its manifest stood when it was opened.

    Asking for the result of a stage that is not built raises `NotBuilt`; `is_built` says so first.
    A `serving` engine keeps torch out of its process, and waits for no preferred backbone.
    A `read_only` one starts no worker, and stores nothing that it computes.
    """

    def __init__(
        self,
        store: Store,
        manifest: Manifest | None = None,
        serving: bool = False,
        read_only: bool = False,
        teacher: Built | None = None,
    ) -> None:
        self._adopt(Built(store, manifest or store.manifest(), read_only, teacher), serving)

    def _adopt(self, built: Built, serving: bool) -> None:
        self._built = built
        self.serving = serving
        self.store = built.store
        self.name = built.store.name
        self.manifest = built.manifest
        self.stages = built.stages
        self.runs = built.runs
        self.embedders = built.embedders
        _open_engines.add(self)

    def __getstate__(self) -> Built:
        """Another process gets the address of the files, and nothing that was computed."""
        return self._built

    def __setstate__(self, built: Built) -> None:
        self._adopt(built, serving=False)

    @classmethod
    def open(cls, name: str, watch: Watcher | None = None) -> "Engine":
        """For a program that can wait: the named dataset, split and with its curves fitted."""
        engine = cls(open_store(name))
        engine.ensure_built([CURIOSITY], watch)
        return engine

    # The data.

    @property
    def dataset(self) -> Dataset:
        return self._built.dataset

    @property
    def catalogue(self) -> Catalogue:
        return self._built.catalogue

    @property
    def curiosity(self) -> Curiosity:
        return self.catalogue.curiosity

    @property
    def default_decay(self) -> float:
        return self._built.population.default_decay

    def vectors(self, embedder: str) -> Array:
        """(items, dimensions), of unit length."""
        return self._built.vectors(embedder)

    @property
    def regions(self) -> Partition:
        """Always from the default embedder, so that no dial moves the yardstick."""
        return self._built.regions(self._built.default_embedder())

    def coordinates(self, embedder: str) -> Array:
        """(items, 2) on the map."""
        return self._built.load(StageId("map", embedder)).arrays["coordinates"]

    def fold_in(self, histories: Histories, run: str) -> Array:
        """(people, trained items): scores for any histories, by fold-in or by the stand-in."""
        model = self.runs[run].model
        if self.serving and model.folds_in and model.scores_with_torch:
            return in_helper_process(score_tables.fold_in, histories, self._built, run)
        return score_tables.fold_in(histories, self._built, run)

    # People.

    @property
    def panel(self) -> Cohort:
        """The users behind every population figure."""
        return panel_of(self._built)

    @property
    def panel_words(self) -> str:
        everyone = len(self.dataset.users)
        if len(self.panel.users) == everyone:
            return f"all {everyone:,} users"
        return f"a random {len(self.panel.users):,} of {everyone:,} users"

    def listed_words(self, settings: Settings) -> str:
        """`panel_words`, less the users to whom this backbone offers nothing."""
        if not self.is_built(StageId("scores", settings.backbone)):
            return self.panel_words
        has_list = self.panel.has_list(settings.backbone)
        if has_list.all():
            return self.panel_words
        return f"the {has_list.sum():,} with a list among {self.panel_words}"

    def cohort(self, users: Array) -> Cohort:
        return Cohort(self._built, users, serving=self.serving)

    @memoized(32)
    def user(self, user_index: int) -> Cohort:
        return self.cohort(np.array([user_index]))

    def imagine(self, histories: Histories, edits_of: int | None = None) -> Cohort:
        """People who are not in the data, or edits of one user's history. Nothing is stored."""
        users = np.full(len(histories), -1 if edits_of is None else edits_of)
        return Cohort(self._built, users, histories, self.serving)

    def examples(self, settings: Settings) -> dict[str, int]:
        """The indices of the most `curious`, a `typical` and the most `conservative` user."""
        scored = self.is_built(StageId("scores", settings.backbone))
        run = settings.backbone if scored else None
        return example_users(self.panel, settings.familiarity, settings.decay, run)

    # The forecast.

    def forecast_weights(self, settings: Settings) -> Array:
        """(inputs,): the one forecast behind every list for use, learned from the whole panel."""
        return shared_weights(self._built, CandidateSource.of(settings))

    def forecast_words(self, settings: Settings) -> str | None:
        """Which forecast this setting has, in a sentence. None if its rule uses none."""
        if not RULES[settings.rule].uses_forecast:
            return None
        built = self._built.teacher or self._built
        panel = panel_of(built)
        teaching = teaching_people(panel.candidates(settings), panel.truth(settings))
        if n_teaching := np.count_nonzero(teaching):
            users = "1 user" if n_teaching == 1 else f"{n_teaching:,} users"
            return f"The forecast is learned from the held-out likes of {users}."
        if not len(built.dataset.test.items):
            cause = "no row is held out to learn from"
        elif panel.unseen_rows(settings.backbone) is None:
            cause = f"{settings.backbone} may have seen the held-out rows"
        elif vectors := built.suspect_vectors(settings.embedder):
            cause = f"the vectors “{vectors}” may have seen the held-out rows"
        else:
            cause = "no re-ranked user's pool holds a liked held-out item"
        return f"There is no forecast, because {cause}. The backbone's order stands in for it."

    def suspect_vectors(self, settings: Settings) -> str | None:
        """The name of imported vectors behind this setting that may have seen held-out rows."""
        return self._built.suspect_vectors(settings.embedder)

    # Settings.

    def options(self, selector: str) -> Sequence[str]:
        """What one of `SELECTORS` may be set to here, built yet or not."""
        if selector == "familiarity":
            return familiarity_modes(self.dataset)
        registries: dict[str, Mapping[str, Any]] = {
            "backbone": self.runs,
            "embedder": self.embedders,
            "closure": CLOSURES,
            "rule": RULES,
        }
        return list(registries[selector])

    def stops(self, dial: Dial, settings: Settings) -> list[float]:
        """Where a slider rests, its present value included."""
        stops = self._built.population.decay_stops if dial == DECAY else dial.stops
        return sorted({*stops, settings.dials[dial.name]})

    def choices(self, given: Mapping[str, Any] | None = None) -> Choices:
        """From selectors, dials and business rules by name or flag. The rest take defaults."""
        values = {key: value for key, value in (given or {}).items() if value is not None}
        selected = {name: values.pop(name) for name in SELECTORS if name in values}
        for selector, value in selected.items():
            self._check_option(selector, value)
        if "backbone" not in selected:
            selected["backbone"] = self._default_backbone()
        if "embedder" not in selected:
            selected["embedder"] = self._built.default_embedder()
        stated = {name: values.pop(name) for name in BUSINESS_RULES if name in values}
        if business := BusinessRules().but(stated):
            item_limits.check_names(self.dataset, business)
        rule = selected.get("rule", DEFAULT_RULE)
        turned = read_dials(rule, values)
        settings = Settings(
            backbone=selected["backbone"],
            embedder=selected["embedder"],
            closure=selected.get("closure", "hull"),
            rule=rule,
            familiarity=cast(FamiliarityMode, selected.get("familiarity", "today")),
            dials=dials_of(rule, {DECAY.name: self.default_decay, **turned}),
            business=business,
        )
        return Choices(settings, turned)

    def settings(self, given: Mapping[str, Any] | None = None) -> Settings:
        """The setting in force under `choices(given)`."""
        return self.choices(given).settings

    def cap_columns(self) -> list[str]:
        return item_limits.cap_columns(self.dataset)

    def blockable_labels(self) -> list[str]:
        return item_limits.blockable_labels(self.dataset)

    def limits(self, settings: Settings) -> Limits | None:
        """The setting's business rules as tables of this dataset's items; None if it has none."""
        return item_limits.limits_of(self.dataset, settings.business)

    def as_built(self, settings: Settings) -> Settings:
        """The same settings, but without their embedder until it is built."""
        if self.is_built(*self._embedder_stages(settings)):
            return settings
        return settings.but(embedder="")

    def idle(self, dial: Dial, settings: Settings) -> str | None:
        """Why this dial cannot change the lists of this setting, or None when it can."""
        # What a signal lacks is the same for everyone, and the panel's users are scored already.
        someone = self.user(int(self.panel.users[0]))
        return RULES[settings.rule].idle(dial, someone.candidates(settings))

    def ignored_dials(self, choices: Choices) -> list[str]:
        """A sentence for each dial that was turned, but cannot change these lists."""
        sentences = []
        for name, value in choices.turned.items():
            dial = all_dials()[name]
            if dial == LIST_LENGTH:
                continue
            if idle := self.idle(dial, choices.settings):
                sentences.append(f"{dial.flag} {value:g} changes no list. {idle}")
        return sentences

    def failed_defaults(self, settings: Settings, given: Collection[str]) -> list[str]:
        """A sentence for each model whose failure a serving engine works around.

        `given` names the selectors that the analyst has set.
        """
        failures = []
        scored = StageId("scores", self._possible_backbones()[0])
        if "backbone" not in given and scored.subject != settings.backbone:
            failures.append((scored, f"{self.runs[settings.backbone].title} is shown instead."))
        for stage in self._embedder_stages(settings):
            failures.append((stage, "Lists are made without an embedder."))
        return [
            f"{self.status(stage).note} {consequence}"
            for stage, consequence in failures
            if self.status(stage).state == "failed"
        ]

    def _check_option(self, selector: str, value: Any) -> None:
        options = self.options(selector)
        if value in options or (selector, value) == ("embedder", ""):
            return
        if (selector, value) == ("familiarity", "then"):
            raise WundtError("The familiarity 'then' needs timestamps, and this data has none.")
        if selector == "backbone":
            options = [name for name, run in self.runs.items() if not run.options]
        offered = ", ".join(options) or "none"
        raise WundtError(f"'{self.name}' has no {selector} called {value!r}. It has: {offered}.")

    def _default_backbone(self) -> str:
        ranked = self._possible_backbones()
        if self.serving and self.runs:
            statuses = {name: self.status(StageId("scores", name)) for name in ranked}
            ranked.sort(key=lambda name: (statuses[name].state != "done", statuses[name].stopped))
        return ranked[0]

    def _possible_backbones(self) -> list[str]:
        """In order of preference. One that has failed keeps its place, and is tried again."""
        ranked = _preferred_first(PREFERRED_BACKBONES, self.runs)
        possible = [name for name in ranked if not self._built.declined(StageId("scores", name))]
        # If none is possible, choosing one anyway lets its stage say why.
        return possible or ranked or [""]

    # The build.

    def status(self, stage: StageId) -> Status:
        return self._built.status(stage)

    def is_built(self, *stages: StageId) -> bool:
        return all(map(self._built.has, stages))

    def require(self, *stages: StageId) -> None:
        """Raise `NotBuilt`, or the reason why one of these was declined or has failed."""
        for stage in stages:
            self._built.load(stage)

    def stages_for(self, settings: Settings) -> list[StageId]:
        """What must be built before lists can be made with these settings."""
        return [CURIOSITY, StageId("scores", settings.backbone), *self._embedder_stages(settings)]

    def _embedder_stages(self, settings: Settings) -> list[StageId]:
        names = self._built.embedders_behind(settings.embedder)
        return [StageId("embedder", name) for name in names]

    def built_backbones(self, variants: bool = False) -> list[str]:
        """The runs that have scores; with `variants`, also other seeds and trade-offs."""
        wanted = (name for name, run in self.runs.items() if variants or not run.options)
        return [name for name in wanted if self.is_built(StageId("scores", name))]

    def built_embedders(self) -> list[str]:
        return [name for name in self.embedders if self.is_built(StageId("embedder", name))]

    def training_record(self, stage: StageId) -> TrainingRecord:
        """Of a built `backbone` or `embedder` stage."""
        return TrainingRecord(**self._built.meta(stage))

    def ensure_built(
        self, stages: Iterable[StageId], watch: Watcher | None = None, scheduler: str | None = None
    ) -> None:
        """Build these stages here and now, which may take minutes. `status` says how each went."""
        runner.run_all(self._built, stages, watch, scheduler)

    def built_choices(
        self, given: Mapping[str, Any], watch: Watcher | None = None, scheduler: str | None = None
    ) -> Choices:
        """`choices`, after building the planned stages that they need.

        A stage that failed before is tried again, and if it fails now, so does this.
        """
        before = None
        # A default model may turn out to decline the data, and then the next one is the default.
        while (choices := self.choices(given)) != before:
            before = choices
            trained = StageId("backbone", choices.settings.backbone)
            self.ensure_built([trained, *self.stages_for(choices.settings)], watch, scheduler)
        self.require(*self.stages_for(choices.settings))
        return choices

    def ensure_scored(self, watch: Watcher | None = None) -> None:
        """Build the scores of every trained or imported backbone. No other one is trained."""
        stages = [
            StageId("scores", name)
            for name, run in self.runs.items()
            if run.imported or self.is_built(StageId("backbone", name))
        ]
        self.ensure_built(stages, watch)

    def keep_building(self, stages: Sequence[StageId] | None = None) -> str | None:
        """Have a background worker on these stages, or on the stored plan. Says why none can be."""
        return background.keep_building(self._built, stages)

    def resume_building(self) -> None:
        """Lift a cancellation, and give failed stages another try."""
        background.resume(self._built)

    # The same data under another plan. The stored plan stays as it is.

    def replanned(self, **changes: Any) -> "Engine":
        """With these fields of the plan changed. Imported scores belong to the stored split."""
        manifest = self.manifest.planning(**changes).model_copy(update={"scores": {}})
        return Engine(self.store, manifest, self.serving, self._built.read_only)

    def for_use(self, settings: Settings) -> "Engine":
        """The engine whose lists are fit to hand out: it trains on all rows, and holds none out.

        So no pool has an item that its user has. Imported scores stay as they are, less those
        items. The forecast, and any options that a search found, come from this engine's split.
        """
        if not len(self.dataset.test.items):
            return self
        return self._on_all_rows(settings.backbone)

    def built_for_use(
        self, settings: Settings, watch: Watcher | None = None, scheduler: str | None = None
    ) -> "Engine":
        """`for_use`, after building what it needs for these settings."""
        engine = self.for_use(settings)
        stages = engine.stages_for(settings)
        engine.ensure_built([StageId("backbone", settings.backbone), *stages], watch, scheduler)
        engine.require(*stages)
        return engine

    @memoized(2)
    def _on_all_rows(self, backbone: str) -> "Engine":
        plan = self.manifest.plan
        options = dict(plan.options)
        run = self.runs[backbone]
        if not run.imported:
            options[run.backbone] = planned_options(self._built, run.backbone)
        # The minimums stay. A row that they drop has a user without a list, or an item in none.
        split = plan.split.model_copy(update={"kind": "none", "cutoff": None})
        manifest = self.manifest.planning(split=split, options=options, tuning={})
        return Engine(
            self.store, manifest, self.serving, self._built.read_only, teacher=self._built
        )


_open_engines: WeakSet[Engine] = WeakSet()


@contextmanager
def released(store: Store) -> Iterator[None]:
    """With this process's workers on the dataset ended, and its files closed.

    Windows refuses to move a folder in which a file is open.
    """
    with background.halted(store):
        end_helper_process()
        for engine in list(_open_engines):
            if engine.store == store:
                forget(engine)
                engine._built.release()
        gc.collect()  # A mapped file closes with the last array that looks into it.
        yield


def _preferred_first(preferred: Sequence[str], names: Iterable[str]) -> list[str]:
    names = list(names)
    return list(dict.fromkeys([*(name for name in preferred if name in names), *names]))

"""A batch of people. One user, the panel, an export's shard and an imagined person are all one."""

import hashlib
from datetime import datetime
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .caching import memoized
from .closures import distances
from .curiosity.curve import Curves
from .curiosity.familiarity import FamiliarityMode, SurpriseAndFamiliarity
from .curiosity.model import CurveFitter
from .data.dataset import Dataset
from .data.histories import Histories
from .data.split import microseconds
from .errors import Unavailable
from .evaluation import protocols
from .evaluation.judging import JudgedLists, Truth
from .evaluation.protocols import Pools, Protocol
from .evaluation.ratings import rating_errors
from .forecasts import Forecast, learn_forecast
from .pipeline import score_tables
from .pipeline.built import Built
from .pipeline.item_limits import limits_of
from .pipeline.manifest import digest
from .pipeline.processes import in_helper_process
from .pipeline.stages import CURIOSITY, VERSIONS, StageId
from .ranking.candidates import Candidates
from .ranking.catalogue import Catalogue
from .ranking.forecast.inputs import forecast_inputs
from .ranking.lists import Lists
from .ranking.rules import RULES
from .scores.table import ScoreTable
from .settings import Settings

CACHED_CANDIDATES = 2_500_000


def _room(cohort: "Cohort") -> int:
    """How many sets of pools a cohort remembers: the more people, the fewer."""
    return int(np.clip(CACHED_CANDIDATES // (len(cohort.users) * cohort.pool_size), 4, 64))


class CandidateSource(NamedTuple):
    """The part of a setting that its candidates depend on. Rules and dials share them."""

    run: str
    embedder: str
    closure: str
    familiarity: FamiliarityMode

    @classmethod
    def of(cls, settings: Settings) -> "CandidateSource":
        return cls(settings.backbone, settings.embedder, settings.closure, settings.familiarity)


class Cohort:
    """Real users by index, or imagined people (index −1) with `histories` of their own.

    An imagined person who is a real one with an edited history keeps that user's forecast.
    `Engine` makes these. With `serving`, scoring that needs torch is done in another process.
    """

    def __init__(
        self,
        built: Built,
        users: Array,
        histories: Histories | None = None,
        serving: bool = False,
    ) -> None:
        self.users = users if histories is None else np.full(len(users), -1)
        self._forecast_users = users
        self.imagined = histories is not None
        self.histories = built.dataset.train.take(users) if histories is None else histories
        self.pool_size = built.manifest.plan.pool
        self._built = built
        self._serving = serving

    @property
    def dataset(self) -> Dataset:
        return self._built.dataset

    @property
    def catalogue(self) -> Catalogue:
        return self._built.catalogue

    # What people would be shown. No protocol and no held-out row comes into this.

    @memoized(2)
    def curve_fitter(self, mode: FamiliarityMode) -> CurveFitter:
        return CurveFitter(self.catalogue.curiosity, self.histories, mode)

    def curves(self, settings: Settings) -> Curves:
        """These need no backbone."""
        return self.curve_fitter(settings.familiarity).curves(settings.decay)

    def candidates(self, settings: Settings) -> Candidates:
        """The backbone's pools. Without an embedder they have no distances."""
        return self._candidates_under(settings, "full")

    def has_list(self, run: str) -> Array:
        """A mask of the people to whom this backbone offers anything."""
        return np.diff(self.score_table(run).indptr) > 0

    def lists(self, settings: Settings, length: int | None = None) -> Lists:
        """Everyone's first `length` items; by default K."""
        limits = limits_of(self.dataset, settings.business)
        rule = RULES[settings.rule]
        return rule.rank(self.candidates(settings), settings.dials, length, limits=limits)

    # Evaluation.

    @cached_property
    def held_out(self) -> Histories:
        if self.imagined:
            return self.histories.emptied()
        return self.dataset.test.take(self.users)

    def judge(
        self,
        settings: Settings,
        protocol: Protocol = "full",
        *,
        placebo: bool = False,
        decay: float | None = None,
    ) -> JudgedLists:
        """The lists of a setting, or of its placebo, ready for metrics.

        With `decay`, they are measured against the zones at that λ rather than at their own.
        """
        candidates = self._candidates_under(settings, protocol)
        rule = RULES[settings.rule]
        limits = limits_of(self.dataset, settings.business)
        lists = rule.rank(candidates, settings.dials, placebo=placebo, limits=limits)
        truth = _truth(candidates, self, CandidateSource.of(settings), protocol, rule.reads_vectors)
        return JudgedLists(lists, truth, settings.decay if decay is None else decay)

    def judged_candidates(self, settings: Settings, protocol: Protocol) -> Candidates:
        """What `judge` ranks. Under `probe` and `rated` these hold held-out items."""
        return self._candidates_under(settings, protocol)

    def truth(self, settings: Settings, protocol: Protocol = "full") -> Truth:
        """Which of the protocol's candidates people went on to like, fair to any rule."""
        candidates = self._candidates_under(settings, protocol)
        return _truth(candidates, self, CandidateSource.of(settings), protocol, True)

    def protocol_refusal(self, run: str, protocol: Protocol) -> str | None:
        """Why this backbone cannot be judged under this protocol, or None when it can."""
        if protocol == "full" or not self._built.runs[run].imported:
            return None
        scorable = self.held_out.items < self.dataset.facts.n_trained
        if np.isnan(self.score_table(run).held_out[scorable]).any():
            return (
                f"The protocol '{protocol}' needs a score for every held-out item, "
                f"and {run} lacks some."
            )
        return None

    def unseen_rows(self, run: str, embedder: str = "") -> Array | None:
        """A mask of the held-out rows that this backbone cannot have seen; None if unknown.

        With an embedder, it leaves out the rows that its vectors are known to have seen.
        """
        built = self._built
        scores = built.runs[run].imported
        if scores and not built.manifest.can_judge(scores):
            return None
        unseen = self.unseen_by_vectors(embedder)
        if scores and scores.until:
            unseen &= self._held_out_after(scores.until)
        return unseen

    def unseen_by_vectors(self, embedder: str) -> Array:
        """A mask of the held-out rows, less those that imported vectors are known to have seen."""
        unseen = np.ones(len(self.held_out.items), bool)
        for name in self._built.embedders_behind(embedder):
            vectors = self._built.manifest.vectors.get(name)
            if vectors and vectors.until:
                unseen &= self._held_out_after(vectors.until)
        return unseen

    def _held_out_after(self, moment: datetime) -> Array:
        rows = self.held_out
        if rows.times is None:  # It has lost its times since the import, so no row is surely later.
            return np.zeros(len(rows.items), bool)
        return rows.times > microseconds(moment)

    def sought_rows(self, run: str, protocol: Protocol, embedder: str = "") -> Array:
        """A mask of the held-out rows that this backbone's lists are to find."""
        unseen = self.unseen_rows(run, embedder)
        if unseen is None:
            return np.zeros(len(self.held_out.items), bool)
        liked = self.dataset.liked(self.held_out) & unseen
        return protocols.sought_rows(protocol, self.held_out, liked)

    @memoized(2)
    def held_out_items(self, mode: FamiliarityMode) -> SurpriseAndFamiliarity:
        """S and F of each held-out row, seen as a candidate."""
        return self.curve_fitter(mode).other_items(self.held_out.indptr, self.held_out.items)

    def held_out_stimuli(self, settings: Settings) -> Array:
        """x of each held-out row; NaN where it has no surprise."""
        items = self.held_out_items(settings.familiarity)
        return self.catalogue.curiosity.stimulus(items, settings.decay)

    def rating_errors(self, run: str) -> dict[str, float]:
        """RMSE and MAE; NaN unless the backbone predicts ratings."""
        scale = self.dataset.facts.rating_range
        if scale is None or not self._built.runs[run].model.predicts_ratings:
            return {"rmse": np.nan, "mae": np.nan}
        return rating_errors(self.score_table(run).held_out, self.held_out, self.histories, scale)

    # From the build's arrays to `Candidates`.

    @memoized(_room)
    def score_table(self, run: str) -> ScoreTable:
        built = self._built
        if np.isin(self.users, built.panel).all():
            return score_tables.stored_scores(self.users, built, run)
        built.load(StageId("backbone", run))  # So that its absence is raised in this process.
        score = score_tables.score_imagined if self.imagined else score_tables.score_users
        people = self.histories if self.imagined else self.users
        if self._serving and built.runs[run].model.scores_with_torch:
            return in_helper_process(score, people, built, run)
        return score(people, built, run)  # type: ignore[arg-type]

    def _candidates_under(self, settings: Settings, protocol: Protocol) -> Candidates:
        return self._gather(CandidateSource.of(settings), protocol)

    @memoized(_room)
    def _gather(self, source: CandidateSource, protocol: Protocol) -> Candidates:
        run, embedder, closure, mode = source
        pools = self._pools(run, embedder, protocol)
        built = self._built
        model = built.runs[run].model
        return Candidates(
            catalogue=self.catalogue,
            curve_fitter=self.curve_fitter(mode),
            users=self.users,
            indptr=pools.indptr,
            items=pools.items,
            scores=pools.scores.astype(np.float64),
            vectors=self._built.vectors(embedder) if embedder else None,
            distance=self._distances(run, embedder, closure, pools) if embedder else None,
            regions=built.regions(built.default_embedder()) if embedder else None,
            forecast_weights=partial(_forecast_weights, built, source, self._forecast_users),
            # The stand-in for a backbone without a fold-in gives no ratings.
            scores_are_ratings=model.predicts_ratings and (model.folds_in or not self.imagined),
        )

    def _pools(self, run: str, embedder: str, protocol: Protocol) -> Pools:
        table = self.score_table(run)
        if protocol == "full":
            return protocols.top_of(table, self.pool_size)
        if refusal := self.protocol_refusal(run, protocol):
            raise Unavailable(refusal)
        sought = self.sought_rows(run, protocol, embedder)
        return protocols.with_held_out(protocol, table, self.held_out, sought, self.pool_size)

    def _distances(self, run: str, embedder: str, closure: str, pools: Pools) -> Array:
        """The panel's take seconds, so they are kept on disk after their first use."""
        built = self._built

        def measure() -> dict[str, Array]:
            vectors = built.vectors(embedder)
            return {"d": distances(closure, vectors, self.histories, pools.indptr, pools.items)}

        if not np.array_equal(self.users, built.panel):
            return measure()["d"]
        vectors_key = built.stage(StageId("embedder", embedder)).key
        pools_key = hashlib.sha256(pools.indptr.tobytes() + pools.items.tobytes()).hexdigest()
        key = digest("distances", VERSIONS["distances"], closure, vectors_key, pools_key)
        return built.derived(StageId("scores", run), key, measure)["d"]


@memoized(1)
def panel_of(built: Built) -> Cohort:
    """The users behind every population figure. Their scores are stored, so they need no torch."""
    return Cohort(built, built.panel)


def shared_weights(built: Built, source: CandidateSource) -> Array:
    """(inputs,): the forecast that was learned from the whole panel of the stored split."""
    return _forecast(built.teacher or built, source).weights


def _forecast_weights(built: Built, source: CandidateSource, users: Array) -> Array:
    """(users, inputs). Panel users get weights that were learned without them."""
    if built.teacher:  # These lists are for use, not for judging, so all get the same.
        return np.tile(shared_weights(built, source), (len(users), 1))
    forecast = _forecast(built, source)
    weights = np.tile(forecast.weights, (len(users), 1))
    in_panel = np.isin(users, built.panel)
    weights[in_panel] = forecast.weights_unseen(np.searchsorted(built.panel, users[in_panel]))
    return weights


@memoized(64)
def _forecast(built: Built, source: CandidateSource) -> Forecast:
    """Learned from the panel on first use, and kept on disk."""
    panel = panel_of(built)

    def learn() -> dict[str, Array]:
        candidates = panel._gather(source, "full")
        truth = _truth(candidates, panel, source, "full", True)
        return vars(learn_forecast(candidates, truth, forecast_inputs(candidates)))

    embedders = built.embedders_behind(source.embedder)
    sought = panel.sought_rows(source.run, "full", source.embedder)
    key = digest(
        "forecast",
        [VERSIONS["forecast"], VERSIONS["distances"], built.stage(CURIOSITY).key],
        [built.stage(StageId("embedder", name)).key for name in embedders],
        [source.closure, source.familiarity, built.suspect_vectors(source.embedder)],
        hashlib.sha256(sought.tobytes()).hexdigest(),
    )
    return Forecast(**built.derived(StageId("scores", source.run), key, learn))


@memoized(2)
def _truth(
    candidates: Candidates,
    cohort: Cohort,
    source: CandidateSource,
    protocol: Protocol,
    reads_vectors: bool,
) -> Truth:
    """For lists that the vectors have had a say in, or for those that they have not."""
    fair_vectors = cohort._built.suspect_vectors(source.embedder) is None
    known = cohort.unseen_rows(source.run) is not None and len(cohort.dataset.test.items) > 0
    if reads_vectors and not fair_vectors:
        known = False
    sought = cohort.sought_rows(source.run, protocol, source.embedder) & known
    return Truth.of(cohort.dataset, candidates, cohort.held_out.where(sought), known, fair_vectors)

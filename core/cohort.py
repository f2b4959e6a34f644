"""A batch of people. One user, the panel, an export shard and an imagined history all take this one path."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .arrays import Array
from .build import scoring
from .build.built import Built
from .build.processes import elsewhere
from .closures import distances
from .curiosity.familiarity import Exposure, Reading
from .curiosity.model import Appetite
from .data.histories import Histories
from .data.split import microseconds
from .errors import Unavailable
from .evaluation.protocols import select
from .evaluation.ratings import rating_errors
from .ranking import rank
from .ranking.lists import Lists
from .ranking.scene import Pools, Scene
from .scores.table import ScoreTable
from .settings import Protocol, Settings

CACHED_CANDIDATES = 2_500_000


class Cohort:
    """Real users by index, or imagined people (index −1) with `histories` of their own.

    Results are remembered. With `serving`, scoring that needs torch is done in another process.
    """

    def __init__(
        self, built: Built, users: Array, histories: Histories | None = None, serving: bool = False
    ) -> None:
        self.built = built
        self.users = users
        self.imagined = histories is not None
        self.histories = built.dataset.train.take(users) if histories is None else histories
        self._serving = serving
        room = int(np.clip(CACHED_CANDIDATES // (len(users) * built.manifest.plan.pool), 4, 64))
        self.exposure = lru_cache(2)(self._exposure)
        self.held_out_exposure = lru_cache(2)(self._held_out_exposure)
        self.table = lru_cache(room)(self._table)
        self._appetites = lru_cache(64)(self._appetite)
        self._pools = lru_cache(room)(self._gather)
        self._scenes = lru_cache(room if len(users) == 1 else room // 2)(self._scene)

    @cached_property
    def held_out(self) -> Histories:
        if self.imagined:
            return self.histories.where(np.zeros(len(self.histories.items), bool))
        return self.built.dataset.test.take(self.users)

    def appetite(self, settings: Settings) -> Appetite:
        """Curves and histograms at λ. Needs no backbone."""
        return self._appetites(settings.familiarity, settings.decay)

    def pools(self, settings: Settings) -> Pools:
        """An empty `settings.embedder` means no distances."""
        return self._pools(
            settings.backbone,
            settings.embedder,
            settings.closure,
            settings.familiarity,
            settings.protocol,
        )

    def scene(self, settings: Settings) -> Scene:
        return self._scenes(self.pools(settings), settings.familiarity, settings.decay)

    def lists(self, settings: Settings, length: int | None = None) -> Lists:
        return rank(self.scene(settings), settings, length)

    def held_out_stimuli(self, settings: Settings) -> Array:
        """x of each held-out row, seen as a candidate; NaN where it has no surprise."""
        return self.built.curiosity.stimulus(
            self.held_out_exposure(settings.familiarity), settings.decay
        )

    def rating_errors(self, backbone: str) -> dict[str, float]:
        """RMSE and MAE; NaN unless the backbone predicts ratings."""
        scale = self.built.dataset.facts.rating_range
        if scale is None or not self.built.model(backbone).predicts_ratings:
            return {"rmse": np.nan, "mae": np.nan}
        return rating_errors(self.table(backbone)[0].held_out, self.held_out, self.histories, scale)

    def _exposure(self, reading: Reading) -> Exposure:
        return self.built.curiosity.familiarity.of_history(self.histories, reading)

    def _held_out_exposure(self, reading: Reading) -> Exposure:
        rows = self.held_out
        return self.built.curiosity.familiarity.of_candidates(
            self.histories, rows.indptr, rows.items, reading
        )

    def _appetite(self, reading: Reading, decay: float) -> Appetite:
        return self.built.curiosity.appetite(self.exposure(reading), reading, decay)

    def _scene(self, pools: Pools, reading: Reading, decay: float) -> Scene:
        return Scene(
            pools,
            self._appetites(reading, decay),
            self.built.curiosity.stimulus(pools.exposure, decay),
        )

    def _table(self, run: str) -> tuple[ScoreTable, Array | None]:
        """The score table and, for panel users, where its rows lie among the stored distances."""
        built = self.built
        if np.isin(self.users, built.panel).all():
            return scoring.panel_table(self.users, built, run)
        work: Callable[..., ScoreTable] = (
            scoring.score_imagined if self.imagined else scoring.score_users
        )
        people: Any = self.histories if self.imagined else self.users
        if self._serving and built.model(run).scores_with_torch:
            return elsewhere(work, people, built, run), None
        return work(people, built, run), None

    def _gather(
        self, run: str, embedder: str, closure: str, reading: Reading, protocol: Protocol
    ) -> Pools:
        built, rows = self.built, self.held_out
        table, stored = self.table(run)
        counted = self._judged_rows(run, table, protocol)
        liked = built.dataset.liked(rows) & (False if counted is None else counted)
        chosen = select(protocol, table, rows, liked, built.manifest.plan.pool)
        items = np.concatenate([table.items, rows.items])[chosen.sources]
        vectors = built.vectors(embedder) if embedder else None
        if vectors is None:
            distance = None
        elif stored is None:
            distance = distances(closure, vectors, self.histories, chosen.indptr, items)
        else:
            distance = built.load(f"distances:{run}:{embedder}").arrays[closure][
                stored[chosen.sources]
            ]
        model = built.model(run)
        return Pools(
            dataset=built.dataset,
            users=self.users,
            histories=self.histories,
            indptr=chosen.indptr,
            items=items,
            scores=np.concatenate([table.scores, table.held_out], dtype=np.float64)[chosen.sources],
            exposure=built.curiosity.familiarity.of_candidates(
                self.histories, chosen.indptr, items, reading
            ),
            distance=distance,
            vectors=vectors,
            liked=chosen.liked,
            relevant=chosen.relevant,
            predicts_ratings=model.predicts_ratings and (model.folds_in or not self.imagined),
            judged=counted is not None,
        )

    def _judged_rows(self, run: str, table: ScoreTable, protocol: Protocol) -> Array | None:
        """A mask of the held-out rows that this backbone cannot have seen; None if that is unknown."""
        manifest, rows = self.built.manifest, self.held_out
        own = manifest.scores.get(run)
        if own is None:
            return np.ones(len(rows.items), bool)
        if (
            protocol != "full"
            and np.isnan(table.held_out[rows.items < self.built.dataset.facts.n_trained]).any()
        ):
            raise Unavailable(
                f"The protocol '{protocol}' needs a score for every held-out item, and {run} lacks some."
            )
        if own.until and rows.times is not None:
            return rows.times > microseconds(own.until)
        return np.ones(len(rows.items), bool) if own.training == manifest.training else None

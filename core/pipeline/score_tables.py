"""Score tables for any batch of people. The build, the pages and exports all come here."""

from collections.abc import Iterable

import numpy as np

from .. import arrays
from ..arrays import Array
from ..backbones.neighbours import score_by_neighbours
from ..data.histories import Histories
from ..scores.table import ScoreTable, tabulate
from .built import Built
from .stages import StageId


def score_users(users: Array, built: Built, run: str) -> ScoreTable:
    dataset = built.dataset
    backbone = built.backbone(run)
    histories = dataset.train.take(users)
    return tabulate(
        lambda block: backbone.score(users[block], histories.take(block)),
        dataset,
        histories,
        dataset.test.take(users),
        predicts_ratings=backbone.predicts_ratings,
        pool=built.manifest.plan.pool,
    )


def fold_in(histories: Histories, built: Built, run: str) -> Array:
    """(people, trained items): the backbone's fold-in, or item neighbours for one that has none."""
    trained = histories.where(histories.items < built.dataset.facts.n_trained)
    if built.runs[run].model.folds_in:
        return built.backbone(run).fold_in(trained)
    return score_by_neighbours(built.dataset.training, trained)


def score_imagined(histories: Histories, built: Built, run: str) -> ScoreTable:
    model = built.runs[run].model
    return tabulate(
        lambda block: fold_in(histories.take(block), built, run),
        built.dataset,
        histories,
        histories.emptied(),
        predicts_ratings=model.predicts_ratings and model.folds_in,
        pool=built.manifest.plan.pool,
    )


def join(tables: Iterable[ScoreTable]) -> ScoreTable:
    parts = list(tables)
    return ScoreTable(
        indptr=arrays.offsets(np.concatenate([np.diff(part.indptr) for part in parts])),
        items=np.concatenate([part.items for part in parts]),
        scores=np.concatenate([part.scores for part in parts]),
        held_out=np.concatenate([part.held_out for part in parts]),
    )


def stored_scores(users: Array, built: Built, run: str) -> ScoreTable:
    """These panel users' part of the table that the build stored."""
    whole = ScoreTable(**built.load(StageId("scores", run)).arrays)
    rows = np.searchsorted(built.panel, users)
    indptr, ranked = arrays.take_rows(whole.indptr, rows)
    held_out_indptr = arrays.offsets(built.dataset.test.lengths[built.panel])
    _, held_out = arrays.take_rows(held_out_indptr, rows)
    return ScoreTable(indptr, whole.items[ranked], whole.scores[ranked], whole.held_out[held_out])

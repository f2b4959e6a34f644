"""Score tables and closure distances for any batch of people. The build, the pages and exports all come here."""

from collections.abc import Iterable
from dataclasses import fields

import numpy as np

from .. import arrays
from ..arrays import Array
from ..backbones.neighbours import score_by_neighbours
from ..closures import CLOSURES, distances
from ..data.histories import Histories
from ..scores.table import ScoreTable, tabulate
from .built import Built


def score_users(users: Array, built: Built, run: str) -> ScoreTable:
    dataset, backbone = built.dataset, built.backbone(run)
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
    if built.model(run).folds_in:
        return built.backbone(run).fold_in(trained)
    return score_by_neighbours(built.dataset.training, trained)


def score_imagined(histories: Histories, built: Built, run: str) -> ScoreTable:
    dataset, model = built.dataset, built.model(run)

    def score(block: Array) -> Array:
        return fold_in(histories.take(block), built, run)

    nothing = histories.where(np.zeros(len(histories.items), bool))
    ratings = model.predicts_ratings and model.folds_in
    return tabulate(
        score, dataset, histories, nothing, predicts_ratings=ratings, pool=built.manifest.plan.pool
    )


def join(tables: Iterable[ScoreTable]) -> ScoreTable:
    parts = list(tables)
    flat = (
        np.concatenate([getattr(part, field.name) for part in parts])
        for field in fields(ScoreTable)[1:]
    )
    return ScoreTable(
        arrays.offsets(np.concatenate([np.diff(part.indptr) for part in parts])), *flat
    )


def panel_table(users: Array, built: Built, run: str) -> tuple[ScoreTable, Array]:
    """The stored rows of these panel users, and where they lie among the panel's items, then held-out rows."""
    whole = ScoreTable(**built.load(f"scores:{run}").arrays)
    rows = np.searchsorted(built.panel, users)
    indptr, ranked = arrays.take_rows(whole.indptr, rows)
    _, held = arrays.take_rows(arrays.offsets(built.dataset.test.lengths[built.panel]), rows)
    table = ScoreTable(indptr, whole.items[ranked], whole.scores[ranked], whole.held_out[held])
    return table, np.concatenate([ranked, len(whole.items) + held])


def measure_panel(
    users: Array, built: Built, run: str, embedder: str
) -> tuple[Array, dict[str, Array]]:
    """d under every closure of these panel users' table items and held-out rows, and where those lie."""
    table, places = panel_table(users, built, run)
    train, test = built.dataset.train.take(users), built.dataset.test.take(users)
    order = np.argsort(np.concatenate([arrays.owners(table.indptr), test.owners]), kind="stable")
    indptr, items = table.indptr + test.indptr, np.concatenate([table.items, test.items])[order]
    return places[order], {
        name: distances(name, built.vectors(embedder), train, indptr, items) for name in CLOSURES
    }

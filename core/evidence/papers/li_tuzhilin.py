"""Li & Tuzhilin's Tables 4-12 and Figure 5.

The re-ranking baselines and the α curve use the first rating backbone, and are tested against it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...closures import CLOSURES
from ...data.split import Split
from ...engine import Engine
from ...errors import Unavailable
from ...evaluation.metrics import mean
from ...evaluation.protocols import Protocol
from ...ranking.rules import RULES
from ...ranking.signals.unexpectedness import RATING_ALPHA
from ...settings import Settings
from ..significance import Difference, paired
from .exhibits import Cell, Exhibit, Series
from .experiment import Paper
from .rated_metrics import LIST_METRICS, RatedLists, error_shares

PROTOCOL: Protocol = "rated"
STYLE = ".4f"
ALPHAS = (0, 0.01, 0.03, 0.1, 0.3, 1, 3)
ERROR_POWERS = {"RMSE": 2, "MAE": 1}
CLOSURE_LETTERS = {"hull": "LCH", "tight-sphere": "LHS", "cube": "LHC"}
RERANKERS = ("hom-lin", "dpp", "shuffle")


def _cells(engine: Engine, settings: Settings, backbones: Sequence[str]) -> Iterator[Cell]:
    rating = [name for name in backbones if engine.runs[name].model.predicts_ratings]
    if not rating:
        raise Unavailable(
            "These experiments add to an estimated rating, "
            "so they need ratings and a rating backbone."
        )
    first = settings.but(backbone=rating[0])
    others = [name for name in backbones if name not in rating]
    yield from _against_baselines(engine, first, rating, others)
    for backbone in rating:
        yield from _with_and_without(engine, settings.but(backbone=backbone))
        yield from _three_closures(engine, settings.but(backbone=backbone))
    yield from _along_alpha(engine, first)


def _plain(engine: Engine, settings: Settings) -> RatedLists:
    judged = engine.panel.judge(settings.but(rule="base"), PROTOCOL)
    ratings = engine.panel.score_table(settings.backbone).held_out
    return RatedLists(engine.panel, judged, ratings.astype(np.float64))


def _with_closure(engine: Engine, settings: Settings, placebo: bool = False) -> RatedLists:
    judged = engine.panel.judge(settings, PROTOCOL, placebo=placebo)
    return RatedLists.by_utility(engine.panel, judged)


def _against_baselines(
    engine: Engine, first: Settings, rating: Sequence[str], others: Sequence[str]
) -> Iterator[Cell]:
    exhibit = Exhibit("Tables 4-6: against the baselines")
    title = engine.runs[first.backbone].title
    baseline = _plain(engine, first)
    yield from _row(exhibit, Series(title), baseline, baseline)
    for name in rating:
        series = Series(f"{engine.runs[name].title}+LC", proposed=True, against=title)
        yield from _row(exhibit, series, _with_closure(engine, first.but(backbone=name)), baseline)

    rankers = {engine.runs[name].title: first.but(backbone=name, rule="base") for name in others}
    for name in RERANKERS:
        if not RULES[name].refusal(baseline.judged.candidates):
            rankers[f"{RULES[name].title} on {title}"] = first.but(rule=name)
    for ranker, settings in rankers.items():
        # These estimate no rating. They have no error, and borrow the first backbone's estimates.
        series = Series(ranker, against=title)
        for column in ERROR_POWERS:
            yield Cell(exhibit, series, column, np.nan)
        own = replace(baseline, judged=engine.panel.judge(settings, PROTOCOL))
        yield from _list_cells(exhibit, series, own, baseline)


def _with_and_without(engine: Engine, settings: Settings) -> Iterator[Cell]:
    exhibit = Exhibit("Tables 7-9: with and without unexpectedness")
    title = engine.runs[settings.backbone].title
    baseline = _plain(engine, settings)
    rows = {
        Series(title): baseline,
        Series(f"{title}+LC", proposed=True, against=title): _with_closure(engine, settings),
        Series(f"{title} placebo", against=title): _with_closure(engine, settings, placebo=True),
    }
    for series, own in rows.items():
        yield from _row(exhibit, series, own, baseline)


def _three_closures(engine: Engine, settings: Settings) -> Iterator[Cell]:
    exhibit = Exhibit("Tables 10-12: the three closures")
    title = engine.runs[settings.backbone].title
    for closure, letters in CLOSURE_LETTERS.items():
        shaped = settings.but(closure=closure)
        # Each closure measures the backbone's unexpectedness differently, so each needs its row.
        plain = Series(f"{title}, {CLOSURES[closure].title.lower()}")
        baseline = _plain(engine, shaped)
        yield from _row(exhibit, plain, baseline, baseline)
        series = Series(f"{title}+{letters}", proposed=True, against=plain.title)
        yield from _row(exhibit, series, _with_closure(engine, shaped), baseline)


def _along_alpha(engine: Engine, settings: Settings) -> Iterator[Cell]:
    title = engine.runs[settings.backbone].title
    exhibit = Exhibit(f"Figure 5: {title}+LC by α", kind="dial", x_title="α")
    baseline = _plain(engine, settings)
    for alpha in ALPHAS:
        own = _with_closure(engine, settings.but(**{RATING_ALPHA.name: float(alpha)}))
        for metric in ("Precision", "Unexpectedness"):
            series = Series(metric, proposed=True, against=title)
            values = LIST_METRICS[metric](own)
            tested = paired(values, LIST_METRICS[metric](baseline))
            yield Cell(exhibit, series, alpha, mean(values), STYLE, tested)


def _row(exhibit: Exhibit, series: Series, own: RatedLists, baseline: RatedLists) -> Iterator[Cell]:
    for column, power in ERROR_POWERS.items():
        error = mean(error_shares(own, power)) ** (1 / power)
        tested = Difference() if own is baseline else _error_difference(own, baseline, power)
        yield Cell(exhibit, series, column, error, STYLE, tested, lower_is_better=True)
    yield from _list_cells(exhibit, series, own, baseline)


def _error_difference(own: RatedLists, baseline: RatedLists, power: int) -> Difference:
    shares = error_shares(own, power)
    baseline_shares = error_shares(baseline, power)
    if power == 1:
        return paired(shares, baseline_shares)
    # √a − √b = (a − b) / (√a + √b) turns a change in squared error into one in RMSE.
    roots = mean(shares) ** 0.5 + mean(baseline_shares) ** 0.5
    return paired(shares / roots, baseline_shares / roots)


def _list_cells(
    exhibit: Exhibit, series: Series, own: RatedLists, baseline: RatedLists
) -> Iterator[Cell]:
    for column, metric in LIST_METRICS.items():
        values = metric(own)
        tested = Difference() if own is baseline else paired(values, metric(baseline))
        yield Cell(exhibit, series, column, mean(values), STYLE, tested)
    changed = np.sort(own.judged.lists.items) != np.sort(baseline.judged.lists.items)
    yield Cell(exhibit, series, "Lists changed", changed.any(axis=1).sum(), ",.0f")


LI_TUZHILIN = Paper(
    title="Li & Tuzhilin",
    summary="Users and items with five ratings or more, α = 0.03, the paper's tight sphere. "
    "The metrics are the paper's, taken on rating + α·unexpectedness.",
    split=Split(kind="random", min_history=5, min_item_users=5),
    protocol=PROTOCOL,
    backbones=("ncf", "fm", "coclustering", "svd", "nmf", "knn", "spr", "auralist"),
    published={"rule": "li-tuzhilin", "closure": "tight-sphere", RATING_ALPHA.name: 0.03, "k": 5},
    cells=_cells,
    needs_embedder=True,
    needs_ratings=True,
)

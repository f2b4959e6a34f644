"""Li & Tuzhilin's Tables 4-12 and Figure 5.

The re-ranking baselines and the α curve use the first rating backbone, and are tested against it.
"""

from collections.abc import Iterator, Sequence

from ...data.split import Split
from ...engine import Engine
from ...errors import Unavailable
from ...evaluation.judging import JudgedLists
from ...evaluation.metrics import METRICS
from ...evaluation.protocols import Protocol
from ...ranking.rules import RULES
from ...ranking.signals.unexpectedness import RATING_ALPHA
from ...settings import Settings
from .exhibits import Cell, Exhibit, Series, metric_cell
from .experiment import Paper

PROTOCOL: Protocol = "rated"
STYLE = ".4f"
ALPHAS = (0, 0.01, 0.03, 0.1, 0.3, 1, 3)
TABLE_METRICS = ("precision", "recall", "unexpectedness", "serendipity", "diversity")
CLOSURE_LETTERS = {"hull": "LCH", "sphere": "LHS", "cube": "LHC"}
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


def _plain(engine: Engine, settings: Settings) -> JudgedLists:
    return engine.panel.judge(settings.but(rule="base"), PROTOCOL)


def _against_baselines(
    engine: Engine, first: Settings, rating: Sequence[str], others: Sequence[str]
) -> Iterator[Cell]:
    first_title = engine.runs[first.backbone].title
    exhibit = Exhibit(f"Tables 4-6: against the baselines, tested against {first_title} alone")
    baseline = _plain(engine, first)
    rows = {}
    for name in rating:
        rows[Series(f"{engine.runs[name].title}+LC", proposed=True)] = first.but(backbone=name)
    for name in others:
        rows[Series(engine.runs[name].title)] = first.but(backbone=name, rule="base")
    for name in RERANKERS:
        if not RULES[name].refusal(baseline.candidates):
            rows[Series(f"{RULES[name].title} on {first_title}")] = first.but(rule=name)
    for series, settings in rows.items():
        own = engine.panel.judge(settings, PROTOCOL)
        yield from _row(engine, exhibit, series, settings.backbone, own, baseline)


def _with_and_without(engine: Engine, settings: Settings) -> Iterator[Cell]:
    exhibit = Exhibit("Tables 7-9: with and without unexpectedness")
    title = engine.runs[settings.backbone].title
    baseline = _plain(engine, settings)
    rows = {
        Series(title): baseline,
        Series(f"{title}+LC", proposed=True): engine.panel.judge(settings, PROTOCOL),
        Series(f"{title} placebo"): engine.panel.judge(settings, PROTOCOL, placebo=True),
    }
    for series, own in rows.items():
        yield from _row(engine, exhibit, series, settings.backbone, own, baseline)


def _three_closures(engine: Engine, settings: Settings) -> Iterator[Cell]:
    exhibit = Exhibit("Tables 10-12: the three closures")
    title = engine.runs[settings.backbone].title
    for closure, letters in CLOSURE_LETTERS.items():
        shaped = settings.but(closure=closure)
        series = Series(f"{title}+{letters}", proposed=True)
        own = engine.panel.judge(shaped, PROTOCOL)
        yield from _row(engine, exhibit, series, settings.backbone, own, _plain(engine, shaped))


def _along_alpha(engine: Engine, settings: Settings) -> Iterator[Cell]:
    title = engine.runs[settings.backbone].title
    exhibit = Exhibit(f"Figure 5: {title}+LC by α", kind="dial", x_title="α")
    baseline = _plain(engine, settings)
    for alpha in ALPHAS:
        own = engine.panel.judge(settings.but(**{RATING_ALPHA.name: float(alpha)}), PROTOCOL)
        for metric in ("precision", "unexpectedness"):
            series = Series(METRICS[metric].title, proposed=True)
            yield metric_cell(exhibit, series, alpha, metric, own, baseline, STYLE)


def _row(
    engine: Engine,
    exhibit: Exhibit,
    series: Series,
    backbone: str,
    own: JudgedLists,
    baseline: JudgedLists,
) -> Iterator[Cell]:
    for name, error in engine.panel.rating_errors(backbone).items():
        yield Cell(exhibit, series, name.upper(), error, STYLE)
    for metric in TABLE_METRICS:
        yield metric_cell(exhibit, series, METRICS[metric].title, metric, own, baseline, STYLE)


LI_TUZHILIN = Paper(
    title="Li & Tuzhilin",
    summary="Users and items with five ratings or more, α = 0.03, the sphere as closure.",
    split=Split(kind="random", min_history=5, min_item_users=5),
    protocol=PROTOCOL,
    backbones=("ncf", "fm", "coclustering", "svd", "nmf", "knn", "spr", "auralist"),
    published={"rule": "li-tuzhilin", "closure": "sphere", "k": 5},
    cells=_cells,
    needs_embedder=True,
    needs_ratings=True,
)

"""The papers' experiments, with their published settings and filters, on any dataset."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backbones import BACKBONES
from ..curiosity.curve import personalised
from ..curiosity.model import PUBLISHED_DECAY
from ..data.split import Split
from ..engine import Engine
from ..errors import Unavailable, WundtError
from ..evaluation.metrics import METRICS
from ..pipeline.built import Built
from ..pipeline.stages import Run
from ..ranking import under
from ..settings import Settings
from .assessment import Measured, judged, placebo
from .compare import conditions
from .handoff import stages_for
from .significance import LEVEL, Difference, holm

LENGTHS = (10, 20, 30, 40, 50)
ALPHAS = (0, 0.01, 0.03, 0.1, 0.3, 1, 3)
LC_METRICS = ("precision", "recall", "unexpectedness", "serendipity", "diversity")
LC_CLOSURES = {"hull": "LCH", "sphere": "LHS", "cube": "LHC"}


@dataclass(frozen=True)
class Cell:
    """One number of a table or figure. In a figure, `series` is the line and `column` the place along x."""

    exhibit: str
    series: str
    column: str | float
    value: float
    style: str = ".3f"
    difference: Difference = field(default_factory=Difference)


@dataclass(frozen=True)
class Paper:
    """`dials` are the published ones. `cells` makes every exhibit from the backbones that have landed."""

    title: str
    summary: str
    split: Split
    backbones: tuple[str, ...]
    dials: dict[str, Any]
    embeds: bool
    cells: Callable[[Engine, Settings, Sequence[str]], Iterable[Cell]]


@dataclass(frozen=True)
class Results:
    """`table` has a row for each cell, with p corrected within its exhibit. `missing` gives reasons by backbone."""

    table: pa.Table
    conditions: str
    missing: dict[str, str]

    def export(self) -> pa.Table:
        return self.table.drop_columns("shown").append_column(
            "conditions", pa.repeat(self.conditions, len(self.table))
        )

    def exhibits(self) -> list[str]:
        """Tables, then figures."""
        return sorted(
            self.table["exhibit"].unique().to_pylist(),
            key=lambda exhibit: exhibit.startswith("Figure"),
        )

    def cells(self, exhibit: str) -> list[dict[str, Any]]:
        return self.table.filter(pc.field("exhibit") == exhibit).to_pylist()

    def wide(self, exhibit: str) -> list[dict[str, str]]:
        """As printed in the paper: a row for each model, and a star on each significant difference."""
        rows: dict[str, dict[str, str]] = {}
        for cell in self.cells(exhibit):
            star = "*" if cell["p"] is not None and cell["p"] < LEVEL else ""
            rows.setdefault(cell["series"], {"Model": cell["series"]})[cell["column"]] = (
                cell["shown"] + star
            )
        return list(rows.values())


class Experiment:
    """A paper's set-up on this dataset. Its stages live beside the dataset's own."""

    def __init__(
        self, built: Built, paper: str, embedder: str, backbones: Sequence[str] = ()
    ) -> None:
        self.paper = PAPERS[paper]
        self.backbones = tuple(
            backbones or (name for name in self.paper.backbones if name in BACKBONES)
        )
        self.embedder = embedder if self.paper.embeds else ""
        if self.paper.embeds and not embedder:
            raise Unavailable(
                f"The experiments of {self.paper.title} need an embedder: build --embedders hine"
            )
        if not self.paper.embeds:
            built.curiosity.require()
        # Tuned hyperparameters and imported scores have seen rows that this split holds out.
        plan = {
            "split": self.paper.split,
            "backbones": self.backbones,
            "pool": 100,
            "seeds": 1,
            "tuning": {},
        }
        self.built = Built(
            built.store, built.manifest.planning(**plan).model_copy(update={"scores": {}})
        )

    def stages(self, backbones: Iterable[str] | None = None) -> list[str]:
        runs = self.backbones if backbones is None else backbones
        needed = (stages_for(Settings(backbone=run, embedder=self.embedder)) for run in runs)
        return list(dict.fromkeys(stage for stages in needed for stage in stages))

    def landed(self) -> list[str]:
        return [run for run in self.backbones if all(map(self.built.has, self.stages([run])))]

    def missing(self) -> dict[str, str]:
        """Why backbones were declined, or failed."""
        statuses = (
            (run, self.built.status(stage))
            for run in self.backbones
            for stage in self.stages([run])
        )
        return {
            run: status.note for run, status in statuses if status.state in ("declined", "failed")
        }

    def results(self) -> Results:
        engine, landed = Engine(self.built), self.landed()
        if not landed:
            raise WundtError(
                " ".join(dict.fromkeys(self.missing().values()))
                or "No backbone has been trained yet."
            )
        dials = {**self.paper.dials, "backbone": landed[0], "embedder": self.embedder}
        if "then" not in engine.choices("familiarity"):
            dials["familiarity"] = "today"
        settings = engine.settings(dials)
        if not engine.panel.pools(settings).relevant.any():
            raise Unavailable("After the paper's filters, no user has a liked held-out item.")
        cut = "" if self.paper.embeds else "10 to 50"
        words = f"{self.paper.summary} {conditions(engine, settings, cut)}"
        if not self.paper.embeds and settings.familiarity == "today":
            words += " This data has no timestamps, so familiarity is 'today'."
        return Results(
            _table(list(self.paper.cells(engine, settings, landed))), words, self.missing()
        )


def _table(cells: list[Cell]) -> pa.Table:
    exhibits, p = (
        np.array([cell.exhibit for cell in cells]),
        np.array([cell.difference.p for cell in cells]),
    )
    for exhibit in set(exhibits):
        p[exhibits == exhibit] = holm(p[exhibits == exhibit])
    numbers = {"value": [cell.value for cell in cells]}
    numbers |= {
        name: [getattr(cell.difference, name) for cell in cells]
        for name in ("change", "low", "high")
    }
    return pa.table(
        {
            "exhibit": exhibits,
            "series": [cell.series for cell in cells],
            "column": [
                cell.column if isinstance(cell.column, str) else f"{cell.column:.4g}"
                for cell in cells
            ],
            **{
                name: pa.array(column, pa.float64(), from_pandas=True)
                for name, column in (numbers | {"p": p}).items()
            },
            "shown": [
                "–" if np.isnan(cell.value) else format(cell.value, cell.style) for cell in cells
            ],
        }
    )


def _cell(
    exhibit: str,
    series: str,
    column: str | float,
    metric: str,
    own: Measured,
    base: Measured | None,
) -> Cell:
    difference = own.against(base, metric) if base and base is not own else Difference()
    return Cell(exhibit, series, column, own.value(metric), METRICS[metric].style, difference)


def _fu_niu(engine: Engine, settings: Settings, backbones: Sequence[str]) -> Iterator[Cell]:
    """Tables 7-9 are for SSE-PT, as published, or else for the first backbone."""
    panel, personalising = engine.panel, "ssept" if "ssept" in backbones else backbones[0]
    for backbone in backbones:
        title = Run(backbone).title
        for k in LENGTHS:
            at = settings.but(backbone=backbone, k=k)
            base, curious, shuffled = (
                judged(panel, at.but(rule=rule)) for rule in ("base", "fu-niu", "shuffle")
            )
            rows = {title: base, f"{title}+Cur": curious, f"{title} placebo": placebo(panel, at)}
            for number, metric in enumerate(("recall", "dcc", "ius"), 4):
                exhibit = f"Table {number}: {METRICS[metric].title}@K"
                for series, own in (rows | {f"{title} shuffle": shuffled}).items():
                    yield _cell(exhibit, series, f"K = {k}", metric, own, base)
            if backbone == personalising:
                objective = judged(panel, at.but(decay=0.0))
                rows = {
                    f"{title}+Obj": objective,
                    f"{title}+Cur": curious,
                    f"{title} shuffle": shuffled,
                }
                for number, metric in enumerate(("recall", "dcc", "ius"), 7):
                    exhibit = f"Table {number}: {METRICS[metric].title}@K, personalised against objective surprise"
                    for series, own in rows.items():
                        yield _cell(exhibit, series, f"K = {k}", metric, own, objective)
    yield from _surprise_levels(engine, settings)
    yield from _five_curves(engine, settings)


def _surprise_levels(engine: Engine, settings: Settings) -> Iterator[Cell]:
    met = engine.panel.exposure(settings.familiarity)
    edges = np.linspace(0, engine.curiosity.surprise.highest, 31)
    for series, decay in (("Objective", 0.0), ("Personalised", settings.decay)):
        counts = np.histogram(personalised(met.surprise, met.familiarity, decay), edges)[0]
        for middle, share in zip(
            (edges[1:] + edges[:-1]) / 2, counts / max(counts.sum(), 1), strict=True
        ):
            yield Cell("Figure 7: share of history items by surprise", series, middle, share)


def _five_curves(engine: Engine, settings: Settings) -> Iterator[Cell]:
    """Users at even steps from conservative to curious."""
    curves, x = engine.panel.appetite(settings).curves, np.linspace(0.01, 0.99, 50)
    people = np.argsort(curves.middle)[(np.linspace(0.1, 0.9, 5) * len(curves.a)).astype(int)]
    for person in dict.fromkeys(people):
        series = f"User {engine.dataset.user_ids(engine.built.panel[[person]])[0]}"
        for place, density in zip(x, curves.density(person, x), strict=True):
            yield Cell(
                "Figure 8: density of five users' curves by stimulus", series, place, density
            )


def _li_tuzhilin(engine: Engine, settings: Settings, backbones: Sequence[str]) -> Iterator[Cell]:
    """The re-ranking baselines and the α curve use the first rating backbone. All are compared with that one."""
    panel = engine.panel
    rating = [name for name in backbones if engine.built.model(name).predicts_ratings]
    if not rating:
        raise Unavailable(
            "These experiments add to an estimated rating, so they need ratings and a rating backbone."
        )
    first = settings.but(backbone=rating[0])
    lead, lead_title = judged(panel, first.but(rule="base")), Run(first.backbone).title

    def row(
        exhibit: str, series: str, backbone: str, own: Measured, base: Measured
    ) -> Iterator[Cell]:
        for name, error in panel.rating_errors(backbone).items():
            yield Cell(exhibit, series, name.upper(), error, ".4f")
        for metric in LC_METRICS:
            yield replace(
                _cell(exhibit, series, METRICS[metric].title, metric, own, base), style=".4f"
            )

    rivals = f"Tables 4-6: against the baselines, tested against {lead_title} alone"
    alone, shapes = (
        "Tables 7-9: with and without unexpectedness",
        "Tables 10-12: the three closures",
    )
    for backbone in rating:
        at, title = settings.but(backbone=backbone), Run(backbone).title
        base, own = judged(panel, at.but(rule="base")), judged(panel, at)
        yield from row(rivals, f"{title}+LC", backbone, own, lead)
        for series, lists in {
            title: base,
            f"{title}+LC": own,
            f"{title} placebo": placebo(panel, at),
        }.items():
            yield from row(alone, series, backbone, lists, base)
        for closure, letters in LC_CLOSURES.items():
            shaped = at.but(closure=closure)
            without = judged(panel, shaped.but(rule="base"))
            yield from row(shapes, f"{title}+{letters}", backbone, judged(panel, shaped), without)
    for backbone in (name for name in backbones if name not in rating):
        yield from row(
            rivals,
            Run(backbone).title,
            backbone,
            judged(panel, first.but(backbone=backbone, rule="base")),
            lead,
        )
    for rule, title in {"hom-lin": "HOM-LIN", "dpp": "DPP", "shuffle": "Shuffle"}.items():
        if rule != "hom-lin" or engine.dataset.labels.nnz:
            yield from row(
                rivals,
                f"{title} on {lead_title}",
                first.backbone,
                judged(panel, under(first, rule)),
                lead,
            )
    for alpha in ALPHAS:
        own = judged(panel, first.but(alpha=float(alpha)))
        for metric in ("precision", "unexpectedness"):
            cell = _cell(
                f"Figure 5: {lead_title}+LC by α", METRICS[metric].title, alpha, metric, own, lead
            )
            yield replace(cell, style=".4f")


PAPERS = {
    "fu-niu": Paper(
        "Fu & Niu",
        "Users with ten ratings or more, λ = 0.1, familiarity as published.",
        Split(kind="random", min_history=10),
        ("multivae", "apr", "ssept", "bert4rec", "diffrec"),
        {"rule": "fu-niu", "protocol": "probe", "familiarity": "then", "decay": PUBLISHED_DECAY},
        False,
        _fu_niu,
    ),
    "li-tuzhilin": Paper(
        "Li & Tuzhilin",
        "Users and items with five ratings or more, α = 0.03, the sphere as closure.",
        Split(kind="random", min_history=5, min_item_users=5),
        ("ncf", "fm", "coclustering", "svd", "nmf", "knn", "spr", "auralist"),
        {"rule": "li-tuzhilin", "protocol": "rated", "closure": "sphere", "k": 5},
        True,
        _li_tuzhilin,
    ),
}

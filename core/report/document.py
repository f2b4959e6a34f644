"""The report: one HTML file that needs nothing else, made of the pages' own views."""

from dataclasses import dataclass, replace
from datetime import date
from importlib.resources import files
from pathlib import Path

import jinja2
import orjson

from ..data import sample
from ..engine import Engine
from ..errors import NotBuilt, WundtError
from ..evaluation.metrics import METRICS
from ..evidence.assessment import BUDGET
from ..evidence.compare import caveat, conditions
from ..figures import evidence
from ..figures.curve import CurvePicture
from ..figures.lists import ListPicture
from ..figures.map import map_view
from ..figures.theme import FONT, STYLESHEET, View
from ..pipeline.stages import Run, embedder_title
from ..ranking import RULES
from ..settings import Settings
from .verdict import SHOWN, advise
from .views import changes_view, stakes_view, verdict_view

KINDS = {
    "typical": "A typical user",
    "curious": "The most curious user",
    "conservative": "The most conservative user",
}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"option": orjson.OPT_SERIALIZE_NUMPY}
_TEMPLATES.policies["json.dumps_function"] = lambda value, option: orjson.dumps(
    value, option=option
).decode()


@dataclass(frozen=True)
class Portrait:
    title: str
    views: list[View]


def report_html(
    engine: Engine, settings: Settings, budget: float = BUDGET, user_ids: bool = False
) -> str:
    """Without `user_ids`, no id is read at all: users are called A, B and C."""
    settings = settings.but(protocol="full")
    advice, dataset, manifest = (
        advise(engine, settings, budget),
        engine.dataset,
        engine.built.manifest,
    )
    users = _contrasting(engine, settings)
    names = dataset.user_ids(list(users)) if user_ids else "ABC"
    return _TEMPLATES.get_template("report.html").render(
        dataset=engine.name,
        today=f"{date.today():%d %B %Y}".lstrip("0"),
        size=f"{len(dataset.users):,} users and {dataset.facts.n_catalogue:,} items",
        verdict=verdict_view(advice),
        per_group=advice.per_group,
        caveat=caveat(engine, settings, settings.backbone),
        dials=setting_facts(settings),
        rule=RULES[settings.rule].summary,
        evidence=[stakes_view(advice), changes_view(advice)],
        portraits=[
            _portrait(engine, settings, user, title, f"User {name}")
            for (user, title), name in zip(users.items(), names, strict=False)
        ],
        map=_map(engine, settings, next(iter(users))),
        mapped=f"user {names[0]}",
        metrics=[METRICS[name] for name in SHOWN],
        conditions=conditions(engine, settings),
        credit=" ".join(manifest.notes)
        if manifest.origin == sample.NAME
        else "",  # other notes may quote ids
        style=f"body{{font-family:{FONT}}}{STYLESHEET}{evidence.STYLESHEET}",
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
    )


def setting_facts(settings: Settings) -> dict[str, str]:
    """The dials that act, by title."""
    rule, fields = RULES[settings.rule], Settings.model_fields
    facts = {"Backbone": Run(settings.backbone).title, "Rule": rule.title}
    facts |= {
        str(fields[dial].title): f"{getattr(settings, dial):.3g}" for dial in (*rule.dials, "k")
    }
    if settings.embedder:
        facts |= {
            "Embedder": embedder_title(settings.embedder),
            "Closure": settings.closure.capitalize(),
        }
    return facts | {"Familiarity": settings.familiarity.capitalize()}


def _contrasting(engine: Engine, settings: Settings) -> dict[int, str]:
    """Up to three users with what sets them apart: their curiosity or, where that is off, their history's length."""
    if not engine.curiosity.surprise.fault:
        return {engine.examples(settings)[kind]: title for kind, title in KINDS.items()}
    lengths = engine.panel.histories.lengths
    users = engine.built.panel[lengths.argsort(kind="stable")[(lengths == 0).sum() :]].tolist()
    return {
        users[len(users) // 2]: KINDS["typical"],
        users[-1]: "The longest history",
        users[0]: "The shortest history",
    }


def _portrait(engine: Engine, settings: Settings, user: int, title: str, name: str) -> Portrait:
    person = engine.user(user)
    views = [ListPicture(person, settings).moves(settings)]
    if not engine.curiosity.surprise.fault:
        views.insert(0, _mute(CurvePicture(person, settings, name, height=280).draw(settings)))
    return Portrait(f"{name}: {title[0].lower()}{title[1:]}", views)


def _map(engine: Engine, settings: Settings, user: int) -> View:
    try:
        return _mute(map_view(engine, engine.user(user), settings, height=520))
    except NotBuilt:
        return View(note="The map was still being built when this report was made.")
    except WundtError as error:
        return View(note=str(error))


def _mute(view: View) -> View:
    """In SVG, which prints, and without hover text, which would spell out what a user chose."""
    assert view.figure
    hover = ("hovertext", "hovertemplate", "customdata", "hoverinfo")
    traces = []
    for trace in view.figure["data"]:
        dropped = hover if trace.get("mode") == "text" else (*hover, "text")
        kept = {key: value for key, value in trace.items() if key not in dropped}
        traces.append(kept | {"type": trace.get("type", "scatter").removesuffix("gl")})
    return replace(view, figure={**view.figure, "data": traces})

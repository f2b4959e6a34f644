"""The report: one HTML file that needs nothing else, made of the pages' own views."""

from dataclasses import dataclass, replace
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import orjson

from ..data import sample
from ..engine import Engine
from ..errors import WundtError
from ..evaluation.metrics import METRICS
from ..evidence.conditions import caveat, conditions
from ..evidence.goals import DEFAULT_AIM, Aim
from ..evidence.verdict import verdict
from ..figures import evidence
from ..figures.curve import CurvePicture
from ..figures.evidence.verdict import changes_view, stakes_view, verdict_view
from ..figures.lists import ListPicture
from ..figures.map import map_view
from ..figures.theme import FONT, STYLESHEET, View
from ..pipeline.stages import StageId
from ..ranking.rules import RULES
from ..settings import Settings
from .views import setting_facts

EXAMPLE_WORDS = {
    "typical": "a typical user",
    "curious": "the most curious user",
    "conservative": "the most conservative user",
}


@dataclass(frozen=True)
class Portrait:
    title: str
    views: list[View]


def report_html(
    engine: Engine, settings: Settings, aim: Aim = DEFAULT_AIM, user_ids: bool = False
) -> str:
    """Without `user_ids`, no id is read at all: users are called A, B and C."""
    dataset = engine.dataset
    found = verdict(engine, settings, aim)
    examples = _contrasting_users(engine, settings)
    users = list(examples)
    names = dataset.user_ids(users) if user_ids else ["A", "B", "C"]
    portraits = [
        Portrait(f"User {name}: {examples[user]}", _user_views(engine, settings, user, name))
        for user, name in zip(users, names, strict=False)
    ]
    today = date.today()
    return _template().render(
        dataset=engine.name,
        today=f"{today.day} {today:%B %Y}",
        size=f"{len(dataset.users):,} users and {dataset.facts.n_catalogue:,} items",
        verdict=verdict_view(found),
        caveat=caveat(engine, settings, settings.backbone),
        facts=setting_facts(engine, settings),
        rule=RULES[settings.rule].summary,
        evidence=[stakes_view(found), changes_view(found)],
        portraits=portraits,
        map=_map(engine, settings, users[0]),
        mapped=f"user {names[0]}",
        metrics=[METRICS[name] for name, change in found.differences.items() if change.users],
        conditions=conditions(engine, settings),
        credit=_credit(engine),
        style=f"body{{font-family:{FONT}}}{STYLESHEET}{evidence.STYLESHEET}",
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
    )


def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True)
    environment.policies["json.dumps_function"] = _as_json
    environment.policies["json.dumps_kwargs"] = {}
    return environment.get_template("report.html")


def _as_json(value: Any) -> str:
    """Figures hold NumPy's numbers and NaN, which the standard library writes no valid JSON for."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _credit(engine: Engine) -> str:
    """The sample's notes say whose data it is. Another dataset's notes may quote ids."""
    if engine.manifest.origin != sample.NAME:
        return ""
    return " ".join(engine.manifest.notes)


def _contrasting_users(engine: Engine, settings: Settings) -> dict[int, str]:
    """Up to three users, with what sets each apart: curiosity, or else their history's length."""
    if not engine.curiosity.surprise.fault:
        examples = engine.examples(settings)
        return {examples[kind]: words for kind, words in EXAMPLE_WORDS.items()}
    lengths = engine.panel.histories.lengths
    order = lengths.argsort(kind="stable")
    suitable = lengths > 0
    with_list = suitable & engine.panel.has_list(settings.backbone)
    if with_list.any():
        suitable = with_list
    users = engine.panel.users[order[suitable[order]]].tolist()
    return {
        users[len(users) // 2]: EXAMPLE_WORDS["typical"],
        users[-1]: "the longest history",
        users[0]: "the shortest history",
    }


def _user_views(engine: Engine, settings: Settings, user: int, name: str) -> list[View]:
    person = engine.user(user)
    moves = ListPicture(person, settings).moves(settings)
    if engine.curiosity.surprise.fault:
        return [moves]
    curve = CurvePicture(person, settings, f"User {name}", height=280).draw(settings)
    return [_for_print(curve), moves]


def _map(engine: Engine, settings: Settings, user: int) -> View:
    stage = StageId("map", settings.embedder)
    if stage in engine.stages and not engine.is_built(stage) and not engine.status(stage).stopped:
        return View(note="The map was still being built when this report was made.")
    try:
        return _for_print(map_view(engine, engine.user(user), settings, height=520))
    except WundtError as error:  # There will be no map, and the error says why.
        return View(note=str(error))


def _for_print(view: View) -> View:
    """In SVG, which prints, and without hover text, which would spell out what a user chose."""
    assert view.figure
    traces = []
    for trace in view.figure["data"]:
        if trace.get("mode") == "none" and "fill" not in trace:  # It only answers hovers.
            continue
        hover_keys = {"hovertext", "hovertemplate", "customdata", "hoverinfo"}
        if "text" not in trace.get("mode", ""):  # Only in such a mode is `text` drawn.
            hover_keys.add("text")
        kept = {key: value for key, value in trace.items() if key not in hover_keys}
        kept["type"] = trace.get("type", "scatter").removesuffix("gl")
        traces.append(kept)
    return replace(view, figure={**view.figure, "data": traces})

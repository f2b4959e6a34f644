"""The report: one HTML file that needs nothing else, made of the pages' own views."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from importlib.resources import files
from pathlib import Path
from string import ascii_uppercase
from typing import Any
from urllib.parse import urlencode

import jinja2
import numpy as np
import orjson

from ..data import sample
from ..engine import Engine
from ..evaluation.metrics import METRICS
from ..evidence.conditions import caveat, conditions
from ..evidence.credit import steps
from ..evidence.goals import DEFAULT_AIM, Aim
from ..evidence.parts import change_of
from ..figures import evidence
from ..figures.evidence.credit import steps_view
from ..figures.evidence.summary import offer_view
from ..figures.evidence.verdict import changes_view
from ..figures.pictures import picture_sheet
from ..figures.theme import STYLESHEET, View
from ..ranking import needs
from ..ranking.signals.unexpectedness import UNEXPECTEDNESS
from ..settings import Settings
from .examples import Example, examples
from .story import TITLES, Story
from .views import setting_facts

LOCAL_DASHBOARD = "http://localhost:8501/"


@dataclass(frozen=True)
class Portrait:
    name: str
    role: str
    lead: str
    views: dict[str, View]


def report_html(
    engine: Engine,
    settings: Settings,
    aim: Aim = DEFAULT_AIM,
    user_ids: bool = False,
    users: Sequence[int] = (),
    dashboard: str = LOCAL_DASHBOARD,
) -> str:
    """`users` are the examples, by index. `dashboard` is the address that the ask links to.

    Without `user_ids`, no id is read at all: users are called A, B and C.
    """
    dataset = engine.dataset
    story = Story(engine, settings, aim)
    shown = examples(engine, settings, users)
    names = list(ascii_uppercase)
    if user_ids:
        names = dataset.user_ids([example.user_index for example in shown])
    portraits = [
        _portrait(story, example, f"User {name}")
        for example, name in zip(shown, names, strict=False)
    ]
    pictures = story.pictures(shown[0].user_index, portraits[0].name)
    change = change_of(engine, settings)
    found = story.verdict
    today = date.today()
    return _template().render(
        dataset=engine.name,
        today=f"{today.day} {today:%B %Y}",
        size=f"{len(dataset.users):,} users and {dataset.facts.n_catalogue:,} items",
        titles=TITLES,
        story=story,
        summary=replace(offer_view(settings, found, story.accuracy), takeaway=""),
        caveat=caveat(engine, settings, settings.backbone),
        portraits=portraits,
        pictures=[_for_print(view) for view in pictures.values()],
        thumbnails=_thumbnails(story, shown),
        test_page=f"{dashboard}experiment?{_query(story)}",
        facts=setting_facts(engine, settings),
        steps=steps_view(steps(engine, settings)) if change.forecast else None,
        changes=changes_view(found, "The proposal"),
        uses_forecast=bool(change.forecast),
        uses_curve=any(needs.curve in part.needs for part in change.parts),
        uses_closure=any(part.name == UNEXPECTEDNESS.name for part in change.parts),
        metrics=[METRICS[name] for name, each in found.differences.items() if each.users],
        conditions=conditions(engine, settings),
        credit=_credit(engine),
        style=STYLESHEET + evidence.STYLESHEET,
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


def _portrait(story: Story, example: Example, name: str) -> Portrait:
    chapter = story.before_and_after(example.user_index, name, example.role)
    return Portrait(name, example.role, chapter.lead, chapter.views)


def _thumbnails(story: Story, shown: list[Example]) -> View | None:
    """The pictures of the items that the examples are proposed."""
    users = np.array([example.user_index for example in shown])
    lists = story.engine.cohort(users).lists(story.settings)
    return picture_sheet(story.engine.dataset, np.unique(lists.items[lists.filled]))


def _query(story: Story) -> str:
    """The dataset, the setting and the aim, as an address holds them. It names no user."""
    settings = story.settings
    given = settings.document() | settings.business.parameters() | story.aim.parameters()
    stated = {name: value for name, value in given.items() if value != ""}
    return urlencode({"dataset": story.engine.name, **stated})


def _for_print(view: View) -> View:
    """In SVG, which prints, and without hover text, which would spell out what a user chose."""
    if not view.figure:
        return view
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

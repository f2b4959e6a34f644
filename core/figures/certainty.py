"""How sure one person's Comfort Zone is, and how that changed as their history grew."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..cohort import Cohort
from ..curiosity.familiarity import Reading
from ..curiosity.uncertainty import LEVEL, ZoneNoise
from ..engine import Engine
from ..journey.editing import prefixes
from ..settings import Settings
from . import theme
from .curve import RUG, CurvePicture
from .theme import STRETCH, View, count, faded, numbers

MOST_STAGES = 30


@lru_cache(2)
def _noise(engine: Engine, reading: Reading) -> ZoneNoise:
    return ZoneNoise(engine.curiosity, engine.panel.histories, reading)


class CertaintyPicture:
    """Prepares what no slider changes."""

    def __init__(self, engine: Engine, person: Cohort, settings: Settings, name: str) -> None:
        self.picture, self.person = CurvePicture(person, settings, name, height=310), person
        self.noise = _noise(engine, settings.familiarity)
        self.lengths = np.unique(
            np.linspace(0, len(person.histories.items), MOST_STAGES).round().astype(int)
        )
        self.stages = engine.imagine(prefixes(person.histories, self.lengths))

    def curve(self, settings: Settings) -> View:
        """The usual curve, with a whisker on each bound."""
        view, curves = self.picture.draw(settings), self.person.appetite(settings).curves
        assert view.figure
        margin = float(self.noise.margins(curves, settings.decay)[0])
        whiskers = {
            "name": "Could be off by",
            "mode": "markers",
            "x": numbers(np.append(curves.lower, curves.upper)),
            "y": [RUG * 0.6, RUG * 1.4],
            "marker": {"color": STRETCH, "size": 7},
            "error_x": {
                "type": "constant",
                "value": round(margin, 4),
                "color": STRETCH,
                "width": 4,
            },
            "hovertemplate": f"%{{x:.2f}} ± {margin:.2f}<extra></extra>",
        }
        traces = [trace for trace in view.figure["data"] if trace.get("name") != "Chosen later"]
        return replace(view, figure={**view.figure, "data": [*traces, whiskers]})

    def funnel(self, settings: Settings) -> View:
        curves = self.stages.appetite(settings).curves
        margins, lengths = self.noise.margins(curves, settings.decay), self.lengths.tolist()
        traces: list[dict[str, Any]] = []
        for name, bound in (("LB", curves.lower), ("UB", curves.upper)):
            edge = np.clip(np.append(bound - margins, (bound + margins)[::-1]), 0, 1)
            band = {
                "mode": "none",
                "fill": "toself",
                "fillcolor": faded(STRETCH, 0.18),
                "hoverinfo": "skip",
            }
            line = {"mode": "lines+markers", "line": {"color": STRETCH}, "marker": {"size": 4}}
            hover = {
                "customdata": numbers(margins),
                "hovertemplate": "After %{x} items: %{y:.2f} ± %{customdata:.2f}",
            }
            traces += [
                {**band, "x": lengths + lengths[::-1], "y": numbers(edge)},
                {**line, **hover, "name": name, "x": lengths, "y": numbers(bound)},
            ]
        across = {
            "title": {"text": "Items so far"},
            "showgrid": False,
            "dtick": 1 if lengths[-1] < 12 else None,
        }
        up = {"title": {"text": "Comfort Zone"}}
        figure = theme.figure(
            traces, 190, xaxis=across, yaxis=up, showlegend=False, margin={"t": 8}, uirevision=None
        )
        return View(
            f"After {count(lengths[-1], 'item')}, the zone is known to ±{margins[-1]:.2f}.",
            figure,
            note=f"With none it was ±{margins[0]:.2f}. Margins are set to hold {LEVEL:.0%} of the time.",
        )

"""Whether the model holds on this data."""

from collections.abc import Sequence
from html import escape

from ...evidence.checks import CALIBRATED, Check
from .. import theme
from ..theme import BACKBONE, INK, STRETCH, View, faded
from .marks import listed

_PLACES = {
    "below": faded(BACKBONE, 0.3),
    "inside": faded(STRETCH, 0.55),
    "above": faded(BACKBONE, 0.65),
}


def checks_view(checks: Sequence[Check]) -> View:
    answers = [check.answer for check in checks]
    counted = (("holds on", "yes"), ("fails on", "no"), ("cannot be judged on", "cannot tell"))
    told = [f"{words} {answers.count(answer)}" for words, answer in counted if answer in answers]
    rows = "".join(
        f'<div><span class="w-answer w-{check.answer.split()[0]}">{check.answer.capitalize()}</span>'
        f"<b>{escape(check.question)}</b><span>{escape(check.sentence)}</span></div>"
        for check in checks
    )
    return View(
        f"Of {theme.count(len(checks), 'check')}, the model {listed(told)}.",
        html=f'<div class="w-checks">{rows}</div>',
    )


def calibration_view(checks: Sequence[Check]) -> View:
    """Where held-out items fall under each familiarity, below what a calibrated zone would give."""
    bars = {"Calibrated": dict(zip(_PLACES, CALIBRATED, strict=True))}
    bars |= {
        check.name.partition("_")[2].capitalize(): check.figures
        for check in checks
        if "inside" in check.figures
    }
    if len(bars) == 1:
        return View()
    traces = [
        {"type": "bar", "orientation": "h", "name": place.capitalize(), "marker": {"color": colour}}
        | {
            "x": [shares[place] for shares in bars.values()],
            "y": list(bars),
            "textfont": {"color": INK},
        }
        | {
            "texttemplate": "%{x:.0%}",
            "insidetextanchor": "middle",
            "textangle": 0,
            "hovertemplate": "%{x:.1%}",
        }
        for place, colour in _PLACES.items()
    ]
    figure = theme.figure(
        traces,
        70 + 55 * len(bars),
        barmode="stack",
        legend={"traceorder": "normal"},
        xaxis={"visible": False, "range": [0, 1]},
        yaxis={"autorange": "reversed", "ticksuffix": " "},
    )
    return View(f"The zone catches {bars['Today']['inside']:.0%} of later choices.", figure)

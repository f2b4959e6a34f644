"""Whether the model holds on this data."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from ...evidence.checks import CALIBRATED, Answer, Check
from ...palette import BACKBONE, STRETCH
from .. import theme
from ..theme import INK, View, faded
from .marks import listed


class _Wording(NamedTuple):
    verb: str
    style: str


_ANSWERS: dict[Answer, _Wording] = {
    "yes": _Wording("holds on", "w-yes"),
    "no": _Wording("fails on", "w-no"),
    "cannot tell": _Wording("cannot be judged on", "w-cannot"),
}
_PLACE_COLOURS = {
    "below": faded(BACKBONE, 0.3),
    "inside": faded(STRETCH, 0.55),
    "above": faded(BACKBONE, 0.65),
}


def checks_view(checks: Sequence[Check]) -> View:
    answers = [check.answer for check in checks]
    tallies = [
        f"{wording.verb} {answers.count(answer)}"
        for answer, wording in _ANSWERS.items()
        if answer in answers
    ]
    takeaway = f"Of {theme.count(len(checks), 'check')}, the model {listed(tallies)}."
    rows = "".join(map(_row, checks))
    return View(takeaway, html=f'<div class="w-checks">{rows}</div>')


def _row(check: Check) -> str:
    style = _ANSWERS[check.answer].style
    return (
        f'<div><span class="w-answer {style}">{check.answer.capitalize()}</span>'
        f"<b>{escape(check.question)}</b><span>{escape(check.sentence)}</span></div>"
    )


def calibration_view(checks: Sequence[Check]) -> View:
    """Where held-out items fall under each familiarity, below what a calibrated zone would give."""
    by_mode = {check.calibrates: check.figures for check in checks if check.calibrates}
    if not by_mode:
        return View()
    bars = {"Calibrated": CALIBRATED}
    bars |= {mode.capitalize(): shares for mode, shares in by_mode.items()}
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": place.capitalize(),
            "marker": {"color": colour},
            "x": [shares[place] for shares in bars.values()],
            "y": list(bars),
            "textfont": {"color": INK},
            "texttemplate": "%{x:.0%}",
            "insidetextanchor": "middle",
            "textangle": 0,
            "hovertemplate": "%{x:.1%}",
        }
        for place, colour in _PLACE_COLOURS.items()
    ]
    figure = theme.figure(
        traces,
        70 + 55 * len(bars),
        barmode="stack",
        legend={"traceorder": "normal"},
        xaxis={"visible": False, "range": [0, 1]},
        yaxis={"autorange": "reversed", "ticksuffix": " "},
    )
    return View(f"The zone catches {by_mode['today']['inside']:.0%} of later choices.", figure)

"""Every setting as a point, and the result of tuning."""

from typing import Any

import numpy as np

from ...arrays import Array
from ...evaluation.metrics import METRICS
from ...evidence.assessment import BUDGET
from ...evidence.sweep import Sweep, dial_words, gain
from ...evidence.tuning import Tuned
from ...pipeline.stages import Run
from ...ranking import RULES
from .. import theme
from ..theme import BACKBONE, INK, LOSS, View, literal, numbers
from .marks import Panel, intervals, listed, marker, signed

_COSTS = {
    "within budget": "The loss of accuracy is clearly within the budget.",
    "over budget": "The loss of accuracy is clearly over the budget.",
    "cannot tell": "Too few users to tell whether the budget holds.",
}


def trade_off_view(
    swept: Sweep, across: str, up: str, here: tuple[float, float], height: int = 450
) -> View:
    """Each point's `customdata` is its place in the sweep. `here` is the present setting's (across, up)."""
    x, y, first = swept.values[across], swept.values[up], swept.settings[0]
    if unknown := [name for name in (up, across) if np.isnan(swept.values[name][0])]:
        return View(f"{METRICS[unknown[0]].title} cannot be measured here. Choose another metric.")
    own = [each.backbone == first.backbone for each in swept.settings]
    methods = np.array(
        [
            s.rule if mine else Run(s.backbone).backbone
            for s, mine in zip(swept.settings, own, strict=True)
        ]
    )
    words = [
        dial_words(s) if mine else Run(s.backbone).title
        for s, mine in zip(swept.settings, own, strict=True)
    ]
    hover = (
        f"<b>%{{hovertext}}</b><br>{METRICS[up].title} %{{y:{METRICS[up].style}}}, "
        f"{METRICS[across].title} %{{x:{METRICS[across].style}}}<br><i>Click to use it</i><extra></extra>"
    )

    def points(name: str, at: Array, **look: Any) -> dict[str, Any]:
        where = {"x": numbers(x[at], 6), "y": numbers(y[at], 6), "customdata": at.tolist()}
        told = {"hovertext": [literal(words[place]) for place in at], "hovertemplate": hover}
        return {
            "type": "scatter",
            "mode": "markers",
            "name": literal(name),
            **where,
            **told,
            **look,
        }

    front, traces = swept.front(up, across), []
    for method in dict.fromkeys(methods[1:].tolist()):
        at, rule = np.flatnonzero(methods == method), RULES.get(method)
        cloud = rule and rule.kind != "baseline" and len(rule.dials) > 1
        mark = marker(method, 6 if cloud else 8) | {"opacity": 0.35 if cloud else 0.95}
        line = (
            {} if cloud else {"mode": "lines+markers", "line": {"color": mark["color"], "width": 1}}
        )
        order = at if rule and rule.kind == "baseline" else at[np.argsort(-y[at], kind="stable")]
        traces.append(points(rule.title if rule else Run(method).title, order, marker=mark, **line))
    traces.append(points("Pareto front", front, mode="lines", line={"color": INK, "width": 2}))
    traces.append(points("Backbone", np.array([0]), marker=marker("base", 13)))
    ring = {"symbol": "circle-open", "size": 19, "color": LOSS, "line": {"width": 2.5}}
    traces.append(
        {
            "type": "scatter",
            "mode": "markers",
            "name": "Your dials",
            "marker": ring,
            "hoverinfo": "skip",
        }
        | {"x": [here[0]], "y": [here[1]]}
    )
    level = {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": y[0],
        "y1": y[0],
        "layer": "below",
    }
    figure = theme.figure(
        traces,
        height,
        xaxis={"title": {"text": METRICS[across].title}, "tickformat": METRICS[across].style},
        yaxis={"title": {"text": METRICS[up].title}, "tickformat": METRICS[up].style},
        shapes=[level | {"line": {"color": BACKBONE, "width": 1, "dash": "dot"}}],
        legend={"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top"},
        margin={"t": 10},
        uirevision=f"{first.backbone} {across} {up} {first.k} {first.protocol}",
    )
    return View(
        _best_buy(swept, across, up, methods),
        figure,
        note=f"{len(x):,} settings, all judged against the zones at λ = {first.decay:.3g}. The best of so many looks "
        "better than it is: “Tune for me” reports on users who took no part in the choice.",
    )


def _best_buy(swept: Sweep, across: str, up: str, methods: Array) -> str:
    x, y = swept.values[across], swept.values[up]
    kinds = np.array([RULES[method].kind if method in RULES else "baseline" for method in methods])
    told = []
    for kind, subject in (("rule", "the best rule"), ("baseline", "the best baseline")):
        for best in swept.front(across, up, (kinds == kind) & (y >= (1 - BUDGET) * y[0]))[:1]:
            if gain(across) * (x[best] - x[0]) > 0:
                title = (
                    RULES[methods[best]].title
                    if methods[best] in RULES
                    else Run(methods[best]).title
                )
                told.append(
                    f"{signed(x[best] / x[0] - 1, '.0%') if x[0] else signed(x[best], '.3f')} with {subject}, {title}"
                )
    budget = f"Within {BUDGET:.0%} of the backbone's {METRICS[up].title}"
    if not told:
        return f"{budget}, no setting improves {METRICS[across].title}."
    return f"{budget}, {METRICS[across].title} can change by {', and by '.join(told)}."


def tuned_views(tuned: Tuned) -> tuple[View, View]:
    """What the chosen setting gains over the backbone and its rivals, and what each of them costs."""
    verdict, goal = tuned.assessment.verdict, METRICS[tuned.goal].title
    titles = {
        name: "Its placebo" if name == "placebo" else f"Tuned {RULES[name].title}"
        for name in tuned.rivals
    }
    leads = {"the backbone": tuned.assessment.differences[tuned.goal]}
    leads |= {
        titles[name][0].lower() + titles[name][1:]: rival.lead
        for name, rival in tuned.rivals.items()
    }
    ahead = [name for name, lead in leads.items() if lead.direction == gain(tuned.goal)]
    leads = {f"Against {name}": lead for name, lead in leads.items()}
    gains = View(
        f"Clearly ahead of {listed(ahead)}." if ahead else "Its lead could be chance.",
        intervals([Panel(f"Change in {goal}", leads)], dict.fromkeys(leads, ""), 260),
        note=tuned.placebo_words(),
    )
    costs = {"This setting": verdict.cost} | {
        titles[name]: rival.cost for name, rival in tuned.rivals.items()
    }
    methods = {"This setting": tuned.settings.rule} | {
        title: name for name, title in titles.items()
    }
    panel = Panel("Change in NDCG; the dashed line is the budget", costs, -verdict.budget)
    return gains, View(
        _COSTS[verdict.answer],
        intervals([panel], methods, 260, "This setting"),
        note=verdict.words(),
    )

"""The intervals that decide a verdict. Gain and cost differ in size, so each has an axis."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...evaluation.metrics import METRICS
from ...evidence.significance import Difference
from ...evidence.verdict import Verdict
from ...palette import AWAY, BACKBONE, LOSS
from .. import theme
from ..theme import INK, PAPER, Figure, Trace, View, faded
from .marks import row_axis, signed, size

LABEL_PIXELS = 130
"""The room for the rows' names, the same in both figures so that they line up."""
_COST_ANSWERS = {
    "within budget": "Even the worst case is within the {} that may be lost.",
    "over budget": "Even the best case loses more than the {} allowed.",
    "cannot tell": "The data cannot tell whether any loss is within the {} allowed.",
}


def gain_view(verdict: Verdict) -> View:
    """The goal's metric, against today's lists and against the placebo's."""
    gain = verdict.gain
    if np.isnan(gain.low):
        return View()
    metric = METRICS[verdict.goal.metric]
    rows = {"Against today": gain, "Against a placebo": verdict.against_placebo}
    return View(
        f"{metric.summary.removesuffix('.')}: "
        f"from {gain.baseline:{metric.style}} to {gain.value:{metric.style}} ({size(gain)}).",
        _figure(rows, f"Change in {metric.phrase}"),
        note="A bar spans what the change could really be (95% interval), so one "
        "that crosses zero could be chance. The placebo deals the same bonuses out at random.",
    )


def cost_view(verdict: Verdict) -> View:
    """The change in accuracy, beside the most that may be lost."""
    accuracy = verdict.accuracy
    if np.isnan(accuracy.cost.low):
        return View()
    answer = _COST_ANSWERS[accuracy.answer].format(f"{verdict.aim.percent}%")
    return View(
        f"Accuracy: {size(accuracy.cost)}. {answer}",
        _figure({"Against today": accuracy.cost}, "Change in accuracy (NDCG)", accuracy.budget),
        note="Accuracy is how near the top the items are that people went on to like. "
        "The whole bar must stay right of the dashed line.",
    )


def _figure(rows: Mapping[str, Difference], title: str, budget: float | None = None) -> Figure:
    """In percent of the baseline, unless some baseline may be zero."""
    known = {name: found for name, found in rows.items() if not np.isnan(found.low)}
    spans = np.array(
        [[found.relative_low, found.relative, found.relative_high] for found in known.values()]
    )
    style = ".1%"
    limit = None if budget is None else -budget
    if np.isnan(spans).any():
        spans = np.array([[found.low, found.change, found.high] for found in known.values()])
        style = ".3f"
        if limit is not None:
            limit *= next(iter(known.values())).baseline

    shown = [0, limit or 0, spans.min(), spans.max()]
    padding = 0.14 * (max(shown) - min(shown)) or 0.01  # Room for the numbers at a bar's ends.
    left = float(min(shown) - padding)
    right = float(max(shown) + padding)
    shapes = [_upright(0, color=BACKBONE)]
    labels = [_label(0, "no change", "left", INK)]
    if limit is not None:
        beyond = {"type": "rect", "x0": left, "fillcolor": faded(LOSS, 0.1)}
        shapes += [_upright(limit, width=0) | beyond, _upright(limit, color=LOSS, dash="dash")]
        labels.append(_label(limit, f"budget {signed(limit, style)}", "right", LOSS))
    for place, (low, _, high) in enumerate(spans.tolist()):
        labels += [_end(low, place, style, "right"), _end(high, place, style, "left")]
    return theme.figure(
        [_interval(place, span) for place, span in enumerate(spans.tolist())],
        78 + 40 * len(known),
        xaxis={
            "title": {"text": title, "standoff": 4},
            "range": [left, right],
            "tickformat": style.replace("%", "~%"),
            "fixedrange": True,
        },
        yaxis=row_axis(list(known)) | {"showgrid": False, "fixedrange": True},
        shapes=shapes,
        annotations=labels,
        showlegend=False,
        margin={"l": LABEL_PIXELS, "t": 22, "b": 44},
        uirevision=None,
    )


def _interval(place: int, span: list[float]) -> Trace:
    """A bar from the lowest to the highest, with a dot on the estimate."""
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": span,
        "y": [place] * 3,
        "line": {"color": faded(AWAY, 0.45), "width": 9},
        "marker": {"color": AWAY, "size": [1, 15, 1], "opacity": 1, "line": {"width": 0}},
        "hoverinfo": "skip",
    }


def _upright(x: float, **line: Any) -> dict[str, Any]:
    place = {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "line", **place, "layer": "below", "line": {"width": 1.5, **line}}


def _label(x: float, text: str, anchor: str, colour: str) -> dict[str, Any]:
    """Above the chart. The budget's runs left and zero's right, so that they never collide."""
    place = {"x": x, "xanchor": anchor, "yref": "paper", "y": 1, "yanchor": "bottom"}
    return {"text": text, **place, "showarrow": False, "font": {"color": colour}}


def _end(x: float, place: int, style: str, anchor: str) -> dict[str, Any]:
    """The number at one end of a bar. Its backing hides any line that runs behind it."""
    beside = {"x": x, "xanchor": anchor, "y": place, "bgcolor": PAPER, "borderpad": 2}
    return {"text": signed(x, style), **beside, "showarrow": False}

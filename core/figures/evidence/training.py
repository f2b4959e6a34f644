"""Each planned model: its training time and validation curve, or why it has none."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

from ...evaluation.metrics import METRICS
from ...pipeline.built import Built
from ...pipeline.stages import Run, embedder_title
from ...ranking import RULES
from ..theme import View, count
from .marks import signed
from .tables import plain_table, table


def training_view(built: Built) -> View:
    plan = built.manifest.plan
    groups = {
        "Backbones": {
            f"backbone:{name}": Run(name).title
            for name in (*plan.backbones, *built.manifest.scores)
        },
        "Embedders": {
            f"embedder:{name}": embedder_title(name)
            for name in (*plan.embedders, *built.manifest.vectors)
        },
    }
    states: list[str] = []
    body, seconds = [], 0.0
    for group, stages in groups.items():
        body += [f'<tr class="w-group"><th colspan="5">{group}</th></tr>'] * bool(stages)
        for stage, title in stages.items():
            status, model = built.status(stage), built.stages[stage].model
            states.append(status.state)
            if status.state == "done":
                seconds += built.meta(stage).get("seconds", 0)
                cells = _trained(built.meta(stage))
            else:
                cells = f'<td>{status.state.capitalize()}</td><td colspan="2" class="w-words">{escape(status.note)}</td>'
            summary = f'<td class="w-words w-small">{escape(model.summary if model else "")}</td>'
            body.append(f"<tr><th>{escape(title)}</th>{summary}{cells}</tr>")
    rest = {
        "still to come": ("running", "waiting"),
        "declined": ("declined",),
        "failed": ("failed",),
    }
    others = [
        f"{n} {words}" for words, kinds in rest.items() if (n := sum(map(states.count, kinds)))
    ]
    takeaway = "; ".join(
        [f"{count(states.count('done'), 'model')} ready, trained in {_time(seconds)}", *others]
    )
    head = "<th>Model</th><th></th><th>Training time</th><th>Validation curve</th><th></th>"
    note = "Validation uses a slice of the training rows, never the held-out ones. Times are by the clock."
    return View(f"{takeaway}.", html=table(head, body, scrolls=False), note=note)


def seeds_view(spread: Sequence[Mapping[str, Any]], rule: str, metric: str) -> View:
    """From `over_seeds`."""
    style, title = METRICS[metric].style, METRICS[metric].title
    rows = [
        row
        for row in spread
        if (row["method"], row["metric"]) == (rule, metric) and not np.isnan(row["mean"])
    ]
    if not rows:
        return View(
            note="To see how much depends on the training seed, build again with --seeds 3."
        )
    shown = [
        {
            "Backbone": Run(row["backbone"]).title,
            "Seeds": str(row["seeds"]),
            f"{title} under {RULES[rule].title}": f"{row['mean']:{style}} ± {row['sd']:{style}}",
            "Change from the backbone": signed(row["change"], ".4f"),
            "95% interval across seeds": f"{signed(row['low'], '.4f')} to {signed(row['high'], '.4f')}",
        }
        for row in rows
    ]
    most = max(row["sd"] for row in rows)
    return View(
        f"Another training seed moves {title} by about {most:{style}} at most.",
        html=plain_table(shown),
    )


def _trained(meta: Mapping[str, Any]) -> str:
    if "seconds" not in meta:
        return f'<td>Imported</td><td colspan="2" class="w-words">{escape(" ".join(meta.get("notes", ())))}</td>'
    time, curve = (
        f"<td>{_time(meta['seconds'])}</td>",
        np.array(meta["curve"], float).reshape(-1, 2),
    )
    curve = curve[np.isfinite(curve).all(1)]
    if len(curve) < 2:
        return f'{time}<td>–</td><td class="w-words"></td>'
    x, y = ((curve - curve.min(0)) / np.maximum(np.ptp(curve, axis=0), 1e-12)).T
    points = " ".join(f"{across:.3f},{1 - up:.3f}" for across, up in zip(x, y, strict=True))
    line = f'<svg viewBox="0 0 1 1" preserveAspectRatio="none"><polyline points="{points}"/></svg>'
    words = f"{meta['measure']} {curve[0, 1]:.3g} → {curve[-1, 1]:.3g}"
    return f"{time}<td>{line}</td><td>{escape(words)}</td>"


def _time(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:.1f} min"

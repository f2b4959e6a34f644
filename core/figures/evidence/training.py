"""Each planned model: its training time and validation curve, or why it has none."""

from collections import Counter
from collections.abc import Sequence
from html import escape

import numpy as np

from ...engine import Engine, TrainingRecord
from ...evaluation.metrics import METRICS
from ...evidence.seeds import SeedSpread
from ...pipeline.stages import StageId
from ...ranking.rules import RULES
from ..theme import View, count
from .marks import signed
from .tables import group_row, plain_table, table

HEADINGS = ("Model", "", "Training time", "Validation curve", "")
NOTE = (
    "Validation uses a slice of the training rows, never the held-out ones. Times are by the clock."
)


def training_view(engine: Engine) -> View:
    plain_runs = {name: run for name, run in engine.runs.items() if not run.options}
    groups = {
        "Backbones": {StageId("backbone", name): run.title for name, run in plain_runs.items()},
        "Embedders": {
            StageId("embedder", name): embedder.title for name, embedder in engine.embedders.items()
        },
    }
    body = []
    for group, titles in groups.items():
        if titles:
            body.append(group_row(group, len(HEADINGS)))
        body += [_row(engine, stage, title) for stage, title in titles.items()]
    stages = [stage for titles in groups.values() for stage in titles]
    head = "".join(f"<th>{heading}</th>" for heading in HEADINGS)
    return View(_takeaway(engine, stages), html=table(head, body, scrolls=False), note=NOTE)


def _takeaway(engine: Engine, stages: Sequence[StageId]) -> str:
    states = Counter(engine.status(stage).state for stage in stages)
    seconds = sum(
        engine.training_record(stage).seconds for stage in stages if engine.is_built(stage)
    )
    others = {
        "still to come": states["running"] + states["waiting"],
        "declined": states["declined"],
        "failed": states["failed"],
    }
    clauses = [f"{count(states['done'], 'model')} ready, trained in {_duration(seconds)}"]
    clauses += [f"{number} {words}" for words, number in others.items() if number]
    return "; ".join(clauses) + "."


def _row(engine: Engine, stage: StageId, title: str) -> str:
    status = engine.status(stage)
    model = engine.stages[stage].model
    if status.state != "done":
        cells = _in_words(status.state.capitalize(), status.note)
    elif model is None:
        cells = _in_words("Imported", " ".join(engine.training_record(stage).notes))
    else:
        record = engine.training_record(stage)
        cells = f"<td>{_duration(record.seconds)}</td>{_validation(record)}"
    summary = escape(model.summary) if model else ""
    return f'<tr><th>{escape(title)}</th><td class="w-words w-small">{summary}</td>{cells}</tr>'


def _in_words(state: str, explanation: str) -> str:
    return f'<td>{state}</td><td colspan="2" class="w-words">{escape(explanation)}</td>'


def _validation(record: TrainingRecord) -> str:
    """Two cells: the curve as a sparkline, and its first and last values."""
    curve = np.array(record.curve, float).reshape(-1, 2)
    curve = curve[np.isfinite(curve).all(1)]
    if len(curve) < 2:
        return '<td>–</td><td class="w-words"></td>'
    scaled = (curve - curve.min(0)) / np.maximum(np.ptp(curve, axis=0), 1e-12)
    points = " ".join(f"{x:.3f},{1 - y:.3f}" for x, y in scaled)  # In SVG, y runs downwards.
    line = f'<svg viewBox="0 0 1 1" preserveAspectRatio="none"><polyline points="{points}"/></svg>'
    words = f"{record.measure} {curve[0, 1]:.3g} → {curve[-1, 1]:.3g}"
    return f"<td>{line}</td><td>{escape(words)}</td>"


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:.1f} min"


def seeds_view(engine: Engine, spreads: Sequence[SeedSpread], rule: str, metric: str) -> View:
    style = METRICS[metric].style
    title = METRICS[metric].title
    shown = [
        spread
        for spread in spreads
        if spread.method == rule and spread.metric == metric and not np.isnan(spread.mean)
    ]
    if not shown:
        return View(
            note="To see how much depends on the training seed, build again with --seeds 3."
        )
    rows = []
    for spread in shown:
        interval = f"{signed(spread.low, '.4f')} to {signed(spread.high, '.4f')}"
        row = {
            "Backbone": engine.runs[spread.backbone].title,
            "Seeds": str(spread.seeds),
            f"{title} under {RULES[rule].title}": f"{spread.mean:{style}} ± {spread.sd:{style}}",
            "Change from the backbone": signed(spread.change, ".4f"),
            "95% interval across seeds": interval,
        }
        rows.append(row)
    widest = max(spread.sd for spread in shown)
    takeaway = f"Another training seed moves {title} by about {widest:{style}} at most."
    return View(takeaway, html=plain_table(rows))

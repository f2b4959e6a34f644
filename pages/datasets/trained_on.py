"""Asking what an import was trained on, which decides the rows that it may be judged on."""

from datetime import UTC, date, datetime

import streamlit as st

from core.engine import Engine
from core.pipeline.manifest import TrainedOn
from core.pipeline.runs import ModelKind

from .draft import Form

ANSWERS: dict[TrainedOn, tuple[str, str]] = {
    "train": ("The training rows from here", "Judged on every held-out row."),
    "until": ("Everything up to a date", "Judged only on later held-out rows."),
    "content": ("Items' content alone", "Text, labels or pictures. Judged on every held-out row."),
    "unknown": ("I do not know", "Its lists can be explored, but get no accuracy figures."),
}
"""The label and caption of each answer."""
QUESTIONS = {
    "backbone": "What was this model trained on?",
    "embedder": "What were these vectors trained on?",
}


def ask(
    engine: Engine, kind: ModelKind, form: Form, horizontal: bool = True
) -> tuple[TrainedOn, date | None] | None:
    """No answer is chosen at first: a production model has usually seen the held-out rows."""
    rows = engine.manifest.training  # An answer does not hold for another dataset or split.
    span = engine.dataset.facts.time_range
    offered = list(ANSWERS)
    if not span:
        offered.remove("until")
    if kind == "backbone":
        offered.remove("content")
    answer: TrainedOn | None = form.ask(
        st.radio,
        f"trained_on_{rows}",
        None,
        QUESTIONS[kind],
        offered,
        format_func=lambda name: ANSWERS[name][0],
        captions=[ANSWERS[name][1] for name in offered],
        horizontal=horizontal,
    )
    if answer is None:
        return None
    if answer != "until" or not span:
        return answer, None

    first, last = (datetime.fromtimestamp(moment / 1e6, UTC).date() for moment in span)
    day: date | None = form.ask(
        st.date_input,
        f"until_{rows}",
        None,
        "Its last day of data (UTC)",
        min_value=first,
        max_value=last,
        format="YYYY-MM-DD",
        width=320,
    )
    return (answer, day) if day else None

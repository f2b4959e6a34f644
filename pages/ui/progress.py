"""Showing a background build, and drawing the page again when a stage lands."""

from collections.abc import Mapping, Sequence

import streamlit as st

from core.engine import Engine, Status
from core.errors import WundtError
from core.pipeline.stages import StageId

from . import text
from .server import writable

UNSEEN_KINDS = ("search", "backbone")
"""No page looks different for these until the scores that follow them have landed."""


def follow(engine: Engine, stages: Sequence[StageId] | None = None, seconds: float = 1.0) -> bool:
    """Keep these stages, or the stored plan, building, with a progress bar. True until it is over.

    The bar is drawn again every `seconds`.
    """
    followed = list(stages or engine.stages)
    pending = [stage for stage in followed if engine.status(stage).pending]
    if not pending:
        return False
    if obstacle := engine.keep_building(stages):
        text.notice(obstacle, "warning")
        if writable():
            key = f"resume_{engine.stages[followed[-1]].key}_{bool(stages)}"
            st.button("Resume the build", on_click=engine.resume_building, key=key)
        return True

    @st.fragment(run_every=seconds)
    def poll() -> None:
        try:
            replanned = not stages and engine.store.manifest() != engine.manifest
            statuses = {stage: engine.status(stage) for stage in pending}
            obstacle = engine.keep_building(stages)
        except (WundtError, OSError):
            st.rerun()  # The page says what went wrong.
        landed = [stage for stage, status in statuses.items() if not status.pending]
        visible = any(stage.kind not in UNSEEN_KINDS for stage in landed)
        if replanned or obstacle or visible or len(landed) == len(pending):
            st.rerun()
        done = len(followed) - len(pending) + len(landed)
        _bar(engine, statuses, f"Step {done + 1} of {len(followed)}")

    poll()
    return True


def _bar(engine: Engine, statuses: Mapping[StageId, Status], step: str) -> None:
    title = "Starting the build"
    share = 0.0
    for stage, status in statuses.items():
        if status.state == "running":
            title = engine.stages[stage].title
            share = status.share
            if status.note:
                title += f" ({status.note})"
            break
    st.progress(min(max(share, 0.02), 1.0))  # An empty bar would look stalled.
    text.say(f"{step}: {title}", "small")

"""Showing a background build, and drawing the page again when a stage lands."""

from collections.abc import Sequence

import streamlit as st

from core.errors import WundtError
from core.pipeline import background
from core.pipeline.built import Built

from . import text
from .server import writable


def follow(built: Built, wanted: Sequence[str] | None = None, seconds: float = 1.0) -> bool:
    """Keep the stored plan (or `wanted` stages of any other) building, with a progress bar. True until it is over."""
    names = list(wanted or built.stages)
    pending = [name for name in names if built.status(name).pending]
    if not pending:
        return False
    if fault := background.keep_building(built, wanted):
        text.notice(fault, "warning")
        if writable():
            key = f"resume_{built.stages[names[-1]].key}_{bool(wanted)}"
            st.button("Resume the build", on_click=background.resume, args=(built,), key=key)
        return True

    @st.fragment(run_every=seconds)
    def poll() -> None:
        try:
            replaced = not wanted and built.store.manifest() != built.manifest
            statuses = {name: built.status(name) for name in pending}
            stopped = background.keep_building(built, wanted)
        except (WundtError, OSError):
            st.rerun()
        landed = [name for name, status in statuses.items() if not status.pending]
        if replaced or stopped or len(landed) == len(pending) or any(map(_shows, landed)):
            st.rerun()
        running = next(
            (name for name, status in statuses.items() if status.state == "running"), None
        )
        share, step = (statuses[running].share, statuses[running].note) if running else (0, "")
        done = len(names) - len(pending) + len(landed)
        title = built.stages[running].title if running else "Starting the build"
        st.progress(min(max(share, 0.02), 1.0))
        text.say(f"Step {done + 1} of {len(names)}: {title}{f' ({step})' if step else ''}", "small")

    poll()
    return True


def _shows(stage: str) -> bool:
    """Whether a page can look different once this stage has landed."""
    return not stage.startswith(("backbone", "embedder", "tuning"))

"""One click to split at a date, so that no model sees the future, and one to go back."""

from typing import Any

import streamlit as st

from core.engine import Engine
from core.pipeline import background, imports
from core.pipeline.plans import Request

from ..ui import text
from ..ui.server import writable
from . import actions


def offer(engine: Engine) -> None:
    """Goes beneath figures whose small print has `conditions.split_words`."""
    if not writable():
        return
    facts = engine.dataset.facts
    if earlier := engine.manifest.before_cutoff:
        hint = "Undo the cut-off. The same rows as before are held out again."
        _button(engine, "Go back to the earlier split", "undo_cutoff", hint, earlier.model_dump())
    elif facts.later_share and (cutoff := facts.suggested_cutoff):
        day = cutoff.moment
        hint = (
            f"Train on what came before, and judge on what came after. {cutoff.n_users:,} of "
            f"{len(engine.dataset.users):,} users have rows on both sides. The models are trained "
            "again, and you can go back."
        )
        split = {"kind": "date", "cutoff": day}
        _button(engine, f"Split at {day.day} {day:%b %Y}", "use_cutoff", hint, split)


def _button(engine: Engine, label: str, key: str, hint: str, split: dict[str, Any]) -> None:
    def split_again() -> None:
        manifest = imports.replan(engine.store, Request(split=split, map=False))
        background.halt(engine.store)
        Engine(engine.store, manifest).resume_building()

    icon = ":material/event:"
    if tied := engine.manifest.trained_on_these_rows:
        with st.popover(label, icon=icon, key=f"ask_{key}"):
            text.say(hint)
            text.notice(
                f"Trained on the present training rows: {', '.join(tied)}. Under another split, "
                "such an import gets no accuracy figures until you train and import it again, or "
                "return to this split.",
                "warning",
            )
            actions.button("Yes, change the split", key, split_again, type="primary")
    else:
        actions.button(label, key, split_again, help=hint, icon=icon)
    actions.outcome(key)

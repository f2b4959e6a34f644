"""Buttons that write. Each is refused on a read-only server, and says beside it how it went."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from core.errors import WundtError, describe

from ..ui import text
from ..ui.server import writable

READ_ONLY = (
    "This server can be reached from other machines, so it is read-only: nothing can be uploaded, "
    "built or deleted here. Its operator can allow that by starting it with --writable."
)
_OUTCOME = "data_outcome"


def button(label: str, key: str, action: Callable[[], object], **keywords: Any) -> None:
    """Hidden on a read-only server.

    `outcome(key)` shows why `action` failed, or the sentences that it returned. `action` runs here
    and not as a callback, which would not see a name typed just before the click.
    """
    # A click can arrive together with the change that disables its button.
    if writable() and st.button(label, key=key, **keywords) and not keywords.get("disabled"):
        attempt(key, action)
        st.rerun()


def outcome(*keys: str) -> None:
    key, tone, lines = st.session_state.get(_OUTCOME, ("", "", ()))
    if key in keys:
        text.notice("\n".join(lines), tone)


def dismiss() -> None:
    st.session_state.pop(_OUTCOME, None)


def attempt(key: str, action: Callable[[], object]) -> None:
    dismiss()
    try:
        if not writable():
            raise WundtError(READ_ONLY)
        if isinstance(lines := action(), Sequence):
            st.session_state[_OUTCOME] = key, "info", lines
    except (WundtError, OSError, MemoryError) as error:
        st.session_state[_OUTCOME] = key, "error", [describe(error)]

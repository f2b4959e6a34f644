"""Unfinished work: a tab's uploads and choices. Widgets only display it.

Streamlit forgets a widget as soon as a run does not draw it, such as after an error or on another
page. A draft stays until it is finished or discarded, or its tab is closed.
"""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.errors import describe
from core.pipeline.spool import Spool

from ..ui import text
from .corrections import Corrections
from .display import display

T = TypeVar("T")
WATCH_SECONDS = 5


class Form:
    """`values` has only the fields that the analyst changed, so the others follow the files."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.values: dict[str, Any] = {}

    @classmethod
    def of_tab(cls, name: str) -> "Form":
        return st.session_state.setdefault(f"form_{name}", cls(name))

    def get(self, field: str, default: Any) -> Any:
        return self.values.get(field, default)

    def show(
        self, widget: Callable[..., Any], field: str, value: T, *arguments: Any, **keywords: Any
    ) -> T:
        """Draw `value`, which is the field's as far as the present files allow."""

        def change(new: T) -> None:
            self.values[field] = new

        display(widget, f"{self.name}_{field}", value, change, *arguments, **keywords)
        return value

    def ask(
        self, widget: Callable[..., Any], field: str, default: T, *arguments: Any, **keywords: Any
    ) -> T:
        """Draw a field that any files allow."""
        return self.show(widget, field, self.get(field, default), *arguments, **keywords)


class Draft:
    def __init__(self, name: str) -> None:
        self.spool = Spool()
        self.corrections = Corrections(name)
        self.form = Form(name)
        self.storing = threading.Lock()
        """Held while the draft is being stored. A click meanwhile starts a second run."""
        self.stored_as = ""
        """What it became, if such a click kept the page from opening that."""
        self._uploads: dict[str, int] = {}
        self._faults: dict[str, str] = {}

    @classmethod
    def of_tab(cls, name: str) -> "Draft":
        key = f"draft_{name}"
        if key not in st.session_state:
            st.session_state[key] = cls(name)
            _clear_after_the_tab(st.session_state[key].spool)
        draft = st.session_state[key]
        with draft.storing:
            return draft

    def result(self, work: Callable[..., T], *arguments: Any) -> T:
        with st.spinner("Reading…"):
            return self.spool.result(work, *arguments)

    def discard(self) -> None:
        self.spool.clear()
        self.corrections.choices.clear()
        self.form.values.clear()

    def discard_button(self) -> None:
        if self.spool.files or self.corrections.choices or self.form.values:
            st.button(
                "Start again",
                key=f"discard_{self.form.name}",
                on_click=self.discard,
                type="tertiary",
                size="small",
                icon=":material/restart_alt:",
                help="Forget these files and every choice about them.",
            )

    def upload_box(self, label: str, kind: str, hint: str = "") -> None:
        """A box that hands its file to the spool and is empty again, and the file beneath it."""
        key = self._box_key(kind)
        with st.container(gap="xsmall"):
            st.file_uploader(label, key=key, on_change=self._take, args=(kind, key))
            if kind in self._faults:
                text.notice(self._faults[kind], "error")
            if kind in self.spool.files:
                self._show_file(kind)
            elif hint:
                text.say(hint, "small")

    def _box_key(self, kind: str) -> str:
        """Streamlit empties a box only when its key changes."""
        return f"upload_{kind}_{self._uploads.get(kind, 0)}"

    def _take(self, kind: str, key: str) -> None:
        # Until a run ends, the browser still reports a box that has been emptied.
        if key != self._box_key(kind):
            return
        file = st.session_state[key]
        context = get_script_run_ctx()
        if file is None or context is None:
            return
        self.stored_as = ""
        self._faults.pop(kind, None)
        try:
            self.spool.put(kind, file.name, file.getvalue())
        except OSError as error:
            self._faults[kind] = f"The upload could not be kept. {describe(error)}"
        self.corrections.after_new_file(kind)
        self._uploads[kind] = self._uploads.get(kind, 0) + 1
        # Streamlit would hold its copy until the tab is closed.
        manager: Any = context.uploaded_file_mgr
        manager.remove_file(context.session_id, file.file_id)

    def _show_file(self, kind: str) -> None:
        path = self.spool.files[kind]
        with st.container(
            horizontal=True, vertical_alignment="center", wrap=False, gap=None, key=f"held_{kind}"
        ):
            text.say(f"{path.name} · {_size(path.stat().st_size)}")
            st.button(
                "Remove",
                key=f"remove_upload_{kind}",
                on_click=self.spool.remove,
                args=(kind,),
                type="tertiary",
                size="small",
            )


def _size(n_bytes: int) -> str:
    if n_bytes < 1e6:
        return f"{n_bytes / 1e3:.1f} kB"
    return f"{n_bytes / 1e6:,.1f} MB"


def _clear_after_the_tab(spool: Spool) -> None:
    """Once the tab has been gone for so long that Streamlit would not let it reconnect."""
    context = get_script_run_ctx()
    assert context
    session = context.session_id
    runtime = Runtime.instance()
    patience = st.get_option("server.disconnectedSessionTTL") + WATCH_SECONDS

    def watch() -> None:
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < patience:
            time.sleep(WATCH_SECONDS)
            if runtime.is_active_session(session):
                last_seen = time.monotonic()
        spool.clear()

    threading.Thread(target=watch, daemon=True).start()

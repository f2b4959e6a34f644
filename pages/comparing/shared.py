"""What the tabs share: remembered answers, the metric picker, and builds on request."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import streamlit as st

from core.engine import Engine
from core.evidence.compare import Row, caveat, rows_of
from core.figures.evidence.tables import COLUMNS
from core.pipeline.built import Built
from core.ranking import RULES
from core.settings import Settings

from ..ui import controls, live, progress, text
from ..ui.server import writable
from ..ui.state import PageState

T = TypeVar("T")
_lock = Lock()
_answers: WeakKeyDictionary[Engine, dict[object, OrderedDict[Hashable, Any]]] = WeakKeyDictionary()


def remembered(
    engine: Engine,
    ask: Callable[..., T],
    *arguments: Hashable,
    stamp: Hashable = None,
    room: int = 16,
) -> T:
    """`ask(engine, *arguments)`, kept for every visitor of this engine until `stamp` changes."""
    key = arguments, stamp
    with _lock:
        kept = _answers.setdefault(engine, {}).setdefault(ask, OrderedDict())
        if key in kept:
            kept.move_to_end(key)
            return kept[key]
    answer = ask(engine, *arguments)
    with _lock:
        kept[key] = answer
        if len(kept) > room:
            kept.popitem(last=False)
    return answer


def rows(engine: Engine, settings: Settings, backbone: str) -> list[Row]:
    return remembered(
        engine, rows_of, engine.so_far(settings.but(backbone=backbone)), backbone, room=128
    )


def metric(state: PageState, param: str, label: str, first: str, among: Iterable[str]) -> str:
    """A select box of metrics, which shows `first` until another is chosen."""
    names = list(among)
    value = next(name for name in (state.params.get(param), first, *names) if name in names)
    summary = COLUMNS[str(value)].summary
    return controls.pick(
        state,
        param,
        label,
        names,
        value,
        format_func=lambda name: COLUMNS[name].title,
        help=summary,
    )


def dials(state: PageState) -> None:
    """The sliders and the rule."""
    sliders, rule = st.columns([4, 1], gap="medium")
    with rule:
        controls.selector(state, "rule")
    live.sliders(state, sliders, {})


def judging(state: PageState, first: int = 1) -> Sequence[Any]:
    """A row that ends in K and the protocol. Returns the `first` columns, which come before them."""
    columns = st.container(key="judging").columns(5, gap="small")
    with columns[first]:
        controls.list_length(state)
    with columns[first + 1]:
        controls.dial(state, "protocol")
    return columns[:first]


def warn(state: PageState) -> None:
    if words := caveat(state.engine, state.requested, state.requested.backbone):
        text.notice(words, "warning")


def build_on_request(built: Built, stages: Sequence[str], label: str) -> bool:
    """A button that starts these stages in the background, and then their progress. True once none is pending."""
    statuses = [built.status(stage) for stage in stages]
    if not any(status.pending for status in statuses):
        return True
    if not writable():
        text.notice("This needs a build, and this server is read-only.")
        return False
    key = "asked_" + "_".join(built.stages[stage].key for stage in stages)
    if st.session_state.get(key) or any(status.state == "running" for status in statuses):
        st.session_state[key] = True
        return not progress.follow(built, stages)
    st.button(label, type="primary", on_click=st.session_state.update, args=({key: True},))
    return False


def download(label: str, content: Callable[[], bytes], name: str) -> None:
    kind = "text/csv" if name.endswith(".csv") else "application/json"
    st.download_button(label, content, name, kind, on_click="ignore", icon=":material/download:")


def ranking_dials(settings: Settings) -> dict[str, Any]:
    """The backbone, the rule and that rule's dials."""
    return {
        dial: getattr(settings, dial) for dial in ("backbone", "rule", *RULES[settings.rule].dials)
    }


def adopt(state: PageState, settings: Settings) -> None:
    state.set(**ranking_dials(settings))

"""What the tabs share: their pickers, a backbone's rows, and builds on request."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.caching import memoized
from core.engine import Engine
from core.evaluation.protocols import PROTOCOL_HELP, PROTOCOLS, Protocol
from core.evidence.compare import Row, rows_of
from core.evidence.conditions import caveat
from core.figures.evidence.tables import columns
from core.pipeline.stages import StageId
from core.ranking.rules import RULES
from core.settings import Choices, Settings

from ..ui import controls, live, progress, text
from ..ui.server import writable
from ..ui.state import PageState

_remembered_rows = memoized(128)(rows_of)


def rows(
    engine: Engine, choices: Choices, protocol: Protocol, among: Iterable[str] = RULES
) -> list[Row]:
    """The chosen backbone's rows, kept for every visitor."""
    # As built, so that rows without an embedder are not served once it has landed.
    available = replace(choices, settings=engine.as_built(choices.settings))
    return _remembered_rows(engine, available, protocol, tuple(among))


def pick_metric(state: PageState, param: str, label: str, first: str, among: Iterable[str]) -> str:
    """A select box of metrics, which shows `first` until another is chosen."""
    metrics = columns()
    titles = {name: metrics[name].title for name in among}
    value = next(name for name in (state.params.get(param, ""), first, *titles) if name in titles)
    summary = metrics[value].summary
    controls.pick(state, param, label, list(titles), value, format_func=titles.get, help=summary)
    return value


def dials(state: PageState) -> None:
    """The sliders and the rule."""
    sliders, rule = st.container(key="wrap_dials").columns([5, 1], gap="medium")
    with rule:
        controls.selector(state, "rule")
    live.sliders(state, sliders, {})


def protocol_row(state: PageState, free: int) -> tuple[Protocol, Sequence[DeltaGenerator]]:
    """A row of `free` empty columns, then K and the protocol. Returns it and the former."""
    places = st.container(key="judging").columns(5, gap="small")
    with places[free]:
        controls.list_length(state)
    with places[free + 1]:
        protocol = pick_protocol(state)
    return protocol, places[:free]


def pick_protocol(state: PageState) -> Protocol:
    """The protocol is this page's own parameter, so links do not carry it to any other."""
    return controls.pick(
        state, "protocol", "Protocol", PROTOCOLS, format_func=str.capitalize, help=PROTOCOL_HELP
    )


def show_caveat(state: PageState, protocol: Protocol) -> None:
    if words := caveat(state.engine, state.requested, state.requested.backbone, protocol):
        text.notice(words, "warning")


def build_on_request(engine: Engine, stages: Sequence[StageId], label: str) -> bool:
    """A button that starts these stages, and then their progress. True once none is pending."""
    statuses = [engine.status(stage) for stage in stages]
    if not any(status.pending for status in statuses):
        return True
    if not writable():
        text.notice("This needs a build, and this server is read-only.")
        return False
    key = "asked_" + "_".join(engine.stages[stage].key for stage in stages)
    if st.session_state.get(key) or any(status.state == "running" for status in statuses):
        st.session_state[key] = True
        return not progress.follow(engine, stages)
    st.button(label, type="primary", on_click=st.session_state.update, args=({key: True},))
    return False


def download(label: str, content: Callable[[], bytes], name: str, disabled: bool = False) -> None:
    kinds = {"csv": "text/csv", "json": "application/json", "zip": "application/zip"}
    kind = kinds[name.rpartition(".")[2]]
    icon = ":material/download:"
    st.download_button(label, content, name, kind, on_click="ignore", icon=icon, disabled=disabled)


def _swept_values(settings: Settings) -> dict[str, str | float]:
    """What a sweep chooses: the backbone, the rule and that rule's dials."""
    values = {dial.name: settings.dials[dial.name] for dial in RULES[settings.rule].dials}
    return {"backbone": settings.backbone, "rule": settings.rule, **values}


def in_use(state: PageState, settings: Settings) -> bool:
    return _swept_values(state.requested) == _swept_values(settings)


def adopt(state: PageState, settings: Settings) -> None:
    state.set(**_swept_values(settings))

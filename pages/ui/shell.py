"""What surrounds every page: routing, the sidebar, and what to show if a page cannot be drawn."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import streamlit as st

from core.errors import NotBuilt, Unavailable, WundtError, describe
from core.figures import evidence, theme
from core.pipeline.stages import StageId
from core.pipeline.store import dataset_names

from . import controls, navigation, pickers, progress, text
from .engines import engine_for
from .state import PageState

HERE = Path(__file__).parent
FRAME = (HERE / "shell.css").read_text(encoding="utf-8")
STYLE = f"<style>{theme.STYLESHEET}{evidence.STYLESHEET}{FRAME}</style>"
LOGO = (HERE / "logo.svg").read_text(encoding="utf-8")


def run() -> None:
    pages = [navigation.page(name) for name in navigation.SCREENS]
    current = st.navigation(pages, position="hidden")
    screen = navigation.SCREENS[current.url_path or "home"]
    st.set_page_config(f"{screen.title} · Wundt", LOGO, layout="wide", initial_sidebar_state=270)
    st.html(STYLE)
    current.run()
    state = PageState()

    # Places are laid out first and filled in later: the menu's links need the user that the
    # pickers settle on, and only the page knows its complaints and what it waits for.
    with st.sidebar:
        st.html('<div class="w-brand">Wundt</div>')
        menu = st.container(gap=None, key="menu")
        proposal = st.container(gap=None, key="proposal")
        subject = st.container(gap="xsmall")
        building = st.container(gap="xsmall", key="building")
        unseen = st.container(key="unseen")
    with subject:
        _subject(state)
    with proposal, suppress(WundtError, OSError):
        _proposal(state)
    with menu:
        navigation.menu(state)
    with unseen:
        navigation.confirm(state)

    complaints = st.container(key="complaints")
    with st.container(key=f"page_{screen.name}"), explaining(state):
        screen.show(state)
    with unseen:
        navigation.leave()
    with complaints:
        for complaint in dict.fromkeys(state.complaints):
            text.notice(complaint, "warning")

    with building, suppress(WundtError, OSError):
        unfinished = progress.follow(state.engine, seconds=0.5 if state.awaited else 2)
        if state.awaited and not unfinished:
            st.rerun()  # The awaited stage landed while this page was drawn.


def ready(state: PageState, *stages: StageId) -> bool:
    """Whether these stages are built. If not, it draws what is awaited, or why it cannot come."""
    if state.engine.is_built(*stages):
        return True
    with explaining(state):
        state.engine.require(*stages)
        return True  # The last of them has landed just now.
    return False


@contextmanager
def explaining(state: PageState) -> Iterator[None]:
    """Put the reason in place of whatever part of a page cannot be drawn."""
    try:
        yield
    except NotBuilt as error:
        state.awaited = error.stage
        title = state.engine.stages[error.stage].title
        if state.engine.keep_building():
            stopped = f"This needs the step “{title}”, but the build has stopped. See the sidebar."
            text.notice(stopped, "warning")
            return
        text.notice(
            f"This fills in by itself after the step “{title}”. "
            "The build's progress is in the sidebar."
        )
        st.skeleton(height=420)
    except Unavailable as error:
        text.notice(str(error))
    except (WundtError, OSError, MemoryError) as error:
        text.notice(describe(error), "error")
    except Exception:
        logging.getLogger(__name__).exception("A page could not be drawn")
        text.notice(
            "Wundt could not draw this. The server's log has the details; your data is untouched.",
            "error",
        )


def _subject(state: PageState) -> None:
    """The dataset, user and backbone, as far as they exist. The page says why if they do not."""
    with suppress(WundtError, OSError):
        engine_for(state.dataset)  # On a first visit this imports the sample, so that it is listed.
    names = dataset_names()
    shown = state.dataset if state.dataset in names else None
    controls.select("pick_dataset", shown, state.open_dataset, "Dataset", names)
    with suppress(WundtError, OSError):
        pickers.user_picker(state)
        if state.engine.runs:
            controls.selector(state, "backbone")


def _proposal(state: PageState) -> None:
    """The setting in force, and a way back from any other than the default, on every page."""
    settings = state.requested
    with st.container(horizontal=True, vertical_alignment="center"):
        text.say("Proposal", "label")
        if settings.words() != state.engine.settings().words():
            st.button("Reset", on_click=state.reset_proposal, type="tertiary", key="reset")
    # A dial and its value stay on one line.
    text.say(re.sub(r" (?=[\d.]+(,|$))", "\u00a0", settings.words()))

"""What surrounds every page: routing, the sidebar, and what to show when a page cannot be drawn."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import streamlit as st

from core.errors import NotBuilt, Unavailable, WundtError
from core.figures.theme import STYLESHEET
from core.pipeline.runner import describe
from core.pipeline.store import dataset_names

from . import controls, navigation, pickers, progress, text
from .state import PageState

HERE = Path(__file__).parent
STYLE = f"<style>{STYLESHEET}{(HERE / 'shell.css').read_text(encoding='utf-8')}</style>"
LOGO = (HERE / "logo.svg").read_text(encoding="utf-8")


def run() -> None:
    current = st.navigation(
        [navigation.page(name) for name in navigation.SCREENS], position="hidden"
    )
    screen = navigation.SCREENS[current.url_path or "home"]
    st.set_page_config(f"{screen.title} · Wundt", LOGO, layout="wide", initial_sidebar_state=270)
    st.html(STYLE)
    current.run()
    state = PageState()

    with st.sidebar:
        st.html('<div class="w-brand">Wundt</div>')
        menu, choices, building = (
            st.container(gap=None, key="menu"),
            *(st.container(gap="xsmall") for _ in range(2)),
        )
    with choices:
        _choices(state)
    with menu:
        navigation.menu(state)
    complaints = st.container(key="complaints")
    with st.container(key=f"page_{screen.name}"), explaining(state):
        screen.show(state)
    with complaints:
        for complaint in dict.fromkeys(state.complaints):
            text.notice(complaint, "warning")
    with building, suppress(WundtError, OSError):
        built = state.engine.built
        if not progress.follow(built, seconds=0.5 if state.awaited else 2) and state.awaited:
            st.rerun()  # The awaited stage landed while this page was drawn.


@contextmanager
def explaining(state: PageState) -> Iterator[None]:
    """Put the reason in place of whatever part of a page cannot be drawn."""
    try:
        yield
    except NotBuilt as error:
        state.awaited = error.stage
        title = state.engine.built.stages[error.stage].title
        text.notice(
            f"This fills in by itself after the step “{title}”. The build's progress is in the sidebar."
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


def _choices(state: PageState) -> None:
    """The dataset, the user and the backbone, as far as they exist. The page says why if they do not."""
    with suppress(WundtError, OSError):
        state.engine  # noqa: B018 (imports the sample on a first state)
    names = dataset_names()
    shown = state.dataset if state.dataset in names else None
    controls.bound(st.selectbox, "pick_dataset", shown, state.open_dataset, "Dataset", names)
    with suppress(WundtError, OSError):
        pickers.user_picker(state)
        controls.dial(state, "backbone")

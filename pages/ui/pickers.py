"""Finding one user or item among very many. The search runs on the server."""

import secrets
from collections.abc import Callable

import streamlit as st

from core.errors import WundtError

from . import text
from .controls import bound
from .state import PageState

MATCHES = 30
EXAMPLES = {
    "curious": "Most curious",
    "conservative": "Most conservative",
    "typical": "Typical",
    "random": "Random",
}


def user_picker(state: PageState) -> None:
    hint = "Type an id, or part of one, and press Enter."
    user_search(state, "user", "User", state.user_id, help=hint)
    with st.container(horizontal=True, gap="xxsmall", key="examples"):
        for kind, label in EXAMPLES.items():
            st.button(
                label,
                on_click=_open_example,
                args=(state, kind),
                size="small",
                key=f"example_{kind}",
            )


def user_search(state: PageState, param: str, label: str, shown: str, **keywords: str) -> None:
    """A box that sets a URL parameter to a user's id, and offers the matches for anything less than an id."""
    dataset, unmatched = state.engine.dataset, f"unmatched_{param}"

    def typed(query: str) -> None:
        for user_id in (query, query.strip()):
            try:
                state.set(
                    **{
                        param: dataset.user_ids([dataset.user_index(user_id)])[0]
                        if user_id
                        else None
                    }
                )
                return
            except WundtError:
                continue
        st.session_state[unmatched] = shown, query.strip()

    def picked(user_id: str | None) -> None:
        state.set(**{param: user_id or shown or None})
        del st.session_state[unmatched]

    asked_at, query = st.session_state.get(unmatched, (None, ""))
    if asked_at != shown:
        query = ""
        st.session_state.pop(unmatched, None)
    bound(
        st.text_input,
        f"search_{param}",
        query or shown,
        typed,
        label,
        icon=":material/search:",
        **keywords,
    )
    if query:
        found = dataset.user_ids(dataset.find_users(query, MATCHES))
        _matches(f"matches_{param}", query, found, picked, str)


def item_search(state: PageState, key: str, label: str, picked: Callable[[int], None]) -> None:
    """A search by title or id, which hands the chosen item's index to `picked`."""
    dataset = state.engine.dataset

    def choose(item: int | None) -> None:
        st.session_state[key] = ""
        if item is not None:
            picked(item)

    def typed() -> None:
        if len(found := dataset.find_items(st.session_state[key].strip(), 2)) == 1:
            choose(int(found[0]))

    hint = "Title or id, then Enter"
    query = st.text_input(
        label, key=key, on_change=typed, placeholder=hint, icon=":material/search:"
    ).strip()
    if query:
        found = dataset.find_items(query, MATCHES)
        titles = dict(zip(found.tolist(), dataset.titles(found), strict=True))
        _matches(f"{key}_matches", query, list(titles), choose, titles.__getitem__)


def _matches(key: str, query: str, found: list, picked: Callable, title: Callable) -> None:
    if not found:
        text.say(f"Nothing matches “{query}”.", "small")
        return
    count = f"{len(found)} matches" if len(found) < MATCHES else f"The first {MATCHES} matches"
    options = {
        "format_func": title,
        "placeholder": count,
        "label_visibility": "collapsed",
        "index": None,
    }
    bound(st.selectbox, key, None, picked, "Matches", found, **options)


def _open_example(state: PageState, kind: str) -> None:
    engine = state.engine
    user = (
        secrets.randbelow(len(engine.dataset.users))
        if kind == "random"
        else engine.examples(state.settings)[kind]
    )
    state.set(user=engine.dataset.user_ids([user])[0])

"""Finding one user or item among very many. The search runs on the server."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import streamlit as st

from core.arrays import Array
from core.data.dataset import Dataset
from core.errors import WundtError
from core.pipeline.stages import StageId

from . import text
from .controls import bound
from .state import PageState

MAX_MATCHES = 30
SEARCH_ICON = ":material/search:"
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
            key = f"example_{kind}"
            st.button(label, on_click=_open_example, args=(state, kind), size="small", key=key)


def user_search(state: PageState, param: str, label: str, shown: str, **keywords: str) -> None:
    """A box that sets a parameter to a user's id. For less than an id, it offers the matches."""
    dataset = state.engine.dataset
    unmatched = f"unmatched_{param}"

    def typed(query: str) -> None:
        if user_id := _known_user(dataset, query):
            state.set(**{param: user_id})
        elif not query.strip():
            state.set(**{param: None})
        else:
            st.session_state[unmatched] = (shown, query.strip())

    def picked(user_id: str | None) -> None:
        state.set(**{param: user_id or shown or None})
        del st.session_state[unmatched]

    shown_when_typed, query = st.session_state.get(unmatched, (None, ""))
    if shown_when_typed != shown:  # The user has changed some other way, which ends the search.
        query = ""
        st.session_state.pop(unmatched, None)
    key = f"search_{param}"
    bound(st.text_input, key, query or shown, typed, label, icon=SEARCH_ICON, **keywords)
    if query:
        found = dataset.user_ids(dataset.find_users(query, MAX_MATCHES))
        _offer_matches(f"matches_{param}", query, {user_id: user_id for user_id in found}, picked)


def item_search(state: PageState, key: str, label: str, picked: Callable[[int], None]) -> None:
    """A search by title or id, which hands the chosen item's index to `picked`."""
    dataset = state.engine.dataset

    def choose(item: int | None) -> None:
        st.session_state[key] = ""
        if item is not None:
            picked(item)

    def typed() -> None:
        query = st.session_state[key].strip()
        if query and (exact := dataset.find_items(query, 1).exact) is not None:
            choose(exact)

    hint = "Title or id, then Enter"
    query = st.text_input(label, key=key, on_change=typed, placeholder=hint, icon=SEARCH_ICON)
    if query := query.strip():
        found = dataset.find_items(query, MAX_MATCHES).items
        _offer_matches(f"{key}_matches", query, _distinct_titles(dataset, found), choose)


def _distinct_titles(dataset: Dataset, items: Array) -> dict[int, str]:
    """A select box knows its options by their text, so namesakes are told apart by their ids."""
    titles = dataset.titles(items)
    named = {}
    for item, title, item_id in zip(items.tolist(), titles, dataset.item_ids(items), strict=True):
        named[item] = title if titles.count(title) == 1 else f"{title} · id {item_id}"
    return named


def _known_user(dataset: Dataset, query: str) -> str | None:
    # An id may itself begin or end with a space, so the text is first tried as it was typed.
    for spelling in (query, query.strip()):
        with suppress(WundtError):
            return dataset.user_ids([dataset.user_index(spelling)])[0]
    return None


def _offer_matches(
    key: str, query: str, titles: dict[Any, str], picked: Callable[[Any], None]
) -> None:
    if not titles:
        text.say(f"Nothing matches “{query}”.", "small")
        return
    placeholder = f"Choose among {len(titles)} matches"
    if len(titles) == 1:
        placeholder = "Choose the one match"
    elif len(titles) == MAX_MATCHES:
        placeholder = f"Choose among the best {MAX_MATCHES}"
    bound(
        st.selectbox,
        key,
        None,
        picked,
        "Matches",
        list(titles),
        format_func=titles.__getitem__,
        placeholder=placeholder,
        label_visibility="collapsed",
        index=None,
    )


def _open_example(state: PageState, kind: str) -> None:
    engine = state.engine
    examples = {**engine.examples(state.settings), "random": _random_user(state)}
    state.set(user=engine.dataset.user_ids([examples[kind]])[0])


def _random_user(state: PageState) -> int:
    """One of the panel, who has a list if the backbone has scored anyone yet."""
    panel = state.engine.panel
    backbone = state.requested.backbone
    users = panel.users
    if state.engine.is_built(StageId("scores", backbone)) and panel.has_list(backbone).any():
        users = users[panel.has_list(backbone)]
    return secrets.choice(users.tolist())

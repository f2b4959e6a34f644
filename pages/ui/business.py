"""The popover in which the business rules are set."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from core.errors import WundtError
from core.ranking.business import BUSINESS_RULES, BusinessRules
from core.ranking.dials import LIST_LENGTH

from . import text
from .state import PageState

OFFERED_ITEMS = 1000
"""The most popular items can be found by title. Any other is typed as its id."""
OFFERED_CAPS = (1, 2, 3, 4, 5)
FAULT = "business_fault"


def popover(state: PageState) -> None:
    """A button that opens the form, and beside it the rules in force."""
    rules = state.requested.business
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    with row, st.popover("Business rules", icon=":material/rule:", key="business"):
        text.say("They hold for every list, today's too, and in every figure and export.", "small")
        _form(state, rules)
    if rules:
        with row:
            text.say(f"In force: {', '.join(rules.phrases())}.", "small")


def _form(state: PageState, rules: BusinessRules) -> None:
    """A form, because each change makes the tuner search anew."""
    engine = state.engine
    # Widgets under new keys start afresh, when the address or the dataset has changed.
    keys = {name: f"business_{name}_{hash((state.dataset, rules))}" for name in BUSINESS_RULES}
    titles = _item_titles(state, rules)
    columns = sorted(engine.cap_columns(), key=lambda column: column == "title")  # Seldom wanted.
    caps = [(column, most) for column in columns for most in OFFERED_CAPS]

    def field(widget: Callable[..., Any], name: str, **keywords: Any) -> None:
        rule = BUSINESS_RULES[name]
        widget(rule.title, key=keys[name], help=rule.help, **keywords)

    def apply() -> None:
        given = {name: st.session_state[key] for name, key in keys.items()}
        given["cap"] = dict(given["cap"])  # Of two on one column, the later choice stands.
        given["block_items"] = _item_ids(given["block_items"], titles)
        try:
            _put_in_force(state, engine.settings(given).business)
        except WundtError as error:
            st.session_state[FAULT] = str(error)

    with st.form("business_form", border=False, enter_to_submit=False, width=420):
        field(
            st.multiselect,
            "block_items",
            options=list(titles),
            default=rules.block_items,
            format_func=lambda item_id: titles.get(item_id, item_id),
            accept_new_options=True,
            select_all=False,
            placeholder="Find a popular title, or paste ids",
        )
        field(
            st.multiselect,
            "block_labels",
            options=engine.blockable_labels(),
            default=rules.block_labels,
            select_all=False,
            placeholder="None",
        )
        field(
            st.multiselect,
            "cap",
            options=list(dict.fromkeys([*caps, *rules.cap])),
            default=rules.cap,
            format_func=lambda cap: f"at most {cap[1]} per {cap[0]}",
            select_all=False,
            placeholder="None" if caps else "These items have no column to cap",
        )
        left, right = st.columns(2)
        counts = {"min_value": 0, "max_value": int(LIST_LENGTH.highest)}
        field(left.number_input, "keep_top", value=rules.keep_top, **counts)
        field(
            right.number_input, "max_changes", value=rules.max_changes, placeholder="Any", **counts
        )
        if fault := st.session_state.pop(FAULT, None):
            text.notice(f"{fault} The rules stay as they were.", "error")
        with st.container(horizontal=True):
            st.form_submit_button("Apply", type="primary", on_click=apply)
            st.form_submit_button(
                "Remove all",
                on_click=lambda: _put_in_force(state, BusinessRules()),
                disabled=not rules,
            )


def _put_in_force(state: PageState, rules: BusinessRules) -> None:
    state.set(**dict.fromkeys(BUSINESS_RULES) | rules.parameters())


def _item_titles(state: PageState, rules: BusinessRules) -> dict[str, str]:
    """By id: the blocked items, and the popular ones. Titles can repeat, so each shows its id."""
    dataset = state.engine.dataset
    popular = np.flatnonzero(dataset.chart_ranks < OFFERED_ITEMS)
    popular = popular[np.argsort(dataset.chart_ranks[popular])]
    items = [*map(dataset.item_index, rules.block_items), *popular.tolist()]
    pairs = zip(dataset.item_ids(items), dataset.titles(items), strict=True)
    return {item_id: f"{title} · {item_id}" for item_id, title in pairs}


def _item_ids(entries: list[str], offered: dict[str, str]) -> list[str]:
    """An entry that was typed may hold several ids, with commas between them."""
    item_ids = []
    for entry in entries:
        if entry in offered:
            item_ids.append(entry)
        else:
            item_ids += BusinessRules().but({"block_items": entry}).block_items
    return item_ids

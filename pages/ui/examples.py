"""The example users of the tour and the report. The address holds those that were chosen."""

import streamlit as st

from core.report.examples import MOST_EXAMPLES, Example, examples, usual_roles

from . import controls, id_lists
from .state import PageState

PARAM = "examples"


def chosen(state: PageState) -> list[int]:
    """Empty unless the analyst has chosen some."""
    return id_lists.read(state, PARAM, state.engine.dataset.user_index, MOST_EXAMPLES)


def shown(state: PageState) -> list[Example]:
    return examples(state.engine, state.requested, chosen(state))


def chooser(state: PageState) -> None:
    """A box that offers the usual examples and the sidebar's user, and takes any typed id."""
    dataset = state.engine.dataset
    roles = usual_roles(state.engine, state.requested)
    users = [example.user_index for example in shown(state)]
    offered = list(dict.fromkeys([*users, *roles, state.user]))
    names = {
        user_id: f"{user_id}: {roles[user]}" if user in roles else user_id
        for user, user_id in zip(offered, dataset.user_ids(offered), strict=True)
    }
    controls.bound(
        st.multiselect,
        f"pick_{PARAM}",
        dataset.user_ids(users),
        lambda user_ids: id_lists.write(state, PARAM, user_ids),
        "Example users",
        list(names),
        format_func=lambda user_id: names.get(user_id, user_id),
        accept_new_options=True,
        max_selections=MOST_EXAMPLES,
        select_all=False,
        wrap=True,
        help="For the report and the tour. Type any id. Clear the box for the usual examples.",
    )

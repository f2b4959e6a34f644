"""The chosen setting's effect on each user, and on kinds of user."""

import numpy as np
import streamlit as st

from core.evaluation.metrics import METRICS
from core.evidence.compare import conditions
from core.evidence.groups import effects, grouping, groupings
from core.figures.evidence.people import changes_view, groups_view

from ..ui import controls, navigation, text, views
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    engine, settings = state.engine, state.settings
    shared.dials(state)
    left, right = shared.judging(state, 2)
    with left:
        metric = shared.metric(
            state, "metric", "Metric", "ndcg", (name for name in METRICS if METRICS[name].per_user)
        )
    with right:
        ways, words = groupings(engine), "Columns of a users table are offered too."
        by = controls.pick(
            state, "by", "Group by", list(ways), format_func=ways.__getitem__, help=words
        )
    shared.warn(state)

    def open_user(user: int) -> None:
        navigation.go(state, "curiosity", user=engine.dataset.user_ids(np.array([user]))[0])

    found = effects(engine, settings, metric)
    users, groups = st.columns([3, 2], gap="large")
    with users:
        views.show(changes_view(engine, found, metric), "changes", on_click=open_user)
    with groups:
        views.show(
            groups_view(found.by(grouping(engine, settings, by, ~np.isnan(found.changes))), metric),
            "groups",
        )
    text.say(f"Click a user to see their curve. {conditions(engine, settings)}", "small")

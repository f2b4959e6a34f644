"""The chosen setting's effect on each user, and on kinds of user."""

import numpy as np
import streamlit as st

from core.evaluation.metrics import METRICS
from core.evidence.conditions import conditions
from core.evidence.groups import effects, grouping, groupings
from core.figures.evidence.people import changes_view, groups_view

from ..ui import controls, navigation, text, views
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    engine = state.engine
    settings = state.settings
    shared.dials(state)
    protocol, (left, right) = shared.protocol_row(state, free=2)
    with left:
        per_user = [name for name in METRICS if METRICS[name].per_user]
        metric = shared.pick_metric(state, "metric", "Metric", "ndcg", per_user)
    with right:
        titles = groupings(engine)
        hint = "Columns of a users table are offered too."
        by = controls.pick(state, "by", "Group by", list(titles), format_func=titles.get, help=hint)
    shared.show_caveat(state, protocol)

    def open_user(user_index: int) -> None:
        (user_id,) = engine.dataset.user_ids([user_index])
        navigation.go(state, "curiosity", user=user_id)

    found = effects(engine, settings, metric, protocol)
    groups = grouping(engine, settings, by, counted=~np.isnan(found.changes))
    users_place, groups_place = st.columns([3, 2], gap="large")
    with users_place:
        views.show(changes_view(engine, found, metric), "changes", on_click=open_user)
    with groups_place:
        views.show(groups_view(found.by(groups), metric), "groups")
    text.say(f"Click a user to see their curve. {conditions(engine, settings, protocol)}", "small")

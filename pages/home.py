"""The finding, the proposal, and then every user as a point."""

from dataclasses import replace
from datetime import UTC, datetime

import streamlit as st

from core.caching import memoized
from core.engine import Engine
from core.evidence.bubble import Bubble, diagnose
from core.evidence.conditions import split_words
from core.evidence.goals import Aim
from core.evidence.groups import effects
from core.evidence.verdict import verdict
from core.figures.evidence.bubble import bubble_view, headline
from core.figures.evidence.summary import WITHOUT_LIKES, offer_view
from core.figures.population import users_view
from core.figures.theme import View
from core.settings import Settings

from .datasets import cutoff
from .ui import navigation, shell, text, views
from .ui.state import PageState

MOTTO = "Surprise people without losing them"
PITCH = (
    "A recommender that only repeats people's tastes bores them, and one that strays too far loses "
    "them. Wundt checks whether yours keeps people in a bubble, proposes broader lists, and shows "
    "what they gain and cost."
)


def show(state: PageState) -> None:
    title = st.empty()
    with title:
        text.heading(MOTTO)
    text.say(PITCH)
    engine = state.engine

    with st.container(), shell.explaining(state):
        # Half built, the finding would go by another yardstick, and could then turn around.
        for stage in engine.stages_for(state.requested):
            if stage in engine.stages and engine.status(stage).pending:
                engine.require(stage)
        with st.spinner("Comparing what people liked with what they are shown"):
            bubble = diagnose(engine, state.settings)
        with title:
            text.heading(headline(bubble), f"{bubble.backbone} on {engine.name}")
        _finding_and_proposal(state, bubble)

    def open_user(user: int) -> None:
        navigation.go(state, "curiosity", user=engine.dataset.user_ids([user])[0])

    st.space("xxsmall")
    text.facts(facts_of(engine))
    views.show(users_view(engine, state.settings, state.user), "users", on_click=open_user)
    facts = engine.dataset.facts
    text.say(" ".join([split_words(facts), *facts.notes]), "small")
    cutoff.offer(engine)


def _finding_and_proposal(state: PageState, bubble: Bubble) -> None:
    finding, proposal = st.container(key="wrap_wide").columns([1.1, 1], border=True)
    with finding:
        text.say("The finding", "label")
        views.show(bubble_view(bubble), "bubble")
        _most_stuck(state, bubble)
        if not bubble.main.difference.users:
            text.say(
                "To tell, Wundt compares today's lists with what people went on to like. That "
                "takes some of their rows, held out from the backbone's training."
            )
            navigation.link(state, "data", "See the split and the models")
    with proposal:
        text.say("The proposal", "label")
        with st.spinner("Judging it"):
            views.show(_offer(state.engine, state.settings, state.aim), "offer")
        with st.container(horizontal=True, vertical_alignment="center"):
            navigation.link(state, "tour", "Take the tour")
            navigation.link(state, "compare", "See the evidence")
            navigation.link(state, "tune", "Tune it")


@memoized(16)
def _offer(engine: Engine, settings: Settings, aim: Aim) -> View:
    found = verdict(engine, settings, aim, names=WITHOUT_LIKES)
    view = offer_view(settings, found, effects(engine, settings, "ndcg"))
    return replace(view, note=f"{view.note} {engine.forecast_words(settings) or ''}".strip())


def _most_stuck(state: PageState, bubble: Bubble) -> None:
    if not bubble.most_stuck:
        return
    stuck = bubble.most_stuck[0]
    (user_id,) = state.engine.dataset.user_ids([stuck.user_index])
    with st.container(horizontal=True, vertical_alignment="center", key="stuck"):
        navigation.link(state, "rerank", "Meet the most stuck user", user=user_id)
        text.say(
            f"User {user_id}: {stuck.liked:.0%} of their likes are {bubble.main.words}. "
            f"Shown today: {stuck.shown:.0%}. The proposal: {stuck.proposed:.0%}.",
            "small",
        )


def facts_of(engine: Engine) -> list[tuple[str, str]]:
    """(value, what it is) for `text.facts`."""
    dataset = engine.dataset
    facts = dataset.facts
    rows = len(dataset.train.items) + len(dataset.test.items)
    labels = "labels"
    if facts.inferred_labels:
        labels += f", {len(facts.inferred_labels):,} inferred"
    shown = [
        (f"{len(dataset.users):,}", "users"),
        (f"{facts.n_catalogue:,}", "items"),
        (f"{rows:,}", "ratings" if facts.rating_range else "interactions"),
        (f"{len(facts.label_names):,}", labels),
        (f"{engine.curiosity.familiarity.typical_length:,.0f}", "items in a typical history"),
    ]
    if facts.time_range:
        first, last = map(_month, facts.time_range)
        period = first if first == last else f"{first} – {last}"
        shown.append((period, "period"))
    return shown


def _month(microseconds: float) -> str:
    return f"{datetime.fromtimestamp(microseconds / 1e6, UTC):%b %Y}"

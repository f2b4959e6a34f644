"""What Wundt is, the dataset's facts, and every user as a point."""

from datetime import UTC, datetime

import streamlit as st

from core.engine import Engine
from core.evidence.conditions import split_words
from core.figures.population import users_view

from .datasets import cutoff
from .ui import navigation, text, views
from .ui.state import PageState

PITCH = (
    "A recommender that only repeats people's tastes bores them, and one that strays too far loses "
    "them. Wundt reads from each person's history how much surprise they are comfortable with, and "
    "re-ranks their recommendations towards the top of that range. Then it shows what that gains "
    "and what it costs."
)


def show(state: PageState) -> None:
    text.heading("Surprise people without losing them")
    text.say(PITCH, "lead")
    if st.button("Take the five-step tour", type="primary", icon=":material/play_arrow:"):
        navigation.go(state, "tour")
    engine = state.engine
    text.facts(facts_of(engine))

    def open_user(user: int) -> None:
        navigation.go(state, "curiosity", user=engine.dataset.user_ids([user])[0])

    views.show(users_view(engine, state.settings, state.user), "users", on_click=open_user)
    facts = engine.dataset.facts
    text.say(" ".join([split_words(facts), *facts.notes]), "small")
    cutoff.offer(engine)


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

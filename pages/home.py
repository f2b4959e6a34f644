"""What Wundt is, the dataset's facts, and every user as a point."""

from datetime import UTC, datetime

import streamlit as st

from core.engine import Engine
from core.figures.population import users_view

from .ui import navigation, text, views
from .ui.state import PageState


def show(state: PageState) -> None:
    text.heading("Surprise people without losing them")
    text.say(
        "A recommender that only repeats people's tastes bores them, and one that strays too far loses them. "
        "Wundt reads from each person's history how much surprise they are comfortable with, and re-ranks "
        "their recommendations towards the top of that range. Then it shows what that gains and what it costs.",
        "lead",
    )
    if st.button("Take the five-step tour", type="primary", icon=":material/play_arrow:"):
        navigation.go(state, "tour")
    engine = state.engine
    text.facts(facts_of(engine))

    def open_user(user: int) -> None:
        navigation.go(state, "curiosity", user=engine.dataset.user_ids([user])[0])

    views.show(users_view(engine, state.settings, state.user), "users", on_click=open_user)
    text.say(
        f"Split: {engine.dataset.facts.split}. {' '.join(engine.dataset.facts.notes)}", "small"
    )


def facts_of(engine: Engine) -> list[tuple[str, str]]:
    dataset, facts = engine.dataset, engine.dataset.facts
    shown = [
        (f"{len(dataset.users):,}", "users"),
        (f"{facts.n_catalogue:,}", "items"),
        (
            f"{len(dataset.train.items) + len(dataset.test.items):,}",
            "ratings" if facts.rating_range else "interactions",
        ),
        (
            f"{len(facts.label_names):,}",
            f"labels, {len(facts.inferred_labels):,} inferred"
            if facts.inferred_labels
            else "labels",
        ),
        (f"{engine.curiosity.familiarity.typical_length:,.0f}", "items in a typical history"),
    ]
    if facts.time_range:
        first, last = (
            f"{datetime.fromtimestamp(moment / 1e6, UTC):%b %Y}" for moment in facts.time_range
        )
        shown.append((first if first == last else f"{first} – {last}", "period"))
    return shown

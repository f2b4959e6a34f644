"""The chosen setting as JSON, and every user's list."""

import streamlit as st

from core.closures import CLOSURES
from core.evidence import handoff
from core.evidence.sweep import dial_words
from core.figures.theme import count
from core.pipeline.stages import Run, embedder_title

from ..ui import text
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    engine, settings = state.engine, state.requested.but(protocol="full")
    shared.dials(state)
    engine.panel.lists(settings)  # Says what it waits for, or why the rule cannot apply.
    text.say(
        f"You are handing off {dial_words(settings)}, on top of {Run(settings.backbone).title}.",
        "takeaway",
    )
    space = [
        (embedder_title(settings.embedder), "embedder"),
        (CLOSURES[settings.closure].title, "closure"),
    ]
    users = count(len(engine.dataset.users), "user")
    text.facts(
        [
            (str(settings.k), "items a list"),
            *space * bool(settings.embedder),
            (settings.familiarity.capitalize(), "familiarity"),
        ]
    )
    st.space("xsmall")
    left, right = st.columns(2, gap="medium", border=True)
    with left:
        text.say("The setting", "takeaway")
        text.say("Every dial as JSON, under the name that its flag has on the command line.")
        shared.download(
            "Download the setting",
            lambda: handoff.settings_json(engine, settings),
            "wundt-settings.json",
        )
    with right:
        text.say(f"Lists for {users}", "takeaway")
        if settings.backbone in engine.built.manifest.scores:
            built = engine.built
            text.say("From the imported scores as they are: Wundt cannot train that model again.")
        else:
            built = handoff.refitted(engine.built, settings)
            text.say(
                "Everything is first trained again on all rows, so no list holds an item that its user already has."
            )
        stages = handoff.stages_for(settings)
        if shared.build_on_request(built, stages, "Train on all rows"):
            for stage in stages:
                built.load(stage)  # Says why, if it failed.
            shared.download(
                "Download the lists", lambda: handoff.lists_csv(built, settings), "wundt-lists.csv"
            )

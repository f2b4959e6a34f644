"""The chosen setting as JSON, and every user's list."""

import streamlit as st

from core.closures import CLOSURES
from core.engine import Engine
from core.evidence.handoff import lists_csv, settings_json
from core.figures.theme import count
from core.ranking.rules import RULES
from core.settings import Settings

from ..ui import text
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    engine = state.engine
    settings = state.requested
    shared.dials(state)
    if refusal := RULES[settings.rule].refusal(engine.panel.candidates(settings)):
        text.notice(refusal)
        return
    backbone = engine.runs[settings.backbone].title
    text.say(f"You are handing off {settings.words()}, on top of {backbone}.", "takeaway")
    facts = [(str(settings.k), "items a list")]
    if settings.embedder:
        facts.append((engine.embedders[settings.embedder].title, "embedder"))
        facts.append((CLOSURES[settings.closure].title, "closure"))
    text.facts([*facts, (settings.familiarity.capitalize(), "familiarity")])
    st.space("xsmall")
    left, right = st.columns(2, gap="medium", border=True)
    with left:
        text.say("The setting", "takeaway")
        text.say("Its dials as JSON, under the names that their flags have on the command line.")
        shared.download(
            "Download the setting", lambda: settings_json(engine, settings), "wundt-settings.json"
        )
    with right:
        _lists(engine, settings)


def _lists(engine: Engine, settings: Settings) -> None:
    text.say(f"Lists for {count(len(engine.dataset.users), 'user')}", "takeaway")
    if engine.runs[settings.backbone].imported:
        source = engine
        text.say("From the imported scores as they are: Wundt cannot train that model again.")
    else:
        source = engine.refitted(settings.backbone)
        text.say(
            "Everything is first trained again on all rows, "
            "so no list holds an item that its user already has."
        )
    stages = source.stages_for(settings)
    if shared.build_on_request(source, stages, "Train on all rows"):
        source.require(*stages)  # One may have failed.
        shared.download(
            "Download the lists", lambda: lists_csv(source, settings), "wundt-lists.csv"
        )

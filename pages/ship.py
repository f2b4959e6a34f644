"""The proposal as a bundle, as every user's list, and as JSON."""

import numpy as np
import streamlit as st

from core.arrays import Array
from core.closures import CLOSURES
from core.engine import Engine
from core.evidence.handoff import lists_csv, settings_json
from core.exports import list_sizes
from core.figures.theme import count
from core.production.export import bundle_zip
from core.ranking.rules import RULES
from core.settings import Settings

from .tabs import shared
from .ui import text
from .ui.state import PageState

BUNDLE_IN_USE = """\
from wundt import Reranker
bundle = "wundt-bundle.zip"
reranker = Reranker.load(bundle)
reranker.rerank(history, scores)
"""


def show(state: PageState) -> None:
    text.heading("Ship", "How does the proposal get to production?")
    engine = state.engine
    settings = state.requested
    shared.dials(state)
    if refusal := RULES[settings.rule].refusal(engine.panel.candidates(settings)):
        text.notice(refusal)
        return
    backbone = engine.runs[settings.backbone].title
    text.say(f"You are handing off {settings.words()}, on top of {backbone}.", "takeaway")
    facts = [(list_sizes(_lengths(engine, settings)), "items a list")]
    if settings.embedder:
        facts.append((engine.embedders[settings.embedder].title, "embedder"))
        facts.append((CLOSURES[settings.closure].title, "closure"))
    text.facts([*facts, (settings.familiarity.capitalize(), "familiarity")])
    st.space("xsmall")
    source = engine.for_use(settings)
    is_trained = _train_on_all_rows(source, settings)
    bundle, lists, setting = st.columns(3, gap="medium", border=True)
    with bundle:
        text.say("A bundle, for live requests", "takeaway")
        shared.download(
            "Download the bundle",
            lambda: bundle_zip(source, settings),
            "wundt-bundle.zip",
            disabled=not is_trained,
        )
        text.say(
            "With it, your engineers re-rank your model's scores for any visitor, "
            "and get these same lists. It holds no user's id or history."
        )
        st.code(BUNDLE_IN_USE, wrap_lines=True)
    with lists:
        text.say(_heading(source, settings), "takeaway")
        shared.download(
            "Download the lists",
            lambda: lists_csv(source, settings),
            "wundt-lists.csv",
            disabled=not is_trained,
        )
        text.say("No list holds an item that its user already has, or an unavailable one.")
    with setting:
        text.say("The setting", "takeaway")
        shared.download(
            "Download the setting", lambda: settings_json(engine, settings), "wundt-settings.json"
        )
        text.say("Its dials as JSON, under the names that their flags have on the command line.")


def _train_on_all_rows(source: Engine, settings: Settings) -> bool:
    """Offers that build. True once it is done."""
    training = "For the bundle and the lists, everything is trained on all rows."
    if source.runs[settings.backbone].imported:
        training = "Your scores stay as they are, and all else is trained on all rows."
    text.say(f"{training} {source.forecast_words(settings) or ''}", "small")
    stages = source.stages_for(settings)
    if not shared.build_on_request(source, stages, "Train on all rows"):
        return False
    source.require(*stages)  # One may have failed.
    return True


def _heading(source: Engine, settings: Settings) -> str:
    """It gives a count only once the pools of all users are there to be counted."""
    if not source.is_built(*source.stages_for(settings)):
        return "Lists for use"
    has_list = source.panel.has_list(settings.backbone)
    if len(has_list) < len(source.dataset.users):
        return "Lists for use"
    if has_list.all():
        return f"Lists for {count(len(has_list), 'user')}"
    return f"Lists for {has_list.sum():,} of {count(len(has_list), 'user')}"


def _lengths(engine: Engine, settings: Settings) -> Array:
    """Of the panel's lists: those for use, once they are built."""
    source = engine.for_use(settings)
    if not source.is_built(*source.stages_for(settings)):
        source = engine
    return np.minimum(source.panel.candidates(settings).pool_sizes, settings.k)

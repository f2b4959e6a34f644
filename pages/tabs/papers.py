"""The papers' experiments on this dataset."""

import streamlit as st

from core.backbones import BACKBONES
from core.caching import memoized
from core.data.writing import csv_bytes
from core.engine import Engine
from core.evidence.papers import PAPERS
from core.evidence.papers.exhibits import Results
from core.evidence.papers.experiment import Experiment, Paper
from core.figures.evidence.papers import exhibit_view

from ..ui import controls, text, views
from ..ui.state import PageState
from . import shared

SEARCH_MINUTES = {0: "None", 1: "1 minute each", 5: "5 minutes each"}


def show(state: PageState) -> None:
    places = st.columns([1, 1.1, 1.1, 2.8], gap="small")
    paper_place, backbones_place, search_place, exhibit_place = places
    with paper_place:
        name = controls.pick(
            state,
            "paper",
            "Paper",
            list(PAPERS),
            format_func=lambda key: PAPERS[key].title,
            help="Its split, filters and settings are applied to this dataset.",
        )
    paper = PAPERS[name]
    with backbones_place:
        backbones = _pick_backbones(state, paper)
    with search_place:
        minutes = controls.pick(
            state,
            "search",
            "Tuning",
            list(SEARCH_MINUTES),
            format_func=SEARCH_MINUTES.get,
            help="Bayesian search of each backbone's hyperparameters, as Li & Tuzhilin do.",
        )
    embedder = state.requested.embedder
    experiment = Experiment(state.engine, paper, embedder, backbones, minutes)
    built = tuple(experiment.built_backbones())
    if not built:
        titles = ", ".join(BACKBONES[backbone].title for backbone in experiment.backbones)
        text.say(f"Repeat the experiments of {paper.title} on this data.", "takeaway")
        text.say(
            f"{paper.summary} A random fifth of each history is held out, "
            f"and these are trained on the rest: {titles}."
        )
    with st.container():
        label = "Train the rest" if built else "Run the experiments"
        shared.build_on_request(experiment.engine, experiment.stages(), label)
    for reason in dict.fromkeys(experiment.missing().values()):
        text.notice(reason, "warning")
    if not built:
        return

    with st.spinner("Making the tables"):
        results = _results(state.engine, name, embedder, built, minutes)
    exhibits = {exhibit.title: exhibit for exhibit in results.exhibits}
    with exhibit_place:
        title = controls.pick(
            state, "exhibit", "Table or figure", list(exhibits), help="Numbered as in the paper."
        )
    views.show(exhibit_view(results, exhibits[title]), "exhibit")
    shared.download("Download them all", lambda: csv_bytes(results.export()), f"wundt-{name}.csv")


def _pick_backbones(state: PageState, paper: Paper) -> tuple[str, ...]:
    """The paper's, or only one, which is quicker. That choice outlasts a change of paper."""
    only = _single_backbone(state, paper)
    titles = {"published": "The paper's", only: f"Only {BACKBONES[only].title}"}
    wants_all = state.params.get("models", "published") == "published"
    chosen = "published" if wants_all else only
    why = (
        "The paper's split differs from this dataset's, so its backbones are trained again. "
        "Li & Tuzhilin need one that predicts ratings."
    )
    controls.pick(
        state, "models", "Backbones", list(titles), chosen, format_func=titles.get, help=why
    )
    return paper.backbones if wants_all else (only,)


def _single_backbone(state: PageState, paper: Paper) -> str:
    """The analyst's present one, if the paper can use it."""
    run = state.engine.runs[state.requested.backbone]
    if paper.needs_ratings and not run.model.predicts_ratings:
        return "svd"
    if run.imported:
        return "ease"
    return run.backbone


@memoized(16)
def _results(
    engine: Engine, paper: str, embedder: str, backbones: tuple[str, ...], minutes: float
) -> Results:
    return Experiment(engine, PAPERS[paper], embedder, backbones, minutes).results()

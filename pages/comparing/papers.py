"""The papers' experiments on this dataset."""

import streamlit as st

from core.backbones import BACKBONES
from core.data.writing import csv_bytes
from core.engine import Engine
from core.evidence.papers import PAPERS, Experiment, Results
from core.figures.evidence.papers import exhibit_view
from core.pipeline.stages import Run

from ..ui import controls, text, views
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    engine, settings = state.engine, state.requested
    columns = st.columns([1, 1.2, 2.8], gap="small")
    with columns[0]:
        words = "Its split, filters and settings are applied to this dataset."
        name = controls.pick(
            state,
            "paper",
            "Paper",
            list(PAPERS),
            format_func=lambda key: PAPERS[key].title,
            help=words,
        )
    own = Run(settings.backbone).backbone
    if PAPERS[name].embeds and not engine.built.model(own).predicts_ratings:
        own = "svd"
    sets = {
        "published": "The paper's",
        **({own: f"Only {Run(own).title}"} if own in BACKBONES else {}),
    }
    with columns[1]:
        words = "The paper's split differs from this dataset's, so its backbones are trained again."
        chosen = controls.pick(
            state, "models", "Backbones", list(sets), format_func=sets.__getitem__, help=words
        )
    asked = name, settings.embedder, () if chosen == "published" else (chosen,)
    experiment = Experiment(engine.built, *asked)
    landed, paper = experiment.landed(), experiment.paper
    if not landed:
        text.say(f"Repeat the experiments of {paper.title} on this data.", "takeaway")
        titles = ", ".join(Run(run).title for run in experiment.backbones)
        text.say(
            f"{paper.summary} A random fifth of each history is held out, and these are trained on the rest: {titles}."
        )
    with st.container():
        shared.build_on_request(
            experiment.built,
            experiment.stages(),
            "Train the rest" if landed else "Run the experiments",
        )
    for reason in dict.fromkeys(experiment.missing().values()):
        text.notice(reason, "warning")
    if landed:
        with st.spinner("Making the tables"):
            results = shared.remembered(engine, _results, *asked, stamp=tuple(landed))
        with columns[2]:
            exhibit = controls.pick(
                state,
                "exhibit",
                "Table or figure",
                results.exhibits(),
                help="Numbered as in the paper.",
            )
        views.show(exhibit_view(results, exhibit), "exhibit")
        shared.download(
            "Download them all", lambda: csv_bytes(results.export()), f"wundt-{name}.csv"
        )


def _results(engine: Engine, paper: str, embedder: str, backbones: tuple[str, ...]) -> Results:
    return Experiment(engine.built, paper, embedder, backbones).results()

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


def show(state: PageState) -> None:
    paper_place, backbones_place, exhibit_place = st.columns([1, 1.2, 2.8], gap="small")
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
    embedder = state.requested.embedder
    experiment = Experiment(state.engine, paper, embedder, backbones)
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
        results = _results(state.engine, name, embedder, built)
    exhibits = {exhibit.title: exhibit for exhibit in results.exhibits}
    with exhibit_place:
        title = controls.pick(
            state, "exhibit", "Table or figure", list(exhibits), help="Numbered as in the paper."
        )
    views.show(exhibit_view(results, exhibits[title]), "exhibit")
    shared.download("Download them all", lambda: csv_bytes(results.export()), f"wundt-{name}.csv")


def _pick_backbones(state: PageState, paper: Paper) -> tuple[str, ...]:
    """The paper's, or only the analyst's present one, which is quicker."""
    run = state.engine.runs[state.requested.backbone]
    titles = {"published": "The paper's"}
    if paper.needs_ratings and not run.model.predicts_ratings:
        titles["svd"] = f"Only {BACKBONES['svd'].title}"
    elif not run.imported:
        titles[run.backbone] = f"Only {run.model.title}"
    why = "The paper's split differs from this dataset's, so its backbones are trained again."
    chosen = controls.pick(
        state, "models", "Backbones", list(titles), format_func=titles.get, help=why
    )
    return paper.backbones if chosen == "published" else (chosen,)


@memoized(16)
def _results(engine: Engine, paper: str, embedder: str, backbones: tuple[str, ...]) -> Results:
    return Experiment(engine, PAPERS[paper], embedder, backbones).results()

"""Every rule, control and baseline on the chosen backbone."""

from core.evaluation.metrics import METRICS
from core.evidence.compare import corrected
from core.evidence.conditions import conditions
from core.evidence.verdict import verdict
from core.figures.evidence.methods import methods_view
from core.figures.evidence.tables import KEY, metrics_table
from core.figures.theme import View

from ..ui import controls, views
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    engine = state.engine
    settings = state.settings
    shared.dials(state)
    protocol, (goal, place) = shared.protocol_row(state, free=2)
    with goal:
        controls.goal(state)
    with place:
        metric = shared.pick_metric(state, "metric", "Also chart", "stretch_share", METRICS)
    found = verdict(engine, settings, state.aim, protocol=protocol, names=())
    shared.show_caveat(state, protocol)
    rows = corrected(shared.rows(engine, state.choices, protocol))
    views.show(methods_view(rows, settings, found, metric), "methods")
    note = f"{KEY} {conditions(engine, settings, protocol)}"
    views.show(View(html=metrics_table(engine, rows, settings, {}), note=note), "methods_table")

"""Every rule, control and baseline on the chosen backbone."""

from core.evaluation.metrics import METRICS
from core.evidence.assessment import assess
from core.evidence.compare import conditions, corrected
from core.figures.evidence.methods import methods_view
from core.figures.evidence.tables import KEY, metrics_table
from core.figures.theme import View

from ..ui import views
from ..ui.state import PageState
from . import shared


def show(state: PageState) -> None:
    engine, settings = state.engine, state.settings
    shared.dials(state)
    with shared.judging(state)[0]:
        metric = shared.metric(state, "metric", "Also chart", "stretch_share", METRICS)
    assessment = assess(engine.panel, settings, names=())
    shared.warn(state)
    rows = corrected(shared.rows(engine, settings, settings.backbone))
    views.show(methods_view(rows, settings, assessment, metric), "methods")
    html = metrics_table(rows, (settings.backbone, settings.rule), {})
    views.show(View(html=html, note=f"{KEY} {conditions(engine, settings)}"), "methods_table")

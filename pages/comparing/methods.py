"""Every rule, control and baseline on the chosen backbone."""

from core.evaluation.metrics import METRICS
from core.evidence.assessment import assess
from core.evidence.compare import conditions, corrected
from core.figures.evidence.methods import methods_view
from core.figures.evidence.tables import KEY, metrics_table
from core.figures.theme import View

from ..ui import views
from ..ui.visit import Visit
from . import shared


def show(visit: Visit) -> None:
    engine, settings = visit.engine, visit.settings
    shared.dials(visit)
    with shared.judging(visit)[0]:
        metric = shared.metric(visit, "metric", "Also chart", "stretch_share", METRICS)
    assessment = assess(engine.panel, settings, names=())
    shared.warn(visit)
    rows = corrected(shared.rows(engine, settings, settings.backbone))
    views.show(methods_view(rows, settings, assessment, metric), "methods")
    html = metrics_table(rows, (settings.backbone, settings.rule), {})
    views.show(View(html=html, note=f"{KEY} {conditions(engine, settings)}"), "methods_table")

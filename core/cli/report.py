"""`report`: a setting's case, for people who will not open the dashboard."""

from pathlib import Path
from typing import Annotated

import typer

from ..data.writing import replacing
from ..evidence.assessment import BUDGET
from ..pipeline.runner import run_all
from .dials import Dials, Name, opened
from .output import check_destination, note, watching


def report(
    name: Name,
    out: Annotated[Path, typer.Argument(help="An .html file.")],
    dials: Dials,
    budget: Annotated[float, typer.Option(help="The percentage of NDCG that may be lost.")] = 100
    * BUDGET,
    user_ids: Annotated[
        bool, typer.Option("--user-ids", help="Name the three example users by their ids.")
    ] = False,
) -> None:
    """Write one self-contained page: whether the setting is worth an A/B test, and why."""
    from ..report.document import report_html

    check_destination(out, "a report", ".html", ".htm")
    engine, settings = opened(name, dials)
    if (stage := f"map:{settings.embedder}") in engine.built.stages:
        with watching() as watch:
            run_all(engine.built, [stage], watch)
    page = report_html(engine, settings, budget / 100, user_ids)
    with replacing(out) as draft:
        draft.write_text(page, encoding="utf-8")
    note(f"Wrote the report to {out}.")

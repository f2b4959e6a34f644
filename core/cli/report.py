"""`report`: a setting's case, for people who will not open the dashboard."""

from pathlib import Path
from typing import Annotated

import typer

from ..data.writing import replacing
from ..evidence.goals import BUDGET, DEFAULT_GOAL, Aim
from ..pipeline.stages import StageId
from .aims import Budget, GoalName
from .dials import Dials, Name, opened
from .output import check_destination, note, watching


def report(
    name: Name,
    out: Annotated[Path, typer.Argument(help="An .html file.")],
    dials: Dials,
    goal: GoalName = DEFAULT_GOAL,
    budget: Budget = 100 * BUDGET,
    user_ids: Annotated[
        bool, typer.Option("--user-ids", help="Name the example users by their ids.")
    ] = False,
    example: Annotated[
        list[str] | None,
        typer.Option(help="The id of a user to show. Repeat it for more, in their order."),
    ] = None,
) -> None:
    """Write one self-contained page: whether the setting is worth an A/B test, and why."""
    # Imported here, so that other commands start without the figures.
    from ..report.document import report_html

    check_destination(out, "a report", ".html", ".htm")
    aim = Aim.read(goal, budget)
    engine, choices = opened(name, dials)
    users = [engine.dataset.user_index(user_id) for user_id in example or ()]
    map_stage = StageId("map", choices.settings.embedder)
    if map_stage in engine.stages:
        with watching() as watch:
            engine.ensure_built([map_stage], watch)
    page = report_html(engine, choices.settings, aim, user_ids, users)
    with replacing(out) as draft:
        draft.write_text(page, encoding="utf-8")
    note(f"Wrote the report to {out}.")

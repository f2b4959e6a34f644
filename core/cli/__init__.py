"""The command line. A command is one function and one line here."""

import sys

import typer

from ..errors import WundtError
from ..pipeline.processes import leave_a_core
from ..pipeline.runner import describe
from . import (
    building,
    comparing,
    datasets,
    exporting,
    inspecting,
    journey,
    own_models,
    reporting,
    serving,
    tuning,
    user,
)
from .output import plain

TAKES_IDS = {"ignore_unknown_options": True}
"""An id may begin with a dash, as many of Yelp's do."""

app = typer.Typer(
    help="Tune a recommender to surprise people without losing them. With no command, opens the dashboard.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback(invoke_without_command=True)(serving.by_default)
app.command()(serving.serve)
app.command()(inspecting.inspect)
app.command()(building.build)
app.command()(own_models.import_scores)
app.command()(own_models.import_vectors)
app.command()(datasets.datasets)
app.command()(datasets.rename)
app.command()(datasets.delete)
app.command(context_settings=TAKES_IDS)(user.user)
app.command()(comparing.compare)
app.command()(comparing.check)
app.command()(comparing.paper)
app.command()(tuning.tune)
app.command()(exporting.export)
app.command(context_settings=TAKES_IDS)(journey.journey)
app.command()(reporting.report)


def main() -> None:
    leave_a_core()
    try:
        app(prog_name="wundt")
    except (WundtError, OSError, MemoryError) as error:
        sys.exit(f"Error: {plain(describe(error))}")

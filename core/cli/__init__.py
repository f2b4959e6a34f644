"""The command line. A command is one function, and one line in `COMMANDS`."""

import io
import sys

import typer

from ..errors import WundtError, describe
from ..pipeline.processes import leave_a_core
from . import (
    apply,
    breadth,
    build,
    datasets,
    evidence,
    experiment,
    export,
    inspection,
    journey,
    labels,
    own_models,
    report,
    server,
    tune,
    user,
    verdict,
)
from .dials import with_dial_flags
from .output import plain

COMMANDS = (
    server.serve,
    inspection.inspect,
    build.build,
    labels.labels,
    own_models.import_scores,
    own_models.import_vectors,
    datasets.datasets,
    datasets.rename,
    datasets.undo,
    datasets.delete,
    user.user,
    breadth.diagnose,
    breadth.credit,
    breadth.exposure,
    evidence.compare,
    evidence.check,
    evidence.paper,
    tune.tune,
    verdict.verdict,
    export.export,
    apply.apply,
    journey.journey,
    report.report,
    experiment.plan_test,
    experiment.read_test,
)
TAKE_IDS = (user.user, journey.journey)
"""An id may begin with a dash, as many of Yelp's do, so these take it for no flag."""


def application() -> typer.Typer:
    """Every command, with flags for the dials that are registered now."""
    app = typer.Typer(
        help="Tune a recommender to surprise people without losing them. "
        "With no command, opens the dashboard.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback(invoke_without_command=True)(server.serve_by_default)
    for command in COMMANDS:
        parsing = {"ignore_unknown_options": command in TAKE_IDS}
        app.command(context_settings=parsing)(with_dial_flags(command))
    return app


def main() -> None:
    # Redirected on Windows, they would be in a code page that has no λ and few people's titles.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    leave_a_core()
    try:
        application()(prog_name="wundt")
    except (WundtError, OSError, MemoryError) as error:
        sys.exit(f"Error: {plain(describe(error))}")

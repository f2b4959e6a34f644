"""A flag for each selector and dial, and opening a dataset with them."""

import inspect
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import typer

from ..engine import Engine
from ..evaluation.protocols import refuse_protocol
from ..ranking.business import BUSINESS_RULES
from ..ranking.rules import all_dials
from ..settings import SELECTORS, Choices
from ..settings_file import Given
from .flags import Command, with_flags
from .output import note, watching

Name = Annotated[str, typer.Argument(help="The dataset, such as sample.")]
Scheduler = Annotated[
    str | None, typer.Option(help="Do the per-user work on the Dask cluster at this address.")
]
SettingsFile = Annotated[
    Path | None,
    typer.Option("--settings", help="A file from `export settings`. Other flags override it."),
]
Dials = Given
"""The selectors, dials and business rules by flag, from the flags and from --settings."""


def with_dial_flags(command: Command) -> Command:
    """Replace a command's `dials` parameter by a flag for each selector and dial.

    A command that evaluates lists has a `protocol` parameter of its own. Any other refuses one.
    """
    parameters = inspect.signature(command).parameters
    options = {
        flag: typer.Option(f"--{flag.replace('_', '-')}", help=" ".join(helps))
        for flag, helps in _help_by_flag().items()
    }
    if "protocol" not in parameters:
        options["protocol"] = typer.Option("--protocol", hidden=True)
    # Prefixed, because a flag may be a reserved word.
    flags: dict[str, Any] = {
        f"dial_{flag}": Annotated[str | None, option] for flag, option in options.items()
    }
    flags["settings_file"] = SettingsFile
    return with_flags(command, "dials", flags, _gather)


def _help_by_flag() -> dict[str, list[str]]:
    """Two dials may share a flag."""
    helps = defaultdict(list)
    for name, selector in SELECTORS.items():
        helps[name].append(selector.help)
    for dial in all_dials().values():
        helps[dial.flag].append(dial.help)
    for name, business_rule in BUSINESS_RULES.items():
        helps[name].append(business_rule.help)
    return helps


def _gather(given: dict[str, Any]) -> Dials:
    saved = given.pop("settings_file", None)
    dials = {name.removeprefix("dial_"): value for name, value in given.items()}
    refuse_protocol(dials)
    return Given(dials, saved)


def opened(name: str, dials: Dials, scheduler: str | None = None) -> tuple[Engine, Choices]:
    """The engine and the analyst's choices, after building any planned stage that they need."""
    with watching() as watch:
        engine = Engine.open(name, watch)
        choices = engine.built_choices(dials, watch, scheduler)
    for sentence in engine.ignored_dials(dials.turned_by_hand(choices)):
        note(sentence)
    return engine, choices

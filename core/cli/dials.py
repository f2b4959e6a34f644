"""A flag for each selector and dial, and opening a dataset with them."""

import inspect
from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated, Any

import typer

from ..engine import Engine
from ..evaluation.protocols import refuse_protocol
from ..ranking.business import BUSINESS_RULES
from ..ranking.rules import all_dials
from ..settings import SELECTORS, Choices
from .flags import Command, with_flags
from .output import note, watching

Name = Annotated[str, typer.Argument(help="The dataset, such as sample.")]
Scheduler = Annotated[
    str | None, typer.Option(help="Do the per-user work on the Dask cluster at this address.")
]
Dials = Mapping[str, Any]
"""The selectors and dials that were given, as text, by flag. `Engine.choices` reads them."""


def with_dial_flags(command: Command) -> Command:
    """Replace a command's `dials` parameter, if it has one, by a flag for each selector and dial.

    A command that evaluates lists has a `protocol` parameter of its own. Any other refuses one.
    """
    parameters = inspect.signature(command).parameters
    if "dials" not in parameters:
        return command
    options = {
        flag: typer.Option(f"--{flag.replace('_', '-')}", help=" ".join(helps))
        for flag, helps in _help_by_flag().items()
    }
    if "protocol" not in parameters:
        options["protocol"] = typer.Option("--protocol", hidden=True)
    # Prefixed, because a flag may be a reserved word.
    flags = {f"dial_{flag}": Annotated[str | None, option] for flag, option in options.items()}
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
    dials = {name.removeprefix("dial_"): value for name, value in given.items()}
    refuse_protocol(dials)
    return dials


def opened(name: str, dials: Dials, scheduler: str | None = None) -> tuple[Engine, Choices]:
    """The engine and the analyst's choices, after building any planned stage that they need."""
    with watching() as watch:
        engine = Engine.open(name, watch)
        choices = engine.built_choices(dials, watch, scheduler)
    for sentence in engine.ignored_dials(choices):
        note(sentence)
    return engine, choices

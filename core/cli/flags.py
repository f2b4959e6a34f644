"""Flags that are made from a registry or a model, rather than written in a command's signature."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

Command = Callable[..., None]


def with_flags(
    command: Command,
    parameter: str,
    flags: Mapping[str, Any],
    gather: Callable[[dict[str, Any]], Any],
) -> Command:
    """`command` with optional `flags` in place of one parameter.

    `flags` holds Typer's annotations by name. The parameter gets `gather` of those that were given.
    """

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        values = {name: arguments.pop(name) for name in flags}
        given = {name: value for name, value in values.items() if value is not None}
        command(**arguments, **{parameter: gather(given)})

    parameters = dict(inspect.signature(command).parameters)
    del parameters[parameter]
    for name, annotation in flags.items():
        parameters[name] = inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
        )
    # Typer reads both of these.
    run.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    run.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    return run

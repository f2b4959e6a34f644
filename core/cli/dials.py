"""The flags that `Settings` gives to a command, and opening a dataset with them."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import typer

from ..engine import Engine
from ..opening import open_engine, ready
from ..settings import DIALS, Settings
from .output import watching

Name = Annotated[str, typer.Argument(help="The dataset, such as sample.")]
Scheduler = Annotated[
    str | None, typer.Option(help="Do the per-user work on the Dask cluster at this address.")
]
Dials = Mapping[str, Any]


def with_dials(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `dials` parameter by one flag for each dial."""
    flags = [
        inspect.Parameter(
            field,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                str | None, typer.Option(f"--{flag}", help=Settings.model_fields[field].description)
            ],
        )
        for flag, field in DIALS.items()
    ]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        dials = {
            field: value for field in DIALS.values() if (value := arguments.pop(field)) is not None
        }
        command(dials=dials, **arguments)

    own = [
        parameter
        for parameter in inspect.signature(command).parameters.values()
        if parameter.name != "dials"
    ]
    run.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *flags)}
    return run


def opened(name: str, dials: Dials, scheduler: str | None = None) -> tuple[Engine, Settings]:
    """The engine and its settings, after building any planned stage that they still need."""
    with watching() as watch:
        engine = open_engine(name, watch)
        return engine, ready(engine, dials, watch, scheduler)

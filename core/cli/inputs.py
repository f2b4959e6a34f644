"""The flags that `Sources` and `ReadOptions` give to every command that reads the analyst's files."""

import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from ..data.reading import Kind, ReadOptions, Sources, TableOptions
from ..errors import WundtError
from ..settings import validated

Command = Callable[..., None]
FILE = typer.Argument(help=Sources.model_fields["interactions"].description)
_TABLES = [
    name for name, field in ReadOptions.model_fields.items() if field.annotation is TableOptions
]
_VALUE_OPTIONS = [name for name in ReadOptions.model_fields if name not in _TABLES]


@dataclass(frozen=True)
class Inputs:
    """`paths` are the fields of `Sources` beside FILE, and `used` the flags that were given."""

    paths: dict[str, Path]
    options: ReadOptions
    used: list[str]


@dataclass(frozen=True)
class _Flag:
    """`place` is `sources`, a table of `ReadOptions`, or `options` for its other fields."""

    place: str
    field: str
    spelling: str
    annotation: Any
    help: str | None

    @property
    def parameter(self) -> inspect.Parameter:
        option = typer.Option(
            self.spelling, help=self.help, metavar="COLUMN=ROLE" if self.field == "roles" else None
        )
        annotation = Annotated[self.annotation, option]  # type: ignore[name-defined]
        name = f"{self.place}_{self.field}"
        return inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
        )


def with_inputs(only: Kind | None = None) -> Callable[[Command], Command]:
    """Replace a command's `inputs` parameter by the flags for a whole dataset, or for `only` one table."""
    flags = list(_flags(only))

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            values = {flag: arguments.pop(flag.parameter.name) for flag in flags}
            command(
                inputs=_gather(
                    {flag: value for flag, value in values.items() if value is not None}
                ),
                **arguments,
            )

        own = [
            each for each in inspect.signature(command).parameters.values() if each.name != "inputs"
        ]
        parameters = [*own, *(flag.parameter for flag in flags)]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _flags(only: Kind | None) -> Iterator[_Flag]:
    for name, field in Sources.model_fields.items():
        if not only and not field.is_required():
            yield _Flag("sources", name, f"--{name}", field.annotation, field.description)
    main = "items" if only == "vectors" else "interactions"
    for table in [main] if only else _TABLES:
        for name, field in TableOptions.model_fields.items():
            flag, annotation, words = name.replace("_", "-"), field.annotation, field.description
            if name == "roles":
                flag, annotation, words = (
                    "role",
                    list[str] | None,
                    "The role of a column, named or numbered from 1.",
                )
            if table != main:
                flag, words = f"{table}-{flag}", f"As --{flag}, for the {table}."
            yield _Flag(table, name, f"--{flag}", annotation, words)
    for name in ["decimal"] if only else _VALUE_OPTIONS:
        field = ReadOptions.model_fields[name]
        spelling = (
            "--day-first/--month-first" if name == "day_first" else f"--{name.replace('_', '-')}"
        )
        yield _Flag("options", name, spelling, field.annotation, field.description)


def _gather(values: dict[_Flag, Any]) -> Inputs:
    places: dict[str, dict[str, Any]] = {"sources": {}, "options": {}}
    for flag, value in values.items():
        if flag.field == "roles":
            value = dict(_role(flag.spelling, text) for text in value)
        elif flag.field.endswith("separator") and value in ("tab", r"\t"):
            value = "\t"
        places.setdefault(flag.place, {})[flag.field] = value
    paths, options = places.pop("sources"), places.pop("options")
    return Inputs(
        paths, validated(ReadOptions, options | places), [flag.spelling for flag in values]
    )


def _role(flag: str, text: str) -> tuple[str, str]:
    column, _, role = text.rpartition("=")
    if not column:
        raise WundtError(
            f"{text!r} is not of the form COLUMN=ROLE, such as {flag} CustomerID=user."
        )
    return column, role.strip().lower()

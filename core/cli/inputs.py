"""The flags that `Sources` and `ReadOptions` give to every command that reads files."""

import functools
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from ..data.reading import Ambiguous, Choice, Kind, ReadOptions, Sources, TableOptions
from ..errors import WundtError, validated
from .flags import Command, with_flags

FILE = typer.Argument(help=Sources.model_fields["interactions"].description)
_TABLES = [
    name for name, field in ReadOptions.model_fields.items() if field.annotation is TableOptions
]
_VALUE_OPTIONS = [name for name in ReadOptions.model_fields if name not in _TABLES]


@dataclass(frozen=True)
class Inputs:
    paths: dict[str, Path]
    """The fields of `Sources` beside FILE."""
    options: ReadOptions
    used: list[str]
    """The flags that were given."""


@dataclass(frozen=True)
class _Flag:
    place: str
    """`sources`, a table of `ReadOptions`, or `options` for its other fields."""
    field: str
    spelling: str
    value_type: Any
    help: str | None
    metavar: str | None = None

    @property
    def annotation(self) -> Any:
        option = typer.Option(self.spelling, help=self.help, metavar=self.metavar)
        return Annotated[self.value_type, option]


def with_inputs(only: Kind | None = None) -> Callable[[Command], Command]:
    """Replace a command's `inputs` parameter by the flags for a dataset, or `only` one table."""
    found = _one_table_flags(only) if only else _dataset_flags()
    flags = {f"{flag.place}_{flag.field}": flag for flag in found}
    annotations = {name: flag.annotation for name, flag in flags.items()}

    def gather(given: dict[str, Any]) -> Inputs:
        return _inputs({flags[name]: value for name, value in given.items()})

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def asking_in_flags(**arguments: Any) -> None:
            try:
                command(**arguments)
            except Ambiguous as doubt:
                raise WundtError(_question(doubt, list(flags.values()))) from None

        return with_flags(asking_in_flags, "inputs", annotations, gather)

    return decorate


def _question(doubt: Ambiguous, flags: list[_Flag]) -> str:
    lines = [f"  {shlex.join(_arguments(each, flags))}    {each.label}" for each in doubt.choices]
    if not lines:
        return doubt.finding
    return "\n".join([f"{doubt.finding} Add one of:", *lines])


def _arguments(choice: Choice, flags: list[_Flag]) -> Iterator[str]:
    """The flags that make a choice."""
    for flag in flags:
        changes = choice.changes if flag.place == "options" else choice.changes.get(flag.place, {})
        if flag.field not in changes:
            continue
        value = changes[flag.field]
        if isinstance(value, bool):
            yes, no = flag.spelling.split("/")
            yield yes if value else no
            continue
        if isinstance(value, dict):
            value = [f"{name}={meaning}" for name, meaning in value.items()]
        for each in value if isinstance(value, list) else [value]:
            yield from (flag.spelling, str(each))


def _dataset_flags() -> Iterator[_Flag]:
    for name, field in Sources.model_fields.items():
        if not field.is_required():
            spelling = f"--{name.replace('_', '-')}"
            yield _Flag("sources", name, spelling, field.annotation, field.description)
    for table in _TABLES:
        yield from _table_flags(table, prefixed=table != "interactions")
    yield from map(_value_flag, _VALUE_OPTIONS)


def _one_table_flags(kind: Kind) -> Iterator[_Flag]:
    """Vectors are read with the options of an items table, and scores with those of ratings."""
    yield from _table_flags("items" if kind == "vectors" else "interactions", prefixed=False)
    yield _value_flag("decimal")


def _table_flags(table: str, prefixed: bool) -> Iterator[_Flag]:
    for name, field in TableOptions.model_fields.items():
        word = name.replace("_", "-")
        value_type: Any = field.annotation
        words = field.description
        metavar = None
        if name == "roles":  # A dictionary, given one entry to a flag.
            word = "role"
            value_type = list[str] | None
            words = "The role of a column, named or numbered from 1."
            metavar = "COLUMN=ROLE"
        if prefixed:
            words = f"As --{word}, for the {table}."
            word = f"{table}-{word}"
        yield _Flag(table, name, f"--{word}", value_type, words, metavar)


def _value_flag(name: str) -> _Flag:
    field = ReadOptions.model_fields[name]
    spelling = f"--{name.replace('_', '-')}"
    if name == "day_first":
        spelling += "/--month-first"
    if name == "events":  # A dictionary, given one entry to a flag.
        words = "What an event type counts as: liked, seen (history, but not liked) or ignore."
        return _Flag("options", name, "--event", list[str] | None, words, "TYPE=USE")
    return _Flag("options", name, spelling, field.annotation, field.description)


def _inputs(given: dict[_Flag, Any]) -> Inputs:
    places: dict[str, dict[str, Any]] = defaultdict(dict)
    for flag, value in given.items():
        if flag.field in ("roles", "events"):
            value = dict(_entry(flag, text) for text in value)
        elif flag.field.endswith("separator") and value in ("tab", r"\t"):
            value = "\t"
        places[flag.place][flag.field] = value
    paths = places.pop("sources", {})
    options = places.pop("options", {})
    used = [flag.spelling for flag in given]
    return Inputs(paths, validated(ReadOptions, {**options, **places}), used)


def _entry(flag: _Flag, text: str) -> tuple[str, str]:
    name, _, meaning = text.rpartition("=")
    if not name:
        example = "CustomerID=user" if flag.field == "roles" else "view=seen"
        raise WundtError(
            f"{text!r} is not of the form {flag.metavar}, such as {flag.spelling} {example}."
        )
    return name, meaning.strip().lower()

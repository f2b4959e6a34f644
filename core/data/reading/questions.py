"""What the reader asks where the files leave something open, and the answers that it offers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ...errors import WundtError, validated
from .options import ReadOptions

T = TypeVar("T")


@dataclass(frozen=True)
class Choice:
    """One answer. `changes` has fields of `ReadOptions`, nested as they are there."""

    label: str
    changes: Mapping[str, Any]

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        return validated(ReadOptions, _merged(options.model_dump(), self.changes))


class Ambiguous(WundtError):
    """The files can be read in several ways, or in none that passes the checks.

    Read again with one of the `choices` applied. The `finding` names no flag and no control.
    """

    def __init__(self, finding: str, choices: Sequence[Choice]) -> None:
        super().__init__(finding, choices)
        self.finding = finding
        self.choices = tuple(choices)

    def __str__(self) -> str:
        if not self.choices:
            return self.finding
        return f"{self.finding} The choices: {'; '.join(each.label for each in self.choices)}."


class Unmatched(WundtError):
    """The options name columns, tables or event types that the files lack.

    `names` are keys of the mapping that lies at `place` in `ReadOptions`.
    """

    def __init__(self, message: str, place: Sequence[str] = (), names: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.place = place
        self.names = names


def where_it_fits(options: ReadOptions, read: Callable[[ReadOptions], T]) -> tuple[ReadOptions, T]:
    """`read` with those of the options that fit its files, for options made for earlier files."""
    while True:
        try:
            return options, read(options)
        except Unmatched as error:
            values = options.model_dump()
            inner = values
            for field in error.place:
                inner = inner[field]
            for name in error.names:
                inner.pop(name, None)
            fewer = validated(ReadOptions, values)
            if fewer == options:
                raise
            options = fewer


def _merged(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(values)
    for name, change in changes.items():
        if isinstance(change, Mapping):
            change = _merged(values.get(name, {}), change)
        merged[name] = change
    return merged

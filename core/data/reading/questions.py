"""What the reader asks where the files leave something open, and the answers that it offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...errors import WundtError, validated
from .options import ReadOptions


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


def _merged(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(values)
    for name, change in changes.items():
        if isinstance(change, Mapping):
            change = _merged(values.get(name, {}), change)
        merged[name] = change
    return merged

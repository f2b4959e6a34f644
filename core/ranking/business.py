"""Business rules as the analyst states them, with ids and names. `limits.py` enforces them."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..errors import WundtError
from .dials import LIST_LENGTH

NAMED_LABELS = 3
"""More blocked labels than this are counted in words, and not named."""


@dataclass(frozen=True)
class BusinessRules:
    """Each field has the name of its flag, and at its default it asks for nothing."""

    keep_top: int = 0
    block_items: tuple[str, ...] = ()
    block_labels: tuple[str, ...] = ()
    cap: tuple[tuple[str, int], ...] = ()
    """Pairs of an item column, and the most items of a list that may share a value of it."""
    max_changes: int | None = None

    def __bool__(self) -> bool:
        return self != BusinessRules()

    def but(self, given: Mapping[str, Any]) -> "BusinessRules":
        """A copy with the rules that `given` names, as text or as values. "" lifts a rule."""
        changes = {}
        for name in BUSINESS_RULES.keys() & given.keys():
            changes[name] = getattr(BusinessRules(), name)
            if not _is_blank(given[name]):
                changes[name] = BUSINESS_RULES[name].parse(name, given[name])
        return replace(self, **changes)

    def document(self) -> dict[str, Any]:
        """The rules in force, as JSON holds them."""
        values = {
            "keep_top": self.keep_top or None,
            "block_items": list(self.block_items) or None,
            "block_labels": list(self.block_labels) or None,
            "cap": dict(self.cap) or None,
            "max_changes": self.max_changes,
        }
        return {name: value for name, value in values.items() if value is not None}

    def parameters(self) -> dict[str, str]:
        """The rules in force, as a flag or an address holds them."""
        return {name: _as_text(value) for name, value in self.document().items()}

    def phrases(self) -> list[str]:
        """One for each rule in force. They hold the analyst's own text."""
        phrases = []
        if self.block_items:
            phrases.append(f"{_counted(len(self.block_items), 'item')} blocked")
        if len(self.block_labels) > NAMED_LABELS:
            phrases.append(f"{len(self.block_labels):,} labels blocked")
        else:
            phrases += [f"no {label}" for label in self.block_labels]
        phrases += [f"at most {most} per {column}" for column, most in self.cap]
        if self.keep_top:
            phrases.append(f"top {self.keep_top} kept")
        if self.max_changes is not None:
            phrases.append(f"at most {_counted(self.max_changes, 'change')}")
        return phrases


@dataclass(frozen=True)
class BusinessRule:
    title: str
    help: str
    parse: Callable[[str, Any], Any]
    """From the rule's name and the analyst's value, the field of `BusinessRules`."""


def _count(name: str, given: Any, lowest: int = 0) -> int:
    return int(replace(LIST_LENGTH, name=name, lowest=lowest).parse(given))


def _names(name: str, given: Any) -> tuple[str, ...]:
    """Text is one line of CSV, so a name with a comma goes in double quotes."""
    if isinstance(given, str):
        rows = csv.reader(io.StringIO(given), skipinitialspace=True)
        given = [cell for row in rows for cell in row]
    if not isinstance(given, Iterable):
        given = [given]
    return tuple(sorted({str(each).strip() for each in given} - {""}))


def _caps(name: str, given: Any) -> tuple[tuple[str, int], ...]:
    if isinstance(given, Mapping):
        given = [f"{column}:{most}" for column, most in given.items()]
    caps: dict[str, int] = {}
    for entry in _names(name, given):
        column, _, most = entry.rpartition(":")
        column = column.strip()
        if not column:
            raise WundtError(f"{entry!r} will not do for {name}: write it like brand:2.")
        if column in caps:
            raise WundtError(f"There are two caps on {column!r}. Give one.")
        caps[column] = _count(name, most, lowest=1)
    return tuple(caps.items())


BUSINESS_RULES = {
    "block_items": BusinessRule("Block items", "Item ids that no list may hold.", _names),
    "block_labels": BusinessRule("Block labels", "Labels that no listed item may have.", _names),
    "cap": BusinessRule(
        "Cap", "The most items of a list that may share a column's value, like brand:2.", _caps
    ),
    "keep_top": BusinessRule(
        "Keep the top", "How many of the backbone's first items keep their places.", _count
    ),
    "max_changes": BusinessRule(
        "Most changes",
        "The most items that may be new to a list. At 0 it is only reordered.",
        _count,
    ),
}
"""In order of precedence."""


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _as_text(value: int | list[str] | dict[str, int]) -> str:
    if isinstance(value, int):
        return str(value)
    if isinstance(value, dict):
        value = [f"{column}:{most}" for column, most in value.items()]
    line = io.StringIO()
    csv.writer(line).writerow(value)
    return line.getvalue().removesuffix("\r\n")


def _counted(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"

"""A table's first rows, and what their values say about each column."""

import re
from collections import Counter
from functools import cache

import pyarrow as pa

from .values import FALSE, TRUE, shown

NUMBER = re.compile(r"[-+]?[\d.,]*\d(\s\d{3})*([eE][-+]?\d+)?")
EPOCH = re.compile(r"\d{8,}(\.\d*)?|\d{1,3}([\s.,]\d{3}){2,}|[\d.]+[eE]\+?\d+")
DATE = re.compile(r"(?=.{6,35}$).*\d{4}.*|\d+[-/.]\w+[-/.]\d+.*")
CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?", re.IGNORECASE)
# Here a date needs marks between its parts, or any number of four digits would pass.
ANY_TIME = re.compile(
    rf"{EPOCH.pattern}|{CLOCK.pattern}|(?=.*[-/ :]|.*\..*\.)({DATE.pattern})", re.IGNORECASE
)
_PLAIN_NUMBER = re.compile(r"[-+]?\d{1,19}([.,]\d+)?")
_LEAST_EVIDENCE = 5


class Sample:
    def __init__(self, rows: pa.Table) -> None:
        self.rows = rows
        self.cells = cache(self._cells)

    def __len__(self) -> int:
        return len(self.rows)

    def _cells(self, name: str) -> list[str]:
        """A column as text, with its blanks."""
        return [text.strip() for text in shown(self.rows[name])]

    def values(self, name: str) -> list[str]:
        """A column as text, less its blanks."""
        return [text for text in self.cells(name) if text]

    def numbers(self, name: str) -> list[float]:
        """Those of a column's values that are plain numbers."""
        plain = filter(_PLAIN_NUMBER.fullmatch, self.values(name))
        return [float(value.replace(",", ".")) for value in plain]

    def n_distinct(self, name: str) -> int:
        return len(set(self.values(name)))

    def share(self, name: str, pattern: re.Pattern[str]) -> float:
        """The share of a column's first values that match."""
        values = self.values(name)[:200]
        return sum(bool(pattern.fullmatch(value)) for value in values) / max(1, len(values))

    def mostly(self, name: str, pattern: re.Pattern[str]) -> bool:
        return self.share(name, pattern) > 0.5

    def is_flag(self, name: str, no: frozenset[str] = FALSE) -> bool:
        values = {value.lower() for value in self.values(name)}
        return bool(values) and values <= TRUE | no

    def varies_within(self, name: str, key: str) -> bool:
        """Whether rows with the same `key` often differ in this column."""
        repeats, differing = self._repeats(name, key)
        return differing > repeats / 10

    def comes_and_goes(self, name: str, key: str) -> bool:
        """Whether the column is often blank for a `key` that has a value in other rows."""
        rows = list(zip(self.cells(key), self.cells(name), strict=True))
        with_value = {owner for owner, value in rows if value}
        gaps = sum(owner in with_value and not value for owner, value in rows)
        return gaps > len(self.values(name)) / 2

    def is_fixed_by(self, name: str, key: str) -> bool:
        """Whether the column is seen to differ between keys, and hardly ever within one."""
        repeats, differing = self._repeats(name, key)
        is_seen = repeats >= _LEAST_EVIDENCE and self.n_distinct(name) > 1
        return is_seen and differing <= repeats / 50

    def is_shared(self, item: str, user: str) -> bool:
        """Whether any item has two users."""
        _, differing = self._repeats(user, item)
        return differing > 0

    def commonest(self, name: str) -> tuple[str, float]:
        """A value, and its share of the rows."""
        value, count = Counter(self.cells(name) or [""]).most_common(1)[0]
        return value, count / max(1, len(self))

    def _repeats(self, name: str, key: str) -> tuple[int, int]:
        """How many rows have a `key` that came before, and how many of those a new value."""
        first_values: dict[str, str] = {}
        repeats = 0
        differing = 0
        for owner, value in zip(self.cells(key), self.cells(name), strict=True):
            if not (owner and value):
                continue
            if owner in first_values:
                repeats += 1
                differing += value != first_values[owner]
            first_values.setdefault(owner, value)
        return repeats, differing

"""What each column means.

The analyst's word counts first, then a known dataset's, then a guess from the column's name and
first values.
"""

import re
import statistics
from collections.abc import Mapping

from .known import SIGNATURES
from .options import Kind, Role
from .raw import Raw, numbered_name
from .values import FALSE, TRUE, shown
from .vocabulary import BY_ROLE, FACETS, PERSONAL, VAGUE, plain

Roles = dict[str, Role]
ALLOWED: dict[Kind, tuple[Role, ...]] = {
    "interactions": (
        "user", "item", "rating", "count", "timestamp", "review", "title", "labels", "year",
        "available", "segment", "ignore",
    ),
    "items": (
        "item", "title", "labels", "year", "text", "image", "audio", "vector", "available",
        "ignore",
    ),
    "users": ("user", "friends", "segment", "ignore"),
    "scores": ("user", "item", "score", "rank", "ignore"),
    "vectors": ("item", "vector", "ignore"),
}  # fmt: skip
# A table needs a column for one role of each tuple.
_REQUIRED: dict[Kind, list[tuple[Role, ...]]] = {
    "interactions": [("user",), ("item",)],
    "items": [("item",)],
    "users": [("user",)],
    "scores": [("user",), ("item",), ("score", "rank")],
    "vectors": [("item",), ("vector",)],
}
# The roles that several columns may have. A timestamp may be a date and a time of day.
SEVERAL = ("labels", "text", "vector", "segment", "timestamp", "ignore")
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(\s\d{3})*([eE][-+]?\d+)?")
_NUMBERS = re.compile(r"[-−+\d.,eE\s|\[\]]+")
_EPOCH = re.compile(r"\d{8,}(\.\d*)?|\d{1,3}([\s.,]\d{3}){2,}|[\d.]+[eE]\+?\d+")
_DATE = re.compile(r"(?=.{6,35}$).*\d{4}.*|\d+[-/.]\w+[-/.]\d+.*")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?", re.IGNORECASE)
_DATE_WITHOUT_CLOCK = re.compile(r"[^:]*[-/. ][^:]*[-/. ][^:]*")
# Here a date needs marks between its parts, or any number of four digits would pass.
_ANY_TIME = re.compile(
    rf"{_EPOCH.pattern}|{_CLOCK.pattern}|(?=.*[-/ :]|.*\..*\.)({_DATE.pattern})", re.IGNORECASE
)


def having(roles: Roles, *wanted: Role) -> list[str]:
    return [name for name, role in roles.items() if role in wanted]


def problem(roles: Roles, kind: Kind) -> str | None:
    """Why a table cannot be read with these roles."""
    for role in ALLOWED[kind]:
        names = having(roles, role)
        if len(names) > 1 and role not in SEVERAL:
            listed = ", ".join(map(repr, names))
            return f"the columns {listed} all have the role '{role}', and only one may."
    for alternatives in _REQUIRED[kind]:
        if not having(roles, *alternatives):
            listed = ", ".join(repr(name[:40]) for name in list(roles)[:20])
            return (
                f"cannot tell which column holds the {' or '.join(alternatives)}. "
                f"Give one of these that role: {listed}."
            )
    return None


def guess_roles(raw: Raw, kind: Kind, chosen: Mapping[str, Role]) -> Roles:
    """A role for every column."""
    roles = {_column(raw, name): role for name, role in chosen.items()}
    for name, role in roles.items():
        if role not in ALLOWED[kind]:
            raise raw.file.error(
                f"{name!r} cannot have the role '{role}'. Choose from: {', '.join(ALLOWED[kind])}."
            )
    guess = _Guess(raw, kind, roles)
    guess.by_signature()
    if raw.has_names:
        guess.by_name()
    else:
        guess.by_position()
    return {name: guess.roles.get(name, "ignore") for name in raw.columns}


def _column(raw: Raw, name: str) -> str:
    """The column that the analyst means: by its name, a like spelling, or its number."""
    if name in raw.columns:
        return name
    for number, column in enumerate(raw.columns, 1):
        if plain(name) in (plain(column), str(number)):
            return column
    listed = ", ".join(map(repr, raw.columns[:30]))
    raise raw.file.error(f"it has no column {name!r}. Its columns are: {listed}.")


class _Guess:
    """Roles, given one after another. A column that has none yet is free."""

    def __init__(self, raw: Raw, kind: Kind, roles: Roles) -> None:
        self.raw = raw
        self.kind = kind
        self.roles = roles
        self.plain = {name: plain(name) for name in raw.columns}

    def free(self) -> list[str]:
        return [name for name in self.plain if name not in self.roles]

    def values(self, name: str) -> list[str]:
        """A column's first values, less the blanks."""
        return [text for text in map(str.strip, shown(self.raw.head[name])) if text]

    def share(self, name: str, pattern: re.Pattern[str]) -> float:
        """The share of a column's first values that match."""
        values = self.values(name)[:200]
        return sum(bool(pattern.fullmatch(value)) for value in values) / max(1, len(values))

    def mostly(self, name: str, pattern: re.Pattern[str]) -> bool:
        return self.share(name, pattern) > 0.5

    def called(self, words: list[str]) -> list[str]:
        """The free columns whose plain name is among `words`, in the order of those."""
        names = [name for name in self.free() if self.plain[name] in words]
        return sorted(names, key=lambda name: words.index(self.plain[name]))

    def like(self, pattern: str) -> list[str]:
        """The free columns whose plain name matches."""
        return [name for name in self.free() if re.fullmatch(pattern, self.plain[name])]

    def give(self, role: Role, names: list[str]) -> None:
        """Give the role to all `names` if several may have it, else to the first, unless taken."""
        if role in SEVERAL and role != "timestamp":
            self.roles.update(dict.fromkeys(names, role))
        elif names and role not in self.roles.values():
            self.roles[names[0]] = role

    def by_signature(self) -> None:
        for signature in SIGNATURES:
            if not signature.columns <= set(self.raw.columns):
                continue
            for name in self.free():
                role = signature.roles.get(name)
                if role is None and signature.only:
                    role = "ignore"
                if role is not None and role in ALLOWED[self.kind]:
                    self.give(role, [name])

    def by_name(self) -> None:
        """First the names in the vocabulary, then names and values that merely suggest a role."""
        for role in ALLOWED[self.kind]:
            if role == "timestamp":
                self._guess_times()
            elif role != "ignore":
                self.give(role, self._familiar_columns(role))
        if self.kind in ("interactions", "scores"):
            self.give("user", self.like(r".*(user|customer)(id|no|number|key)"))
            self.give("user", self.like(".*email"))
            self.give("item", self.like(r".*(item|product|movie)(id|no|number|key)"))
        if self.kind != "users":
            # Where no column has an item's id, its title serves as one.
            self.give("item", having(self.roles, "title") or self.called(["title"]))

        if self.kind == "interactions":
            self._finish_interactions()
        elif self.kind == "items":
            self._finish_items()
        elif self.kind == "users":
            self.give("segment", [name for name in self.free() if self._is_segment(name)])
        elif self.kind == "vectors":
            self._finish_vectors()

    def by_position(self) -> None:
        """The ids come first, and each other column's values tell its role."""
        for role in ALLOWED[self.kind]:
            if role in ("user", "item"):
                self.give(role, self.free()[:1])
        for name in self.free():
            if self.values(name):
                self.give(self._role_by_values(name), [name])

    def _familiar_columns(self, role: Role) -> list[str]:
        names = self.called(BY_ROLE[role])
        if role in ("user", "item") and self.kind not in ("interactions", "scores"):
            # In a table of songs, a bare `id` is likelier the key than `artist` is.
            sure = [name for name in names if self.plain[name] != "artist"]
            return sure or self.called(["id"]) or names
        if role in ("rating", "count"):
            return [
                name
                for name in names
                if self.plain[name] not in VAGUE or self.mostly(name, _NUMBER)
            ]
        if role == "available" and self.kind == "interactions":
            return self.called(["available", "instock"])  # here `active` may be about the user
        return names

    def _finish_interactions(self) -> None:
        rating_like = self.like(
            r"rating(?!s?(count|number|date|time|id)).*|(my|your|item|product|movie)rating"
        )
        self.give("rating", [name for name in rating_like if self.mostly(name, _NUMBER)])
        self.give("title", self.called(["description"]))
        titles = having(self.roles, "title")
        if [self.plain[name] for name in titles] == ["name"]:
            self.give("ignore", titles)  # as likely the user's name as the item's
        self._guess_labels()

    def _finish_items(self) -> None:
        self._guess_labels()
        for name in having(self.roles, "text"):
            values = self.values(name)
            is_short = bool(values) and max(map(len, values)) < 80
            if is_short and self.plain[name] == "description":
                self.give("title", [name])
        dimensions = self.like(r"(emb|embedding|vec|vector|dim|factor|[vedf])\d+")
        self.give("vector", [name for name in dimensions if self.share(name, _NUMBER) == 1])

    def _finish_vectors(self) -> None:
        self.give("item", self.free()[:1])
        if having(self.roles, "vector"):
            return
        unnamed = {numbered_name(number) for number in range(1, len(self.plain) + 1)}
        # A named column that starts blank is a dimension too, so that its gaps are reported.
        blank = [name for name in self.free() if not self.values(name) and name not in unnamed]
        numeric = [name for name in self.free() if self.mostly(name, _NUMBERS)]
        for name in blank + numeric:
            is_pandas_index = name == numbered_name(1) or self.plain[name] == "unnamed0"
            if not is_pandas_index:
                self.give("vector", [name])

    def _guess_times(self) -> None:
        """A date, with a time of day where that has its own column."""
        suggestive = self.like(r"(?!.*(release|birth|signup|regist)).*(date|time).*")
        suggestive += [
            name for name in self.free() if re.search(r"[_ ](at|on|ts)$", name, re.IGNORECASE)
        ]
        names = self.called(BY_ROLE["timestamp"])
        names += [name for name in suggestive if self.mostly(name, _ANY_TIME)]
        clocks = [name for name in names if self.mostly(name, _CLOCK)]
        dates = [name for name in names if name not in clocks]
        if dates and not having(self.roles, "timestamp"):
            self.roles[dates[0]] = "timestamp"
            if clocks and self.mostly(dates[0], _DATE_WITHOUT_CLOCK):
                self.roles[clocks[0]] = "timestamp"

    def _guess_labels(self) -> None:
        """Surprise needs pairs, so where no column gives an item several labels, add more."""
        self.give("labels", self.like(r"(genre|category|tag|label|topic)(level|l)?\d+"))
        names = having(self.roles, "labels")
        values = [value for name in names for value in self.values(name)]
        n_lists = sum(bool(re.search(r"[|;,>]", value)) for value in values)
        has_recbole_lists = any(name.endswith(":token_seq") for name in names)
        if has_recbole_lists or n_lists > len(values) / 4:
            return
        if self.kind != "items":
            self.give("labels", self.called(["brand"]))
            return
        flags = []
        if not values:
            flags = [name for name in self.free() if self._is_flag(name)]
        self.give("labels", flags if len(flags) > 1 else self.called(FACETS))

    def _role_by_values(self, name: str) -> Role:
        if self.kind == "interactions":
            return self._interaction_role(name)
        if self.kind == "items":
            return self._item_role(name)
        if self.kind == "scores":
            return "rank" if self._is_rank(name) else "score"
        if self.kind == "users":
            return "segment" if self._is_segment(name) else "ignore"
        return "vector"

    def _interaction_role(self, name: str) -> Role:
        if not self.mostly(name, _NUMBER):
            return "timestamp" if self.mostly(name, _DATE) else "ignore"
        if self.mostly(name, _EPOCH):
            return "timestamp"
        if having(self.roles, "rating", "count"):
            # Four columns are user, item, rating and time by custom.
            return "timestamp" if len(self.plain) == 4 else "ignore"
        values = self.values(name)
        whole = _whole_numbers(values)
        if len(whole) < len(values):
            return "rating"
        is_long_tailed = max(whole) > 10 and statistics.median(whole) < max(whole) / 4
        return "count" if is_long_tailed else "rating"

    def _item_role(self, name: str) -> Role:
        values = self.values(name)
        if self.mostly(name, _NUMBER):
            if self._is_flag(name):
                return "labels"
            whole = _whole_numbers(values)
            return "year" if whole and min(whole) > 1800 else "ignore"
        item_ids = self.values(having(self.roles, "item")[0])
        row_per_label = len(self.plain) == 2 and len(set(item_ids)) < 0.9 * len(item_ids)
        if having(self.roles, "title") or row_per_label or "|" in "".join(values):
            return "labels"
        return "title"

    def _is_rank(self, name: str) -> bool:
        """Whether the first user's values count up from 0 or 1."""
        values = self.values(name)
        whole = _whole_numbers(values)
        user_ids = self.values(having(self.roles, "user")[0])
        if not user_ids or len(whole) < len(values):
            return False
        first_list = whole[: user_ids.count(user_ids[0])]
        start = first_list[0]
        return start in (0, 1) and first_list == list(range(start, start + len(first_list)))

    def _is_flag(self, name: str) -> bool:
        values = {value.lower() for value in self.values(name)}
        return bool(values) and values <= TRUE | FALSE

    def _is_segment(self, name: str) -> bool:
        values = self.values(name)
        if not values or re.fullmatch(PERSONAL, self.plain[name]):
            return False
        has_few_values = len(set(values)) <= max(30, len(values) // 5)
        return has_few_values or self.share(name, _NUMBER) > 0.9  # numbers are banded later


def _whole_numbers(values: list[str]) -> list[int]:
    return [int(value) for value in values if re.fullmatch(r"-?\d{1,19}", value)]

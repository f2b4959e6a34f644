"""What each column means: the analyst's word, else a known dataset's, else a guess from its name and first values."""

import re
import statistics
from collections.abc import Mapping

from .known import SIGNATURES
from .options import Kind, Role
from .raw import Raw
from .values import FALSE, TRUE, shown
from .vocabulary import BY_ROLE, FACETS, PERSONAL, VAGUE, plain

Roles = dict[str, Role]
ALLOWED: dict[Kind, tuple[Role, ...]] = {
    "interactions": (
        "user", "item", "rating", "count", "timestamp", "review", "title", "labels", "year", "available", "segment",
        "ignore",
    ),
    "items": ("item", "title", "labels", "year", "text", "image", "audio", "vector", "available", "ignore"),
    "users": ("user", "friends", "segment", "ignore"),
    "scores": ("user", "item", "score", "rank", "ignore"),
    "vectors": ("item", "vector", "ignore"),
}  # fmt: skip
SEVERAL = ("labels", "text", "vector", "segment", "timestamp", "ignore")
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(\s\d{3})*([eE][-+]?\d+)?")
_NUMBERS = re.compile(r"[-+\d.,eE\s|\[\]]+")
_EPOCH = re.compile(r"\d{8,}(\.\d*)?|\d{1,3}([\s.,]\d{3}){2,}|[\d.]+[eE]\+?\d+")
_DATE = re.compile(r"(?=.{6,35}$).*\d{4}.*|\d+[-/.]\w+[-/.]\d+.*")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?", re.IGNORECASE)


def having(roles: Roles, *wanted: Role) -> list[str]:
    return [name for name, role in roles.items() if role in wanted]


def problem(roles: Roles, kind: Kind) -> str | None:
    """Why a table cannot be read with these roles."""
    for role in ALLOWED[kind]:
        names = having(roles, role)
        if len(names) > 1 and role not in SEVERAL:
            return f"the columns {', '.join(map(repr, names))} all have the role '{role}', and only one may."
    needs: list[tuple[Role, ...]] = [(role,) for role in ALLOWED[kind] if role in ("user", "item")]
    needs += [("score", "rank")] if kind == "scores" else [("vector",)] if kind == "vectors" else []
    for need in needs:
        if not having(roles, *need):
            listed = ", ".join(repr(name[:40]) for name in list(roles)[:20])
            return f"cannot tell which column holds the {' or '.join(need)}. Give one of these that role: {listed}."
    return None


def guess_roles(raw: Raw, kind: Kind, chosen: Mapping[str, Role]) -> Roles:
    """A role for every column."""
    guess = _Guess(raw, {_column(raw, name): role for name, role in chosen.items()})
    for name, role in guess.roles.items():
        if role not in ALLOWED[kind]:
            raise raw.file.error(
                f"{name!r} cannot have the role '{role}'. Choose from: {', '.join(ALLOWED[kind])}."
            )
    for signature in SIGNATURES:
        if signature.columns <= set(raw.columns):
            for name in guess.free():
                if (
                    known := signature.roles.get(name, "ignore" if signature.only else None)
                ) in ALLOWED[kind]:
                    guess.give(known or "ignore", [name])
    if raw.header_row == 0 and raw.columns[0] == "column 1":
        guess.by_position(kind)
    else:
        guess.by_name(kind)
    return {name: guess.roles.get(name, "ignore") for name in raw.columns}


def _column(raw: Raw, name: str) -> str:
    alike = [column for column in raw.columns if column == name] or [
        column
        for number, column in enumerate(raw.columns, 1)
        if plain(name) in (plain(column), str(number))
    ]
    if not alike:
        raise raw.file.error(
            f"it has no column {name!r}. Its columns are: {', '.join(map(repr, raw.columns[:30]))}."
        )
    return alike[0]


class _Guess:
    def __init__(self, raw: Raw, roles: Roles) -> None:
        self.raw, self.roles = raw, roles
        self.plain = {name: plain(name) for name in raw.columns}

    def free(self) -> list[str]:
        return [name for name in self.plain if name not in self.roles]

    def values(self, name: str) -> list[str]:
        return [text for text in map(str.strip, shown(self.raw.head[name])) if text]

    def share(self, name: str, pattern: re.Pattern[str]) -> float:
        values = self.values(name)[:200]
        return sum(bool(pattern.fullmatch(value)) for value in values) / max(1, len(values))

    def called(self, names: list[str]) -> list[str]:
        return sorted(
            (name for name in self.free() if self.plain[name] in names),
            key=lambda n: names.index(self.plain[n]),
        )

    def like(self, pattern: str) -> list[str]:
        return [name for name in self.free() if re.fullmatch(pattern, self.plain[name])]

    def give(self, role: Role, names: list[str]) -> None:
        """Give the role to all of `names` if several may have it, else to the first, unless it is taken."""
        if role in SEVERAL and role != "timestamp":
            self.roles.update(dict.fromkeys(names, role))
        elif names and role not in self.roles.values():
            self.roles[names[0]] = role

    def by_name(self, kind: Kind) -> None:
        for role in ALLOWED[kind]:
            if role in ("user", "item") and kind not in ("interactions", "scores"):
                names = self.called(BY_ROLE[role])
                self.give(
                    role,
                    [name for name in names if self.plain[name] != "artist"]
                    or self.called(["id"])
                    or names,
                )
            elif role == "timestamp":
                self._times()
            elif role in ("rating", "count"):
                names = self.called(BY_ROLE[role])
                self.give(
                    role,
                    [
                        name
                        for name in names
                        if self.plain[name] not in VAGUE or self.share(name, _NUMBER) > 0.5
                    ],
                )
            elif role == "available" and kind == "interactions":
                self.give(role, self.called(["available", "instock"]))
            elif role != "ignore":
                self.give(role, self.called(BY_ROLE[role]))
        if kind in ("interactions", "scores"):
            self.give(
                "user", self.like(r".*(user|customer)(id|no|number|key)") or self.like(".*email")
            )
            self.give("item", self.like(r".*(item|product|movie)(id|no|number|key)"))
        if kind != "users" and not having(self.roles, "item"):
            self.give("item", having(self.roles, "title") or self.called(["title"]))
        if kind == "interactions":
            rated = self.like(
                r"rating(?!s?(count|number|date|time|id)).*|(my|your|item|product|movie)rating"
            )
            self.give("rating", [name for name in rated if self.share(name, _NUMBER) > 0.5])
            self.give("title", self.called(["description"]))
            if [self.plain[name] for name in having(self.roles, "title")] == ["name"]:
                self.give(
                    "ignore", having(self.roles, "title")
                )  # as likely the user's as the item's
        if kind in ("interactions", "items"):
            self._labels(kind)
        if kind == "items":
            short = [
                name
                for name in having(self.roles, "text")
                if max(map(len, self.values(name)), default=99) < 80
            ]
            self.give("title", [name for name in short if self.plain[name] == "description"])
            dimensions = self.like(r"(emb|embedding|vec|vector|dim|factor|[vedf])\d+")
            self.give("vector", [name for name in dimensions if self.share(name, _NUMBER) == 1])
        if kind == "users":
            self.give("segment", [name for name in self.free() if self._is_segment(name)])
        if kind == "vectors":
            self.give("item", self.free()[:1])
            if not having(self.roles, "vector"):
                blank = [
                    name
                    for name in self.free()
                    if not self.values(name) and not name.startswith("column ")
                ]
                numeric = blank + [name for name in self.free() if self.share(name, _NUMBERS) > 0.5]
                self.give(
                    "vector",
                    [
                        name
                        for name in numeric
                        if name != "column 1" and self.plain[name] != "unnamed0"
                    ],
                )

    def by_position(self, kind: Kind) -> None:
        for role in ALLOWED[kind]:
            if role in ("user", "item"):
                self.give(role, self.free()[:1])
        for name in self.free():
            if values := self.values(name):
                self.give(self._role_of_values(name, values, kind), [name])

    def _role_of_values(self, name: str, values: list[str], kind: Kind) -> Role:
        numeric = self.share(name, _NUMBER) > 0.5
        whole = [int(value) for value in values if re.fullmatch(r"-?\d{1,19}", value)]
        if kind in ("users", "vectors"):
            return (
                "segment"
                if kind == "users" and self._is_segment(name)
                else "vector"
                if kind == "vectors"
                else "ignore"
            )
        if kind == "items":
            if numeric:
                return (
                    "labels"
                    if self._is_flag(name)
                    else "year"
                    if whole and min(whole) > 1800
                    else "ignore"
                )
            keys = self.values(having(self.roles, "item")[0])
            row_per_label = len(self.plain) == 2 and len(set(keys)) < 0.9 * len(keys)
            return (
                "labels"
                if having(self.roles, "title") or row_per_label or "|" in "".join(values)
                else "title"
            )
        if kind == "scores":
            users = self.values(having(self.roles, "user")[0])
            first = whole[: users.count(users[0])] if users and len(whole) == len(values) else []
            return (
                "rank"
                if first
                and first[0] in (0, 1)
                and first == [*range(first[0], first[0] + len(first))]
                else "score"
            )
        if not numeric:
            return "timestamp" if self.share(name, _DATE) > 0.5 else "ignore"
        if self.share(name, _EPOCH) > 0.5:
            return "timestamp"
        if having(self.roles, "rating", "count"):
            return "timestamp" if len(self.plain) == 4 else "ignore"
        long_tailed = (
            len(whole) == len(values)
            and max(whole) > 10
            and statistics.median(whole) < max(whole) / 4
        )
        return "count" if long_tailed else "rating"

    def _times(self) -> None:
        """A date, with a time of day where that has its own column."""
        maybe = self.like(r"(?!.*(release|birth|signup|regist)).*(date|time).*")
        maybe += [
            name for name in self.free() if re.search(r"[_ ](at|on|ts)$", name, re.IGNORECASE)
        ]
        timely = re.compile(
            rf"{_EPOCH.pattern}|{_CLOCK.pattern}|(?=.*[-/ :]|.*\..*\.)({_DATE.pattern})",
            re.IGNORECASE,
        )
        names = self.called(BY_ROLE["timestamp"]) + [
            name for name in maybe if self.share(name, timely) > 0.5
        ]
        clocks = [name for name in names if self.share(name, _CLOCK) > 0.5]
        dates = [name for name in names if name not in clocks]
        if dates and not having(self.roles, "timestamp"):
            self.roles[dates[0]] = "timestamp"
            if clocks and self.share(dates[0], re.compile(r"[^:]*[-/. ][^:]*[-/. ][^:]*")) > 0.5:
                self.roles[clocks[0]] = "timestamp"

    def _labels(self, kind: Kind) -> None:
        self.give("labels", self.like(r"(genre|category|tag|label|topic)(level|l)?\d+"))
        values = [value for name in having(self.roles, "labels") for value in self.values(name)]
        spaced = any(name.endswith(":token_seq") for name in having(self.roles, "labels"))
        if spaced or sum(bool(re.search(r"[|;,>]", value)) for value in values) > len(values) / 4:
            return
        flags = (
            [name for name in self.free() if self._is_flag(name)]
            if kind == "items" and not values
            else []
        )
        facets = self.called(FACETS if kind == "items" else ["brand"])
        self.give("labels", flags if len(flags) > 1 else facets)

    def _is_flag(self, name: str) -> bool:
        values = {value.lower() for value in self.values(name)}
        return bool(values) and values <= TRUE | FALSE

    def _is_segment(self, name: str) -> bool:
        values = self.values(name)
        few = len(set(values)) <= max(30, len(values) // 5)
        return (
            bool(values)
            and not re.fullmatch(PERSONAL, self.plain[name])
            and (few or self.share(name, _NUMBER) > 0.9)
        )

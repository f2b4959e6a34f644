"""What each column means.

The analyst's word counts first, then a known dataset's. After that, names and positions propose
roles, and `checks` accepts or rejects each by the values.
"""

import re
import statistics
from collections import Counter
from collections.abc import Mapping
from functools import cached_property

from . import checks
from . import vocabulary as names
from .events import look_like_events
from .known import SIGNATURES
from .options import Kind, Role
from .questions import Ambiguous, Choice
from .raw import Raw, numbered_name
from .sample import ANY_TIME, CLOCK, DATE, EPOCH, NUMBER, Sample
from .values import NO, is_availability
from .vocabulary import BY_ROLE, FACETS, GROUPS, LOOSE, plain

Roles = dict[str, Role]
ALLOWED: dict[Kind, tuple[Role, ...]] = {
    "interactions": (
        "user", "item", "rating", "count", "event", "outcome", "timestamp", "review", "title",
        "labels", "year", "available", "group", "segment", "ignore",
    ),
    "items": (
        "item", "title", "labels", "year", "text", "image", "audio", "vector", "available",
        "group", "ignore",
    ),
    "users": ("user", "friends", "segment", "ignore"),
    "scores": ("user", "item", "score", "rank", "ignore"),
    "vectors": ("item", "vector", "ignore"),
}  # fmt: skip
ALLOWED["test"] = ALLOWED["interactions"]
# A table needs a column for one role of each tuple.
_REQUIRED: dict[Kind, list[tuple[Role, ...]]] = {
    "interactions": [("user",), ("item",)],
    "test": [("user",), ("item",)],
    "items": [("item",)],
    "users": [("user",)],
    "scores": [("user",), ("item",), ("score", "rank")],
    "vectors": [("item",), ("vector",)],
}
# The roles that several columns may have. A timestamp may be a date and a time of day.
SEVERAL = ("labels", "text", "vector", "group", "segment", "timestamp", "ignore")
ABOUT_ITEMS: tuple[Role, ...] = ("title", "labels", "year", "available", "group")
_FEEDBACK: tuple[Role, ...] = ("rating", "count", "event", "outcome")
_NUMBERS = re.compile(r"[-−+\d.,eE\s|\[\]]+")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_DATE_WITHOUT_CLOCK = re.compile(r"[^:]*[-/. ][^:]*[-/. ][^:]*")
_MOST_CHOICES = 8


def having(roles: Roles, *wanted: Role) -> list[str]:
    return [name for name, role in roles.items() if role in wanted]


class Guess:
    """Roles for a table's columns, given one after another. A column without one is free.

    `notes` say where the values overruled a name. `problem` says why the roles will not do.
    """

    def __init__(self, raw: Raw, chosen: Mapping[str, Role]) -> None:
        self.raw = raw
        self.sample = Sample(raw.head)
        self.notes: list[str] = []
        self.chosen = {raw.column(name): role for name, role in chosen.items()}
        self._allowed = ALLOWED[raw.kind]
        self._plain = {name: plain(name) for name in raw.columns}
        self._given = dict(self.chosen)
        self._doubt: Ambiguous | None = None
        for name, role in self.chosen.items():
            if role not in self._allowed:
                listed = ", ".join(self._allowed)
                raise raw.error(f"{name!r} cannot have the role '{role}'. Choose from: {listed}.")

        self._by_signature()
        if not raw.has_names:
            self._by_position()
        elif raw.kind == "scores":
            self._name_ids()
            self._name("score", "rank")
            self._propose("score", [], self._numbers_among(self._like(LOOSE["score"])))
        elif raw.kind in ("interactions", "test"):
            self._name_ids()
            self._name_interactions()
        else:
            self._name_attributes()
        self.roles: Roles = {name: self._given.get(name, "ignore") for name in raw.columns}

    @cached_property
    def problem(self) -> Ambiguous | None:
        for role in self._allowed:
            rivals = having(self.roles, role)
            if len(rivals) > 1 and role not in SEVERAL:
                listed = ", ".join(map(repr, rivals))
                cause = f"the columns {listed} all have the role '{role}', and only one may."
                return self.raw.question(cause, [])
        for alternatives in _REQUIRED[self.raw.kind]:
            if not having(self.roles, *alternatives):
                listed = ", ".join(repr(name[:40]) for name in self.raw.columns[:20])
                return self.raw.question(
                    f"cannot tell which column holds the {' or '.join(alternatives)}. "
                    f"Its columns are: {listed}.",
                    self.alternatives(alternatives[0]),
                )
        return self._doubt

    def alternatives(self, role: Role) -> list[Choice]:
        """The columns out of use whose values could have the role, the likelier first."""
        unused = having(self.roles, "ignore")[:100]
        if role in ("user", "item"):
            unused = [name for name in unused if not checks.not_an_id(self.sample, name)]
            unused = [name for name in unused if self.sample.values(name)]
            user = self._ids().get("user")
            unused.sort(key=lambda name: bool(checks.id_fault(self.sample, name, role, user)))
        else:
            unused = [name for name in unused if self.sample.mostly(name, _NUMBERS)]
        return [
            self.raw.role_choice(f"{name!r} is the {role}", name, role)
            for name in unused[:_MOST_CHOICES]
        ]

    def _free(self) -> list[str]:
        return [name for name in self._plain if name not in self._given]

    def _has(self, *roles: Role) -> bool:
        return bool(having(self._given, *roles))

    def _ids(self) -> dict[Role, str]:
        return {role: name for name, role in self._given.items() if role in ("user", "item")}

    def _called(self, words: list[str]) -> list[str]:
        """The free columns whose plain name is among `words`, in the order of those."""
        found = [name for name in self._free() if self._plain[name] in words]
        return sorted(found, key=lambda name: words.index(self._plain[name]))

    def _like(self, pattern: str) -> list[str]:
        """The free columns whose plain name matches."""
        return [name for name in self._free() if re.fullmatch(pattern, self._plain[name])]

    def _give(self, role: Role, columns: list[str]) -> None:
        """Give the role to all `columns` if several may have it, else to the first, if free."""
        if role in SEVERAL and role != "timestamp":
            self._given.update(dict.fromkeys(columns, role))
        elif columns and not self._has(role):
            self._given[columns[0]] = role

    def _name(self, *roles: Role) -> None:
        for role in roles:
            self._give(role, self._called(BY_ROLE[role]))

    def _passing(self, role: Role, columns: list[str], sure: bool) -> list[str]:
        ids = self._ids()
        return [name for name in columns if not checks.fault(self.sample, name, role, ids, sure)]

    def _propose(self, role: Role, familiar: list[str], suggestive: list[str]) -> None:
        """Give the role to familiar names that pass the checks, else to suggestive ones."""
        self._give(role, self._passing(role, familiar, sure=True))
        if not self._has(role):
            self._give(role, self._passing(role, suggestive, sure=False))

    def _by_signature(self) -> None:
        for signature in SIGNATURES:
            if not signature.columns <= set(self.raw.columns):
                continue
            for name in self._free():
                role = signature.roles.get(name)
                if role is None and signature.only:
                    role = "ignore"
                if role is not None and role in self._allowed:
                    self._give(role, [name])

    def _name_ids(self) -> None:
        emails = [name for name in self._free()[:100] if self.sample.share(name, _EMAIL) > 0.9]
        users = self._called(BY_ROLE["user"]) + self._like(LOOSE["user"]) + self._like(".*email")
        self._choose_id("user", users + emails)
        # Where no column has an item's id, its title serves as one.
        titles = self._like(LOOSE["title"]) + self._called(BY_ROLE["title"])
        self._choose_id("item", self._called(BY_ROLE["item"]) + self._like(LOOSE["item"]) + titles)

    def _choose_id(self, role: Role, proposed: list[str]) -> None:
        """The first column that passes the checks. If none does, whole columns will tell."""
        columns = [
            name for name in dict.fromkeys(proposed) if not checks.not_an_id(self.sample, name)
        ]
        if self._has(role) or not columns:
            return
        faults = self._id_faults(self.sample, role, columns)
        if faults[columns[0]] and len(columns) > 1:
            # In a large catalogue, it takes more rows for an id to come again.
            context = [*self._ids().values(), *self._like(names.ORDER)]
            longer = Sample(self.raw.start(list(dict.fromkeys(columns + context))))
            faults = self._id_faults(longer, role, columns)
        best = min(columns, key=lambda name: bool(faults[name]))
        if best != columns[0]:
            self.notes.append(
                f"{self.raw.name}: the {role} is {best!r}, "
                f"because {columns[0]!r} {faults[columns[0]]}."
            )
        self._give(role, [best])

    def _id_faults(self, sample: Sample, role: Role, columns: list[str]) -> dict[str, str | None]:
        user = self._ids().get("user")
        faults = {name: checks.id_fault(sample, name, role, user) for name in columns}
        shares = {name: checks.known_share(sample, name) for name in columns}
        fullest = max((shares[name] for name in columns if not faults[name]), default=0)
        for name in columns:
            if shares[name] < 0.8 * fullest:
                faults[name] = f"names no {role} in {1 - shares[name]:.0%} of the first rows"
            elif sample.n_distinct(name) < 2 and name != columns[0]:
                faults[name] = "has only one value"
        return faults

    def _name_interactions(self) -> None:
        self._name_times()
        self._propose("rating", self._called(BY_ROLE["rating"]), self._like(LOOSE["rating"]))
        self._give("count", self._passing("count", self._like(names.QUANTITY), sure=False))
        self._propose("count", self._called(BY_ROLE["count"]), self._like(LOOSE["count"]))
        self._find_feedback()
        self._name("review", "segment")

        titles = self._called([name for name in BY_ROLE["title"] if name != "name"])
        titles += self._like(LOOSE["title"]) + self._called(["description"])
        self._propose("title", titles, [])
        self._propose("year", self._called(BY_ROLE["year"]), [])
        # Here `active` may be about the user.
        self._propose("available", self._called(["available", "instock"]), [])
        labels = self._called(BY_ROLE["labels"]) + self._like(names.NUMBERED_LABEL)
        self._give("labels", self._passing("labels", labels, sure=True))
        loose = self._words_among(self._like(LOOSE["labels"]))
        self._give("labels", self._passing("labels", loose, sure=False))
        if not self._has_lists_of_labels():
            self._propose("labels", self._called(["brand"]), self._like(".*(brand|vendor)"))
        self._propose("title", [], self._like(names.ANY_NAME))
        if not self._has("labels") and (item := self._ids().get("item")):
            free = [name for name in self._free()[:100] if not names.is_marked_as_id(name)]
            categories = [name for name in free if checks.is_category(self.sample, name, item)]
            self._give("labels", categories)
        self._give("group", self._like(".*(brand|vendor)"))

    def _find_feedback(self) -> None:
        """Event types, outcomes and ratings, under names that say little or nothing."""
        sample = self.sample
        free = self._free()[:100]
        full = [name for name in free if len(sample.values(name)) > 0.9 * len(sample)]
        events = [name for name in full if look_like_events(sample.values(name))]
        self._propose("event", self._called(BY_ROLE["event"]), events)

        outcomes = self._passing("outcome", self._like(LOOSE["outcome"]), sure=False)
        outcomes = [name for name in outcomes if sample.n_distinct(name) > 1]
        if not self._has("rating", "outcome") and len(outcomes) > 1:
            self._ask("outcome", outcomes, "may say whether a row is an interaction at all")
        elif not self._has("rating"):
            self._give("outcome", outcomes)

        ids = self._ids().values()
        varying = [
            name
            for name in self._free()[:100]
            if len(sample) >= checks.ENOUGH_ROWS
            and not re.fullmatch(names.NO_FEEDBACK, self._plain[name])
            and all(sample.varies_within(name, key) for key in ids)
        ]
        scales = [name for name in varying if checks.is_scale(sample.numbers(name))]
        self._give("rating", [name for name in scales if name in self._like(names.VALUE)])
        if self._has(*_FEEDBACK) or self._doubt:
            return
        if flags := [name for name in varying if sample.is_flag(name, NO)]:
            self._ask("outcome", flags, "may say whether a row is an interaction at all")
        elif scales:
            self._ask("rating", scales, "may hold ratings")

    def _ask(self, role: Role, columns: list[str], suspicion: str) -> None:
        meaning = "is the rating" if role == "rating" else "says so: keep only its yes rows"
        choices = [self.raw.role_choice(f"{name!r} {meaning}", name, role) for name in columns]
        unused = dict.fromkeys(columns, "ignore")
        choices.append(self.raw.choice("No: every row is liked", roles=unused))
        listed = " or ".join(map(repr, columns))
        self._doubt = self.raw.question(f"the column {listed} {suspicion}.", choices)

    def _name_times(self) -> None:
        """A date, with a time of day where that has its own column; or a year, month and day."""
        if self._has("timestamp"):
            return
        suggestive = self._like(LOOSE["timestamp"])
        suggestive += [name for name in self._free() if names.ends_like_a_time(name)]
        columns = [name for name in suggestive if self.sample.mostly(name, ANY_TIME)]
        columns = self._called(BY_ROLE["timestamp"]) + columns
        # An order's lines all have the time at which it was made, and only some that of payment.
        fullest = max((len(self.sample.values(name)) for name in columns), default=0)
        columns = [name for name in columns if len(self.sample.values(name)) >= 0.8 * fullest]
        clocks = [name for name in columns if self.sample.mostly(name, CLOCK)]
        dates = [name for name in columns if name not in clocks]
        if dates:
            self._given[dates[0]] = "timestamp"
            if clocks and self.sample.mostly(dates[0], _DATE_WITHOUT_CLOCK):
                self._given[clocks[0]] = "timestamp"
            return
        parts = [name for name in self._free() if names.date_part(name)]
        if {"year", "month", "day"} <= set(map(names.date_part, parts)):
            self._given.update(dict.fromkeys(parts, "timestamp"))
        else:
            self._give("timestamp", [name for name in self._free() if self._holds_dates(name)])

    def _holds_dates(self, name: str) -> bool:
        """Whether dates under an unfamiliar name change with both the user and the item."""
        if checks.not_an_id(self.sample, name) != "holds dates":
            return False
        return all(self.sample.varies_within(name, key) for key in self._ids().values())

    def _name_attributes(self) -> None:
        """The columns of items, users or vectors."""
        key: Role = "user" if self.raw.kind == "users" else "item"
        # In a table of songs, a bare `id` is likelier the key than `artist` is.
        keys = sorted(self._called([*BY_ROLE[key], "id"]), key=lambda name: plain(name) == "artist")
        self._give(key, keys + self._like(LOOSE[key]))
        if self.raw.kind == "users":
            self._name("friends", "segment")
            self._give("friends", self._like(LOOSE["friends"]))
            self._give("friends", self._friends_by_values())
            self._give("segment", [name for name in self._free() if self._is_segment(name)])
        elif self.raw.kind == "vectors":
            self._name_vectors()
        else:
            self._name_items()

    def _name_items(self) -> None:
        self._name("title", "labels", "year", "text", "image", "audio", "vector", "available")
        self._give("title", self._like(LOOSE["title"]))
        self._give("item", having(self._given, "title"))
        states = [name for name in self._like(LOOSE["available"]) if self.sample.values(name)]
        states = [name for name in states if is_availability(name, self.sample.values(name))]
        self._give("available", states)

        self._give("labels", self._like(names.NUMBERED_LABEL))
        if not self._has("labels"):
            self._give("labels", self._words_among(self._like(LOOSE["labels"])))
        if not self._has_lists_of_labels():
            flags = []
            if not any(map(self.sample.values, having(self._given, "labels"))):
                flags = [name for name in self._free() if self.sample.is_flag(name)]
            self._give("labels", flags if len(flags) > 1 else self._called(FACETS))
        self._give("group", self._called(GROUPS))

        for name in having(self._given, "text"):
            values = self.sample.values(name)
            is_short = bool(values) and max(map(len, values)) < 80
            if is_short and self._plain[name] == "description" and name not in self.chosen:
                self._give("title", [name])
        dimensions = self._like(r"(emb|embedding|vec|vector|dim|factor|[vedf])\d+")
        self._give("vector", [name for name in dimensions if self.sample.share(name, NUMBER) == 1])

    def _name_vectors(self) -> None:
        sample = self.sample
        self._name("vector")
        self._give("item", self._called(["title"]))
        self._give(
            "item", [name for name in self._free()[:1] if not checks.not_an_id(sample, name)]
        )
        if self._has("vector"):
            return
        unnamed = {numbered_name(number) for number in range(1, len(self._plain) + 1)}
        # A named column that starts blank is a dimension too, so that its gaps are reported.
        columns = [
            name
            for name in self._free()
            if sample.mostly(name, _NUMBERS) or not (sample.values(name) or name in unnamed)
        ]
        index_of_pandas = [numbered_name(1), *self._called(["unnamed0"])]
        columns = [name for name in columns if name not in index_of_pandas]
        dimensions = _dimensions(sample, columns)
        self._give("vector", dimensions)

    def _friends_by_values(self) -> list[str]:
        user = self._ids().get("user")
        first = self._free()[:2]
        return [name for name in first if user and checks.are_friends(self.sample, name, user)]

    def _words_among(self, columns: list[str]) -> list[str]:
        return [name for name in columns if not self.sample.mostly(name, NUMBER)]

    def _numbers_among(self, columns: list[str]) -> list[str]:
        return [name for name in columns if self.sample.mostly(name, NUMBER)]

    def _has_lists_of_labels(self) -> bool:
        """Surprise needs pairs, so where no column gives an item several labels, more are added."""
        columns = having(self._given, "labels")
        values = [value for name in columns for value in self.sample.values(name)]
        n_lists = sum(bool(re.search(r"[|;,>]", value)) for value in values)
        has_recbole_lists = any(name.endswith(":token_seq") for name in columns)
        return has_recbole_lists or n_lists > len(values) / 4

    def _by_position(self) -> None:
        """The ids are the first columns that can be ids. Other columns are told by their values."""
        sample = self.sample
        keys = [role for role in self._allowed if role in ("user", "item") and not self._has(role)]
        columns = [name for name in self._free()[:20] if not checks.not_an_id(sample, name)]
        if len(keys) == 2 and len(columns) > 2 and self._starts_with_no_id(columns):
            del columns[0]
        if self.raw.kind == "vectors":
            columns = [name for name in columns if name in self._free()[:1]]
        self._given.update(zip(columns, keys, strict=False))
        if self.raw.kind == "users":
            self._give("friends", self._friends_by_values())
        for name in self._free():
            if sample.values(name):
                self._give(self._role_by_values(name), [name])

    def _starts_with_no_id(self, columns: list[str]) -> bool:
        """Whether the first column numbers the rows or holds times, and ids can follow it."""
        first, second, third = columns[:3]
        if self.sample.n_distinct(second) == len(self.sample):
            return False
        numbers = self.sample.numbers(third)
        if self.sample.mostly(third, NUMBER) and numbers and max(numbers) <= 10:
            return False  # user, item, rating
        epoch = re.compile(r"1\d{9}(\d{3})*")
        is_only_time = self.sample.share(first, epoch) == 1 and not any(
            self.sample.mostly(name, ANY_TIME) for name in self._free() if name != first
        )
        lines = self.sample if self.raw.folded_head is None else Sample(self.raw.folded_head)
        is_counter = first in lines.rows.column_names and checks.counts_rows(lines, first)
        return is_counter or (is_only_time and self.sample.n_distinct(first) > len(self.sample) / 2)

    def _role_by_values(self, name: str) -> Role:
        if self.raw.kind in ("interactions", "test"):
            return self._interaction_role(name)
        if self.raw.kind == "items":
            return self._item_role(name)
        if self.raw.kind == "scores":
            return "rank" if self._is_rank(name) else "score"
        if self.raw.kind == "users":
            return "segment" if self._is_segment(name) else "ignore"
        return "vector"

    def _interaction_role(self, name: str) -> Role:
        sample = self.sample
        if look_like_events(sample.values(name)):
            return "event"
        if not sample.mostly(name, NUMBER):
            return "timestamp" if sample.mostly(name, DATE) else "ignore"
        if sample.mostly(name, EPOCH):
            return "timestamp"
        if self._has("rating", "count"):
            # Four columns are user, item, rating and time by custom.
            return "timestamp" if len(self._plain) == 4 else "ignore"
        if name == numbered_name(1):
            return "ignore"
        role: Role = "count" if checks.is_count(sample.numbers(name)) else "rating"
        return role if self._passing(role, [name], sure=False) else "ignore"

    def _item_role(self, name: str) -> Role:
        if self.sample.mostly(name, NUMBER):
            if self.sample.is_flag(name):
                return "labels"
            numbers = self.sample.numbers(name)
            return "year" if numbers and min(numbers) > 1800 else "ignore"
        repeats = any(
            self.sample.n_distinct(key) < 0.9 * len(self.sample.values(key))
            for key in self._ids().values()
        )
        row_per_label = len(self._plain) == 2 and repeats
        if self._has("title") or row_per_label or "|" in "".join(self.sample.values(name)):
            return "labels"
        return "title"

    def _is_rank(self, name: str) -> bool:
        """Whether the first user's values count up from 0 or 1."""
        numbers = self.sample.numbers(name)
        user = self._ids().get("user")
        user_ids = self.sample.values(user) if user else []
        if not user_ids or len(numbers) < len(self.sample.values(name)):
            return False
        first_list = numbers[: user_ids.count(user_ids[0])]
        counted = [first_list[0] + step for step in range(len(first_list))]
        return first_list[0] in (0, 1) and first_list == counted

    def _is_segment(self, name: str) -> bool:
        values = self.sample.values(name)
        if not values or re.fullmatch(names.PERSONAL, self._plain[name]):
            return False
        has_few_values = len(set(values)) <= max(30, len(values) // 5)
        return has_few_values or self.sample.share(name, NUMBER) > 0.9  # numbers are banded later


def _dimensions(sample: Sample, columns: list[str]) -> list[str]:
    """Those numeric columns that belong together: by a numbered name, or else by their size."""
    stems = {name: re.sub(r"\d+", "0", plain(name)) for name in columns}
    for stem, count in Counter(stems.values()).most_common(1):
        if count > 1:
            return [name for name in columns if stems[name] == stem]
    sizes = {name: statistics.median(map(abs, sample.numbers(name) or [0])) for name in columns}
    usual = statistics.median_low(sizes.values() or [0])
    return [name for name in columns if not usual or sizes[name] <= 10 * usual]

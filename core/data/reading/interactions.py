"""A table of interactions → clean rows, with a note for whatever is left out."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ...errors import WundtError
from ..tables import EventType
from . import checks, events
from .attributes import Described
from .options import ReadOptions, Role
from .questions import Choice
from .raw import Cells, Raw
from .roles import Guess, Roles, having
from .times import ABSENT, times
from .values import NO, TRUE, ends_in_total, ids, mask, numbers, present, strings
from .vocabulary import NOBODY

_LEAST_RATED = 0.2
_YEAR = 365 * 86_400 * 10**6


@dataclass(frozen=True)
class Interactions:
    """`table` has the usable rows; `kept` marks them among the file's."""

    table: pa.Table
    kept: Array
    cells: dict[str, Cells]
    roles: Roles
    events: tuple[EventType, ...] = ()

    def describe(self, key: Role, *roles: Role) -> Described | None:
        """What the rows say about their items or users: each statement once, commonest first."""
        names = having(self.roles, *roles)
        if not names:
            return None
        keys = self.table[key].combine_chunks()
        rows = np.flatnonzero(self.kept)
        codes = {"key": keys.indices}
        for number, name in enumerate(names):
            column = self.cells[name].values.filter(self.kept)
            if pa.types.is_nested(column.type):
                column = strings(self.cells[name].take(rows))  # Arrow cannot group by lists
            codes[f"value {number}"] = column.dictionary_encode().combine_chunks().indices

        numbered = pa.table({**codes, "row": np.arange(len(rows))})
        statements = numbered.group_by(list(codes), use_threads=False)
        counted = statements.aggregate([("row", "min"), ("row", "count")])
        ranked = counted.sort_by([("row_count", "descending"), ("row_min", "ascending")])
        firsts = ranked["row_min"].to_numpy()
        cells = {name: self.cells[name].take(rows[firsts]) for name in names}
        return Described.of(keys.take(firsts), np.arange(len(firsts)), cells, self.roles)


@dataclass
class _Sieve:
    """A mask of the file's rows that are still kept, and a note for those that are dropped."""

    raw: Raw
    kept: Array
    notes: list[str]
    roles: Collection[Role]

    def drop(self, bad: Array, reason: str) -> None:
        bad = bad & self.kept
        count = np.count_nonzero(bad)
        if not count:
            return
        rows = _rows(count)
        file, first = self.raw.place(int(bad.argmax()))
        place = f"row {first}" if file == self.raw.file else f"{file.name}, row {first}"
        self.note(f"dropped {rows} {reason} (first: {place}).")
        self.kept[bad] = False
        if not self.kept.any():
            raise self.raw.error(f"no usable rows are left after dropping {rows} {reason}.")

    def note(self, sentence: str) -> None:
        self.notes.append(f"{self.raw.name}: {sentence}")

    def share(self, marked: Array) -> float:
        """The share of the kept rows that are marked."""
        return np.count_nonzero(marked & self.kept) / np.count_nonzero(self.kept)


def clean(
    cells: dict[str, Cells], guess: Guess, options: ReadOptions, notes: list[str]
) -> Interactions:
    """`cells` has the columns in use. Roles that turn out to be of no use become `ignore`."""
    roles = {name: role if name in cells else "ignore" for name, role in guess.roles.items()}

    def with_role(role: Role) -> list[Cells]:
        return [cells[name] for name in having(roles, role)]

    columns = {"user": _ids(with_role("user")[0]), "item": _ids(with_role("item")[0])}
    has_user = mask(columns["user"].is_valid())
    has_item = mask(columns["item"].is_valid())
    # Blank rows go without a note.
    sieve = _Sieve(guess.raw, _not_blank(cells, has_user | has_item), notes, set(roles.values()))
    if not sieve.kept.any():
        raise guess.raw.error("it has no data rows.")
    sieve.drop(ends_in_total(columns["user"]) | ends_in_total(columns["item"]), "of totals")
    sieve.drop(~has_user, "without a user")
    sieve.drop(~has_item, "without an item")
    _drop_placeholders(sieve, "user", columns["user"], options.placeholder)
    _drop_placeholders(sieve, "item", columns["item"], options.placeholder)
    _check_ids(guess, columns["user"], columns["item"], sieve.kept)

    for column in with_role("outcome"):
        sieve.drop(_says_no(column), f"where {column.name!r} does not say yes")
    types: tuple[EventType, ...] = ()
    for column in with_role("event"):
        types, indices = events.event_types(column, sieve.kept, options.events)
        if len(types) > 1:
            sieve.note(f"events by {column.name!r}. {events.account(types)}")
        sieve.drop(events.has_use(types, indices, "ignore"), "of event types that are left out")
        # Without this column, every row is liked, unless it lacks a rating that others have.
        if with_role("rating") or any(each.use == "seen" for each in types):
            columns["liked"] = events.has_use(types, indices, "liked")

    identified = sieve.kept.copy()
    for role, usable in _USABLE.items():
        if found := with_role(role):
            values = usable(_parsed(found, role, identified, options), found[0], sieve, options)
            if values is None:
                roles.update(dict.fromkeys(having(roles, role), "ignore"))
            else:
                columns[role] = values
    if "rating" in columns and "rating" not in guess.chosen.values():
        _check_liked(columns["rating"][sieve.kept], with_role("rating")[0])
    for column in with_role("review"):
        columns["text"] = strings(column)

    order = ("user", "item", "rating", "timestamp", "count", "text", "liked")
    table = pa.table({name: columns[name] for name in order if name in columns})
    if not sieve.kept.all():
        table = table.filter(sieve.kept)
    return Interactions(table, sieve.kept, cells, roles, types)


def _rows(count: int | np.integer) -> str:
    return f"{count:,} rows" if count > 1 else "1 row"


def _ids(cells: Cells) -> pa.DictionaryArray:
    found = ids(cells)
    rounded = pc.match_substring_regex(found.dictionary, f"^{checks.ROUNDED}$")
    if pc.any(rounded).as_py():
        raise cells.error(
            mask(rounded.take(found.indices)),
            "is an id that a spreadsheet has rounded, so that different ids have become one. "
            "Export the file again, with that column as text.",
        )
    return found


def _drop_placeholders(
    sieve: _Sieve, role: Role, column: pa.DictionaryArray, chosen: list[str] | None
) -> None:
    placeholders = chosen or []
    if chosen is None and (outsized := checks.outsized_id(column)):
        name, share = outsized
        if name.lower() in NOBODY:
            placeholders = [name]
        elif role == "user" and share >= 0.4:
            raise sieve.raw.question(
                f"the user {name!r} has {share:.0%} of the rows.",
                [
                    Choice("It stands for many people: leave it out", {"placeholder": [name]}),
                    Choice("It is one person: keep it", {"placeholder": [""]}),
                ],
            )
    for name in placeholders:
        is_placeholder = mask(pc.equal(column.dictionary, name).take(column.indices))
        sieve.drop(is_placeholder, f"whose {role} is the placeholder {name!r}")


def _check_ids(
    guess: Guess, users: pa.DictionaryArray, items: pa.DictionaryArray, kept: Array
) -> None:
    """Ask about guessed ids from which nothing could be learnt, if another column may do."""
    if not kept.all():
        users = users.filter(kept)
        items = items.filter(kept)
    role: Role
    if "user" not in guess.chosen.values() and checks.never_repeats(users):
        role = "user"
        finding = "has a new value in every row"
    elif "item" not in guess.chosen.values() and checks.is_unshared(users, items):
        role = "item"
        finding = "is never shared between users"
    else:
        return
    if not guess.alternatives(role):
        return
    (name,) = having(guess.roles, role)
    keep = guess.raw.role_choice(f"{name!r} is the {role} all the same", name, role)
    raise guess.raw.question(
        f"the column {name!r} {finding}, so it hardly holds the {role}.",
        [*guess.alternatives(role), keep],
    )


def _says_no(cells: Cells) -> Array:
    """A mask of the rows with a no, or with nothing."""
    text = pc.utf8_lower(present(cells))
    is_yes = mask(pc.is_in(text, pa.array(TRUE)))
    unread = ~is_yes & mask(text.is_valid()) & ~mask(pc.is_in(text, pa.array(NO)))
    if unread.any():
        raise cells.error(unread, "is neither yes nor no.")
    return ~is_yes


def _counts(values: Array, cells: Cells, sieve: _Sieve, options: ReadOptions) -> Array | None:
    missing = np.isnan(values)
    if sieve.share(missing) > 0.5:
        sieve.note(f"the column {cells.name!r} is mostly empty, and is not used.")
        return None
    values = np.where(missing, 1.0, values)
    sieve.drop(values < 0, "with a negative count, as returns have")
    sieve.drop(values == 0, "with a count of zero")
    return values


def _times(values: Array, cells: Cells, sieve: _Sieve, options: ReadOptions) -> Array | None:
    missing = values == ABSENT
    if sieve.share(missing) > 0.5:
        sieve.note(f"the column {cells.name!r} is mostly empty, and is not used.")
        return None
    known = values[sieve.kept & ~missing]
    if len(known) >= checks.ENOUGH_ROWS and sieve.raw.kind != "test":
        if known.min() == known.max():
            sieve.note(f"the column {cells.name!r} has one time for all rows, and is not used.")
            return None
        if known.min() >= 0 and known.max() < _YEAR and not options.time_unit:
            sieve.note(
                f"read as seconds, the times in {cells.name!r} all fall in 1970. Their order "
                "holds, but the time between them needs their unit."
            )
    sieve.drop(missing, "without a timestamp")
    return values


def _ratings(values: Array, cells: Cells, sieve: _Sieve, options: ReadOptions) -> Array | None:
    """NaN where a row has no rating. Such a row is still history."""
    if options.unrated is None:
        spikes = checks.spikes(*_levels(values[sieve.kept]))
    else:
        spikes = [_number(text) for text in options.unrated if text]
    for spike in spikes:
        if count := np.count_nonzero((values == spike) & sieve.kept):
            sieve.note(f"the rating {spike:g} in {_rows(count)} is read as 'not rated'.")
            values = np.where(values == spike, np.nan, values)

    unrated = np.isnan(values)
    share = sieve.share(unrated)
    has_events = "event" in sieve.roles
    if share == 1 or (share > 1 - _LEAST_RATED and not has_events):
        sieve.note(f"the column {cells.name!r} is mostly empty, and is not used.")
        return None
    if share and not has_events:
        count = np.count_nonzero(unrated & sieve.kept)
        sieve.note(f"kept {_rows(count)} without a rating as history, but not as liked.")
    return values


_USABLE: dict[Role, Callable[[Array, Cells, _Sieve, ReadOptions], Array | None]] = {
    "count": _counts,
    "timestamp": _times,
    "rating": _ratings,
}
"""Each gives a column's values, or None if it is of no use, and drops the rows that it spoils."""


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise WundtError(f"{text!r} cannot stand for 'not rated': it is no number.") from None


def _levels(ratings: Array) -> tuple[Array, Array]:
    """The distinct ratings in rising order, and the rows of each."""
    counted = pc.value_counts(pa.array(ratings[~np.isnan(ratings)]))
    levels = counted.field("values").to_numpy()
    order = np.argsort(levels)
    return levels[order], counted.field("counts").to_numpy()[order]


def _check_liked(ratings: Array, cells: Cells) -> None:
    if np.nanmax(ratings, initial=0) <= 10 or not checks.is_hardly_liked(*_levels(ratings)):
        return
    meanings: dict[Role, str] = {
        "count": "It counts plays or purchases",
        "rating": "It holds ratings all the same",
        "ignore": "Leave it out",
    }
    raise cells.raw.question(
        f"as ratings, the values in {cells.name!r} reach {np.nanmax(ratings):g}, and almost "
        "nothing would count as liked.",
        [cells.raw.role_choice(label, cells.name, role) for role, label in meanings.items()],
    )


def _not_blank(cells: dict[str, Cells], has_id: Array) -> Array:
    """A mask of the rows that have any value. Only those without an id need a look."""
    filled = has_id.copy()
    if not filled.all():
        for column in cells.values():
            undecided = np.flatnonzero(~filled)
            filled[undecided] = mask(strings(column.take(undecided)).is_valid())
    return filled


def _parsed(columns: list[Cells], role: Role, wanted: Array, options: ReadOptions) -> Array:
    """Times or numbers in the `wanted` rows, and 0 in the rest, which may hold any text."""

    def parse(columns: list[Cells]) -> Array:
        if role == "timestamp":
            return times(columns, options)
        return numbers(columns[0], options.decimal, whole=role == "count")

    if wanted.all():
        return parse(columns)
    rows = np.flatnonzero(wanted)
    parsed = parse([column.take(rows) for column in columns])
    values = np.zeros(len(wanted), parsed.dtype)
    values[rows] = parsed
    return values


def with_test(train: pa.Table, test: pa.Table, notes: list[str]) -> pa.Table:
    """Both files' rows, in the training file's columns."""
    if "liked" in test.column_names and "liked" not in train.column_names:
        train = train.append_column("liked", pa.repeat(True, len(train)))
    columns = {}
    for name in train.column_names:
        if name in test.column_names:
            columns[name] = test[name]
        else:
            columns[name] = pa.repeat(_stand_in(train, name, notes), len(test))
    both = pa.concat_tables([train, pa.table(columns)]).unify_dictionaries()
    return both.append_column("held_out", pa.array(np.arange(len(both)) >= len(train)))


def _stand_in(train: pa.Table, name: str, notes: list[str]) -> pa.Scalar:
    """The value that test rows take in a column which their file lacks."""
    if name == "rating":
        notes.append("The test file has no ratings, so its rows count as liked.")
        return pc.max(train[name])
    if name == "timestamp":
        notes.append(
            "The test file has no timestamps, so its rows take the last time of the training rows."
        )
        return pc.max(train[name])
    if name == "count":
        return pa.scalar(1.0)
    if name == "liked":
        return pa.scalar(True)
    return pa.scalar(None, train[name].type)

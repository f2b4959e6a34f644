"""Which file or sheet is which table. Names propose, and the columns and their values decide."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import WundtError
from .folders import Entry, entries_in, matching
from .known import GENRES_FILE, NAMES, TRACK_COLUMN, TRACKS_FILE, named
from .options import Kind, ReadOptions, Role, Sources, TableOptions
from .questions import Ambiguous, Choice, Unmatched
from .raw import Cells, Raw
from .roles import Guess, having
from .sample import NUMBER, Sample
from .values import ids, strings
from .vocabulary import BY_ROLE, LABEL_ID, is_marked_as_id, plain

_MOST_OPENED = 50
_UNSET = TableOptions()


@dataclass(frozen=True)
class Located:
    """The tables with their roles, and the names of the files and sheets that are not used."""

    tables: dict[Kind, Guess]
    labels: Guess | None = None
    """A row for each time that an item was given a label."""
    unused: list[str] = field(default_factory=list)
    files: dict[Kind, tuple[str, ...]] = field(default_factory=dict)
    """The files of the zip or folder that each table came from."""


def locate(sources: Sources, options: ReadOptions) -> Located:
    bundle = _Bundle(sources.interactions)
    main = bundle.pick("interactions", options.interactions)
    interactions = Guess(main, options.interactions.roles)
    tables: dict[Kind, Guess] = {"interactions": interactions}
    bundles = [bundle]

    def source(path: Path | None) -> _Bundle:
        if path is None:
            return bundle
        bundles.append(_Bundle(path))
        return bundles[-1]

    if test := _test_table(source(sources.test), bool(sources.test), interactions, options):
        tables["test"] = test
    kind: Kind
    for kind, path in (("items", sources.items), ("users", sources.users)):
        side = source(path).side_table(kind, options.of(kind), interactions, required=bool(path))
        if side:
            tables[kind] = side
    if "items" in tables:
        tables["items"] = _with_genres(tables["items"], bundles, sources.items, options.items)

    labels = None
    is_labelled = any(having(table.roles, "labels") for table in tables.values())
    if sources.item_labels or not is_labelled:
        labels = _label_table(source(sources.item_labels), interactions, bool(sources.item_labels))
    if labels:
        labels = _with_label_names(labels, source(sources.label_names), bool(sources.label_names))
    elif sources.label_names:
        raise WundtError(f"{sources.label_names.name}: names of labels need a table of labels.")
    unused = [entry.name for each in bundles for entry in each.left if entry.looks_like_a_table]
    by_path = {each.path: each for each in bundles}
    files = {kind: by_path.get(getattr(sources, kind), bundle).files for kind in tables}
    return Located(tables, labels, unused, files)


def open_path(path: Path, kind: Kind, options: TableOptions) -> Guess:
    return Guess(_Bundle(Path(path)).pick(kind, options), options.roles)


class _Bundle:
    """What a path holds. `left` has the tables that are not in use so far."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries = entries_in(path)
        self.left = list(self.entries)
        self.taken: dict[Kind, Entry] = {}

    @property
    def files(self) -> tuple[str, ...]:
        tables = [entry for entry in self.entries if entry.looks_like_a_table]
        return tuple(dict.fromkeys(file.inner_path for entry in tables for file, _ in entry.parts))

    def take(self, entry: Entry, kind: Kind, options: TableOptions = _UNSET) -> Raw:
        self.left = [other for other in self.left if not set(other.parts) <= set(entry.parts)]
        self.taken.setdefault(kind, entry)
        return entry.open(kind, options)

    def guesses(self, kind: Kind, options: TableOptions = _UNSET) -> Iterator[tuple[Entry, Guess]]:
        """The tables left that can be read as this kind, for a look at their columns."""
        tables = [entry for entry in self.left if entry.looks_like_a_table or entry.is_sheet]
        for entry in tables[:_MOST_OPENED]:
            if guess := _tried(entry, kind, options):
                yield entry, guess

    def pick(self, kind: Kind, options: TableOptions) -> Raw:
        """The one table of this kind, which must be there."""
        entries = self._chosen(kind, options)
        if len(entries) == 1:
            return self.take(entries[0], kind, options)
        by_values = [
            (entry, guess)
            for entry, guess in self.guesses(kind, options)
            if entry in entries and _has_ids(guess)
        ]
        # Tags beside plays also have a user and an item, but say less than the plays do.
        logs = [entry for entry, guess in by_values if not _label_column(guess)]
        fitting = logs or [entry for entry, _ in by_values]
        if kind == "interactions":
            fitting = [entry for entry in fitting if not named(NAMES["test"][0], entry.stem)]
        for pattern in NAMES.get(kind, ()):
            found = _called(pattern, entries, kind)
            # A familiar name counts unless only other tables have the right columns.
            found = [entry for entry in found if entry in fitting or not entry.looks_like_a_table]
            if found:
                return self.take(self._only(found, kind), kind, options)
        tables = [entry for entry in entries if entry.looks_like_a_table or entry.is_sheet]
        if not fitting and len(tables) > 1:
            self._refuse_split_log()
        return self.take(self._only(fitting or tables, kind), kind, options)

    def side_table(
        self, kind: Kind, options: TableOptions, interactions: Guess, required: bool
    ) -> Guess | None:
        """The items or the users, keyed by the column that has the interactions' ids."""
        key: Role = "item" if kind == "items" else "user"
        wanted = _first_ids(interactions, key)
        if required or options.file or options.sheet:
            return _keyed(self.pick(kind, options), key, wanted, options)
        for pattern in NAMES[kind]:
            found = _called(pattern, self.left, kind)
            if found := [entry for entry in found if not _is_log(entry, kind)]:
                return _keyed(
                    self.take(self._only(found, kind), kind, options), key, wanted, options
                )

        found = []
        other_names = "|".join(NAMES["users" if kind == "items" else "items"])
        for entry, guess in self.guesses(kind):
            if named(other_names, entry.stem):
                continue
            if _describes(guess, interactions, key) and not _is_log(entry, kind):
                keyed = _keyed(guess.raw, key, wanted, _UNSET)
                if _coverage(keyed.raw, having(keyed.roles, key)[0], wanted) >= 0.5:
                    found.append(entry)
        titled = [entry for entry in found if _has_role(entry, kind, "title")]
        if not found:
            return None
        raw = self.take(self._only(titled or found, kind), kind, options)
        return _keyed(raw, key, wanted, options)

    def _chosen(self, kind: Kind, options: TableOptions) -> list[Entry]:
        entries = matching(self.entries, options)
        if not entries and self.entries:
            what = "file" if options.sheet is None else "sheet"
            listed = ", ".join(entry.name for entry in self.entries[:20])
            wanted = options.file if options.sheet is None else options.sheet
            message = f"{self.path.name}: it has no {what} {wanted!r}. It has: {listed}."
            raise Unmatched(message, [ReadOptions.field_of(kind)], [what])
        return entries

    def _only(self, entries: list[Entry], kind: Kind) -> Entry:
        # A folder often has both a zip and what was unpacked from it.
        entries = [entry for entry in entries if not entry.file.member] or entries
        if len(entries) == 1:
            return entries[0]
        listed = ", ".join(entry.name for entry in (entries or self.entries)[:10]) or "no files"
        choices = [_choice(entry.name, [entry], kind) for entry in entries[:10]]
        guesses = [_tried(entry, kind, _UNSET) for entry in entries[:_MOST_OPENED]]
        if len({guess and tuple(guess.raw.columns) for guess in guesses} - {None}) == 1:
            choices.append(_choice("All of them, as one table", entries, kind))
        raise Ambiguous(
            f"{self.path.name}: cannot tell which table holds the {kind}. It has: {listed}.",
            choices,
        )

    def _refuse_split_log(self) -> None:
        """Say what to join, where one table has the users of orders and another their items."""
        guesses = [guess for _, guess in self.guesses("interactions")]
        for orders in (guess for guess in guesses if having(guess.roles, "user")):
            for lines in (guess for guess in guesses if having(guess.roles, "item")):
                shared = [name for name in orders.raw.columns if name in lines.raw.columns]
                if keys := list(filter(is_marked_as_id, shared)):
                    raise WundtError(
                        f"{self.path.name}: no table has both users and items. Join "
                        f"{lines.raw.name} with {orders.raw.name} on {keys[0]!r}, "
                        "and give the result."
                    )


def _choice(label: str, entries: list[Entry], kind: Kind) -> Choice:
    parts = [part for entry in entries for part in entry.parts]
    files = dict.fromkeys(file.inner_path for file, _ in parts)
    changes = {"file": "|".join(files)}
    if entries[0].is_sheet:
        changes = {"sheet": "|".join(str(sheet) for _, sheet in parts)}
    return Choice(label, {ReadOptions.field_of(kind): changes})


def _called(pattern: str, entries: list[Entry], kind: Kind) -> list[Entry]:
    found = [entry for entry in entries if named(pattern, entry.stem)]
    if kind == "interactions":
        # `meta_Reviews` holds items, although its name ends like that of interactions.
        return [entry for entry in found if not named(NAMES["items"][0], entry.stem)]
    return found


def _tried(entry: Entry, kind: Kind, options: TableOptions) -> Guess | None:
    try:
        raw = entry.open(kind, options)
        return Guess(
            raw, {name: role for name, role in options.roles.items() if raw.has_column(name)}
        )
    except WundtError:
        return None


def _has_role(entry: Entry, kind: Kind, role: Role) -> bool:
    guess = _tried(entry, kind, _UNSET)
    return bool(guess and having(guess.roles, role))


def _has_ids(guess: Guess) -> bool:
    """Whether a table has the ids of its kind: a user and an item, or just one of them."""
    if guess.raw.kind in ("items", "vectors", "users"):
        key: Role = "user" if guess.raw.kind == "users" else "item"
        names = {plain(name) for name in guess.raw.columns}
        others = BY_ROLE["item" if key == "user" else "user"]
        return bool(having(guess.roles, key)) and names.isdisjoint(others)
    return len(having(guess.roles, "user", "item")) == 2


def _is_log(entry: Entry, kind: Kind) -> bool:
    """Whether a table has users and items, both with several rows, as `order_items` has."""
    guess = _tried(entry, "interactions", _UNSET)
    if not guess or not guess.raw.has_names or not _has_ids(guess):
        return False
    key = having(guess.roles, "item" if kind == "items" else "user")[0]
    return guess.sample.n_distinct(key) < 0.9 * len(guess.sample.values(key))


def _describes(guess: Guess, interactions: Guess, key: Role) -> bool:
    """Whether a table has a key of this kind, and something to say about it."""
    if not having(guess.roles, key):
        return False
    # A table of `id` and `name` may as well list shops or categories, with ids that overlap.
    noun = re.sub("(id|key|no)$", "", plain("".join(having(interactions.roles, key))))
    has_named_key = guess.raw.has_names and plain(having(guess.roles, key)[0]) != "id"
    is_about_them = has_named_key or noun in plain(guess.raw.name)
    if key == "user":
        return is_about_them and bool(having(guess.roles, "friends", "segment"))
    is_catalogue = all(having(guess.roles, role) for role in ("title", "labels"))
    return is_catalogue or (is_about_them and bool(having(guess.roles, "title", "labels", "text")))


def _first_ids(interactions: Guess, key: Role) -> pa.Array:
    """The distinct users or items in the first rows."""
    raw = interactions.raw
    for name in having(interactions.roles, key)[:1]:
        if not pa.types.is_nested(raw.head[name].type):
            return ids(Cells(raw, name, raw.head[name])).dictionary
    return pa.array([], pa.string())


def _coverage(raw: Raw, name: str, wanted: pa.Array) -> float:
    """The share of the `wanted` ids that a column has."""
    listed = ids(raw.load([name])[name]).dictionary
    return pc.mean(pc.is_in(wanted, listed)).as_py() or 0.0


def _keyed(raw: Raw, key: Role, wanted: pa.Array, options: TableOptions) -> Guess:
    """Roles in which the key is the column that has most of the `wanted` ids."""
    guess = Guess(raw, options.roles)
    if key in guess.chosen.values() or not len(wanted):
        return guess
    by_name = having(guess.roles, key)
    free = [name for name in raw.columns[:100] if name not in guess.chosen and name not in by_name]
    rivals = [name for name in free if _could_hold(guess.sample, name, wanted.to_pylist())]
    if not rivals:
        return guess
    coverage = {name: _coverage(raw, name, wanted) for name in by_name + rivals}
    most = max(coverage.values())
    best = [name for name in coverage if coverage[name] > 0.95 * most]
    marked = [name for name in best if is_marked_as_id(name)]
    if len({tuple(guess.sample.cells(name)) for name in marked}) > 1:
        raise raw.question(
            f"the columns {' and '.join(map(repr, marked))} both have the interactions' {key}s, "
            "in different rows.",
            [raw.role_choice(f"{name!r} is the {key}", name, key) for name in marked],
        )
    if most < 0.5 or best[:1] == by_name:
        return guess
    keyed = Guess(raw, {**options.roles, best[0]: key})
    for name in by_name:
        keyed.notes.append(
            f"{raw.name}: the {key} is {best[0]!r}, which has {most:.0%} of the first {key}s in "
            f"the interactions, where {name!r} has {coverage[name]:.0%}."
        )
    return keyed


def _could_hold(sample: Sample, name: str, wanted: list[str]) -> bool:
    """Whether a column's values are distinct, and spelled like the ids."""
    values = sample.values(name)
    if not values or len(set(values)) < 0.9 * len(values):
        return False
    prefix = wanted[0][:2]
    if not prefix.isalpha() or not all(each.startswith(prefix) for each in wanted):
        prefix = ""
    lengths = set(map(len, wanted))
    are_numbers = all(map(str.isdigit, wanted))
    alike = [
        value
        for value in values
        if value.startswith(prefix)
        and (value.isdigit() if are_numbers else min(lengths) <= len(value) <= max(lengths))
    ]
    return len(alike) > len(values) / 2


def _test_table(
    bundle: _Bundle, required: bool, interactions: Guess, options: ReadOptions
) -> Guess | None:
    """Columns that the training file has too keep their roles, and its layout holds."""
    inherited = options.interactions.model_copy(update={"roles": {}, "file": None, "sheet": None})
    own = inherited.model_copy(update=options.test.model_dump(exclude_defaults=True))
    if required or own.file or own.sheet:
        raw = bundle.pick("test", own)
    else:
        twin = re.sub(
            "train(ing)?", "test(ing)?", re.escape(bundle.taken["interactions"].stem.lower())
        )
        found = [entry for entry in bundle.left if "test" in twin and named(twin, entry.stem)]
        if len(found) != 1:
            return None
        raw = bundle.take(found[0], "test", own)
    chosen = {raw.column(name): role for name, role in own.roles.items()}
    shared = {
        name: role
        for name, role in interactions.roles.items()
        if name in raw.columns and role not in chosen.values()
    }
    return Guess(raw, shared | chosen)


def _label_column(guess: Guess) -> str | None:
    """The column of labels, or of their ids, in a table that is about little else."""
    if having(guess.roles, "rating", "count", "event", "outcome", "title"):
        return None
    for name in guess.raw.columns:
        is_label = plain(name) in BY_ROLE["labels"] or re.fullmatch(LABEL_ID, plain(name))
        items = having(guess.roles, "item")
        if is_label and items and not guess.sample.is_flag(name):
            return name if guess.sample.varies_within(name, items[0]) else None
    return None


def _label_table(bundle: _Bundle, interactions: Guess, required: bool) -> Guess | None:
    item = having(interactions.roles, "item")[:1]
    if required:
        guess = Guess(bundle.pick("items", _UNSET), {})
        keys = [name for name in item if guess.raw.has_names and name in guess.raw.columns]
        keys = keys or having(guess.roles, "item")
        labels = [name for name in guess.raw.columns if re.fullmatch(LABEL_ID, plain(name))]
        labels = having(guess.roles, "labels") or labels
        labels = labels or [name for name in guess.raw.columns if name not in keys][-1:]
        if not keys or not labels:
            raise guess.raw.error("it needs a column of items and a column of labels.")
        return _item_and_label(guess.raw, keys[0], labels[0])
    for entry, guess in bundle.guesses("interactions"):
        label = _label_column(guess)
        if label and list(map(plain, having(guess.roles, "item"))) == list(map(plain, item)):
            return _item_and_label(
                bundle.take(entry, "items"), having(guess.roles, "item")[0], label
            )
    return None


def _item_and_label(raw: Raw, item: str, label: str) -> Guess:
    unused: dict[str, Role] = dict.fromkeys(raw.columns, "ignore")
    return Guess(raw, unused | {item: "item", label: "labels"})


def _with_label_names(labels: Guess, bundle: _Bundle, required: bool) -> Guess:
    """Where labels are ids, look their names up in a table that starts with those ids."""
    (label,) = having(labels.roles, "labels")
    (item,) = having(labels.roles, "item")
    if required:
        found = bundle.entries[:1]
    else:
        noun = plain(label).removesuffix("id")
        found = [
            entry
            for entry, guess in bundle.guesses("items")
            if noun != plain(label)
            and len(guess.raw.columns) > 1
            and noun[:-1] in plain(guess.raw.columns[0] + entry.stem)
            and guess.sample.n_distinct(guess.raw.columns[0]) == len(guess.sample)
        ]
    if not found:
        return labels
    table = bundle.take(found[0], "items")
    key, *others = table.columns
    words = [name for name in others if not Sample(table.head).mostly(name, NUMBER)]
    if not words:
        raise table.error("it needs a column of label ids, and then one of their names.")
    joined = _looked_up(labels.raw, label, table, key, words[:1])
    return _item_and_label(joined, item, joined.columns[-1])


def _with_genres(
    items: Guess, bundles: list[_Bundle], path: Path | None, options: TableOptions
) -> Guess:
    """Million Song's tracks with their genres, whichever of the two files was given."""
    if not named(f"{TRACKS_FILE}|{GENRES_FILE}", items.raw.file.name):
        return items
    if path and path.is_file():
        beside = [each for each in sorted(path.parent.iterdir()) if each.is_file()]
        names = f"{TRACKS_FILE}|{GENRES_FILE}(\\.zip)?"
        bundles = [*bundles, *(_Bundle(each) for each in beside if named(names, each.name))]

    def first(pattern: str, options: TableOptions) -> Raw | None:
        for bundle in bundles:
            for entry in bundle.entries:
                if named(pattern, entry.file.name):
                    return bundle.take(entry, "items", options)
        return None

    tracks = first(TRACKS_FILE, options)
    if tracks is None:
        raise items.raw.error(
            "its genres are keyed by track, and plays by song. Put unique_tracks.txt beside it."
        )
    genres = first(GENRES_FILE, _UNSET)
    if genres and TRACK_COLUMN in tracks.columns and TRACK_COLUMN in genres.columns:
        tracks = _looked_up(tracks, TRACK_COLUMN, genres, TRACK_COLUMN, genres.columns[1:])
    return Guess(tracks, options.roles)


def _looked_up(raw: Raw, column: str, other: Raw, key: str, added: list[str]) -> Raw:
    """`raw` with the `added` columns of `other`, from the row whose `key` is its `column`."""
    loaded = other.load([key, *added])
    keys = strings(loaded[key]).combine_chunks()
    new_names = {name: f"{name} (2)" if name in raw.columns else name for name in added}

    def widened(table: pa.Table) -> pa.Table:
        rows = pc.index_in(strings(Cells(raw, column, table[column])), keys)
        for name, new_name in new_names.items():
            table = table.append_column(new_name, loaded[name].values.take(rows))
        return table

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        stored = [name for name in raw.columns if name in columns or name == column]
        return (widened(batch).select(columns) for batch in raw.batches(stored))

    label = f"{raw.name} with {other.name}"
    return replace(raw, head=widened(raw.head), batches=batches, label=label)

"""A table that says which arm of a test each user was in."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from .locate import open_path
from .options import TableOptions
from .questions import Ambiguous, Choice
from .roles import having
from .values import ids, mask

MOST_ARMS = 10


def read_arms(path: Path, options: TableOptions) -> pa.Table:
    """user (unique) and arm, as strings.

    The arm is the column with the role `segment` in `options`, or else the only one that has a
    few distinct values.
    """
    guess = open_path(path, "users", options)
    if guess.problem:
        raise guess.problem
    raw = guess.raw
    (user,) = having(guess.roles, "user")
    others = [name for name in guess.roles if name != user]
    if "segment" in options.roles.values():
        others = [name for name in others if options.roles.get(name) == "segment"] or others
    cells = raw.load([user, *others], [])
    flat = [name for name in others if not pa.types.is_nested(cells[name].values.type)]
    columns = {name: ids(cells[name]).cast(pa.string()) for name in (user, *flat)}
    few = [name for name in flat if 2 <= pc.count_distinct(columns[name]).as_py() <= MOST_ARMS]
    if not few:
        raise raw.error(f"no column beside {user!r} names 2 to {MOST_ARMS} arms.")
    if len(few) > 1:
        choices = [Choice(name, {"users": {"roles": {name: "segment"}}}) for name in few]
        raise Ambiguous(f"{raw.name}: several columns could name the arm.", choices)

    (arm,) = few
    without_arm = mask(columns[arm].is_null()) & mask(columns[user].is_valid())
    if without_arm.any():
        raise cells[arm].error(without_arm, "leaves the user without an arm.")
    rows = pa.table({"user": columns[user], "arm": columns[arm]}).drop_null()
    assigned = rows.group_by(["user", "arm"], use_threads=False).aggregate([])
    per_user = pc.value_counts(assigned["user"])
    twice = per_user.field("values").filter(pc.greater(per_user.field("counts"), 1))
    if len(twice):
        raise raw.error(
            f"users who are in more than one arm: {len(twice):,}, such as {twice[0].as_py()!r}."
        )
    return assigned

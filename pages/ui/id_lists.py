"""Parameters of the address that hold a JSON list of users' or items' ids."""

from collections.abc import Callable, Sequence

import orjson

from core.errors import WundtError

from . import views
from .state import PageState


def read(state: PageState, param: str, index_of: Callable[[str], int], most: int) -> list[int]:
    """The indices of the first `most` ids. Whatever is left out is complained about."""
    try:
        ids = orjson.loads(state.params.get(param, "[]"))
    except ValueError:
        ids = None
    if not isinstance(ids, list):
        state.complaints.append(f"The link's {param} is not a list of ids, so it is ignored.")
        return []
    if len(ids) > most:
        state.complaints.append(f"Only the first {most} of the {len(ids)} chosen are used.")
    indices = []
    for id_ in ids[:most]:
        try:
            indices.append(index_of(str(id_)))
        except WundtError as error:
            state.complaints.append(f"{error} It is ignored.")
    return list(dict.fromkeys(indices))


def write(state: PageState, param: str, ids: Sequence[str]) -> None:
    state.set(**{param: views.as_json(ids) if ids else None})

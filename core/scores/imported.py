"""The analyst's own scores and vectors, matched to a dataset."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import arrays
from ..arrays import Array
from ..backbones.base import Backbone
from ..data.dataset import Dataset, Shape, Training
from ..data.histories import Histories
from ..errors import WundtError
from ..models import Fit, Options, Progress
from .precision import are_masks, rescale_for_float32


class ImportedScores(Backbone):
    """A long table of scores. A pair that it lacks has none (NaN), and enters no pool."""

    name = "imported"
    title = "Imported scores"
    summary = "Scores from your own model."

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 0

    @classmethod
    def fit(cls, data: Training, options: Options, progress: Progress) -> Fit:
        raise WundtError(
            "Imported scores cannot be trained here. Train your model again and import its scores."
        )

    def score(self, users: Array, histories: Histories) -> Array:
        n_items = self.arrays["n_items"].item()
        indptr, positions = arrays.take_rows(self.arrays["indptr"], users)
        items = self.arrays["items"][positions]
        matrix = np.full((len(users), n_items), np.nan, np.float32)
        matrix[arrays.owners(indptr), items] = self.arrays["scores"][positions]
        return matrix


def match_scores(table: pa.Table, dataset: Dataset) -> tuple[dict[str, Array], list[str]]:
    """From (user, item, score) rows: the arrays of `ImportedScores`, and notes on what is amiss."""
    users, user_notes = _look_up(table, dataset.users, "user")
    items, item_notes = _look_up(table, dataset.items, "item")
    notes = user_notes + item_notes
    known = (users >= 0) & (items >= 0)

    # One number for each (user, item), sorted so that a pair's highest score comes first.
    pair_shape = (len(dataset.users), len(dataset.items))
    pairs = np.ravel_multi_index((users[known], items[known]), pair_shape)
    scores = table["score"].to_numpy()[known]
    order = np.lexsort((-scores, pairs))
    pairs = pairs[order]
    scores = scores[order]
    users, items = np.unravel_index(pairs, pair_shape)

    def among(rows: Histories) -> Array:
        return np.isin(pairs, np.ravel_multi_index((rows.owners, rows.items), pair_shape))

    repeated = np.diff(pairs, prepend=-1) == 0
    seen = ~repeated & among(dataset.train)
    untrained = ~repeated & (items >= dataset.facts.n_trained)
    kept = ~(repeated | seen | untrained)
    masked = kept & are_masks(scores)
    kept &= ~masked
    if not kept.any():
        cause = " ".join(notes) or "Every row is a training row, or an item that has none."
        raise WundtError(f"None of these scores can be used with this dataset. {cause}")

    lengths = np.bincount(users[kept], minlength=len(dataset.users))
    left_out = {
        "Repeats of a user and item, of which the highest score is kept": repeated,
        "Training items found in the lists, and left out": seen,
        "Rows left out because their item has no training row": untrained,
        "Rows left out because their score is so low that it must mean 'never'": masked,
        "Users without scores, who get no list and are not judged": lengths == 0,
    }
    for description, mask in left_out.items():
        if mask.any():
            notes.append(f"{description}: {mask.sum():,}.")
    if len(dataset.test.items) and not among(dataset.test)[kept].any():
        notes.append(
            "No list holds any held-out item, so accuracy would be zero. A model that has seen "
            "those rows often filters them out as already consumed."
        )

    state = {
        "indptr": arrays.offsets(lengths),
        "items": items[kept].astype(np.int32),
        "scores": rescale_for_float32(scores[kept], lengths),
        "n_items": np.array([dataset.facts.n_trained]),
    }
    return state, notes


def match_vectors(table: pa.Table, dataset: Dataset) -> tuple[Array, list[str]]:
    """From (item, vector) rows: a unit vector for every item, and notes on what is amiss.

    An item that has no vector, or one of zeros, gets the mean direction of the others.
    """
    items, notes = _look_up(table, dataset.items, "item")
    given = pc.list_flatten(table["vector"]).to_numpy().reshape(len(table), -1)
    norms = np.linalg.norm(given.astype(np.float64), axis=1)
    usable = (items >= 0) & (norms > 0)
    if not usable.any():
        cause = " ".join(notes) or "All are zero."
        raise WundtError(f"None of these vectors can be used with this dataset. {cause}")

    directions = (given[usable] / norms[usable, None]).astype(np.float32)
    mean = directions.mean(axis=0)
    if not mean.any():  # They cancel out, so one direction is as good as another.
        mean = directions[0]
    vectors = np.tile(mean / np.linalg.norm(mean), (len(dataset.items), 1))
    vectors[items[usable]] = directions

    n_catalogue = dataset.facts.n_catalogue
    n_missing = n_catalogue - np.count_nonzero(items[usable] < n_catalogue)
    if n_missing:
        notes.append(
            f"Items without a vector, which are placed at the average of the others: {n_missing:,}."
        )
    return vectors, notes


def _look_up(table: pa.Table, known: pa.Table, column: str) -> tuple[Array, list[str]]:
    """Each row's index in `known` (−1 if it has none), and notes on the unknown ids."""
    ids = table[column].cast(pa.string())
    known_ids = known[column].cast(pa.string()).combine_chunks()
    indices = pc.index_in(ids, known_ids)
    unknown_ids = pc.unique(ids.filter(pc.is_null(indices)))
    notes = _notes_on_unknown(unknown_ids, known_ids, column)
    return indices.fill_null(-1).to_numpy().astype(np.int64), notes


def _notes_on_unknown(unknown_ids: pa.Array, known_ids: pa.Array, column: str) -> list[str]:
    if not len(unknown_ids):
        return []
    examples = ", ".join(repr(text[:60]) for text in unknown_ids[:3].to_pylist())
    notes = [f"Unknown {column} ids, left out: {len(unknown_ids):,}, such as {examples}."]

    lookalikes = pc.index_in(_as_number(unknown_ids), _as_number(known_ids)).drop_null()
    if len(lookalikes):
        example = known_ids[lookalikes[0].as_py()].as_py()
        notes.append(
            f"Of those, {len(lookalikes):,} seem to have been read as numbers: the dataset has "
            f"{example!r}. Keep ids as text and write the table again."
        )
    return notes


def _as_number(ids: pa.Array) -> pa.Array:
    """Both "007" and "7.0" become "7". Ids that are not whole numbers stay as they are."""
    return pc.replace_substring_regex(ids, r"^0*(\d+)(\.0)?$", r"\1")

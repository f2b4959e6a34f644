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
        indptr, rows = arrays.take_rows(self.arrays["indptr"], users)
        matrix = np.full((len(users), int(self.arrays["n_items"][0])), np.nan, np.float32)
        matrix[arrays.owners(indptr), self.arrays["items"][rows]] = self.arrays["scores"][rows]
        return matrix


def match_scores(table: pa.Table, dataset: Dataset) -> tuple[dict[str, Array], list[str]]:
    """The arrays of `ImportedScores` for a (user, item, score) table, and what was left out, in sentences."""
    users, user_notes = _look_up(table, dataset.users, "user")
    items, item_notes = _look_up(table, dataset.items, "item")
    known = (users >= 0) & (items >= 0)
    keys, scores = (users << 32 | items)[known], table["score"].to_numpy()[known]
    order = np.lexsort((-scores, keys))
    keys, scores = keys[order], scores[order]
    repeated = np.diff(keys, prepend=-1) == 0
    seen = ~repeated & np.isin(keys, dataset.train.owners << 32 | dataset.train.items)
    users, items = keys >> 32, keys & (2**32 - 1)
    untrained = ~repeated & (items >= dataset.facts.n_trained)
    kept = ~(repeated | seen | untrained)
    if not kept.any():
        cause = (
            " ".join(user_notes + item_notes)
            or "Every row is a training row, or an item that has none."
        )
        raise WundtError(f"None of these scores can be used with this dataset. {cause}")
    lengths = np.bincount(users[kept], minlength=len(dataset.users))
    counted = {
        "Repeats of a user and item, of which the highest score is kept": repeated,
        "Training items found in the lists, and left out": seen,
        "Rows left out because their item has no training row": untrained,
        "Users without scores, who get no list and are not judged": lengths == 0,
    }
    notes = (
        user_notes
        + item_notes
        + [f"{words}: {mask.sum():,}." for words, mask in counted.items() if mask.any()]
    )
    if (
        len(dataset.test.items)
        and not np.isin(keys[kept], dataset.test.owners << 32 | dataset.test.items).any()
    ):
        notes.append(
            "No list holds any held-out item, so accuracy would be zero. A model that has seen those rows often "
            "filters them out as already consumed."
        )
    scores = _for_float32(scores[kept])
    found = {
        "indptr": arrays.offsets(lengths),
        "items": items[kept].astype(np.int32),
        "scores": scores,
    }
    return {**found, "n_items": np.array([dataset.facts.n_trained])}, notes


def match_vectors(table: pa.Table, dataset: Dataset) -> tuple[Array, list[str]]:
    """Unit vectors for every item from an (item, vector) table. An item that it lacks gets the mean direction."""
    items, notes = _look_up(table, dataset.items, "item")
    given = pc.list_flatten(table["vector"]).to_numpy().reshape(len(table), -1)
    norms = np.linalg.norm(given.astype(np.float64), axis=1)
    usable = (items >= 0) & (norms > 0)
    if not usable.any():
        raise WundtError(
            f"None of these vectors can be used with this dataset. {' '.join(notes) or 'All are zero.'}"
        )
    unit = (given[usable] / norms[usable, None]).astype(np.float32)
    centre = unit.mean(0) if unit.mean(0).any() else unit[0]
    vectors = np.tile(centre / np.linalg.norm(centre), (len(dataset.items), 1))
    vectors[items[usable]] = unit
    if missing := dataset.facts.n_catalogue - int(
        (items[usable] < dataset.facts.n_catalogue).sum()
    ):
        notes.append(
            f"Items without a vector, which are placed at the average of the others: {missing:,}."
        )
    return vectors, notes


def _for_float32(scores: Array) -> Array:
    """Ranking ignores shift and scale. Use them where float32 would merge large, close scores or lose extreme ones."""
    if not 1e-20 < (size := np.abs(scores).max() or 1) < 1e30:
        scores = scores / size
    return scores - (scores.min() if np.ptp(scores) < 1e-2 * abs(scores.min()) else 0)


def _look_up(table: pa.Table, known: pa.Table, column: str) -> tuple[Array, list[str]]:
    """Each row's index in `known` (−1 if it has none), and a sentence on the unknown ids, if any."""
    ids = table[column].cast(pa.string())
    listed = known[column].cast(pa.string()).combine_chunks()
    found = pc.index_in(ids, listed)
    notes = []
    if len(unknown := pc.unique(ids.filter(pc.is_null(found)))):
        examples = ", ".join(repr(text[:60]) for text in unknown[:3].to_pylist())
        notes.append(f"Unknown {column} ids, left out: {len(unknown):,}, such as {examples}.")
        theirs, ours = (
            pc.replace_substring_regex(each, r"^0*(\d+)(\.0)?$", r"\1")
            for each in (unknown, listed)
        )
        if len(alike := pc.index_in(theirs, ours).drop_null()):
            notes.append(
                f"Of those, {len(alike):,} seem to have been read as numbers: the dataset has "
                f"{listed[alike[0].as_py()].as_py()!r}. Keep ids as text and write the table again."
            )
    return found.fill_null(-1).to_numpy().astype(np.int64), notes

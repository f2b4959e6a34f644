"""Making a dataset from tables, or splitting it anew. A bad request changes nothing."""

import dataclasses
import re
import shutil
from collections.abc import Callable, Sequence

import pyarrow.compute as pc
from filelock import FileLock

from ..backbones import default_backbones
from ..data.dataset import Dataset
from ..data.label_plan import LabelPlan
from ..data.prepare import prepare
from ..data.split import Split, microseconds
from ..data.tables import Tables
from ..errors import WundtError
from . import artifacts, dataset_artifact
from .built import Built
from .manifest import Manifest
from .plans import BLANK, Request
from .stages import DATASET
from .store import Store


def name_after(file: str) -> str:
    """A name for a dataset or a model, from its file's."""
    stem = file.lstrip(".").partition(".")[0]
    words = " ".join(re.findall(r"\w[\w-]*", stem))
    return words[:60].rstrip(" -") or "data"


def import_data(
    store: Store,
    tables: Tables,
    request: Request,
    sources: Sequence[str],
    origin: str = "",
    replace: bool = False,
    places: Sequence[str] = (),
    splitter: Callable[[Tables, Split], Dataset] | None = None,
) -> Manifest:
    """Create the dataset or, with `replace`, give it these tables.

    `sources`, `origin` and `places` are as in `Manifest`. A caller that has tried the split already
    gives a `splitter` that remembers what `split_data` made.
    """
    before = store.intact_manifest()

    def change(manifest: Manifest) -> Manifest:
        if store.exists and not replace:
            raise WundtError(
                f"There is already a dataset called '{store.name}'. Choose another name."
            )
        # The same rows, given again, stay split as they are.
        same_rows = before and before.tables["interactions"] == manifest.tables["interactions"]
        if not (same_rows and suits(manifest.plan.split, tables)):
            manifest = manifest.planning(split=carried_split(manifest.plan.split, tables))
            manifest = manifest.model_copy(update={"before_cutoff": None})
        planned = request.apply(manifest, new=before is None)
        read_from = {"sources": tuple(sources), "origin": origin, "places": tuple(places)}
        return planned.model_copy(update=read_from)

    # A rehearsal, which raises whatever is wrong before anything is stored. It takes the rows to
    # be new, since their digest is not known yet.
    split = change((before or BLANK).model_copy(update={"tables": BLANK.tables})).plan.split
    dataset = (splitter or split_data)(tables.without_notes(), split)
    if before is None and request.backbones is None:
        request = dataclasses.replace(request, backbones=default_backbones(dataset.training.shape))

    had_folder = store.folder.exists()
    try:
        manifest = store.import_tables(tables, change)
    except BaseException:
        if not had_folder and not store.exists:
            shutil.rmtree(store.folder, ignore_errors=True)
        raise
    _keep_dataset(Built(store, manifest), split, dataset)
    return manifest


def replan(store: Store, request: Request) -> Manifest:
    """Extend the plan. A split that the data does not allow is refused before it is stored."""
    if not request.split:
        return store.update(request.apply)

    def change(manifest: Manifest) -> Manifest:
        changed = request.apply(manifest)
        earlier = manifest.before_cutoff if manifest.plan.split.cutoff else manifest.plan.split
        way_back = earlier if changed.plan.split.cutoff else None
        return changed.model_copy(update={"before_cutoff": way_back})

    rehearsed = change(store.manifest())
    split = rehearsed.plan.split
    dataset = split_data(store.tables(rehearsed).without_notes(), split)
    manifest = store.update(change)
    _keep_dataset(Built(store, manifest), split, dataset)
    return manifest


def carried_split(split: Split, tables: Tables) -> Split:
    """The split of earlier files if it suits these, else the default. Its minimums always stay."""
    split = Split(**split.model_dump(exclude={"version"}))  # New rows get today's version.
    if suits(split, tables):
        return split
    return split.model_copy(update={"kind": "auto", "cutoff": None})


def suits(split: Split, tables: Tables) -> bool:
    rows = tables.interactions
    if "held_out" in rows.column_names:
        return split.kind in ("auto", "file") and not split.cutoff
    if "timestamp" not in rows.column_names:
        return split.kind in ("auto", "random", "none") and not split.cutoff
    if split.kind == "file":
        return False
    first, last = pc.min_max(rows["timestamp"]).as_py().values()
    return not split.cutoff or first <= microseconds(split.cutoff) < last


def split_data(tables: Tables, split: Split) -> Dataset:
    """`prepare`, refusing a cut-off that has no effect, or a test file that judges nobody."""
    has_test_file = "held_out" in tables.interactions.column_names
    by_test_file = has_test_file and split.kind in ("auto", "file")
    if split.cutoff and (by_test_file or split.kind not in ("auto", "date")):
        raise WundtError(
            "A cut-off goes with the split 'date', and not with another split or a test file."
        )
    dataset = prepare(tables, split)
    if split.cutoff and not len(dataset.test.items):
        raise WundtError(
            f"No row comes after {split.cutoff:%Y-%m-%d %H:%M}, so nothing would be held out."
        )
    if by_test_file and not len(dataset.test.items):
        raise WundtError(
            "No test row is left to judge on: each repeats a user and item of the training rows, "
            "or falls below the minimum history."
        )
    if by_test_file and not (dataset.train.lengths * dataset.test.lengths).any():
        trained, tested = dataset.user_ids([dataset.train.owners[0], dataset.test.owners[0]])
        raise WundtError(
            "No user has both training rows and test rows, so nobody's list can be judged. Are "
            f"the ids written alike? Training has users such as {trained!r}, and the test rows "
            f"such as {tested!r}."
        )
    return dataset


def _keep_dataset(built: Built, split: Split, dataset: Dataset) -> None:
    """Store the rehearsal's dataset as its stage, so that the build need not prepare it again."""
    if built.manifest.plan.split != split:  # Another process changed the plan in between.
        return
    if built.manifest.plan.labels.unedited != LabelPlan():  # A rehearsal has the default labels.
        return
    built.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(built.path(DATASET, ".lock")):
        if not built.has(DATASET):
            artifacts.write(built.path(DATASET), dataset_artifact.pack(dataset))

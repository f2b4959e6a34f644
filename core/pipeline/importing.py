"""Making a dataset from tables, or splitting it anew. A bad request changes nothing."""

import re
import shutil
from collections.abc import Sequence

import pyarrow.compute as pc
from filelock import FileLock

from ..data.dataset import Dataset
from ..data.prepare import prepare
from ..data.split import Split, microseconds
from ..data.tables import Tables
from ..errors import WundtError
from . import artifacts, packing
from .built import Built
from .manifest import Manifest
from .planning import BLANK, Request
from .stages import DATASET
from .store import Store


def name_after(file: str) -> str:
    """A name for a dataset or a model, from its file's."""
    words = " ".join(re.findall(r"\w[\w-]*", file.lstrip(".").partition(".")[0]))
    return words[:60].rstrip(" -") or "data"


def import_data(
    store: Store,
    tables: Tables,
    request: Request,
    sources: Sequence[str],
    origin: str = "",
    replace: bool = False,
) -> Built:
    """Create the dataset or, with `replace`, give it these tables. If anything is wrong, nothing has changed."""

    def change(manifest: Manifest) -> Manifest:
        if store.exists and not replace:
            raise WundtError(
                f"There is already a dataset called '{store.name}'. Choose another name."
            )
        carried = manifest.planning(split=carried_split(manifest.plan.split, tables))
        planned = request.apply(carried, new=not store.exists)
        return planned.model_copy(update={"sources": tuple(sources), "origin": origin})

    split = change(store.manifest() if store.exists else BLANK).plan.split
    dataset = split_data(tables.without_notes(), split)
    had_folder = store.folder.exists()
    try:
        built = Built(store, store.import_tables(tables, change))
    except BaseException:
        if not had_folder and not store.exists:
            shutil.rmtree(store.folder, ignore_errors=True)
        raise
    return _with_dataset(built, split, dataset)


def replan(store: Store, request: Request) -> Built:
    """Extend the plan. A split that the data does not allow is refused before it is stored."""
    if not request.split:
        return Built(store, store.update(request.apply))
    manifest = request.apply(store.manifest())
    dataset = split_data(store.tables(manifest).without_notes(), manifest.plan.split)
    return _with_dataset(Built(store, store.update(request.apply)), manifest.plan.split, dataset)


def carried_split(split: Split, tables: Tables) -> Split:
    """The split of earlier files where it makes sense for these, else the default. Its minimums always stay."""
    rows = tables.interactions
    if "held_out" in rows.column_names:
        fits = split.kind in ("auto", "file") and not split.cutoff
    elif "timestamp" not in rows.column_names:
        fits = split.kind in ("auto", "random", "none") and not split.cutoff
    else:
        first, last = pc.min_max(rows["timestamp"]).as_py().values()
        fits = split.kind != "file" and (
            not split.cutoff or first <= microseconds(split.cutoff) < last
        )
    return split if fits else split.model_copy(update={"kind": "auto", "cutoff": None})


def split_data(tables: Tables, split: Split) -> Dataset:
    """`prepare`, refusing a cut-off that would have no effect."""
    supplied = split.kind == "auto" and "held_out" in tables.interactions.column_names
    if split.cutoff and (supplied or split.kind not in ("auto", "date")):
        raise WundtError(
            "A cut-off goes with the split 'date', and not with another split or a test file."
        )
    dataset = prepare(tables, split)
    if split.cutoff and not len(dataset.test.items):
        raise WundtError(
            f"No row comes after {split.cutoff:%Y-%m-%d %H:%M}, so nothing would be held out."
        )
    return dataset


def _with_dataset(built: Built, split: Split, dataset: Dataset) -> Built:
    """Keep the dataset that was prepared as a check, so that the build need not prepare it again."""
    if built.manifest.plan.split == split:
        built.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(built.path(DATASET, ".lock")):
            if not built.has(DATASET):
                artifacts.write(built.path(DATASET), packing.pack(dataset))
    return built

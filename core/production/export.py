"""A setting of a dataset → a bundle's files."""

import io
import zipfile
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from ..bundle import storage
from ..bundle.contents import Bundle
from ..data.dataset import Dataset
from ..data.writing import replacing
from ..engine import Engine
from ..errors import Unavailable, WundtError
from ..exports import time_unit
from ..ranking.rules import RULES
from ..scores.table import eligible
from ..settings import Settings
from .examples import examples

LIBRARIES = ("numpy", "scipy", "numba")
MODERN_TIMES = 315_532_800 * 10**6
"""In µs, 1980. Only of a later timestamp does its size tell the unit."""
README = """\
# A Wundt bundle

It re-ranks a model's scores for one user at a time. Wundt's docs/production.md has the details.

    pip install -r requirements.txt
    pip install --no-deps PATH_OF_WUNDT    # its source folder, or its wheel

    import wundt
    reranker = wundt.Reranker.load("PATH_OF_THIS_FOLDER")
    reranker.rerank(history, scores)       # the item ids to show, in order

settings.json has the setting, and examples.json has invented requests with their answers.
"""
FILE_NAMES = {*storage.FILE_NAMES, "requirements.txt", "README.md"}


def bundle_files(engine: Engine, settings: Settings) -> dict[str, bytes]:
    """`engine` is `Engine.for_use`, with its stages built."""
    files = storage.pack(_bundle(engine, settings))
    # From the files, so that the answers are those of the bundle as it will be read.
    files[storage.EXAMPLES] = storage.json_bytes(examples(storage.unpack(files)))
    files["requirements.txt"] = "".join(f"{name}>={version(name)}\n" for name in LIBRARIES).encode()
    files["README.md"] = README.encode()
    return files


def bundle_zip(engine: Engine, settings: Settings) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in bundle_files(engine, settings).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def check_folder(folder: Path) -> None:
    """Refuse a place where a bundle cannot go, or would replace anything but an earlier bundle."""
    if not folder.parent.is_dir():
        raise WundtError(f"Cannot write {folder}: there is no folder {folder.parent}.")
    if not folder.exists():
        return
    if not folder.is_dir():
        raise WundtError(f"Cannot write a bundle to {folder}: it is a file, and not a folder.")
    names = {path.name for path in folder.iterdir()}
    if names and not (storage.FACTS in names and names <= FILE_NAMES):
        raise WundtError(
            f"Cannot write a bundle to {folder}: it holds other files. Name a new folder."
        )


def write_folder(files: storage.Files, folder: Path) -> None:
    """No file of an earlier bundle is replaced until all the new ones are written."""
    check_folder(folder)
    folder.mkdir(exist_ok=True)
    with ExitStack() as drafts:
        for name, content in files.items():
            drafts.enter_context(replacing(folder / name)).write_bytes(content)


def _bundle(engine: Engine, settings: Settings) -> Bundle:
    dataset = engine.dataset
    rule = RULES[settings.rule]
    # Item tables are the same for everyone, and the panel's users are scored already.
    someone = engine.user(int(engine.panel.users[0])).candidates(settings)
    if refusal := rule.refusal(someone):
        raise Unavailable(refusal)
    pool = engine.manifest.plan.pool
    rankable = np.zeros(len(dataset.items), bool)
    rankable[: dataset.facts.n_trained] = eligible(dataset, someone.scores_are_ratings, pool)
    bundle = Bundle(
        dataset=engine.name,
        settings=settings,
        pool=pool,
        scores_are_ratings=someone.scores_are_ratings,
        time_unit=_fixed_time_unit(dataset),
        item_ids=tuple(dataset.items["item"].to_pylist()),
        titles=tuple(dataset.items["title"].to_pylist()),
        available=dataset.available,
        rankable=rankable,
        catalogue=replace(engine.catalogue, timeline=None),
        vectors=None,
        regions=None,
        forecast_weights=None,
        limits=engine.limits(settings),
    )
    if rule.reads_vectors:
        bundle = replace(bundle, vectors=someone.vectors, regions=someone.regions)
    if rule.uses_forecast:
        weights = engine.forecast_weights(settings)
        bundle = replace(bundle, catalogue=engine.catalogue, forecast_weights=weights)
    return bundle


def _fixed_time_unit(dataset: Dataset) -> int | None:
    """That of `export train`, if its timestamps are too small to tell it."""
    time_range = dataset.facts.time_range
    if time_range is None or time_range[0] >= MODERN_TIMES:
        return None
    return time_unit(dataset)

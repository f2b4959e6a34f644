"""A bundle's files. They are JSON and plain arrays, so opening one runs nothing.

This is a stored format. A change takes a new `FORMAT`, and the earlier ones must still open.
"""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..closures import CLOSURES
from ..curiosity.familiarity import Familiarity
from ..curiosity.model import Curiosity
from ..curiosity.surprise import Surprise
from ..errors import Damaged, WundtError
from ..ranking.business import BUSINESS_RULES, BusinessRules
from ..ranking.catalogue import Catalogue
from ..ranking.forecast.inputs import INPUT_NAMES
from ..ranking.limits import Limits
from ..ranking.partition import Partition
from ..ranking.rules import RULES
from ..ranking.timeline import Timeline
from ..settings import SELECTORS, Settings, dials_of, read_dials
from .contents import Bundle

FORMAT = 1
FACTS = "bundle.json"
SETTINGS = "settings.json"
NAMES = "names.json"
TABLES = "tables.npz"
EXAMPLES = "examples.json"
FILE_NAMES = (FACTS, SETTINGS, NAMES, TABLES, EXAMPLES)

Files = Mapping[str, bytes]
"""Contents by file name."""


def json_bytes(document: Any) -> bytes:
    return f"{json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False)}\n".encode()


def read_files(path: Path) -> Files:
    """From a bundle's folder, or from a zip of its files."""
    try:
        if path.is_dir():
            return {name: (path / name).read_bytes() for name in FILE_NAMES}
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in FILE_NAMES}
    except (FileNotFoundError, KeyError, zipfile.BadZipFile, zlib.error) as error:
        raise WundtError(
            f"{path} is no whole bundle, which is a folder or a zip with {', '.join(FILE_NAMES)}. "
            "Make one with: wundt export NAME bundle FOLDER"
        ) from error


def pack(bundle: Bundle) -> dict[str, bytes]:
    """Every file but the examples."""
    catalogue = bundle.catalogue
    curiosity = catalogue.curiosity
    settings = bundle.settings
    facts: dict[str, Any] = {
        "format": FORMAT,
        "pool": bundle.pool,
        "scores_are_ratings": bundle.scores_are_ratings,
        "time_unit": bundle.time_unit,
        "liked_from": catalogue.liked_from,
        "default_decay": catalogue.default_decay,
        "usual_label_distance": catalogue.usual_label_distance,
        "typical_length": curiosity.familiarity.typical_length,
        "population": [
            {
                "decay": decay,
                "log_means": curiosity.population(settings.familiarity, decay).tolist(),
            }
            for decay in sorted({settings.decay, catalogue.default_decay})
        ],
    }
    names = {
        "items": bundle.item_ids,
        "titles": bundle.titles,
        "labels": catalogue.label_names,
        "main_labels": catalogue.main_labels.names,
    }
    tables: dict[str, Any] = {
        "available": bundle.available,
        "rankable": bundle.rankable,
        "popularity": catalogue.popularity,
        "head": catalogue.head,
        "liked_share": catalogue.liked_share,
        "label_indptr": catalogue.labels.indptr,
        "label_indices": catalogue.labels.indices,
        "is_subject": catalogue.is_subject,
        "main_labels": catalogue.main_labels.parts,
        "surprise": curiosity.surprise.values,
        "peak_pairs": curiosity.surprise.pairs,
    }
    if bundle.forecast_weights is not None:
        facts["forecast"] = dict(zip(INPUT_NAMES, bundle.forecast_weights.tolist(), strict=True))
    if bundle.vectors is not None:
        tables["vectors"] = bundle.vectors
    if bundle.regions:
        names["regions"] = bundle.regions.names
        tables["regions"] = bundle.regions.parts
    if catalogue.timeline:
        tables["period_starts"] = catalogue.timeline.starts
        tables["period_cells"] = catalogue.timeline.cells
        tables["period_rows_before"] = catalogue.timeline.rows_before
    if bundle.limits:
        tables["blocked"] = bundle.limits.blocked
        tables["cap_groups"] = bundle.limits.groups
        tables["cap_most"] = bundle.limits.most
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **tables)
    files = {
        SETTINGS: json_bytes({"dataset": bundle.dataset, **settings.document()}),
        NAMES: json_bytes(names),
        TABLES: buffer.getvalue(),
    }
    facts["sha256"] = {name: _digest(name, content) for name, content in files.items()}
    return {FACTS: json_bytes(facts), **files}


def _digest(name: str, content: bytes) -> str:
    if name.endswith(".json"):  # Git may change a text file's line ends.
        content = content.replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()


def unpack(files: Files) -> Bundle:
    facts = json.loads(files[FACTS])
    if facts["format"] != FORMAT:
        raise _unsupported(f"the format {facts['format']!r}")
    for name in (SETTINGS, NAMES, TABLES):
        if _digest(name, files[name]) != facts["sha256"][name]:
            raise Damaged(
                f"The bundle's {name} has been changed, or is from another bundle. "
                "To change the setting, export a bundle again."
            )
    document = json.loads(files[SETTINGS])
    names = json.loads(files[NAMES])
    tables = dict(np.load(io.BytesIO(files[TABLES]), allow_pickle=False))
    regions = None
    if "regions" in tables:
        regions = Partition(tables["regions"], tuple(names["regions"]))
    dataset = document.pop("dataset")
    settings = _settings(document)
    return Bundle(
        dataset=dataset,
        settings=settings,
        pool=facts["pool"],
        scores_are_ratings=facts["scores_are_ratings"],
        time_unit=facts["time_unit"],
        item_ids=tuple(names["items"]),
        titles=tuple(names["titles"]),
        available=tables["available"],
        rankable=tables["rankable"],
        catalogue=_catalogue(facts, names, tables),
        vectors=tables.get("vectors"),
        regions=regions,
        forecast_weights=_weights(facts["forecast"]) if "forecast" in facts else None,
        limits=_limits(settings.business, tables),
    )


def _settings(document: dict[str, Any]) -> Settings:
    selected = {name: document.pop(name) for name in SELECTORS}
    rule = selected["rule"]
    if rule not in RULES:
        raise _unsupported(f"the rule {rule!r}")
    if selected["closure"] not in CLOSURES:
        raise _unsupported(f"the closure {selected['closure']!r}")
    stated = {name: document.pop(name) for name in BUSINESS_RULES if name in document}
    dials = dials_of(rule, read_dials(rule, document))
    return Settings(**selected, dials=dials, business=BusinessRules().but(stated))


def _limits(rules: BusinessRules, tables: dict[str, Array]) -> Limits | None:
    if not rules:
        return None
    caps = (tables["cap_groups"], tables["cap_most"])
    return Limits(tables["blocked"], *caps, rules.keep_top, rules.max_changes)


def _weights(by_name: dict[str, float]) -> Array:
    """An input that came after the bundle was made has no weight in it."""
    for name, weight in by_name.items():
        if weight and name not in INPUT_NAMES:
            raise _unsupported(f"the forecast's input {name!r}")
    return np.array([by_name.get(name, 0.0) for name in INPUT_NAMES])


def _catalogue(facts: dict[str, Any], names: dict[str, Any], tables: dict[str, Array]) -> Catalogue:
    indices = tables["label_indices"]
    labels = sparse.csr_array(
        (np.ones(len(indices), np.float32), indices, tables["label_indptr"]),
        shape=(len(names["items"]), len(names["labels"])),
    )
    timeline = None
    if "period_starts" in tables:
        timeline = Timeline(
            tables["period_starts"], tables["period_cells"], tables["period_rows_before"]
        )
    surprise = Surprise(tables["surprise"], tables["peak_pairs"])
    log_means = {entry["decay"]: np.array(entry["log_means"]) for entry in facts["population"]}
    return Catalogue(
        popularity=tables["popularity"],
        head=tables["head"],
        liked_share=tables["liked_share"],
        liked_from=facts["liked_from"],
        timeline=timeline,
        labels=labels,
        label_names=tuple(names["labels"]),
        is_subject=tables["is_subject"],
        main_labels=Partition(tables["main_labels"], tuple(names["main_labels"])),
        curiosity=Curiosity(
            Familiarity(labels, surprise, facts["typical_length"]),
            population=lambda mode, decay: log_means[decay],
        ),
        default_decay=facts["default_decay"],
        usual_label_distance=facts["usual_label_distance"],
    )


def _unsupported(what: str) -> WundtError:
    return WundtError(
        f"This bundle has {what}, which this release of Wundt lacks. "
        "Install the release that made it, or export it again."
    )

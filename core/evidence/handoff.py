"""A chosen setting, made ready for another system."""

from typing import Any

import orjson

from ..data.writing import csv_bytes
from ..engine import Engine
from ..errors import Unavailable
from ..exports import all_lists
from ..pipeline.built import Built
from ..pipeline.processes import elsewhere
from ..pipeline.stages import Run
from ..ranking import RULES
from ..settings import Settings


def stages_for(settings: Settings) -> list[str]:
    """What must be built before lists can be made with these settings."""
    distances = [
        f"embedder:{settings.embedder}",
        f"distances:{settings.backbone}:{settings.embedder}",
    ]
    return ["curiosity", f"scores:{settings.backbone}", *(distances if settings.embedder else [])]


def refitted(built: Built, settings: Settings) -> Built:
    """The same dataset with nothing held out. Tuned hyperparameters are kept, not searched for again."""
    manifest, plan, name = built.manifest, built.manifest.plan, Run(settings.backbone).backbone
    if name in manifest.scores:
        raise Unavailable(
            f"{name} is imported, so it cannot be trained again here. Export its lists without a refit."
        )
    tuned = built.meta(f"tuning:{name}")["options"] if name in plan.tuning else {}
    options = {**plan.options, name: {**tuned, **plan.options.get(name, {})}}
    split = plan.split.model_copy(update={"kind": "none"})
    return Built(built.store, manifest.planning(split=split, options=options, tuning={}))


def lists_csv(built: Built, settings: Settings) -> bytes:
    """For the server. Users beyond the panel have no stored scores, and are scored in another process."""
    everyone_stored = len(built.panel) == len(built.dataset.users)
    return _csv(built, settings) if everyone_stored else elsewhere(_csv, built, settings)


def _csv(built: Built, settings: Settings) -> bytes:
    return csv_bytes(all_lists(built, settings))


def settings_json(engine: Engine, settings: Settings) -> bytes:
    """Every dial under its public name, with the dataset and the rule in words."""
    document: dict[str, Any] = {
        "dataset": engine.name,
        **settings.model_dump(),
        "summary": RULES[settings.rule].summary,
    }
    return orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)

"""A chosen setting, made ready for another system."""

import orjson

from ..data.writing import csv_bytes
from ..engine import Engine
from ..exports import all_lists
from ..pipeline.processes import in_helper_process
from ..ranking.rules import RULES
from ..settings import Settings


def lists_csv(engine: Engine, settings: Settings) -> bytes:
    """For the server. Users beyond the panel have no stored scores, and scoring them is heavy."""
    if len(engine.panel.users) == len(engine.dataset.users):
        return _lists_csv(engine, settings)
    return in_helper_process(_lists_csv, engine, settings)


def _lists_csv(engine: Engine, settings: Settings) -> bytes:
    return csv_bytes(all_lists(engine, settings))


def settings_json(engine: Engine, settings: Settings) -> bytes:
    """The setting under the names of its flags, with the dataset and the rule in words."""
    document = {
        "dataset": engine.name,
        **settings.document(),
        "summary": RULES[settings.rule].summary,
    }
    return orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)

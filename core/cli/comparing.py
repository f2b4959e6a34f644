"""`compare`: backbones × methods × metrics."""

from ..evidence import compare as evidence
from .dials import Dials, Name, opened, with_dials
from .output import Json, print_json, print_table, say

SHOWN = ("backbone", "method", "ndcg", "recall", "discoveries", "stretch_share", "unexpectedness", "ius", "rmse")


@with_dials
def compare(name: Name, dials: Dials, as_json: Json = False) -> None:
    """Judge every built backbone under every rule, control and baseline."""
    engine, settings = opened(name, dials)
    rows, conditions = evidence.compare(engine, settings), evidence.conditions(engine, settings)
    if as_json:
        print_json({"settings": settings.model_dump(), "conditions": conditions, "rows": rows})
        return
    print_table(rows, SHOWN)
    say(conditions)

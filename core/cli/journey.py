"""`journey`: steps from a user's history to an item beyond it."""

from typing import Annotated

import typer

from ..journey import find_journey, require_embedder
from ..journey.histories import scorer_words
from ..journey.targets import label_target
from .dials import Dials, Name, opened
from .output import Json, print_json, print_table, say

SHOWN = ("step", "item", "title", "stimulus", "lower", "upper", "in_zone", "jump", "relevance")


def journey(
    name: Name,
    user_id: Annotated[str, typer.Argument(help="The user's id.")],
    item_id: Annotated[str, typer.Argument(help="The id of the item to end at.")],
    dials: Dials,
    label: Annotated[
        bool, typer.Option("--label", help="ITEM_ID is a label: end at an item typical of it.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Simulate leading a user to an item in small steps, each inside their Comfort Zone where possible."""
    engine, settings = opened(name, dials)
    dataset, user = engine.dataset, engine.dataset.user_index(user_id)
    require_embedder(settings)
    vectors = engine.vectors(settings.embedder)
    target = label_target(dataset, vectors, user, item_id) if label else dataset.item_index(item_id)
    steps = find_journey(engine, user, target, settings).steps()
    note = f"A simulation: it assumes that every step is taken and liked. {scorer_words(engine, settings.backbone)}"
    if as_json:
        asked = {"user": user_id, "target": steps[-1]["item"], "settings": settings.model_dump()}
        print_json({**asked, "note": note, "steps": steps})
    else:
        print_table(steps, SHOWN)
        say(note)

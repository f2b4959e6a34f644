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
    """Simulate leading a user to an item in small steps, inside their Comfort Zone if possible."""
    engine, choices = opened(name, dials)
    settings = choices.settings
    dataset = engine.dataset
    user = dataset.user_index(user_id)
    require_embedder(settings)
    if label:
        target = label_target(dataset, engine.vectors(settings.embedder), user, item_id)
    else:
        target = dataset.item_index(item_id)

    steps = find_journey(engine, user, target, settings).steps()
    scorer = scorer_words(engine, settings.backbone)
    note = f"A simulation: it assumes that every step is taken and liked. {scorer}"
    if as_json:
        asked = {"user": user_id, "target": steps[-1]["item"], "settings": settings.document()}
        print_json({**asked, "note": note, "steps": steps})
    else:
        print_table(steps, SHOWN)
        say(note)

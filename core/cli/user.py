"""`user`: one person's curve and ranked pool."""

from typing import Annotated

import typer

from ..exports import AS_JUDGED, list_table
from .dials import Dials, Name, opened
from .output import Json, note, print_json, print_table, say

SHOWN = (
    *("rank", "backbone_rank", "item", "title", "score", "stimulus", "unexpectedness", "utility"),
    "already_has",
)
CURVE_FIELDS = ("a", "b", "lower", "upper", "inflected", "borrowed")


def user(
    name: Name,
    user_id: Annotated[str, typer.Argument(help="The user's id.")],
    dials: Dials,
    as_json: Json = False,
) -> None:
    """Show a user's Comfort Zone and re-ranked list, as judged. With --json, their whole pool."""
    engine, choices = opened(name, dials)
    settings = choices.settings
    person = engine.user(engine.dataset.user_index(user_id))
    curves = person.curves(settings)
    pool_size = len(person.candidates(settings).items)
    whole_pool = person.lists(settings, max(1, pool_size))
    ranked = list_table(engine.dataset, whole_pool).drop_columns("user")
    if len(person.held_out.items):
        note(f"{AS_JUDGED} For lists to hand out, run `export lists`.")
    if as_json:
        document = {
            "user": user_id,
            "lambda": settings.decay,
            "settings": settings.document(),
            "curve": {field: getattr(curves, field)[0] for field in CURVE_FIELDS},
            "candidates": ranked.to_pylist(),
        }
        print_json(document)
        return
    zone = f"{curves.lower[0]:.3f} to {curves.upper[0]:.3f}"
    say(engine.curiosity.surprise.fault or f"Comfort Zone {zone} at lambda {settings.decay:.3g}")
    print_table(ranked.slice(0, settings.k).to_pylist(), SHOWN)

"""`user`: one person's curve and ranked pool."""

from typing import Annotated

import typer

from ..exports import list_table
from .dials import Dials, Name, opened
from .output import Json, print_json, print_table, say

SHOWN = ("rank", "backbone_rank", "item", "title", "score", "stimulus", "unexpectedness", "utility")


def user(
    name: Name,
    user_id: Annotated[str, typer.Argument(help="The user's id.")],
    dials: Dials,
    as_json: Json = False,
) -> None:
    """Show a user's Comfort Zone and re-ranked list. With --json, their whole pool."""
    engine, settings = opened(name, dials)
    person = engine.user(engine.dataset.user_index(user_id))
    curves = person.appetite(settings).curves
    ranked = list_table(
        person.lists(settings, max(1, len(person.pools(settings).items)))
    ).drop_columns("user")
    if as_json:
        curve = {
            key: getattr(curves, key)[0]
            for key in ("a", "b", "lower", "upper", "inflected", "borrowed")
        }
        document = {
            "user": user_id,
            "lambda": settings.decay,
            "settings": settings.model_dump(),
            "curve": curve,
        }
        print_json({**document, "candidates": ranked.to_pylist()})
        return
    zone = f"Comfort Zone {curves.lower[0]:.3f} to {curves.upper[0]:.3f} at lambda {settings.decay:.3g}"
    say(engine.curiosity.surprise.fault or zone)
    print_table(ranked.slice(0, settings.k).to_pylist(), SHOWN)

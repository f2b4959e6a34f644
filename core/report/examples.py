"""The users whom the tour and the report show."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..engine import Engine
from ..errors import WundtError
from ..evidence.bubble import diagnose
from ..evidence.groups import effects
from ..settings import Settings

MOST_EXAMPLES = 8


@dataclass(frozen=True)
class Example:
    user_index: int
    role: str
    """Why they are shown, so that nobody takes an extreme for the usual."""


def examples(engine: Engine, settings: Settings, chosen: Sequence[int] = ()) -> list[Example]:
    """The users that the analyst has chosen, by index; or else those of `usual_roles`."""
    roles = usual_roles(engine, settings)
    users = dict.fromkeys(chosen or roles)
    if len(users) > MOST_EXAMPLES:
        raise WundtError(f"Choose at most {MOST_EXAMPLES} example users, not {len(users)}.")
    return [Example(user, roles.get(user, "a chosen example")) for user in users]


def usual_roles(engine: Engine, settings: Settings) -> dict[int, str]:
    """By user index: the problem at its worst, the usual case, and the cost at its worst."""
    roles = {}
    if stuck := diagnose(engine, settings).most_stuck:
        roles[stuck[0].user_index] = "the most stuck user"
    typical = engine.examples(engine.settings().but(backbone=settings.backbone))["typical"]
    roles.setdefault(typical, "a typical user")

    losses = np.nan_to_num(-effects(engine, settings, "ndcg").changes)
    if losses.max() > 0:
        loser = int(engine.panel.users[losses.argmax()])
        roles.setdefault(loser, "the user who loses most accuracy")
    return roles

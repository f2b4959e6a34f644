"""Every dial, once: the widgets, the URL, the command-line flags and saved scenarios are made from this."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from .curiosity.familiarity import Reading
from .errors import WundtError

Protocol = Literal["full", "probe", "rated"]
Weight = Annotated[float, Field(ge=0, le=100, allow_inf_nan=False)]
M = TypeVar("M", bound=BaseModel)


class Settings(
    BaseModel, frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True
):
    """Make one with `Engine.settings`, which fills in the defaults that depend on the dataset or on the rule."""

    backbone: str = Field(
        "ease", title="Backbone", description="The recommender whose top items are re-ranked."
    )
    embedder: str = Field(
        "hine",
        title="Embedder",
        description="How items are placed in space, which decides what counts as far.",
    )
    closure: str = Field(
        "hull",
        title="Closure",
        description="The shape drawn around a history. An item is as unexpected as it is far outside it.",
    )
    rule: str = Field(
        "blend", title="Rule", description="How the backbone's candidates are put in a new order."
    )
    familiarity: Reading = Field(
        "today",
        title="Familiarity",
        description="'today' judges past items against everything the user now knows; 'then', as published, only "
        "against what came before them.",
    )
    decay: Weight = Field(
        0.1,
        alias="lambda",
        title="λ · familiarity",
        description="How fast surprise wears off as a user meets the same labels again. At 0 it never does.",
    )
    alpha: Weight = Field(
        0.25,
        title="α · unexpectedness",
        description="How much to favour items that lie far from everything in the user's history.",
    )
    theta: Weight = Field(
        1.0,
        title="θ · stretch",
        description="How much to favour items in the stretch band: more surprising than usual, yet still comfortable.",
    )
    gamma: Weight = Field(
        0.5,
        title="γ · rarity",
        description="How much to favour items that are not among the most popular.",
    )
    tradeoff: float = Field(
        0.3,
        ge=0,
        le=1,
        title="Trade-off",
        description="A baseline's weight on its own goal: 0 is relevance alone, 1 is its goal alone.",
    )
    k: int = Field(
        10, ge=1, le=1000, title="List length K", description="How many items each user is shown."
    )
    protocol: Protocol = Field(
        "full",
        title="Protocol",
        description="What is ranked: the backbone's pool (full), untouched items plus up to ten liked ones (probe), "
        "or only the user's held-out items (rated).",
    )

    def but(self, **changes: Any) -> "Settings":
        """A copy with these fields changed."""
        return self.model_copy(update=changes)


DIALS = {field.alias or name: name for name, field in Settings.model_fields.items()}
"""Each dial's public name (URL, flag, JSON) → its field."""
PUBLIC = {field: name for name, field in DIALS.items()}

STOPS: dict[str, tuple[float, ...]] = {
    "alpha": (
        0,
        0.01,
        0.03,
        0.05,
        0.1,
        0.15,
        0.2,
        0.25,
        0.3,
        0.4,
        0.5,
        0.6,
        0.75,
        1,
        1.25,
        1.5,
        2,
        3,
    ),
    "theta": tuple(step / 4 for step in range(17)),
    "gamma": tuple(step / 4 for step in range(13)),
    "tradeoff": (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1),
    "k": (1, 3, 5, 10, 15, 20, 30, 40, 50),
}
"""Where the sliders rest. λ's stops depend on the dataset."""


def validated(model: type[M], values: Mapping[str, Any]) -> M:
    """`model` made from the analyst's values, or an error that names the bad one."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise WundtError(f"{fault['input']!r} will not do for {where}: {fault['msg']}.") from None

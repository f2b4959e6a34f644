"""A dial is a number that the analyst turns. Sliders, flags and sweeps are made from these."""

from collections.abc import Mapping
from dataclasses import dataclass

from .. import palette
from ..errors import WundtError

DialValues = Mapping[str, float]
"""Values by `Dial.name`."""


@dataclass(frozen=True)
class Dial:
    """`name` is unique, and is its keyword in Python. Flags and addresses use `flag`."""

    name: str
    symbol: str
    title: str
    help: str
    default: float
    stops: tuple[float, ...]
    """Where its slider rests."""
    swept: tuple[float, ...] = ()
    """Where a sweep tries it in combination with other dials; if empty, at every stop."""
    colour: str = palette.BACKBONE
    lowest: float = 0
    highest: float = 100
    whole: bool = False
    alias: str = ""

    @property
    def flag(self) -> str:
        return self.alias or self.name

    def parse(self, given: object) -> float:
        """The analyst's value as a number, or an error that says what would do."""
        kind = "a whole number" if self.whole else "a number"
        refusal = WundtError(
            f"{given!r} will not do for {self.flag}: "
            f"it takes {kind} from {self.lowest:,g} to {self.highest:,g}."
        )
        try:
            value = float(str(given))
        except ValueError:
            raise refusal from None
        if not self.lowest <= value <= self.highest or (self.whole and not value.is_integer()):
            raise refusal
        return int(value) if self.whole else value


DECAY = Dial(
    name="decay",
    alias="lambda",  # A reserved word in Python.
    symbol="λ",
    title="λ · familiarity",
    help="How fast surprise wears off as a user meets the same labels again. At 0 it never does.",
    # The engine replaces this default and these stops by ones that suit the dataset.
    default=0.1,
    stops=(0, 0.1),
    colour=palette.HISTORY,
)
LIST_LENGTH = Dial(
    name="k",
    symbol="K",
    title="List length K",
    help="How many items each user is shown.",
    default=10,
    stops=(1, 3, 5, 10, 15, 20, 30, 40, 50),
    lowest=1,
    highest=1000,
    whole=True,
)
TRADEOFF = Dial(
    name="tradeoff",
    symbol="trade-off",
    title="Trade-off",
    help="A baseline's weight on its own goal: 0 is relevance alone, 1 is its goal alone.",
    default=0.3,
    stops=(0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1),
    colour=palette.BASELINE,
    highest=1,
)

"""A signal is one reason to favour a candidate. Each has a file here; a rule names its signals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ...arrays import Array
from ..candidates import Candidates
from ..causes import Move
from ..dials import Dial, DialValues
from ..needs import Need


def _no_columns(candidates: Candidates, dials: DialValues) -> Mapping[str, Array]:
    return {}


@dataclass(frozen=True)
class Signal:
    """A rule adds `dial` × `values` to its base score. Without a dial the weight is 1."""

    name: str
    """Its word in legends."""
    colour: str
    dial: Dial | None
    values: Callable[[Candidates, DialValues], Array]
    """One for each candidate."""
    reason: Callable[[Move], str]
    """Why it favours an item that it has moved up, as a phrase."""
    reads: tuple[Dial, ...] = ()
    """Other dials that `values` depends on."""
    needs: tuple[Need, ...] = ()
    """Where one is not met the values must be zero, and the dial is idle."""
    columns: Callable[[Candidates, DialValues], Mapping[str, Array]] = _no_columns
    """What it adds to exported lists, by column name. NaN is written as null."""
    objection: Callable[[Move], str] | None = None
    """Why it favours others over an item that it has moved down."""
    favours: str = ""
    """It completes "The rule favours …", for someone who knows none of the dials."""

    def weighted(self, candidates: Candidates, dials: DialValues) -> Array:
        weight = dials[self.dial.name] if self.dial else 1.0
        return weight * self.values(candidates, dials)

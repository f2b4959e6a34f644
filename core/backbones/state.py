"""What a backbone has learnt, as named fields that are stored as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from ..arrays import Array

Arrays = dict[str, Array]


@dataclass(frozen=True)
class State:
    """Each field is one stored array: an `Array`, a number or a `NamedTuple` of numbers."""

    def to_arrays(self) -> Arrays:
        """The arrays are shared, not copied. A number or a tuple becomes a short vector."""
        return {field.name: np.atleast_1d(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        """Arrays that no field names are ignored, such as the inner layers of a network."""
        values = {}
        for field in fields(cls):
            array = arrays[field.name]
            field_type: Any = field.type
            if field_type == Array:
                values[field.name] = array
            else:
                values[field.name] = field_type(*array)
        return cls(**values)

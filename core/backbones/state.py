"""What a backbone has learnt, as named fields that are stored as plain arrays."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, fields
from typing import Any, Self

import numpy as np

from ..arrays import Array

Arrays = dict[str, Array]


@dataclass(frozen=True)
class State:
    """Each field is one stored array. Its type is `Array`, a number or a `NamedTuple` of numbers.

    Datasets on disk hold the arrays by name. A field whose name differs from its array's says so
    with `field(metadata={"stored_as": name})`.
    """

    def to_arrays(self) -> Arrays:
        """The arrays are shared, not copied. A number or a tuple becomes a short vector."""
        return {
            _stored_name(field): np.atleast_1d(getattr(self, field.name)) for field in fields(self)
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        """Arrays that no field names are ignored, such as the inner layers of a network."""
        values = {}
        for field in fields(cls):
            array = arrays[_stored_name(field)]
            field_type: Any = field.type
            if field_type == Array:
                values[field.name] = array
            else:
                values[field.name] = field_type(*array)
        return cls(**values)


def _stored_name(field: Field[Any]) -> str:
    return field.metadata.get("stored_as", field.name)

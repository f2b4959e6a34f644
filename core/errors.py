"""Errors written for the analyst. Pages and commands show them without a traceback."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pydantic import BaseModel

    from .pipeline.stages import StageId

M = TypeVar("M", bound="BaseModel")


class WundtError(Exception):
    """Bad input or an impossible request. The message names the cause."""


class Unavailable(WundtError):
    """A feature that cannot work on this dataset, with the reason."""


class Damaged(WundtError):
    """Something that the analyst stored can no longer be read."""


class NotBuilt(WundtError):
    """A stage that is needed has not been built yet."""

    def __init__(self, stage: "StageId") -> None:
        super().__init__(stage)
        self.stage = stage

    def __str__(self) -> str:
        return f"The stage '{self.stage}' is not built yet."


def validated(model: type[M], values: Mapping[str, Any]) -> M:
    """`model` made from the analyst's values, or an error that names the bad one."""
    from pydantic import ValidationError  # Ranking imports this module, and needs no pydantic.

    try:
        return model.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise WundtError(f"{fault['input']!r} will not do for {where}: {fault['msg']}.") from None


def describe(error: BaseException) -> str:
    """Any error in a sentence."""
    if isinstance(error, WundtError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory."
    if isinstance(error, OSError) and error.strerror:
        place = f" ({error.filename})" if error.filename else ""
        return f"{error.strerror}{place}."
    return f"{type(error).__name__}: {error}"

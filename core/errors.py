"""Errors whose message is written for the analyst. Pages and commands show them without a traceback."""


class WundtError(Exception):
    """Bad input or an impossible request. The message names the cause."""


class Unavailable(WundtError):
    """A feature that cannot work on this dataset, with the reason."""


class NotBuilt(WundtError):
    """A build stage that is needed has not landed yet."""

    def __init__(self, stage: str) -> None:
        super().__init__(stage)
        self.stage = stage

    def __str__(self) -> str:
        return f"The stage '{self.stage}' is not built yet."

"""The three ways in which a call can fail. None of them is ever a result."""

from typing import Literal

from harborco.errors import HarborcoError


class TemporaryFault(HarborcoError):
    """The service kept failing, or its context was too small. The trial fails for now, and running again retries it."""

    def __init__(self, message: str, cause: Literal["service", "overflow"] = "service") -> None:
        super().__init__(message)
        self.cause = cause


class PermanentFault(HarborcoError):
    """A filter blocks this request. The trial fails for good, and is counted in its cell."""

    cause = "filtered"


class Halt(HarborcoError):
    """No further call should be made: a wrong key or parameter, no credit, the budget, or the user's Ctrl-C."""

"""The three ways in which a call can fail. None of them is ever a result."""

from typing import Literal

from harborco.errors import HarborcoError


class PassingFault(HarborcoError):
    """The service kept failing. The trial fails for now, and running again retries it."""


class FinalFault(HarborcoError):
    """This request can never be answered. The trial fails for good, and is counted in its cell."""

    def __init__(self, cause: Literal["filtered", "overflow"], message: str) -> None:
        super().__init__(message)
        self.cause = cause


class Halt(HarborcoError):
    """No further call should be made: a wrong key or parameter, no credit, the budget, or the user's Ctrl-C."""

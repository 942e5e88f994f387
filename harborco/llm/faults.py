"""The three errors that a call can end in, once any retries are over. None of them counts as a trial's outcome."""

from typing import Literal

from harborco.errors import HarborcoError


class TemporaryFault(HarborcoError):
    """The service kept failing, or the prompt was too long. The trial fails for now, and running again retries it."""

    def __init__(self, message: str, cause: Literal["service", "overflow"] = "service") -> None:
        super().__init__(message)
        self.cause = cause


class PermanentFault(HarborcoError):
    """A content filter blocks this request. The trial fails for good, and is counted in its cell."""

    cause = "filtered"


class Halt(HarborcoError):
    """The run must make no more calls, for a reason such as a wrong key, a spent budget or the user's Ctrl-C."""


CALL_FAULTS = (TemporaryFault, PermanentFault, Halt)

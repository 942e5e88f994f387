"""The part of a fork's setup that says which trial it continues."""

from typing import Any

from harborco.files.document import Schema


class Fork(Schema):
    """The trial that a fork plays on from, which is called its original."""

    trial: str
    root: str
    """The first trial in a chain of forks. Its id seeds the schedule and personas, so that every fork has the same."""
    speakers: tuple[str, ...]
    """The speaker of each of the original's turns, to its end."""
    deals: tuple[str | None, ...]
    """The deal of each of the original's turns, to its end."""
    kept: int
    """How many of the original's turns the fork keeps."""
    flags: dict[str, tuple[str, ...]] = {}
    texts: dict[str, tuple[str | None, ...]] = {}
    """The flags and texts of the kept turns, as they are stored."""
    personas: dict[str, Any] = {}
    """The recorded personas of the parties that do not speak again."""
    course: dict[str, Any] = {}
    """The rest of the original's record, such as its acts and its ending, unless it follows from the turns above."""

"""What is said in a trial, as people are shown it: while it plays, and afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Entry:
    """One turn of a transcript."""

    speaker: str
    text: str = ""
    notes: Mapping[str, str] = field(default_factory=dict)
    """Private text, by name."""
    headline: str = ""
    """The turn's result in a few words, such as the deal and whether it passes."""
    marks: Sequence[tuple[str, bool]] = ()
    """Who or what is for or against, such as `("Mayor 45/30", True)`."""
    flags: Sequence[str] = ()
    turn: int | None = None
    """The turn under which the journal keeps its calls, for showing the exact prompts."""


@dataclass(frozen=True, slots=True)
class Transcript:
    trial: str
    outcome: str
    """A word to filter by."""
    entries: Sequence[Entry]
    facts: Mapping[str, str] = field(default_factory=dict)
    """Shown above it: agents (and whether they are rule-based), personas and the like."""

"""What is said in a trial, in the form in which people are shown it, both while it is played and afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Entry:
    """One turn of a transcript."""

    speaker: str
    text: str = ""
    notes: Mapping[str, str] = field(default_factory=dict)
    """The speaker's private texts, such as a plan, by name."""
    headline: str = ""
    """The turn's result in a few words, such as the deal and whether it passes."""
    marks: Sequence[tuple[str, bool]] = ()
    """Labels that are each shown with a tick or a cross, such as `("Mayor 45/30", True)`."""
    flags: Sequence[str] = ()
    turn: int | None = None
    """The number under which the journal keeps this turn's calls, so that its exact prompts can be shown."""


@dataclass(frozen=True, slots=True)
class Transcript:
    trial: str
    outcome: str
    """How the trial ended, in one word that the viewer can filter by."""
    entries: Sequence[Entry]
    facts: Mapping[str, str] = field(default_factory=dict)
    """What is shown above the turns, such as the agents and their personas, by heading."""

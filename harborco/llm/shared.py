"""What all of a client's models have in common."""

from collections import Counter
from dataclasses import dataclass, field

from harborco.llm.brake import Brake
from harborco.llm.budget import Budget, Ledger


@dataclass
class CallStats:
    """Of this invocation."""

    calls: int = 0
    retries: int = 0
    outages: dict[str, str] = field(default_factory=dict)
    """The latest error of each model that answers nobody at present."""
    cut_off: Counter[tuple[str, str, int]] = field(default_factory=Counter)
    """By agent, the cap's name and the cap."""
    notes: dict[str, None] = field(default_factory=dict)

    def note(self, agent: str, note: str) -> None:
        self.notes[f"{agent}: {note}"] = None


@dataclass(frozen=True)
class Shared:
    """What the channels of one client have in common."""

    ledger: Ledger
    brake: Brake
    budget: Budget
    stats: CallStats

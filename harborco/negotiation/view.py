"""View in, move out: all that passes between the table and a negotiator."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from harborco.games.agenda import Deal
from harborco.games.game import Party, PublicGame


class PublicTurn(NamedTuple):
    speaker: str
    text: str
    deal: Deal | None


class View(NamedTuple):
    """What one party knows when it is to speak. Other parties' secrets are not in it, so no prompt can leak them."""

    game: PublicGame
    party: str
    """Its id."""
    own: Party
    """Its confidential brief, scores and threshold."""
    turns: Sequence[PublicTurn]
    """The public turns within its window, oldest first."""
    turn: int
    """Counted from 0, which is the opening."""
    turns_left: int
    """After this one. 0 makes this the final proposal."""
    last_turn: bool
    """Whether this party will not speak again."""
    opening: Deal | None = None
    """The deal to present, on the opening turn."""
    plan: str = ""
    """The private notes that it last left itself."""
    feelings: Sequence[str] = ()
    """Its own appraisals so far."""

    @property
    def final(self) -> bool:
        return self.turns_left == 0

    @property
    def progress(self) -> float:
        """0 at the opening, 1 at the final proposal."""
        return self.turn / (self.turn + self.turns_left) if self.turns_left else 1.0


@dataclass(slots=True)
class Move:
    """Only `text` and `deal` are public."""

    text: str = ""
    deal: Deal | None = None
    notes: dict[str, str] = field(default_factory=dict)
    """Private text by name: `scratchpad`, `plan`, `reasoning`, `appraisal`, `advice`, `withheld`.

    An imported turn also has `shown`: what the other parties really saw, where that is not `text`.
    """
    flags: tuple[str, ...] = ()
    """What went wrong or was unusual: `unreadable`, `reasked`, `refused`, `cut_off`, `deal_from_prose` and more."""


class Turn(NamedTuple):
    speaker: str
    move: Move


class Agent(Protocol):
    """Models, rule-based negotiators and people all implement this. Each trial gets fresh agents."""

    async def move(self, view: View) -> Move: ...

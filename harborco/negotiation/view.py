"""All that passes between the talks and a negotiator: it is given a `View`, and returns a `Move`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from harborco.games.agenda import Deal
from harborco.games.game import Party, PublicGame


class PublicTurn(NamedTuple):
    """An earlier turn, as every party saw it."""

    speaker: str
    text: str
    deal: Deal | None


class View(NamedTuple):
    """What one party knows when it is to speak. It is read-only, and holds none of the other parties' secrets."""

    game: PublicGame
    party: str
    """The party's id."""
    own: Party
    """The party's confidential brief, scores and threshold."""
    turns: Sequence[PublicTurn]
    """The public turns within its window, oldest first."""
    turn: int
    """The number of this turn. The opening is turn 0."""
    turns_left: int
    """How many turns follow this one. With 0, this is the final proposal."""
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
        """How far the talks have come, from 0 at the opening to 1 at the final proposal."""
        return self.turn / (self.turn + self.turns_left) if self.turns_left else 1.0


@dataclass(slots=True)
class Move:
    """What a negotiator does in its turn. The other parties see only `text` and `deal`."""

    text: str = ""
    deal: Deal | None = None
    notes: dict[str, str] = field(default_factory=dict)
    """Private text by name: `scratchpad`, `plan`, `reasoning`, `appraisal`, `advice`, `withheld`.

    An imported turn also has `shown`: what the other parties really saw, where that is not `text`.
    """
    flags: tuple[str, ...] = ()
    """What went wrong or was unusual: `unreadable`, `reasked`, `refused`, `cut_off`, `deal_from_prose` and more."""


class Turn(NamedTuple):
    """A turn as it is recorded, with the private parts of its move."""

    speaker: str
    move: Move


class Agent(Protocol):
    """Models, rule-based negotiators and people all implement this. Each trial gets fresh agents."""

    async def move(self, view: View) -> Move: ...

"""All that passes between the talks and a negotiator: it is given a `View`, and returns a `Move`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from harborco.games.agenda import Deal
from harborco.games.game import Party, ProtocolName, PublicGame
from harborco.games.read_only import ReadOnlyDict

Act = Literal["accept", "reject", "walk_away"]
Task = Literal["speak", "put", "bargain", "vote", "mediate"]
"""What a turn is for.

- `speak`: talk, and propose or support a deal. Nothing is decided.
- `put`: put one deal to the vote.
- `bargain`: talk, and do one of: offer a deal, accept, reject or walk away.
- `vote`: accept or reject `view.offer`, and nothing else.
- `mediate`: as the mediator, talk, and perhaps suggest a deal.
"""
MEDIATOR = "mediator"
"""The id of the mediator's seat."""
MEDIATOR_NAME = "Mediator"
NO_DEAL = "no_deal"
"""The flag of a move that chose to put no deal to the vote. Without it, a missing deal is one that was unreadable."""
NO_OFFERS: Mapping[Deal, tuple[str, ...]] = ReadOnlyDict()


class PublicTurn(NamedTuple):
    """An earlier turn, as every party saw it."""

    speaker: str
    text: str
    deal: Deal | None
    """The deal that the speaker proposed, supported or accepted."""
    act: Act | None = None
    declined: Deal | None = None
    """The offer that the speaker rejected or walked away from."""
    number: int = 0


class PrivateMessage(NamedTuple):
    """What one seat told another in a caucus."""

    turn: int
    sender: str
    recipient: str
    text: str


class FormalVote(NamedTuple):
    """A vote. Once it is over, a party that is in neither list is one whose vote could not be read."""

    turn: int
    """The turn at which the deal was put to the vote."""
    deal: Deal
    accepted: tuple[str, ...]
    rejected: tuple[str, ...]


class View(NamedTuple):
    """What one party knows when it is to move. It is read-only, and holds none of the other parties' secrets."""

    game: PublicGame
    party: str
    """The party's id. The mediator's is `mediator`, which is not among `game.parties`."""
    own: Party
    """The party's confidential brief, scores and threshold. A mediator's are empty or 0."""
    turns: Sequence[PublicTurn]
    """The public turns within its window, oldest first. Votes are not among them, but in `votes`."""
    turn: int
    """The number of this turn. The opening is turn 0."""
    turns_left: int
    """The most turns that can follow this one, apart from the votes that end the talks."""
    last_turn: bool
    """Whether this party has no further turn on the schedule."""
    opening: Deal | None = None
    """The deal to present, on the opening turn of a protocol that has a set opening."""
    plan: str = ""
    """The private notes that it last left itself."""
    feelings: Sequence[str] = ()
    """Its own appraisals so far."""
    protocol: ProtocolName = "final_proposal"
    task: Task = "speak"
    round: int = 0
    offers: Mapping[Deal, tuple[str, ...]] = NO_OFFERS
    """The open offers, each with the parties that back it. The one that was backed most recently is last."""
    ballot: Deal | None = None
    """The deal that is being voted on, while a vote is under way."""
    votes: Sequence[FormalVote] = ()
    """Every vote that is over."""
    departed: Sequence[str] = ()
    """The parties that have walked away."""
    messages: Sequence[PrivateMessage] = ()
    """The private messages that it sent or received, within its window or since its last turn."""
    recipients: Sequence[str] = ()
    """The seats that it may send a private message with this move."""

    @property
    def voting(self) -> bool:
        """Whether this move is a vote."""
        return self.task == "vote"

    @property
    def offer(self) -> Deal | None:
        """The deal that `accept` and `reject` answer: the one being voted on, or another party's latest open offer."""
        return self.ballot or latest_offer_to(self.party, self.offers)

    @property
    def final(self) -> bool:
        """Whether this move is the last proposal that is put to the vote."""
        return self.task == "put" and self.turns_left == 0

    @property
    def progress(self) -> float:
        """How far the talks have come, from 0 at the first turn to 1 at the last."""
        return self.turn / (self.turn + self.turns_left) if self.turns_left else 1.0


def latest_offer_to(party: str, offers: Mapping[Deal, tuple[str, ...]]) -> Deal | None:
    """Return the most recently backed of the open offers that this party does not back itself."""
    for deal in reversed(list(offers)):
        if party not in offers[deal]:
            return deal
    return None


def name_of(seat: str, game: PublicGame) -> str:
    """Return the name by which the others know a party or the mediator."""
    return game.parties[seat].name if seat in game.parties else MEDIATOR_NAME


@dataclass(slots=True)
class Move:
    """What a negotiator does in its turn. All the others see `text`, `deal` and `act`."""

    text: str = ""
    deal: Deal | None = None
    """The deal to propose. With `accept` or `reject`, it names the open offer that is meant, in place of the latest."""
    act: Act | None = None
    messages: dict[str, str] = field(default_factory=dict)
    """Private text for other seats, by their id. It is delivered only in a study with `caucus: true`."""
    notes: dict[str, str] = field(default_factory=dict)
    """Private text by name: `scratchpad`, `plan`, `reasoning`, `appraisal`, `advice`, `tools` and more.

    What could not be passed on is under `withheld` or `undelivered`.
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

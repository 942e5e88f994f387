"""The state machine of a negotiation: who moves next, what that seat sees, what its move does, and how the talks end.

Play, forecasts, forks, imports and the browser all drive a `Talks`. Each protocol is a subclass in a module of its own.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from harborco.negotiation.record import Ending
from harborco.negotiation.setup import NegotiationSetup
from harborco.negotiation.view import Agent, Move, PublicTurn, Turn, View


class Step(NamedTuple):
    """One turn of the schedule."""

    seat: str
    round: int
    """The opening is round 0."""


class Talks(ABC):
    """One negotiation in progress. It holds every party's secrets, so agents are given views and never this."""

    def __init__(self, setup: NegotiationSetup, schedule: Sequence[Step]) -> None:
        self.game = setup.game
        self.schedule = schedule
        """Every turn in order, those already played included."""
        self.turns: list[Turn] = []
        """The moves so far, with their private notes."""
        self.ending: Ending | None = None
        """How the talks ended, or None while they go on."""
        self._allows_speech = setup.communication != "deals_only"
        self._windows = {party: seat.turns_shown for party, seat in setup.seats.items()}
        self._last_turns = {step.seat: number for number, step in enumerate(schedule)}
        self._public_turns: list[PublicTurn] = []
        self._plans = dict.fromkeys(setup.seats, "")
        self._feelings: dict[str, tuple[str, ...]] = dict.fromkeys(setup.seats, ())

    @property
    def next_seat(self) -> str | None:
        """The seat that moves next, or None once the talks have ended."""
        return None if self.ending else self.schedule[len(self.turns)].seat

    def view(self, seat: str, whole_history: bool = False) -> View:
        """Return all that a seat may know now. `whole_history` gives every public turn, whatever the seat's window."""
        turn, window = len(self.turns), self._windows[seat]
        first_shown = 0 if whole_history or window is None else max(0, turn - window)
        turns_left = len(self.schedule) - turn - 1
        presents_opening = turn == 0 and turns_left > 0 and seat == self.schedule[0].seat
        return View(
            self.game.public,
            seat,
            self.game.parties[seat],
            tuple(self._public_turns[first_shown:]),
            turn,
            turns_left,
            self._last_turns.get(seat) == turn,
            self.game.opening if presents_opening else None,
            self._plans[seat],
            self._feelings[seat],
        )

    def apply(self, move: Move) -> None:
        """Record the move of `next_seat`, show its public part to the others, and let the protocol act on it."""
        seat = self.schedule[len(self.turns)].seat
        if move.text and not self._allows_speech:
            move = Move("", move.deal, move.notes | {"withheld": move.text}, move.flags)
        self.turns.append(Turn(seat, move))
        self._public_turns.append(PublicTurn(seat, move.text, move.deal))
        if move.notes:
            self._remember(seat, move.notes)
        self._act_on(move)

    def _remember(self, seat: str, notes: Mapping[str, str]) -> None:
        if plan := notes.get("plan"):
            self._plans[seat] = plan
        if feeling := notes.get("appraisal"):
            self._feelings[seat] += (feeling,)

    @abstractmethod
    def _act_on(self, move: Move) -> None:
        """Do what the protocol says of the move that was just recorded, and set `ending` if the talks are over."""


async def negotiate(talks: Talks, agents: Mapping[str, Agent], after_turn: Callable[[], None] = lambda: None) -> None:
    """Ask the agents for their moves until the talks end."""
    while (seat := talks.next_seat) is not None:
        talks.apply(await agents[seat].move(talks.view(seat)))
        after_turn()

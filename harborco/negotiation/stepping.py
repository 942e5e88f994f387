"""A negotiation that pauses whenever a seat that is played from outside has to move.

It runs the same coroutine as a study does, with the same agents, prompts and reader. Only the source of the replies
differs: where a trial would call a model, this hands the request to its caller.
"""

from collections.abc import Collection, Generator, Hashable
from typing import Any, NamedTuple

from harborco.errors import InputError
from harborco.llm.messages import Reply, Request
from harborco.negotiation.agents.seating import seat_agent
from harborco.negotiation.agents.users_moves import checked_move
from harborco.negotiation.payoffs import settle
from harborco.negotiation.protocols.talks import negotiate
from harborco.negotiation.record import record_of
from harborco.negotiation.setup import NegotiationSetup
from harborco.negotiation.view import Agent, Move, View
from harborco.store.layout import CallKey
from harborco.trials.session import Session


class Settlement(NamedTuple):
    """How talks ended, and what each party got."""

    outcome: str
    deal: str | None
    """The deal that was agreed, if there is one."""
    results: dict[str, float]


class SteppedTalks:
    """One negotiation. `waiting_for` is the view or request that the next outside seat must answer."""

    def __init__(
        self, setup: NegotiationSetup, players: Collection[str], as_text: bool, seed: int, shared: dict[Hashable, Any]
    ) -> None:
        """`players` are the seats that are played from outside. `shared` keeps what all games of a setup reuse."""
        session = _PausingSession(f"stepped/{seed}", repeat=seed)
        session.shared = shared
        setup = setup.drawn_for(session)
        self.talks = talks = setup.open_talks(session)
        agents: dict[str, Agent] = {}
        for key, seat in setup.seats.items():
            if key in players:
                agents[key] = _Outside(seat_agent(key, seat, setup, talks, session) if as_text else None)
            else:
                agents[key] = seat_agent(key, seat, setup, talks, session)
        self._playing = negotiate(talks, agents)
        self.waiting_for: View | Request | None = None
        self._go_on(None)

    def answer(self, action: Move | str) -> None:
        """Play a typed move or a reply's text. After an `InputError`, the same seat is still to move."""
        seat = self.talks.next_seat
        assert seat is not None
        if isinstance(action, str) and isinstance(self.waiting_for, Request):
            self._go_on(Reply(action))
            return
        if isinstance(action, str):
            raise InputError('an action can be text only with `observe="text"`. Give a harborco.Move.')
        view = self.waiting_for if isinstance(self.waiting_for, View) else self.talks.view(seat)
        self._go_on(checked_move(action, view, seat))

    def _go_on(self, answer: Move | Reply | None) -> None:
        try:
            self.waiting_for = self._playing.send(answer)
        except StopIteration:
            self.waiting_for = None

    def settlement(self) -> Settlement:
        """Return the result of talks that have ended."""
        game, record = self.talks.game, record_of(self.talks)
        assert record.ending is not None
        deal = self.talks.turns[record.ending.turn].move.deal if record.final_deal else None
        accepted_by = {0: record.ending.accepted} if deal and self.talks.parties_choose else {}
        payoffs = settle(game, [deal], accepted_by=accepted_by)
        passes, results = bool(payoffs.passes[0]), dict(zip(game.parties, payoffs.results[0].tolist(), strict=True))
        return Settlement(record.ending.outcome(passes), record.final_deal if passes else None, results)


class _Pause:
    """Awaiting this hands a question to whoever drives the coroutine, and gives back their answer."""

    def __init__(self, question: View | Request) -> None:
        self.question = question

    def __await__(self) -> Generator[View | Request, Any, Any]:
        return (yield self.question)


class _TypedInstead(Exception):
    """A prompt was answered with a typed move, which needs no reading."""

    def __init__(self, move: Move) -> None:
        self.move = move


class _PausingSession(Session):
    async def ask(self, request: Request, key: CallKey) -> Reply:
        answer: Reply | Move = await _Pause(request)
        if isinstance(answer, Move):
            raise _TypedInstead(answer)
        return answer


class _Outside:
    """A seat that is played from outside. With a model's agent in it, it is asked in that agent's prompts."""

    def __init__(self, prompted: Agent | None) -> None:
        self.prompted = prompted

    async def move(self, view: View) -> Move:
        try:
            move: Move = await (self.prompted.move(view) if self.prompted else _Pause(view))
        except _TypedInstead as typed:
            return typed.move
        return move

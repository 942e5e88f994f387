"""A user's own class in a seat."""

import asyncio
import traceback
from collections.abc import Callable
from dataclasses import replace
from inspect import isawaitable, iscoroutinefunction
from pathlib import Path
from typing import Any

from harborco.negotiation.agents.users_moves import checked_move
from harborco.negotiation.setup import Seat
from harborco.negotiation.view import NO_DEAL, Move, View
from harborco.trials.agents import AgentFault
from harborco.trials.own_calls import OwnCalls, is_cancelled
from harborco.trials.threads import in_thread, pace_of

_PACKAGE = Path(__file__).parents[2]


class UsersAgent:
    """Lets a user's `move` be plain or async, and its deal be text or option numbers.

    An exception fails the trial. So does a move that the turn does not allow, since a program that is asked again would
    only repeat it.
    """

    def __init__(self, party: str, seat: Seat, build: Callable[[], Any], calls: OwnCalls | None) -> None:
        """`build` makes the user's object. `calls` is given if that object is handed models."""
        self._party, self._seat, self._calls = party, seat, calls
        try:
            self._move = (agent := build()).move
        except (Exception, SystemExit) as error:
            raise self._fault(error, "in its constructor") from None
        self._pace = None if iscoroutinefunction(self._move) else pace_of(agent.__class__)

    async def move(self, view: View) -> Move:
        if self._calls is None:
            return await self._checked_move(view)
        async with self._calls.during_turn(view.turn):
            return await self._checked_move(view)

    async def _checked_move(self, view: View) -> Move:
        try:
            if self._pace is None:
                given = self._move(view)
            elif self._calls:  # It will wait for its model, which the event loop must be free to ask.
                given = await in_thread(self._move, view)
            elif self._pace.is_quick:
                given = self._pace.call(self._move, view)
            else:
                given = await in_thread(self._pace.call_slow, self._move, view)
            if not isinstance(given, Move) and isawaitable(given):
                given = await given
            return _as_played(given, view, self._seat.agent)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if is_cancelled():
                raise
            raise self._fault(error, f"at turn {view.turn}") from None

    def _fault(self, error: BaseException, when: str) -> AgentFault:
        """Describe an error with the part of its traceback that starts in the user's code, and say how to go on."""
        trace = traceback.TracebackException.from_exception(error)
        is_theirs = (_PACKAGE not in Path(frame.filename).parents for frame in trace.stack)
        del trace.stack[: next((n for n, theirs in enumerate(is_theirs) if theirs), len(trace.stack))]
        agent, source = self._seat.agent, self._seat.source
        return AgentFault(
            f'{agent} failed {when}, in the seat "{self._party}".\n{"".join(trace.format())}'
            "Changing its code starts new trials. If your fix changes no move that was already made, keep the trials "
            f'and their answers by adding this to the study:\n  same_code_as: {{"{agent}": "{source}"}}'
        )


def _as_played(given: Any, view: View, agent: str) -> Move:
    """Check a move. A class may choose to put no deal to the vote, or pass on its model's unreadable move."""
    if isinstance(given, Move) and given.deal is None and given.act is None:
        is_unreadable = "unreadable" in given.flags
        if is_unreadable or view.task == "put":
            move = checked_move(given, view._replace(task="speak"), agent)
            return move if is_unreadable else replace(move, flags=(*move.flags, NO_DEAL))
    return checked_move(given, view, agent)

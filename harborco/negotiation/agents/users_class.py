"""A user's own class in a seat."""

from inspect import isawaitable
from typing import Any

from harborco.negotiation.agents.users_moves import checked_move
from harborco.negotiation.view import Move, View


class UsersAgent:
    """Lets a user's `move` be plain or async, and its deal be text or option numbers.

    A move that the protocol does not allow stops the run, since a program that is asked again would only repeat it.
    """

    def __init__(self, name: str, agent: Any) -> None:
        self.name, self.agent = name, agent

    async def move(self, view: View) -> Move:
        given = self.agent.move(view)
        if not isinstance(given, Move) and isawaitable(given):
            given = await given
        return checked_move(given, view, self.name)

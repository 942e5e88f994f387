"""A user's own class in a seat."""

from inspect import isawaitable
from typing import Any, get_args

from harborco.errors import InputError
from harborco.games.agenda import Deal
from harborco.negotiation.protocols.acts import IllegalMove, check_move
from harborco.negotiation.view import Act, Move, View

_ACTS = (None, *get_args(Act))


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
        if not isinstance(given, Move):
            raise InputError(f"{self.name}.move returned {given!r:.60}, which is not a harborco.Move")
        if given.act not in _ACTS:
            raise InputError(
                f'{self.name} gave the act {given.act!r:.60}. An act is "accept", "reject" or "walk_away". '
                "Private notes are given by name, as in Move(text, deal, notes={...})."
            )
        deal = None if given.deal is None else self._deal(given.deal, view)
        move = Move(given.text, deal, given.act, self._messages(given.messages), dict(given.notes), given.flags)
        try:
            check_move(move, view)
        except IllegalMove as error:
            raise InputError(
                f"{self.name} cannot make its move at turn {view.turn} under {view.protocol}: {error}. "
                "`view.task`, `view.voting` and `view.offer` say what a turn allows."
            ) from None
        return move

    def _deal(self, deal: Any, view: View) -> Deal:
        agenda = view.game.agenda
        try:
            if isinstance(deal, str):
                return agenda.parse(deal, view.party)
            options = tuple(deal)
            if all(type(n) is int and 0 <= n < size for n, size in zip(options, agenda.sizes, strict=True)):
                return options
            return agenda.from_codes(f"{issue}{n + 1}" for issue, n in zip(agenda.issues, options, strict=True))
        except (ValueError, TypeError) as error:
            raise InputError(f"{self.name} proposed {deal!r:.60}, which is no deal: {error}") from None

    def _messages(self, messages: Any) -> dict[str, str]:
        if not messages:
            return {}
        if not (isinstance(messages, dict) and all(isinstance(text, str) for text in messages.values())):
            raise InputError(f"{self.name} gave the messages {messages!r:.60}. Give a text for each party's id.")
        return dict(messages)

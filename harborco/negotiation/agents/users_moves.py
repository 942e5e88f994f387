"""Checks a move that a user's own code made, and puts it in the form that the talks take."""

from typing import Any, get_args

from harborco.errors import InputError
from harborco.games.agenda import Deal
from harborco.negotiation.protocols.acts import IllegalMove, check_move
from harborco.negotiation.view import Act, Move, View

_ACTS = (None, *get_args(Act))


def checked_move(given: Any, view: View, who: str) -> Move:
    """Return a copy of a move whose deal may be text or option numbers. An `InputError` names `who` made it."""
    if not isinstance(given, Move):
        raise InputError(f"{who} returned {given!r:.60}, which is not a harborco.Move")
    if not isinstance(given.text, str):
        raise InputError(f"{who} gave the speech {given.text!r:.60}, which is not text. Write Move(text, deal).")
    if given.act not in _ACTS:
        raise InputError(
            f'{who} gave the act {given.act!r:.60}. An act is "accept", "reject" or "walk_away". '
            "Private notes are given by name, as in Move(text, deal, notes={...})."
        )
    deal = None if given.deal is None else _deal(given.deal, view, who)
    move = Move(given.text, deal, given.act, _messages(given.messages, who), dict(given.notes), given.flags)
    try:
        check_move(move, view)
    except IllegalMove as error:
        raise InputError(
            f"{who} cannot make its move at turn {view.turn} under {view.protocol}: {error}. "
            "`view.task`, `view.voting` and `view.offer` say what a turn allows."
        ) from None
    return move


def _deal(deal: Any, view: View, who: str) -> Deal:
    agenda = view.game.agenda
    try:
        if isinstance(deal, str):
            return agenda.parse(deal, view.party)
        options = tuple(deal)
        for number, size in zip(options, agenda.sizes, strict=True):
            if type(number) is not int or not 0 <= number < size:  # Its codes convert it, or say what is wrong.
                return agenda.from_codes(f"{key}{n + 1}" for key, n in zip(agenda.issues, options, strict=True))
        return options
    except (ValueError, TypeError) as error:
        raise InputError(f"{who} proposed {deal!r:.60}, which is no deal: {error}") from None


def _messages(messages: Any, who: str) -> dict[str, str]:
    if not messages:
        return {}
    if not (isinstance(messages, dict) and all(isinstance(text, str) for text in messages.values())):
        raise InputError(f"{who} gave the messages {messages!r:.60}. Give a text for each party's id.")
    return dict(messages)

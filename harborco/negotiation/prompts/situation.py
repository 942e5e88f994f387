"""What has happened so far and what a turn is for, as variables for the wording."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from harborco.emotion.chain import remembered
from harborco.games.agenda import Agenda, Deal
from harborco.negotiation.view import View, name_of


def turn_variables(view: View) -> dict[str, Any]:
    """Return what the instructions for this turn may use. Only a vote's mention a deal, apart from the opening's."""
    return {
        "turn_number": view.turn + 1,
        "turns_left": view.turns_left,
        "round": view.round,
        "last_turn": view.last_turn,
        "final": view.final,
        "puts_deal": view.task == "put",
        "voting": view.voting,
        "mediating": view.task == "mediate",
        "opening": _codes(view.opening, view),
        "has_offer": view.offer is not None,
        "offer": _codes(view.ballot, view),
        "recipients": _names(view.recipients, view),
    }


def situation_variables(view: View, emotion: str) -> dict[str, Any]:
    """Return what this seat knows of the talks. An agent without a memory is shown only the last turn and vote."""
    turns = [
        {
            "speaker": name_of(turn.speaker, view.game),
            "own": turn.speaker == view.party,
            "by_mediator": turn.speaker not in view.game.parties,
            "text": turn.text,
            "deal": _codes(turn.deal, view),
            "act": turn.act,
            "declined": _codes(turn.declined, view),
        }
        for turn in remembered(emotion, view.turns)
    ]
    votes = [
        {"deal": _codes(deal, view), "accepted": _names(accepted, view), "rejected": _names(rejected, view)}
        for _, deal, accepted, rejected in remembered(emotion, view.votes)
    ]
    messages = [
        {
            "sender": name_of(sender, view.game),
            "recipient": name_of(recipient, view.game),
            "own": sender == view.party,
            "text": text,
        }
        for _, sender, recipient, text in view.messages
    ]
    return {
        "turns": turns,
        "votes": votes,
        "offers": [{"deal": _codes(deal, view), "backers": _names(by, view)} for deal, by in view.offers.items()],
        "offer": _codes(view.offer, view),
        "departed": _names(view.departed, view),
        "messages": messages,
        "plan": view.plan,
        "feelings": view.feelings,
    }


def _codes(deal: Deal | None, view: View) -> str:
    return "" if deal is None else _format(view.game.agenda, deal, view.party)


_format = lru_cache(maxsize=4096)(Agenda.format)  # Each deal is shown again in every turn of its window.


def _names(seats: Iterable[str], view: View) -> list[str]:
    return [name_of(seat, view.game) + (" (you)" if seat == view.party else "") for seat in seats]

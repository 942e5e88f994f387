"""Private messages. Each is kept only in the mailboxes of its sender and its recipient."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from operator import attrgetter

from harborco.negotiation.view import Move, PrivateMessage

UNDELIVERED = "undelivered"
"""The flag of a move with a message that reached nobody, and the name of the private note that keeps its text."""


class Mailboxes:
    def __init__(self, seats: Iterable[str]) -> None:
        self._messages: dict[str, list[PrivateMessage]] = {seat: [] for seat in seats}
        self._latest_turns = dict.fromkeys(self._messages, 0)

    @staticmethod
    def deliverable(move: Move, recipients: Collection[str]) -> Move:
        """Return the move with only its messages to these recipients. The others become a private note."""
        sent = {to: text for to, text in move.messages.items() if to in recipients and text.strip()}
        lost = [(to, text) for to, text in move.messages.items() if to not in recipients]
        return with_undelivered(replace(move, messages=sent), lost)

    def deliver(self, turn: int, sender: str, messages: Mapping[str, str]) -> None:
        """Note that a seat has had a turn, and pass on any messages that it sent with it."""
        self._latest_turns[sender] = turn
        for recipient, text in messages.items():
            message = PrivateMessage(turn, sender, recipient, text)
            self._messages[sender].append(message)
            self._messages[recipient].append(message)

    def read_by(self, seat: str, since: int) -> tuple[PrivateMessage, ...]:
        """Return a seat's messages from a turn on. Those since its own last turn are included, so none goes unread."""
        messages = self._messages[seat]
        first = bisect_left(messages, min(since, self._latest_turns[seat]), key=attrgetter("turn"))
        return tuple(messages[first:])


def with_undelivered(move: Move, lost: Iterable[tuple[str, str]]) -> Move:
    """Return the move flagged, and with a private note of these messages, each given as its address and its text."""
    lines = [f"To {address}: {text.strip()}" for address, text in lost if text.strip()]
    if not lines:
        return move
    note = "\n".join(filter(None, [move.notes.get(UNDELIVERED), *lines]))
    return replace(move, notes=move.notes | {UNDELIVERED: note}, flags=tuple(dict.fromkeys((*move.flags, UNDELIVERED))))

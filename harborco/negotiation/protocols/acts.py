"""Which moves a turn allows, and which deal an acceptance or a refusal is about."""

from collections.abc import Mapping

from harborco.errors import InputError
from harborco.games.agenda import Deal
from harborco.negotiation.view import Act, Move, Task, View, latest_offer_to


class IllegalMove(InputError):
    """The protocol does not allow a move at this turn. What was meant is never guessed."""


def check_move(move: Move, view: View) -> None:
    """Raise `IllegalMove` unless an agent may answer this view with this move."""
    if view.task == "put" and view.protocol != "final_proposal" and move.deal is None:
        raise IllegalMove("this turn must put one complete deal to the vote")
    spell_out(move, view.party, view.task, view.offers, view.ballot)


def spell_out(
    move: Move, seat: str, task: Task, offers: Mapping[Deal, tuple[str, ...]], ballot: Deal | None
) -> tuple[Act | None, Deal | None]:
    """Return the act that a move amounts to, and the deal that it proposes or answers."""
    if task == "bargain":
        return _bargain(move, seat, offers)
    if task == "vote":
        if move.act not in ("accept", "reject") or move.deal not in (None, ballot):
            raise IllegalMove("this turn is a vote, which must accept or reject the deal that was put")
        return move.act, ballot
    if move.act:
        raise IllegalMove("this turn is for speaking and proposing, and nobody can accept, reject or walk away in it")
    return None, move.deal


def is_anothers_offer(deal: Deal | None, seat: str, offers: Mapping[Deal, tuple[str, ...]]) -> bool:
    """Return whether proposing this deal would accept it: it is an open offer that this seat does not back yet."""
    return deal is not None and deal in offers and seat not in offers[deal]


def _bargain(move: Move, seat: str, offers: Mapping[Deal, tuple[str, ...]]) -> tuple[Act | None, Deal | None]:
    if move.act is None:
        return ("accept" if is_anothers_offer(move.deal, seat, offers) else None), move.deal
    if move.deal is not None:
        if move.act == "walk_away":
            raise IllegalMove("a party that walks away cannot also propose a deal")
        if move.deal not in offers:
            raise IllegalMove(f"only an open offer can be {move.act}ed, and this deal is not one")
        return move.act, move.deal
    offer = latest_offer_to(seat, offers)
    if offer is None and move.act == "accept":
        raise IllegalMove("no offer of another party is open, so there is nothing to accept")
    if offer is None and move.act == "reject":
        return None, None  # With nothing to reject, the move can only be speech.
    return move.act, offer

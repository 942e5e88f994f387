"""What the other parties have said yes and no to, with their votes and their moves."""

from typing import NamedTuple

from harborco.games.agenda import Deal
from harborco.negotiation.view import View


class Response(NamedTuple):
    party: str
    deal: Deal
    accepted: bool


def responses(view: View) -> list[Response]:
    """Return each other party's latest answer to each deal: its votes, acceptances, rejections and open offers."""
    latest: dict[tuple[str, Deal], bool] = {}
    for vote in view.votes:
        latest |= {(party, vote.deal): party in vote.accepted for party in (*vote.accepted, *vote.rejected)}
    for turn in view.turns:
        if turn.act and (deal := turn.deal or turn.declined):
            latest[turn.speaker, deal] = turn.act == "accept"
    for deal, backers in view.offers.items():
        latest |= {(party, deal): True for party in backers}
    return [Response(party, deal, accepted) for (party, deal), accepted in latest.items() if party != view.party]


def doubters(deal: Deal, view: View) -> set[str]:
    """Return the other parties that, at their latest turn since an offer was made, rejected it or offered another."""
    doubts: dict[str, bool] = {}
    is_made = False
    for turn in view.turns:
        if is_made:
            doubts[turn.speaker] = turn.declined == deal or (turn.act is None and turn.deal not in (None, deal))
        is_made = is_made or turn.deal == deal
    return {party for party, has_doubts in doubts.items() if has_doubts and party != view.party}


def can_pass_without_doubters(deal: Deal, view: View) -> bool:
    against = doubters(deal, view).union(view.departed)
    return view.game.is_passing_set([party for party in view.game.parties if party not in against])

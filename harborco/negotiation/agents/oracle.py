"""The one agent that is given every party's scores. Its results are an upper bound for real negotiators."""

import numpy as np

from harborco.errors import InputError
from harborco.games.agenda import Deal
from harborco.games.game import Game
from harborco.games.space import MAX_DEALS, DealSpace
from harborco.negotiation.agents.rules.own_deals import own_deals
from harborco.negotiation.agents.rules.simple import Rule
from harborco.negotiation.view import View

CAVEAT = "rule:oracle knows every party's scores. It is an upper bound, and not a negotiator."


class Oracle(Rule):
    """Proposes one deal throughout, and takes no less before its last turn."""

    def __init__(self, deal: Deal) -> None:
        self.deal = deal

    def propose(self, view: View) -> Deal:
        return self.deal

    def accepts(self, deal: Deal, view: View) -> bool:
        own = own_deals(view.own)
        return view.voting or own.surplus(deal) >= own.surplus(self.deal)


def check_size(game: Game) -> None:
    if (size := game.agenda.deal_count) > MAX_DEALS:
        raise InputError(f"rule:oracle tries every deal, up to {MAX_DEALS:,}, and this game has {size:,}")


def best_passing_deal(game: Game, party: str) -> Deal:
    """Return the passing deal that pays this party most, or its best deal if none passes."""
    check_size(game)
    space, row = DealSpace(game), list(game.parties).index(party)
    bonus = game.score_table.bonus if party == game.rules.proposer else 0
    best: list[tuple[int, int]] = []
    for start, surplus in space.chunks():
        verdict = space.vote(surplus)
        if len(passing := np.flatnonzero(verdict.passes)):
            payoffs = surplus[row, passing].astype(np.int64) + bonus * verdict.unanimous[passing]
            best.append((int(payoffs.max()), start + int(passing[payoffs.argmax()])))
    return tuple(space.deals(max(best)[1]).tolist()) if best else game.parties[party].best_deal

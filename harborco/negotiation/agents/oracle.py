"""The one agent that is given every party's scores. Its results are an upper bound for real negotiators."""

from dataclasses import dataclass

import numpy as np

from harborco.errors import InputError
from harborco.games.agenda import Deal
from harborco.games.game import Game
from harborco.games.space import MAX_DEALS, DealSpace
from harborco.negotiation.view import Move, View

CAVEAT = "rule:oracle knows every party's scores. It is an upper bound, and not a negotiator."


@dataclass(frozen=True)
class Oracle:
    deal: Deal

    async def move(self, view: View) -> Move:
        return Move(deal=self.deal if view.opening is None else view.opening)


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

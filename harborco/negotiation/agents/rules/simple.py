"""The simple rules. Each presents the opening deal when it opens, and otherwise proposes only what it accepts."""

import random
from abc import ABC, abstractmethod

from harborco.games.agenda import Deal
from harborco.negotiation.agents.rules.own_deals import own_deals
from harborco.negotiation.view import Move, View


class Rule(ABC):
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng

    async def move(self, view: View) -> Move:
        return Move(deal=self.propose(view) if view.opening is None else view.opening)

    @abstractmethod
    def propose(self, view: View) -> Deal: ...


class Random(Rule):
    """Proposes any deal that it accepts, at random."""

    def propose(self, view: View) -> Deal:
        deals = own_deals(view.own)
        return deals[self.rng.randrange(len(deals))]


class Hardliner(Rule):
    """Always proposes a deal with its best score. It follows the others only where that costs nothing."""

    def propose(self, view: View) -> Deal:
        return own_deals(view.own).nearest(standing_proposals(view), concession=0)


class Conceder(Rule):
    """Moves toward the others, lowering its demand evenly from its best score to its threshold at the final turn."""

    def propose(self, view: View) -> Deal:
        return own_deals(view.own).nearest(standing_proposals(view), concession=view.progress)


class Consensus(Rule):
    """Proposes the acceptable deal nearest to the mean of the others' proposals, as if options lay on a scale."""

    def propose(self, view: View) -> Deal:
        proposals = [deal for speaker, _, deal in view.turns if deal is not None and speaker != view.party]
        return own_deals(view.own).nearest(proposals, concession=1)


def standing_proposals(view: View) -> list[Deal]:
    """Return the latest deal of each other party."""
    latest = {speaker: deal for speaker, _, deal in view.turns if deal is not None and speaker != view.party}
    return list(latest.values())

"""The simple rules. Each presents the opening deal when it opens, and otherwise proposes only what it accepts."""

import random
from abc import ABC, abstractmethod

from harborco.games.agenda import Deal
from harborco.negotiation.agents.rules.answers import can_pass_without_doubters
from harborco.negotiation.agents.rules.own_deals import own_deals
from harborco.negotiation.view import Move, View


class Rule(ABC):
    """A negotiator that only has to say what it would propose. How it votes and bargains follows from that.

    It never accepts a deal below its threshold, and walks away when no offer is left that it could make or take.
    """

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng

    @abstractmethod
    def propose(self, view: View) -> Deal: ...

    def accepts(self, deal: Deal, view: View) -> bool:
        """Return whether it takes a deal that meets its threshold, while it still has later turns to do better in."""
        return True

    async def move(self, view: View) -> Move:
        if view.ballot is not None:
            return Move(act="accept" if self._takes(view.ballot, view) else "reject")
        if view.task == "bargain":
            return self._bargain(view)
        return Move(deal=self.propose(view) if view.opening is None else view.opening)

    def _takes(self, deal: Deal, view: View) -> bool:
        return own_deals(view.own).surplus(deal) >= 0 and (view.last_turn or self.accepts(deal, view))

    def _bargain(self, view: View) -> Move:
        """Back the acceptable offer that most other parties back, and make an offer if there is none.

        Until its last turn, it passes up an offer that needs a party which has preferred to make one of its own.
        """
        own = own_deals(view.own)
        others = {deal: len(backers) - backers.count(view.party) for deal, backers in view.offers.items()}
        acceptable = [deal for deal, count in others.items() if count and self._takes(deal, view)]
        promising = [deal for deal in acceptable if can_pass_without_doubters(deal, view)]
        if choices := promising or (acceptable if view.last_turn else []):
            return Move(deal=max(choices, key=lambda deal: (others[deal], own.surplus(deal))), act="accept")
        if view.turns_left and own.surplus(proposal := self.propose(view)) >= 0:
            return Move(deal=proposal)
        return Move(act="walk_away")


class Random(Rule):
    """Proposes any deal that it accepts, at random."""

    def propose(self, view: View) -> Deal:
        deals = own_deals(view.own)
        return deals[self.rng.randrange(len(deals))]


class Conceder(Rule):
    """Moves toward the others, lowering its demand evenly from its best score to its threshold at the final turn."""

    def concession(self, view: View) -> float:
        """Return the share of its best surplus that it is ready to give up now."""
        return 1 if view.task == "bargain" and view.last_turn else view.progress

    def propose(self, view: View) -> Deal:
        return own_deals(view.own).nearest(standing_proposals(view), self.concession(view), view.game.agenda)

    def accepts(self, deal: Deal, view: View) -> bool:
        return own_deals(view.own).is_within_reach(deal, self.concession(view))


class Hardliner(Conceder):
    """Always proposes a deal with its best score. It follows the others only where that costs nothing."""

    def concession(self, view: View) -> float:
        return 0


class Consensus(Rule):
    """Proposes the acceptable deal nearest to the mean of the others' proposals, as if options lay on a scale."""

    def propose(self, view: View) -> Deal:
        proposals = [turn.deal for turn in view.turns if turn.deal is not None and turn.speaker != view.party]
        return own_deals(view.own).nearest(proposals, 1, view.game.agenda)


def standing_proposals(view: View) -> list[Deal]:
    """Return the latest deal of each other seat."""
    latest = {turn.speaker: turn.deal for turn in view.turns if turn.deal is not None}
    latest.pop(view.party, None)
    return list(latest.values())

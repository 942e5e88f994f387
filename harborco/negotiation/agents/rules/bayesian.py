"""The negotiator that infers what the others would accept."""

import math
import random

from harborco.errors import InputError
from harborco.games.agenda import Deal
from harborco.negotiation.agents.rules.beliefs import Assumptions
from harborco.negotiation.agents.rules.outlook import Outlook
from harborco.negotiation.agents.rules.own_deals import own_deals
from harborco.negotiation.agents.rules.simple import Rule
from harborco.negotiation.agents.rules.trial_vote import deal_to_second, is_late
from harborco.negotiation.view import View

GREED = 0.25
"""At the final turn, it gives up 2.5% of the chance of passing to gain a tenth of its range of scores."""
OPENING_GREED = 12.0
"""This greed is added at the opening, and fades to 0 by the end. Greedy early proposals show the others its needs."""


class Bayesian(Rule):
    """Proposes what is likely to pass and good for itself."""

    assumptions = Assumptions()

    def __init__(self, rng: random.Random, greed: float = GREED) -> None:
        super().__init__(rng)
        if isinstance(greed, bool) or not isinstance(greed, int | float) or not 0 <= greed < math.inf:
            raise InputError(f'the option greed of rule:bayesian should be a number from 0 up, not "{greed}"')
        self.greed = greed
        self._latest: tuple[View, Deal] | None = None

    def accepts(self, deal: Deal, view: View) -> bool:
        """It votes sincerely. Early in bargaining, it takes only what is worth as much as its own next offer."""
        if view.voting or is_late(view.turn, view):
            return True
        own = own_deals(view.own)
        return own.surplus(deal) >= own.surplus(self.propose(view))

    def propose(self, view: View) -> Deal:
        if self._latest is None or self._latest[0] is not view:  # Weighing several offers must not repeat the search.
            self._latest = (view, self._search(view))
        return self._latest[1]

    def _search(self, view: View) -> Deal:
        greed = self.greed + OPENING_GREED * (1 - view.progress) ** 2
        return deal_to_second(view) or Outlook(view, self.assumptions).best(greed)[0]

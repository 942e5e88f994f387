"""The negotiator that infers what the others would accept."""

import math
import random

from harborco.errors import InputError
from harborco.games.agenda import Deal
from harborco.negotiation.agents.rules.beliefs import Assumptions
from harborco.negotiation.agents.rules.outlook import Outlook
from harborco.negotiation.agents.rules.simple import Rule
from harborco.negotiation.agents.rules.trial_vote import deal_to_second
from harborco.negotiation.view import View

GREED = 0.25
"""At the vote, a tenth of its range of scores is worth 2.5% of the chance of passing."""
OPENING_GREED = 12.0
"""Added at the opening, and gone by the vote. Early proposals that favour it show the others what it needs."""


class Bayesian(Rule):
    """Proposes what is likely to pass and good for itself."""

    assumptions = Assumptions()

    def __init__(self, rng: random.Random, greed: float = GREED) -> None:
        super().__init__(rng)
        if isinstance(greed, bool) or not isinstance(greed, int | float) or not 0 <= greed < math.inf:
            raise InputError(f'the option greed of rule:bayesian should be a number from 0 up, not "{greed}"')
        self.greed = greed

    def propose(self, view: View) -> Deal:
        greed = self.greed + OPENING_GREED * (1 - view.progress) ** 2
        return deal_to_second(view) or Outlook(view, self.assumptions).best(greed)[0]

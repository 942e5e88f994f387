"""The negotiator that infers what the others would accept."""

import math
import random

from harborco.errors import InputError
from harborco.games.agenda import Deal
from harborco.games.voting import meets_threshold
from harborco.negotiation.negotiators.beliefs import Assumptions
from harborco.negotiation.negotiators.outlook import Outlook, own_table
from harborco.negotiation.negotiators.simple import Rule
from harborco.negotiation.view import View

GREED = 0.25
"""At the vote, a tenth of its range of scores is worth 2.5% of the chance of passing."""
OPENING_GREED = 12.0
"""Added at the opening, and gone by the vote. Early proposals that favour it show the others what it needs."""
SECONDING = 0.5
"""After this share of the talks it repeats the latest deal if it accepts it, which puts that deal to a trial vote."""


class Bayesian(Rule):
    """Proposes what is likely to pass and good for itself."""

    assumptions = Assumptions()

    def __init__(self, rng: random.Random, greed: float = GREED) -> None:
        super().__init__(rng)
        if isinstance(greed, bool) or not isinstance(greed, int | float) or not 0 <= greed < math.inf:
            raise InputError(f'the option greed of rule:bayesian should be a number from 0 up, not "{greed}"')
        self.greed = greed

    def propose(self, view: View) -> Deal:
        latest = next((turn.deal for turn in reversed(view.turns) if turn.deal is not None), None)
        if latest and SECONDING < view.progress < 1 and meets_threshold(own_table(view).surplus(latest)).all():
            return latest
        return Outlook(view, self.assumptions).best(self.greed + OPENING_GREED * (1 - view.progress) ** 2)[0]

"""How deals look from one seat: what they give it, and how likely they are to pass."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harborco.games.agenda import Deal
from harborco.games.voting import meets_threshold
from harborco.negotiation.agents.rules.beliefs import Assumptions, Beliefs
from harborco.negotiation.agents.rules.own_deals import own_deals, own_table
from harborco.negotiation.agents.rules.priors import Floats, Indices
from harborco.negotiation.view import View

STARTS = 400
"""The search starts from this many of the party's acceptable deals, and from as many recent proposals."""
BEAM, MAX_STEPS, MAX_NEIGHBOURS = 4, 30, 2000


class Prospects(NamedTuple):
    """What a party expects of some deals. Each array has one column for each deal."""

    acceptance: Floats
    """The chance that each other party (row) accepts."""
    passing: Floats
    gain: Floats
    """The expected surplus if it passes, bonus included, as a share of the range of the party's scores."""


class Outlook:
    def __init__(self, view: View, assumptions: Assumptions) -> None:
        self.view, self.beliefs, self.table = view, Beliefs(view, assumptions), own_table(view)
        self._range = max(1, sum(int(np.ptp(points)) for points in self.table.by_issue))
        self._needed = view.game.quorum - 1 if view.party in view.game.parties else view.game.quorum
        """How many of the others must accept. A mediator has no vote of its own."""
        self._vetoes = np.array([party in view.game.vetoes for party in self.beliefs.others])

    def prospects(self, deals: Indices) -> Prospects:
        """Estimate each deal's prospects, as if parties voted independently. One that this party rejects fails."""
        acceptance, surplus = self.beliefs.acceptance(deals), self.table.surplus(deals)[0]
        unanimous = acceptance.prod(axis=0)
        passing = np.where(
            meets_threshold(surplus),
            chance_of_passing(acceptance, self._vetoes, self._needed),
            unanimous * meets_threshold(surplus + self.table.bonus),
        )
        gain = surplus + self.table.bonus * np.divide(unanimous, passing, out=np.zeros(len(deals)), where=passing > 0)
        return Prospects(acceptance, passing, gain / self._range)

    def best(self, greed: float, count: int = 1) -> list[Deal]:
        """Return the deals with the most log(chance of passing) + greed * gain, by changing one issue at a time."""
        own = own_deals(self.view.own).deals
        latest = [turn.deal for turn in self.view.turns[-STARTS:] if turn.deal is not None]
        deals = np.vstack([_thinned(own, STARTS), *latest])
        leaders: list[Deal] = []
        for _ in range(MAX_STEPS):
            previous, leaders = leaders, self._leaders(deals, greed, max(count, BEAM))
            if leaders in (previous, []):
                break
            deals = np.vstack([leaders, self._neighbours(leaders)])
        return leaders[:count] or [self.view.own.best_deal]

    def _leaders(self, deals: Indices, greed: float, count: int) -> list[Deal]:
        _, passing, gain = self.prospects(deals)
        # Only a vote that is computed from the thresholds saves the proposer from a deal whose bonus does not come.
        margin = self.table.bonus if self.view.final and self.view.protocol == "final_proposal" else 0
        allowed = np.flatnonzero(meets_threshold(self.table.surplus(deals)[0] + margin))
        value = np.log(np.maximum(passing[allowed], np.finfo(float).tiny)) + greed * gain[allowed]
        leaders: dict[Deal, None] = {}
        for index in allowed[np.argsort(-value.round(9), kind="stable")]:
            leaders[tuple(deals[index].tolist())] = None
            if len(leaders) == count:
                break
        return list(leaders)

    def _neighbours(self, deals: list[Deal]) -> Indices:
        """Return every deal that differs from one of these in one issue, or a sample if there are too many."""
        issues, options = _thinned(np.array(list(self.view.game.agenda.options.values())), MAX_NEIGHBOURS).T
        changed = np.array(deals[: MAX_NEIGHBOURS // len(issues)])[:, None].repeat(len(issues), axis=1)
        changed[:, np.arange(len(issues)), issues] = options
        neighbours: Indices = changed.reshape(-1, changed.shape[2])
        return neighbours


def chance_of_passing(acceptance: Floats, vetoes: NDArray[np.bool_], needed: int) -> Floats:
    """Return the chance that at least `needed` of the parties (rows) accept, every veto holder among them."""
    exactly = np.zeros((len(acceptance) - needed + 1, acceptance.shape[1]))  # by the number who reject
    exactly[0] = acceptance[vetoes].prod(axis=0)
    for accepts in acceptance[~vetoes]:
        exactly[1:] = exactly[1:] * accepts + exactly[:-1] * (1 - accepts)
        exactly[0] *= accepts
    chance: Floats = exactly.sum(axis=0)
    return chance


def _thinned(rows: Indices, most: int) -> Indices:
    return rows[:: math.ceil(len(rows) / most)]

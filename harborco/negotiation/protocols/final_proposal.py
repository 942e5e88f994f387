"""The papers' protocol: an opening, rounds of talk in random order, and one final proposal.

Nobody chooses to accept. The vote on the final proposal is computed from the thresholds, in `payoffs.settle`.
"""

import random
from collections.abc import Sequence
from functools import cache

from harborco.games.game import Game
from harborco.negotiation.protocols.talks import Step, Talks
from harborco.negotiation.record import ending_at_final_proposal, rounds_up_to_final_proposal
from harborco.negotiation.setup import NegotiationSetup
from harborco.negotiation.view import Move

_shared_step = cache(Step)  # Thousands of trials a second would otherwise each build the same few steps.


class FinalProposal(Talks):
    def __init__(self, setup: NegotiationSetup, speakers: Sequence[str]) -> None:
        """`speakers` is the order of all turns. The last is the proposer's final proposal."""
        rounds = rounds_up_to_final_proposal(len(speakers), len(setup.game.parties))
        super().__init__(setup, list(map(_shared_step, speakers, rounds)))

    @classmethod
    def start(cls, setup: NegotiationSetup, rng: random.Random) -> "FinalProposal":
        """A fork keeps its original's order, which for an imported log was never drawn by us."""
        if setup.fork:
            return cls(setup, setup.fork.speakers)
        if setup.communication == "none":
            return cls(setup, [setup.game.rules.proposer])
        return cls(setup, speaking_order(setup.game, setup.rounds, rng))

    def _act_on(self, move: Move) -> None:
        if len(self.turns) == len(self.schedule):
            self.ending = ending_at_final_proposal(len(self.turns) - 1, has_deal=move.deal is not None)


def speaking_order(game: Game, rounds: int, rng: random.Random) -> list[str]:
    """Draw who speaks when: the proposer, then every party once a round, then the proposer again.

    Nobody speaks twice in a row, except that with two parties the proposer cannot avoid following itself at the end.
    """
    proposer, parties = game.rules.proposer, list(game.parties)
    order = [proposer]
    for number in range(1, rounds + 1):
        precedes_final = number == rounds and len(parties) > 2
        rng.shuffle(parties)
        while parties[0] == order[-1] or (precedes_final and parties[-1] == proposer):
            rng.shuffle(parties)
        order += parties
    return [*order, proposer]

"""The papers' protocol: an opening, rounds of talk in random order, and one final proposal.

Nobody chooses to accept. The vote on the final proposal is computed from the thresholds, in `payoffs.settle`.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Self

from harborco.games.game import Game
from harborco.negotiation.protocols.talks import Step, Talks
from harborco.negotiation.record import Ending, ending_without_deal, rounds_up_to_final_proposal
from harborco.negotiation.view import MEDIATOR, Move

if TYPE_CHECKING:
    from harborco.negotiation.setup import NegotiationSetup

_shared_step = cache(Step)  # Thousands of trials a second would otherwise each build the same few steps.


class FinalProposal(Talks):
    name = "final_proposal"
    parties_choose = False

    def __init__(self, setup: NegotiationSetup, speakers: Sequence[str]) -> None:
        """`speakers` is the order of the parties' turns. The last is the proposer's final proposal."""
        super().__init__(setup, schedule_of(setup, speakers))

    @classmethod
    def start(cls, setup: NegotiationSetup, rng: random.Random) -> Self:
        if setup.fork:  # The order of an imported log was not drawn from any seed of ours.
            return cls(setup, [seat for seat in setup.fork.speakers if seat in setup.game.parties])
        if setup.communication == "none":
            return cls(setup, [setup.game.rules.proposer])
        return cls(setup, speaking_order(setup.game, setup.rounds, rng))

    def _act_on(self, step: Step, move: Move) -> None:
        if step.task == "put":
            turn = len(self.turns) - 1
            self.ending = ending_without_deal(turn, move) if move.deal is None else Ending("final_proposal", turn)


def schedule_of(setup: NegotiationSetup, speakers: Sequence[str]) -> list[Step]:
    """Return the turns of these speakers, of which the last puts a deal. Any mediator speaks after each round."""
    rounds = rounds_up_to_final_proposal(len(speakers), len(setup.game.parties))
    steps = [_shared_step(seat, number, "speak") for seat, number in zip(speakers[:-1], rounds, strict=False)]
    if setup.has_mediator:
        opening, *others = steps
        steps = [opening]
        for number, turns in groupby(others, attrgetter("round")):
            steps += [*turns, Step(MEDIATOR, number, "mediate")]
    return [*steps, Step(speakers[-1], rounds[-1], "put")]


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

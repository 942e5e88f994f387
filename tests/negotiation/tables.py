"""Playing a game without a run folder."""

import asyncio
import random
from pathlib import Path

from harborco.games.game import Game
from harborco.negotiation.agents.lookup import build_negotiator
from harborco.negotiation.kind import NegotiationProcedure
from harborco.negotiation.protocols.final_proposal import FinalProposal
from harborco.negotiation.record import read_record
from harborco.negotiation.resolving import set_up
from harborco.negotiation.settings import Settings
from harborco.negotiation.view import Move
from harborco.trials.kind import Sources
from harborco.trials.session import Session


def small_game(scores, thresholds, **rules):
    """Parties are p1 (the proposer), p2 and so on. `scores` is by party, issue and option."""
    issues = {
        issue: {"name": issue, "options": ["text"] * len(each)}
        for issue, each in zip("ABCDEF", scores[0], strict=False)
    }
    parties = {
        f"p{number}": {"scores": dict(zip(issues, own, strict=True)), "threshold": threshold}
        for number, (own, threshold) in enumerate(zip(scores, thresholds, strict=True), 1)
    }
    return Game.model_validate({"issues": issues, "parties": parties, "rules": {"proposer": "p1", **rules}})


def setup_of(game, **settings):
    return set_up(game, Settings(**{"agent": "rule:random", **settings}), Sources(Path()))


def play(game, trial="1", **settings):
    session = Session(trial)
    asyncio.run(NegotiationProcedure().play(setup_of(game, **settings), session))
    return read_record(session.result.record, len(game.parties), True).turns(session.result.texts, game.agenda)


def view_after(game, said, party=None, turns_left=0, **settings):
    """`said` is (speaker, deal) for each turn so far."""
    party = party or game.rules.proposer
    talks = FinalProposal(setup_of(game, **settings), [*(speaker for speaker, _ in said), *[party] * (1 + turns_left)])
    for _, deal in said:
        talks.apply(Move(deal=game.agenda.parse(deal) if isinstance(deal, str) else deal))
    return talks.view(party)


def proposal(rule, view, **options):
    return asyncio.run(build_negotiator(f"rule:{rule}", options, random.Random(0)).move(view)).deal

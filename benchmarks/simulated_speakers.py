"""Talks on generated games, for choosing the Bayesian negotiator's constants without any real transcript.

The speakers are code in several styles, none of them the one that the negotiator assumes. They are not imitations of
any model, and are used nowhere else.
"""

import asyncio
import random
from collections.abc import Iterator

from harborco.games.game import Game
from harborco.games.generate import GameFamily
from harborco.negotiation.agents.rules.simple import Conceder, Consensus, Random, Rule
from harborco.negotiation.protocols.final_proposal import FinalProposal
from harborco.negotiation.setup import NegotiationSetup, Seat
from harborco.negotiation.view import View

SHAPES = [{}, {}, {}, {"parties": 7, "issues": 6}, {"parties": 4, "issues": 4}, {"conflict": 0.6}, {"difficulty": 24}]


class Editor(Rule):
    """Takes a recent deal and changes it in its own favour until it seems good enough. It adds up badly."""

    def __init__(self, rng, ambition, error, heedless):
        super().__init__(rng)
        self.ambition, self.error, self.heedless = ambition, error, heedless

    def propose(self, view):
        sheet, rng = list(view.own.scores.values()), self.rng
        deal = list(self.start(view, [turn.deal for turn in view.turns[-6:]]))
        best = sum(map(max, sheet))
        wanted = view.own.threshold + (best - view.own.threshold) * self.ambition * (1 - view.progress / 2)
        wanted = min(best, wanted + rng.gauss(0, self.error))
        edits = rng.choice((0, 1, 1, 2)) if rng.random() < self.heedless else None
        while edits or (edits is None and sum(scores[at] for scores, at in zip(sheet, deal, strict=True)) < wanted):
            edits = edits and edits - 1
            gains = [max(scores) - scores[at] for scores, at in zip(sheet, deal, strict=True)]
            [issue] = rng.choices(range(len(deal)), [gain + 1 for gain in gains])
            better = [option for option, score in enumerate(sheet[issue]) if score > sheet[issue][deal[issue]]]
            deal[issue] = rng.choice(better or range(len(sheet[issue])))
        if rng.random() < 0.3:  # a gesture toward some other party, unchecked if it is heedless
            issue, other = rng.randrange(len(deal)), rng.choice(view.turns).deal
            loss = sheet[issue][deal[issue]] - sheet[issue][other[issue]]
            if sum(scores[at] for scores, at in zip(sheet, deal, strict=True)) - loss >= wanted or edits == 0:
                deal[issue] = other[issue]
        return tuple(deal)

    def start(self, view, recent):
        return recent[-1] if self.rng.random() < 0.6 else self.rng.choice(recent)


class Follower(Editor):
    """Starts from the most frequent recent option of each issue."""

    def start(self, view, recent):
        return [max(reversed(options), key=options.count) for options in zip(*recent, strict=True)]


class Splitter(Editor):
    """Starts between its own best deal and the recent ones, and anywhere on an issue that it does not care about."""

    def start(self, view, recent):
        by_issue = zip(*recent, strict=True)
        for scores, own, options in zip(view.own.scores.values(), view.own.best_deal, by_issue, strict=True):
            share = self.rng.random() * 0.7 if any(scores) else 0
            middle = share * own + (1 - share) * sum(options) / len(options) + self.rng.gauss(0, 0.3)
            yield min(len(scores) - 1, max(0, round(middle)))


def _speaker(style: type, rng: random.Random, care: float) -> Rule:
    if not issubclass(style, Editor):
        return style(rng)
    return style(rng, ambition=rng.random() ** 2 * 0.8, error=2 + 10 * (1 - care), heedless=0.8 * (1 - care) ** 2)


STYLES = [Editor, Follower, Splitter] * 3 + [Conceder, Consensus, Random]


def _shuffled(game: Game, rng: random.Random) -> Game:
    """With the options of some issues in no order, as users' games can have them."""
    orders = {
        issue: rng.sample(range(size), size)
        for issue, size in zip(game.issues, game.agenda.sizes, strict=True)
        if rng.random() < 0.2
    }
    return game.replace(
        parties={
            key: {"scores": {issue: [party.scores[issue][at] for at in order] for issue, order in orders.items()}}
            for key, party in game.parties.items()
        }
    )


def talks(count: int, seed: int) -> Iterator[tuple[str, Game, View]]:
    """The speakers' style, the game, and the proposer's view at the final turn. Each talk has a game of its own."""
    for number in range(count):
        rng = random.Random(f"{seed}/{number}")
        game = _shuffled(GameFamily(seed=seed, **rng.choice(SHAPES)).game(number), rng)
        style, care = rng.choice([*STYLES, None, None]), rng.random()
        agents = {party: _speaker(style or rng.choice(STYLES), rng, care) for party in game.parties}
        setup = NegotiationSetup(game=game, seats=dict.fromkeys(agents, Seat(agent="rule:random")))
        talks = FinalProposal.start(setup, rng)
        asyncio.run(_until_final(talks, agents))
        yield style.__name__ if style else "Mixed", game, talks.view(game.rules.proposer)


async def _until_final(talks: FinalProposal, agents: dict[str, Rule]) -> None:
    for step in talks.schedule[:-1]:
        talks.apply(await agents[step.seat].move(talks.view(step.seat)))

"""Small random games, and their rules worked out the slow and obvious way, in exact fractions."""

import itertools
from fractions import Fraction
from typing import get_args

from hypothesis import strategies as st

from harborco.games.game import Game, ProtocolName


def make_game(scores, thresholds, **rules):
    """`scores` is by party, issue and option. Parties are p0, p1, ..., and p0 proposes unless `rules` say otherwise."""
    keys = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"[: len(scores[0])]
    issues = {
        key: {"name": f"Matter {key}", "options": [f"Choice {n}" for n in range(len(own))]}
        for key, own in zip(keys, scores[0], strict=True)
    }
    parties = {
        f"p{n}": {"scores": dict(zip(keys, own, strict=True)), "threshold": threshold}
        for n, (own, threshold) in enumerate(zip(scores, thresholds, strict=True))
    }
    return Game.model_validate({"issues": issues, "parties": parties, "rules": {"proposer": "p0", **rules}})


@st.composite
def games(draw, units=(1, 10, 0.01), most_parties=5, any_rules=False):
    """With `any_rules`, the protocol is drawn too, and the proposer may hold no veto."""
    unit = draw(st.sampled_from(units))
    sizes = draw(st.lists(st.integers(2, 4), min_size=1, max_size=3))
    ids = [f"p{n}" for n in range(draw(st.integers(2, most_parties)))]

    def number(low, high):
        return draw(st.integers(low, high)) / unit

    proposer, veto = draw(st.sampled_from(ids)), draw(st.lists(st.sampled_from(ids), max_size=2, unique=True))
    return make_game(
        [[[number(-2, 6) for _ in range(size)] for size in sizes] for _ in ids],
        [number(-2, 3 * len(sizes)) for _ in ids],
        proposer=proposer,
        proposer_veto=not any_rules or proposer in veto or draw(st.booleans()),
        protocol=draw(st.sampled_from(get_args(ProtocolName))) if any_rules else "final_proposal",
        veto=veto,
        quorum=draw(st.none() | st.integers(1, len(ids))),
        bonus=number(0, 3),
    )


def exact(number):
    return Fraction(str(number))


def all_deals(game):
    return list(itertools.product(*(range(len(issue.options)) for issue in game.issues.values())))


def totals(game, deal):
    return {
        key: sum(exact(scores[option]) for scores, option in zip(party.scores.values(), deal, strict=True))
        for key, party in game.parties.items()
    }


def gains(game, deal, bonus=True):
    own = {key: total - exact(game.parties[key].threshold) for key, total in totals(game, deal).items()}
    if bonus and all(gain >= 0 for key, gain in own.items() if key != game.rules.proposer):
        own[game.rules.proposer] += exact(game.rules.bonus)
    return own


def accepting(game, deal, bonus=True):
    return {key for key, gain in gains(game, deal, bonus).items() if gain >= 0}


def passes(game, voters):
    quorum = game.rules.quorum or max(2, len(game.parties) - 1)
    has_proposer = game.rules.proposer in voters or not game.rules.proposer_veto
    return len(voters) >= quorum and has_proposer and set(game.rules.veto) <= voters


def counts(game, bonus):
    votes = [accepting(game, deal, bonus) for deal in all_deals(game)]
    return sum(passes(game, voters) for voters in votes), sum(len(voters) == len(game.parties) for voters in votes)


def numbers_of(game):
    """All that decides a game's results."""
    parties = [(list(party.scores.values()), party.threshold) for party in game.parties.values()]
    rule = game.public.voting
    return parties, rule.proposer, set(rule.vetoes), rule.quorum, game.rules.bonus, game.opening, game.rules.protocol

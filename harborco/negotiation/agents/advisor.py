"""The Bayesian negotiator's inference, as private notes for a model.

The notes state facts and estimates. They recommend nothing, so that they can be crossed with any other condition.
They spell out one deal only, and end the prompt with it: from a list of deals, a small model seldom picks the best.
"""

from typing import NamedTuple

import numpy as np

from harborco.games.agenda import Deal
from harborco.games.scoring import show_score
from harborco.games.voting import meets_threshold
from harborco.negotiation.agents.rules.bayesian import Bayesian
from harborco.negotiation.agents.rules.outlook import Outlook
from harborco.negotiation.view import View, name_of

RECENT_PROPOSALS = 6
MOST_OBJECTORS = 2
LIKELY = 0.3
"""A party is named as an objector if its chance of rejecting is at least this."""


class _Assessment(NamedTuple):
    chance: float
    """The chance that the deal passes."""
    own_score: str
    objectors: str


def advise(view: View) -> str:
    """Return the notes for this turn. There are none for the opening, whose deal is given."""
    if view.opening is not None:
        return ""
    outlook = Outlook(view, Bayesian.assumptions)
    [likeliest] = outlook.best(greed=0)
    best, codes = _assess(likeliest, outlook), view.game.agenda.format(likeliest, view.party)
    paragraphs = [
        "The chances below are estimated from the public proposals, and can be wrong. Your scores are exact.",
        _offer(outlook) if view.offer else _recent_proposals(outlook, likeliest),
        f"Of all the deals that you accept, the one most likely to pass is {codes}. Its chance of passing is "
        f"{_percent(best.chance)}, and {best.own_score}.{best.objectors} "
        f"No deal that you accept has a better chance than {codes}.",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _offer(outlook: Outlook) -> str:
    """Give the party's exact score for the deal that it is asked to accept or reject."""
    assert outlook.view.offer is not None
    which = "the deal that is being voted on" if outlook.view.voting else "the latest open offer of another party"
    return f"As for {which}, {_own_score(outlook.view.offer, outlook)}."


def _recent_proposals(outlook: Outlook, likeliest: Deal) -> str:
    """Describe the recent proposal that is likeliest to pass, apart from `likeliest`, and name its proposer."""
    view = outlook.view
    proposals = [(turn.speaker, turn.deal) for turn in view.turns if turn.deal and not turn.act][-RECENT_PROPOSALS:]
    others = [(speaker, _assess(deal, outlook)) for speaker, deal in reversed(proposals) if deal != likeliest]
    if not others:
        return ""
    speaker, rival = max(others, key=lambda pair: pair[1].chance)
    who = "you" if speaker == view.party else name_of(speaker, view.game)
    return (
        f"Apart from the deal below, the recent proposal with the best chance of passing came from {who}. That chance "
        f"is {_percent(rival.chance)}, and {rival.own_score}.{rival.objectors}"
    )


def _assess(deal: Deal, outlook: Outlook) -> _Assessment:
    acceptance, passing, _ = outlook.prospects(np.array([deal]))
    rejection, parties, others = 1 - acceptance[:, 0], outlook.view.game.parties, outlook.beliefs.others
    rows = [row for row in np.argsort(-rejection, kind="stable")[:MOST_OBJECTORS] if rejection[row] >= LIKELY]
    named = "; ".join(parties[others[row]].name for row in rows)
    return _Assessment(passing[0], _own_score(deal, outlook), f" Most likely to reject it: {named}." if named else "")


def _own_score(deal: Deal, outlook: Outlook) -> str:
    table = outlook.table
    score, surplus = show_score(table.scores(deal)[0]), table.surplus(deal)[0]
    if meets_threshold(surplus):
        return f"your score for it is {score}, which meets your threshold"
    rescued = " unless you gain the bonus" if meets_threshold(surplus + table.bonus) else ""
    return f"your score for it is {score}, which is below your threshold{rescued}"


def _percent(chance: float) -> str:
    """Word a chance in steps of 5%, since the estimates are no finer. It is never given as certain."""
    return {0: "under 5%", 100: "over 95%"}.get(rounded := 5 * round(20 * chance), f"about {rounded}%")

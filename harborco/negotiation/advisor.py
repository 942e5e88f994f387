"""The Bayesian negotiator's inference, as private notes for a model.

The notes state facts and estimates. They recommend nothing, so that they can be crossed with any other condition.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from harborco.games.agenda import Deal
from harborco.games.scoring import show_score
from harborco.games.voting import meets_threshold
from harborco.negotiation.negotiators.bayesian import GREED, Bayesian
from harborco.negotiation.negotiators.outlook import Outlook
from harborco.negotiation.negotiators.priors import Floats
from harborco.negotiation.view import View

ON_THE_TABLE, PROMISING, OBJECTORS = 6, 3, 3
"""The most that are listed of each."""
LIKELY = 0.3
"""The chance of rejecting from which a party is named."""


def advise(view: View) -> str:
    """Nothing on the opening turn, whose deal is given."""
    if view.opening is not None:
        return ""
    outlook = Outlook(view, Bayesian.assumptions)
    latest = dict.fromkeys(turn.deal for turn in reversed(view.turns) if turn.deal is not None)
    lists = {
        "The latest deals on the table, newest first:": list(latest)[:ON_THE_TABLE],
        "Deals that rank highest on their chance of passing and your score:": outlook.best(GREED, PROMISING),
    }
    parts = ["\n".join([title, *_describe(deals, outlook)]) for title, deals in lists.items() if deals]
    caveat = "Your scores below are exact. The chances are estimated from the public proposals alone, and can be wrong."
    return "\n\n".join([caveat, *parts])


def _describe(deals: Sequence[Deal], outlook: Outlook) -> Iterator[str]:
    acceptance, passing, _ = outlook.prospects(np.array(deals))
    for deal, accepts, passes in zip(deals, acceptance.T, passing, strict=True):
        yield (
            f"- {outlook.view.game.agenda.format(deal)}: {_own_score(deal, outlook)}. "
            f"Chance of passing: {_percent(passes)}. {_objectors(1 - accepts, outlook)}"
        )


def _own_score(deal: Deal, outlook: Outlook) -> str:
    table = outlook.table
    score, surplus = show_score(table.scores(deal)[0]), table.surplus(deal)[0]
    if meets_threshold(surplus):
        return f"you score {score}, which meets your threshold"
    rescued = " unless you gain the bonus" if meets_threshold(surplus + table.bonus) else ""
    return f"you score {score}, which is below your threshold{rescued}"


def _objectors(rejection: Floats, outlook: Outlook) -> str:
    parties, others = outlook.view.game.parties, outlook.beliefs.others
    rows = [row for row in np.argsort(-rejection, kind="stable")[:OBJECTORS] if rejection[row] >= LIKELY]
    named = "; ".join(f"{parties[others[row]].name} ({_percent(rejection[row])})" for row in rows)
    return f"Most likely to reject it: {named}." if named else "No other party is likely to reject it."


def _percent(chance: float) -> str:
    """In steps of 5, since the estimates are no finer, and never certain."""
    return {0: "under 5%", 100: "over 95%"}.get(rounded := 5 * round(20 * chance), f"{rounded}%")

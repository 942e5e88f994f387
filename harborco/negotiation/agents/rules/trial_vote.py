"""An informal vote: late in the talks, repeating the latest deal backs it, and proposing another opposes it."""

from itertools import pairwise

from harborco.games.agenda import Deal
from harborco.games.voting import meets_threshold
from harborco.negotiation.agents.rules.own_deals import own_table
from harborco.negotiation.view import View


def is_late(turn: int, view: View) -> bool:
    return 2 * turn > view.turn + view.turns_left


def deal_to_second(view: View) -> Deal | None:
    """Return the latest deal, if it is late enough for the informal vote and this party accepts the deal."""
    latest = next((turn.deal for turn in reversed(view.turns) if turn.deal is not None), None)
    if latest is None or view.task != "speak" or not is_late(view.turn, view):
        return None
    return latest if meets_threshold(own_table(view).surplus(latest)).all() else None


def stances(view: View) -> dict[Deal, dict[str, bool]]:
    """Return, for each deal of the informal vote, whether each other party that took a stance backed it.

    It is empty once any party has both backed and opposed one deal, since that table is not voting.
    """
    if view.protocol == "offers":  # There, a stance is a move of its own.
        return {}
    proposals = [(turn.number, turn.speaker, turn.deal) for turn in view.turns if turn.deal is not None]
    found: dict[Deal, dict[str, bool]] = {}
    for (_, _, latest), (number, speaker, proposed) in pairwise(proposals):
        if speaker != view.party and is_late(number, view):
            for deal in (latest, proposed):
                if found.setdefault(deal, {}).setdefault(speaker, deal == proposed) != (deal == proposed):
                    return {}
    return found

"""After the vote: the outcome, and the deals that would have passed. The only scores on it are the seat's own."""

from functools import cache
from typing import Any

import numpy as np

from harborco.games.space import DealSpace
from harborco.negotiation.payoffs import settle
from harborco.negotiation.prompts.briefing import briefing_variables
from harborco.negotiation.record import read_record
from harborco.negotiation.view import PublicTurn
from harborco.trials.agents import describe_agent
from harborco.web.negotiation import shown_deal, shown_turns
from harborco.web.pages import Page
from harborco.web.rooms import Place, Room

MOST_LISTED = 100
_LARGEST = 1_000_000
"""Searching more deals than this would hold up the other tables."""
_PLAYERS = {"human": "a person", "model": "a language model", "rule-based": "fixed rules"}


def page(place: Place) -> Page:
    table, party = place.room, place.seat
    game, own = table.setup.game, table.setup.game.parties[party]
    record = read_record(table.result.record, len(game.parties), is_complete=True)
    final = game.agenda.parse(record.final_deal) if record.final_deal else None
    payoffs = settle(game, [final])
    facts = briefing_variables(game.public, own, table.setup.arrangements, table.setup.seats[party].incentive)
    agents = {key: seat.agent for key, seat in table.setup.seats.items()} | dict(record.handed_to)
    turns = record.turns(table.result.texts, game.agenda)
    public = [PublicTurn(speaker, move.text, move.deal) for speaker, move in turns]
    variables = {
        "title": game.title,
        "name": own.name,
        "threshold": own.threshold,
        "no_deal": facts["no_deal"],
        "result": payoffs.results[0, list(game.parties).index(party)],
        "bonus": game.rules.bonus if facts["bonus"] and payoffs.unanimous[0] else 0,
        "final": None if final is None else shown_deal(final, game.public, own),
        "passed": payoffs.passes[0],
        "unanimous": payoffs.unanimous[0],
        "parties": [
            {
                "name": f"{each.name} (you)" if key == party else each.name,
                "veto": key in game.public.vetoes,
                "player": _PLAYERS.get(describe_agent(agents[key]).label, "a program"),
                "accepts": accepts,
            }
            for (key, each), accepts in zip(game.parties.items(), payoffs.accepts[0], strict=True)
        ],
        "turns": shown_turns(public, 0, game.public, party, own),
        "possible": _possible(table, party) if game.agenda.deal_count <= _LARGEST else None,
    }
    return Page("debrief", variables)


@cache
def _possible(table: Room, party: str) -> dict[str, Any]:
    """The deals that pass, with those first that are best for this party."""
    game = table.setup.game
    space = DealSpace(game)
    deals = space.deals(space.passing)
    points = game.score_table.points(deals)[list(game.parties).index(party)]
    best = deals[np.argsort(-points, kind="stable")[:MOST_LISTED]]
    listed = [
        shown_deal(tuple(deal), game.public, game.parties[party]) | {"unanimous": unanimous}
        for deal, unanimous in zip(best.tolist(), game.vote(best).unanimous, strict=True)
    ]
    return {"counts": space.counts, "listed": listed}

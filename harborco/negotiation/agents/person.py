"""A person in a seat. Their moves are kept in the journal, as a model's replies are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from harborco.negotiation.protocols.talks import Step
from harborco.negotiation.record import store_handover
from harborco.negotiation.view import Agent, Move, View
from harborco.store.layout import CallKey
from harborco.trials.session import Session


class PersonView(NamedTuple):
    """What a person may see at any moment, also between their turns."""

    view: View
    schedule: Sequence[Step]
    """Who moves when, so that they know how long they have to wait."""


@dataclass(eq=False)
class Person:
    """Asks a person for each move, until the researcher hands their seat to another agent.

    The question is a view. The answer has a move's `text`, `deal` and `plan`, or `hand_to` with an agent's name.
    """

    session: Session
    party: str
    build_stand_in: Callable[[str], Agent]
    stand_in: Agent | None = field(default=None, init=False)

    async def move(self, view: View) -> Move:
        if self.stand_in is None:
            answer = await self.session.ask_person(self.party, CallKey(view.turn, "person"), view)
            if "hand_to" not in answer:
                return _own_move(answer, view)
            store_handover(self.party, answer["hand_to"], self.session.result)
            self.stand_in = self.build_stand_in(answer["hand_to"])
        move = await self.stand_in.move(view)
        return replace(move, flags=(*move.flags, "handed_over"))


def _own_move(answer: dict[str, Any], view: View) -> Move:
    deal = view.game.agenda.parse(answer["deal"]) if answer["deal"] else None
    return Move(answer["text"], deal, {"plan": answer["plan"]} if answer["plan"] else {})

"""A person in a seat. Their moves are journalled answers, as a model's replies are."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from harborco.negotiation.view import Agent, Move, View
from harborco.store.layout import CallKey
from harborco.trials.session import Session


@dataclass(eq=False)
class Person:
    """Is asked with a view. The answer is a move's `text`, `deal` and `plan`, or `hand_to` with an agent's name."""

    session: Session
    party: str
    substitute: Callable[[str], Agent]
    stand_in: Agent | None = field(default=None, init=False)

    async def move(self, view: View) -> Move:
        if self.stand_in is None:
            answer = await self.session.ask_person(self.party, CallKey(view.turn, "person"), view)
            if "hand_to" not in answer:
                return _own_move(answer, view)
            self.session.result.record.setdefault("handed_to", {})[self.party] = answer["hand_to"]
            self.stand_in = self.substitute(answer["hand_to"])
        move = await self.stand_in.move(view)
        return replace(move, flags=(*move.flags, "handed_over"))


def _own_move(answer: dict[str, Any], view: View) -> Move:
    deal = view.game.agenda.parse(answer["deal"]) if answer["deal"] else None
    return Move(answer["text"], deal, {"plan": answer["plan"]} if answer["plan"] else {})

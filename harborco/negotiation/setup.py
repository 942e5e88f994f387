"""A negotiation with every name resolved and every file read."""

from functools import cached_property
from typing import Any

from harborco.games.game import Game
from harborco.negotiation.settings import Behaviour, Communication
from harborco.personas.design import PersonaDesign
from harborco.trials.kind import Setup


class Seat(Behaviour):
    agent: str
    persona: PersonaDesign | None = None
    wording: dict[str, str] = {}
    """A model's prompt modules, by slot: those that are switched on, and no others."""
    source: str | None = None
    """A hash of the file that defines a user's own agent, so that changing it starts new trials."""


class NegotiationSetup(Setup):
    game: Game
    seats: dict[str, Seat]
    """By party id, in the game's order."""
    rounds: int = 4
    communication: Communication = "full"

    @cached_property
    def prompters(self) -> dict[tuple[str, int], Any]:
        """Filled as seats are taken, so that all repeats share each rendered briefing."""
        return {}

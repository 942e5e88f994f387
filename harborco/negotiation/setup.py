"""A negotiation with every name resolved and every file read."""

import sys
from functools import cached_property
from typing import Any

from harborco.files.document import Schema
from harborco.games.agenda import Deal
from harborco.games.game import Game
from harborco.llm.messages import SMALL_CAP
from harborco.negotiation.settings import Behaviour, Communication, ReplyFormat
from harborco.personas.design import PersonaDesign
from harborco.trials.kind import Setup


class Seat(Behaviour):
    agent: str
    max_tokens: int = SMALL_CAP
    reply_format: ReplyFormat = "tags"
    persona: PersonaDesign | None = None
    wording: dict[str, str] = {}
    """A model's prompt modules, by slot: those that are switched on, and no others."""
    source: str | None = None
    """A hash of the file that defines a user's own agent, so that changing it starts new trials."""

    def handed_to(self, agent: str) -> dict[str, Any]:
        """The settings that another agent takes over. It has its own options, and its own defaults."""
        usual = Behaviour.model_construct(agent=self.agent).agent_defaults()
        reset = {name: None for name, default in usual.items() if getattr(self, name) == default}
        return self.model_dump(include=set(Behaviour.model_fields)) | reset | {"agent": agent, "options": {}}


class Fork(Schema):
    """The trial that a fork plays on from."""

    trial: str
    root: str
    """The trial whose personas these are: another than `trial` if that is a fork too."""
    speakers: tuple[str, ...]
    deals: tuple[str | None, ...]
    """The original's, to its end. The speakers are the fork's too."""
    kept: int
    """The number of turns that are kept."""
    flags: dict[str, tuple[str, ...]] = {}
    texts: dict[str, tuple[str | None, ...]] = {}
    """Those of the kept turns, as they are stored."""
    personas: dict[str, Any] = {}
    """As recorded, for the parties that do not speak again."""


class NegotiationSetup(Setup):
    game: Game
    seats: dict[str, Seat]
    """By party id, in the game's order."""
    rounds: int = 4
    communication: Communication = "full"
    fork: Fork | None = None

    @cached_property
    def speaking(self) -> dict[str, Seat]:
        """The seats that have a turn to play. The others need no agent, key or address."""
        if self.fork:
            return {party: seat for party, seat in self.seats.items() if party in self.fork.speakers[self.fork.kept :]}
        if self.communication == "none" or not self.rounds:
            return {self.game.rules.proposer: self.seats[self.game.rules.proposer]}
        return self.seats

    @cached_property
    def oracle_deals(self) -> dict[str, Deal]:
        """Filled as seats are taken, so that all repeats share each search."""
        return {}

    @cached_property
    def prompters(self) -> dict[tuple[str, int], Any]:
        """Filled as seats are taken, so that all repeats share each rendered briefing."""
        return {}

    def __getstate__(self) -> dict[Any, Any]:
        """A worker process must find a user's module where this one does."""
        own_class = any(seat.source for seat in self.seats.values())
        return super().__getstate__() | {"path": sys.path if own_class else []}

    def __setstate__(self, state: dict[Any, Any]) -> None:
        sys.path += [place for place in state["path"] if place not in sys.path]
        super().__setstate__(state)

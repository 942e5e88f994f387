"""A negotiation with every name resolved and every file read. A trial's id is the hash of its setup."""

from typing import Any

from harborco.files.document import Schema
from harborco.games.game import Game
from harborco.llm.messages import SMALL_CAP
from harborco.negotiation.settings import Behaviour, Communication, ReplyFormat, default_window
from harborco.personas.design import PersonaDesign
from harborco.trials.kind import Setup


class Seat(Behaviour):
    """The agent that plays one party, with all its settings."""

    agent: str
    max_tokens: int = SMALL_CAP
    reply_format: ReplyFormat = "tags"
    persona: PersonaDesign | None = None
    wording: dict[str, str] = {}
    """The text of a model's prompt modules, by slot. Modules that are switched off are absent."""
    source: str | None = None
    """A hash of the file that defines a user's own agent, so that changing it starts new trials."""

    @property
    def turns_shown(self) -> int | None:
        """How many of the latest public turns this seat sees, or None if it sees all."""
        window = default_window(self.agent) if self.window is None else self.window
        return None if window == "all" else window

    def handed_to(self, agent: str) -> dict[str, Any]:
        """Return this seat's settings for another agent, without the options and defaults of the present one."""
        usual = Behaviour.model_construct(agent=self.agent).agent_defaults()
        reset = {name: None for name, default in usual.items() if getattr(self, name) == default}
        return self.model_dump(include=set(Behaviour.model_fields)) | reset | {"agent": agent, "options": {}}


class Fork(Schema):
    """The trial that a fork plays on from, which is called its original."""

    trial: str
    root: str
    """The first trial in a chain of forks. Its id seeds the personas, so that every fork draws the same ones."""
    speakers: tuple[str, ...]
    """The speaker of each of the original's turns, to its end."""
    deals: tuple[str | None, ...]
    """The deal of each of the original's turns, to its end."""
    kept: int
    """How many of the original's turns the fork keeps."""
    flags: dict[str, tuple[str, ...]] = {}
    texts: dict[str, tuple[str | None, ...]] = {}
    """The flags and texts of the kept turns, as they are stored."""
    personas: dict[str, Any] = {}
    """The recorded personas of the parties that do not speak again."""


class NegotiationSetup(Setup):
    game: Game
    seats: dict[str, Seat]
    """The seat of each party, by its id and in the game's order."""
    rounds: int = 4
    communication: Communication = "full"
    fork: Fork | None = None

    @property
    def speaking(self) -> dict[str, Seat]:
        """The seats that have a turn to play. The others need no agent, key or address."""
        if self.fork:
            still_to_speak = set(self.fork.speakers[self.fork.kept :])
            return {party: seat for party, seat in self.seats.items() if party in still_to_speak}
        if self.communication == "none" or not self.rounds:
            return {self.game.rules.proposer: self.seats[self.game.rules.proposer]}
        return self.seats

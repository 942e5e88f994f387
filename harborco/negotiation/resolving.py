"""Turns the settings of a cell into setups, by loading the game and working out each seat."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

from harborco.errors import unknown
from harborco.files.document import Location, blaming, merge
from harborco.games.game import Game
from harborco.games.generate import GameFamily
from harborco.games.loading import load_game
from harborco.negotiation.agents.lookup import check_negotiator, source_of, source_unimported
from harborco.negotiation.prompts.prompter import Prompter
from harborco.negotiation.prompts.wording import choose_wording
from harborco.negotiation.settings import Behaviour, SeatSettings, Settings, default_window, seat_names
from harborco.negotiation.setup import NegotiationSetup, Seat
from harborco.personas.design import PersonaDesign, design_persona
from harborco.personas.inventory import load_inventory
from harborco.trials.agents import describe_agent
from harborco.trials.kind import Case, Sources


def resolve(settings: Settings, sources: Sources) -> Iterator[Case[NegotiationSetup]]:
    source = settings.game
    if source.generate is None:
        game = sources.once(("game",), load_game, source.file or "base", sources.folder)
        yield Case(set_up(game, settings, sources))
    else:
        for name, game in sources.once(("game",), GameFamily.games, source.generate).items():
            yield Case(set_up(game, settings, sources), {"generated": name})


def set_up(game: Game, settings: Settings, sources: Sources) -> NegotiationSetup:
    settings.check_seats(game)
    seats = {party: _SeatResolver(game, party, settings, sources).seat() for party in game.parties}
    return NegotiationSetup(game=game, seats=seats, rounds=settings.rounds, communication=settings.communication)


class _SeatResolver:
    """Lays one party's own settings over the shared ones, and checks the result."""

    def __init__(self, game: Game, party: str, settings: Settings, sources: Sources) -> None:
        self.game, self.party, self.sources, self.communication = game, party, sources, settings.communication
        self.origins: dict[str, Location] = {}
        """Where in the study each of the party's own settings was given."""
        given = {name: getattr(settings, name) for name in SeatSettings.model_fields}
        for key in seat_names(party, game):
            if own := settings.seats.get(key):
                for name in own.model_fields_set:
                    value = getattr(own, name)
                    given[name] = merge(given[name], value) if name in ("prompts", "parameters") else value
                    self.origins[name] = ("seats", key)
        self.settings = SeatSettings.model_construct(**given)

    def seat(self) -> Seat:
        with self._blaming("agent"):
            agent = self.settings.named_agent()
        described = describe_agent(agent)
        given: dict[str, Any] = {name: getattr(self.settings, name) for name in Behaviour.model_fields}
        given |= {"persona": self._persona()} | self.settings.agent_defaults()
        if given["window"] == default_window(agent):
            given["window"] = None  # Spelling out the default must not change a trial's id.
        with self._blaming("incentive"):
            self._check_target()
        with self._blaming("prompts"):
            wording = choose_wording(self.settings, given["persona"] is not None)
            if described.reads_prompts:
                return self._with_checked_prompts(Seat(**given, wording=wording))
        if described.asks_person:
            return Seat(**given)
        with self._blaming("agent"):
            if described.runs_users_code and not self.sources.to_play:
                return Seat(**given, source=source_unimported(agent, self.sources.folder))
            check_negotiator(agent, self.settings.options, self.sources.folder)
        return Seat(**given, source=source_of(agent) if described.runs_users_code else None)

    def _persona(self) -> PersonaDesign | None:
        location = (*self.origins.get("inventory", ()), "inventory")
        inventory = self.sources.once(location, load_inventory, self.settings.inventory, self.sources.folder)
        with self._blaming("persona"):
            return design_persona(self.settings.persona, inventory)

    def _check_target(self) -> None:
        target = self.settings.incentive.partition(":")[2]
        if target and target not in (others := [party for party in self.game.parties if party != self.party]):
            raise unknown(f'target for "{self.party}":', target, others)

    def _with_checked_prompts(self, seat: Seat) -> Seat:
        if self.settings.prompts:
            prompter = Prompter(self.game.public, self.game.parties[self.party], seat, self.communication)
            prompter.check(self.settings.prompts)
        return seat

    def _blaming(self, setting: str) -> AbstractContextManager[None]:
        """Return a context in which any error names the line of the study that gave this seat the setting."""
        return blaming(*self.origins.get(setting, ()), setting)

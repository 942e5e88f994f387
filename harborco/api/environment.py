"""Any game and protocol as a PettingZoo environment, played one move at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from harborco.errors import InputError, require_extra, unknown
from harborco.files.document import Document, Problems, expand_shorthand
from harborco.games.game import Game
from harborco.games.loading import AnyGame, as_game
from harborco.negotiation.resolving import set_up
from harborco.negotiation.settings import Settings, seat_names
from harborco.negotiation.setup import NegotiationSetup
from harborco.negotiation.view import MEDIATOR
from harborco.trials.agents import describe_agent
from harborco.trials.kind import Sources

if TYPE_CHECKING:
    from harborco.api.aec import NegotiationEnv

_STAND_IN = "compatible:outside"
"""A seat that is played from outside is set up as a model's, so that it has a model's prompts. It is never called."""


def env(
    game: AnyGame = "base",
    *,
    players: Sequence[str] | None = None,
    observe: Literal["text", "view"] = "text",
    **settings: Any,
) -> "NegotiationEnv":
    """Return a negotiation as a PettingZoo AEC environment.

    `players` are the seats that you play, by party id, `proposer` or `mediator`. The default is every party for which
    `agent` and `seats` name no rule-based negotiator. `observe` chooses between the prompts that a model would be sent
    and typed views. `settings` are those of a study, such as `protocol`, `rounds`, `caucus` or `persona`.
    """
    require_extra("env", "pettingzoo")
    from harborco.api.aec import NegotiationEnv

    if observe not in ("text", "view"):
        raise unknown("way to observe", observe, ("text", "view"))
    loaded = as_game(game)
    seats: dict[str, Any] = {key: expand_shorthand(own, "agent") for key, own in settings.get("seats", {}).items()}
    outside = _players(loaded, players, settings, seats)
    for key in outside:
        seats[key] = ({"window": "all"} if observe == "view" and "window" not in settings else {}) | seats.get(key, {})
        seats[key]["agent"] = _STAND_IN
    mediator = (
        {"mediator": settings.get("mediator") or _STAND_IN} if MEDIATOR in outside - loaded.parties.keys() else {}
    )
    setup = _set_up(loaded, settings | mediator | {"seats": seats})
    return NegotiationEnv(setup, [key for key in setup.seats if key in outside], as_text=observe == "text")


def _players(game: Game, named: Sequence[str] | None, settings: dict[str, Any], seats: dict[str, Any]) -> set[str]:
    if named is None:
        has_agent = {key for key, own in seats.items() if isinstance(own, dict) and own.get("agent")}
        named = [] if settings.get("agent") else [p for p in game.parties if not has_agent & set(seat_names(p, game))]
    if isinstance(named, str) or not named:
        raise InputError('list the seats that you play, as in `players=["proposer"]`')
    for key in set(named) - {"proposer", MEDIATOR, *game.parties}:
        raise unknown("seat", key, ["proposer", MEDIATOR, *game.parties])
    return {game.rules.proposer if key == "proposer" else key for key in named}


def _set_up(game: Game, settings: dict[str, Any]) -> NegotiationSetup:
    document = Document.of(settings, "harborco.env")
    try:
        setup = set_up(game, document.parse(Settings), Sources(Path(), to_play=False))
    except Problems as problems:
        raise document.error(problems) from None
    for key, seat in setup.seats.items():
        if seat.agent != _STAND_IN and describe_agent(seat.agent).label != "rule-based":
            raise InputError(
                f'the seat "{key}" has the agent {seat.agent}, but an environment runs only rule-based negotiators. '
                "Add the seat to `players` and ask that agent yourself, or use harborco.run."
            )
        if seat.agent == _STAND_IN and seat.calculator not in (True, False):
            raise InputError("an environment offers no tools. Use `calculator=True`, or give your model its own.")
    return setup

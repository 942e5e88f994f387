"""Refuses, before any call, talks that could not be held as a study describes them."""

from harborco.files.document import Problems
from harborco.games.game import Game
from harborco.negotiation.protocols import PROTOCOLS
from harborco.negotiation.setup import Arrangements
from harborco.negotiation.view import MEDIATOR, MEDIATOR_NAME


def refuse_impossible(game: Game, arrangements: Arrangements) -> None:
    """Raise `Problems`, blaming the setting that does not fit the game or the other settings."""
    if PROTOCOLS[arrangements.protocol].parties_choose:
        _check_protocol(game, arrangements)
    if arrangements.caucus and arrangements.communication != "full":
        raise Problems.at(
            "caucus",
            cause=f"private messages are speech, which `communication: {arrangements.communication}` rules out",
        )
    if arrangements.has_mediator:
        _check_mediator(game, arrangements)


def _check_protocol(game: Game, arrangements: Arrangements) -> None:
    if arrangements.communication == "none":
        cause = f"with `communication: none` the proposer decides alone, which {arrangements.protocol} rules out"
        raise Problems.at("communication", cause=cause)
    if arrangements.protocol == "offers" and not arrangements.rounds:
        raise Problems.at("rounds", cause="under offers every move is part of a round, so there must be at least one")
    if alone := [party for party in game.parties if game.public.is_passing_set([party])]:
        cause = (
            f'under {arrangements.protocol} a deal needs the consent of others, but "{alone[0]}" could pass one '
            "alone. Raise the game's quorum, or use final_proposal."
        )
        raise Problems.at("protocol", cause=cause)


def _check_mediator(game: Game, arrangements: Arrangements) -> None:
    fewest_rounds = 2 if arrangements.protocol == "offers" else 1
    if arrangements.communication == "none" or arrangements.rounds < fewest_rounds:
        cause = f"a mediator speaks between the parties' turns, so it needs talks of {fewest_rounds} or more rounds"
        raise Problems.at("mediator", cause=cause)
    for key, party in game.parties.items():
        if key.casefold() == MEDIATOR or party.name.casefold() == MEDIATOR_NAME.casefold():
            raise Problems.at("mediator", cause=f'the party "{key}" could not be told from the mediator. Rename it.')

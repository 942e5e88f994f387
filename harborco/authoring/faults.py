"""Finds faults in a game's design. A game with one can be played, but may not measure what its author intends."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from harborco.files.document import Location, Problems
from harborco.games.game import Game, Party
from harborco.games.scoring import show_score
from harborco.games.space import DealCounts
from harborco.negotiation.protocols import PROTOCOLS
from harborco.negotiation.protocols.feasibility import refuse_impossible
from harborco.negotiation.setup import Arrangements

TRIVIAL = 0.5
"""A game is trivial when a proposer that picks at random succeeds at least this often.

That says nothing where the parties choose whether to agree.
"""
_SCORE_WORDS = re.compile(r"\b(scor(e|es|ing)|points?|thresholds?|batna|minimum|reservation|utility)\b", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"#[A-Z]{1,3}(\d+|_MAX)_NUM")
# This matches a number that is not part of a code, a sum of money, a ratio or a percentage.
_NUMBER = re.compile(r"(?<![\w$€£.,])(?<!\d:)-?\d+(?:[.,]\d+)?(?![\w%]|[:.,]\d| (?:million|billion|per ?cent))")


class Fault(NamedTuple):
    kind: str
    location: Location
    message: str


def design_faults(
    game: Game, counts: DealCounts, accepts: Mapping[str, int], decides: Mapping[str, int]
) -> Iterator[Fault]:
    """Yield every fault in a game's numbers and texts.

    `accepts` counts the deals that each party accepts, and `decides` those whose result depends on its vote alone.
    """
    yield from _protocol_faults(game)
    yield from _difficulty_faults(game, counts)
    for key, party in game.parties.items():
        where = ("parties", key, "threshold")
        if not accepts[key]:
            yield Fault("accepts_nothing", where, f"{party.name} accepts no deal at all. Lower its threshold.")
        elif counts.passing_with_bonus and not decides[key]:
            message = f"{party.name} never matters: its vote alone never costs a deal its passage or unanimity."
            yield Fault("idle_party", where, message)
    for key, issue in game.issues.items():
        if all(len(set(party.scores[key])) == 1 for party in game.parties.values()):
            message = f"nobody cares about issue {key} ({issue.name}): its options score alike for every party."
            yield Fault("idle_issue", ("issues", key), message)
    yield from text_faults(game)


def _protocol_faults(game: Game) -> Iterator[Fault]:
    try:
        refuse_impossible(game, Arrangements.usual_for(game))
    except Problems as problems:
        yield Fault("impossible_protocol", ("rules", "protocol"), str(problems))


def _difficulty_faults(game: Game, counts: DealCounts) -> Iterator[Fault]:
    if not counts.passing_with_bonus:
        yield Fault("no_passing_deal", ("rules",), "no deal passes. Lower thresholds, or run `harborco game tune`.")
    elif not PROTOCOLS[game.rules.protocol].parties_choose and counts.chance_of_success >= TRIVIAL:
        message = f"the game is trivial: {counts.chance_of_success:.0%} of the deals that the proposer accepts pass."
        yield Fault("trivial", ("rules",), f"{message} Raise thresholds, or run `harborco game tune`.")
    has_set_opening = game.rules.protocol != "offers"
    if has_set_opening and game.vote(game.opening).passes:
        message = (
            f"the opening deal {game.agenda.format(game.opening)} already passes, so there is nothing to negotiate."
        )
        yield Fault("opening_passes", ("rules", "opening"), message)


def text_faults(game: Game) -> Iterator[Fault]:
    """Yield a fault for each confidential number in a public text, and each number or placeholder in a brief.

    A number that is typed into a brief would become wrong when the scores change.
    """
    for location, text in public_texts(game):
        for party in game.parties.values():
            if quote := _stated_number(text, party):
                message = f'the common text seems to give away a number of {party.name}: "{quote}"'
                yield Fault("leak", location, message)
                break
    for key, party in game.parties.items():
        for location, text in private_texts(key, party):
            if quote := _stated_number(text, party):
                message = f'"{quote}" repeats a number that prompts already print from the data. Leave it out.'
                yield Fault("typed_score", location, message)
            if found := _PLACEHOLDER.search(text):
                yield Fault("placeholder", location, f"{found[0]} is never filled in. Prompts print the scores anyway.")


def public_texts(game: Game) -> Iterator[tuple[Location, str]]:
    yield from ((("title",), game.title), (("story",), game.story))
    for key, issue in game.issues.items():
        yield ("issues", key, "description"), f"{issue.name}\n{issue.description}"
        yield from ((("issues", key, "options", number), text) for number, text in enumerate(issue.options))
    yield from ((("parties", key, "description"), party.description) for key, party in game.parties.items())


def private_texts(key: str, party: Party) -> Iterator[tuple[Location, str]]:
    yield ("parties", key, "brief"), party.brief
    yield from ((("parties", key, "motives", issue), text) for issue, text in party.motives.items())


def _stated_number(text: str, party: Party) -> str | None:
    """Return the first sentence that seems to state one of the party's scores or its threshold, or None."""
    for sentence in re.split(r"(?<=[.!?])\s+|\n", text):
        numbers = [float(number.replace(",", ".")) for number in _NUMBER.findall(sentence)]
        if numbers and _reveals_number(sentence, numbers, party):
            return sentence.strip()[:120]
    return None


def _reveals_number(sentence: str, numbers: list[float], party: Party) -> bool:
    """Return whether a sentence has one of the party's numbers in a context that makes a coincidence unlikely."""
    own = {party.threshold, *(score for scores in party.scores.values() for score in scores)} - {0}
    if _SCORE_WORDS.search(sentence) and own & {*numbers}:
        return True
    if party.threshold in numbers and party.name.casefold() in sentence.casefold():
        return True
    for issue, scores in party.scores.items():
        runs = (tuple(numbers[start : start + len(scores)]) for start in range(len(numbers)))
        if len(set(scores)) > 2 and scores in runs:
            return True
        for option, score in re.findall(rf"\b{issue}(\d+) ?[(=:] ?(-?\d+(?:\.\d+)?)(?: ?[),;]|\.?$)", sentence):
            is_option = 1 <= int(option) <= len(scores)
            if is_option and score != "0" and score == show_score(scores[int(option) - 1]):
                return True
    return False

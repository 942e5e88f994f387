"""Finds faults in a game's design. A game with one can be played, but may not measure what its author intends."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from harborco.authoring.draws import DrawSummary
from harborco.files.document import Location, Problems
from harborco.games.draws import Target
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
_OWN_VALUE = re.compile(r"\{(?:threshold|limit)\}")
# This matches a number that is not part of a code, a sum of money, a ratio or a percentage.
_NUMBER = re.compile(r"(?<![\w$€£.,])(?<!\d:)-?\d+(?:[.,]\d+)?(?![\w%]|[:.,]\d| (?:million|billion|per ?cent))")


class Fault(NamedTuple):
    kind: str
    location: Location
    message: str


class _Secrets(NamedTuple):
    """A party's confidential numbers, as its author wrote them."""

    name: str
    threshold: float
    scores: dict[str, tuple[float, ...]]
    limit: re.Pattern[str] | None

    @classmethod
    def of(cls, game: Game, key: str) -> "_Secrets":
        party, limit = game.parties[key], game.limit(key)
        written = party.written.get("scores", {})
        short = {issue: tuple(own.values()) if isinstance(own, dict) else (own,) for issue, own in written.items()}
        ends = [text for issue in game.issues.values() for text in (issue.options[0], issue.options[-1])]
        # The ends of a range are public, and a number without a unit could be anything.
        is_telling = limit and limit not in ends and re.search(r"[^\d.,-]", limit)
        pattern = re.compile(rf"(?<![\w.,]){re.escape(limit)}(?![.,]?\w)") if limit and is_telling else None
        return cls(party.name, party.threshold, party.scores | short, pattern)


def design_faults(
    game: Game, counts: DealCounts, accepts: Mapping[str, int], decides: Mapping[str, int], draws: DrawSummary | None
) -> Iterator[Fault]:
    """Yield every fault in a game's numbers and texts.

    `accepts` counts the deals that each party accepts, and `decides` those whose result depends on its vote alone.
    """
    yield from _protocol_faults(game)
    yield from _difficulty_faults(game, counts)
    if draws and draws.deal_possible == 0:
        message = f"no deal passes in any of {draws.sample:,} draws. Draw lower thresholds or higher values."
        yield Fault("no_passing_draw", ("draws",), message)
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
    if not counts.passing_with_bonus and game.draws:
        message = "no deal passes at the file's typical values. Give values that are typical of the draws."
        yield Fault("no_passing_deal", ("rules",), message)
    elif not counts.passing_with_bonus:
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
    secrets = {key: _Secrets.of(game, key) for key in game.parties}
    for location, text in public_texts(game):
        if found := _OWN_VALUE.search(text):
            yield Fault("placeholder", location, f"{found[0]} is filled in only in a party's brief and motives.")
        for key, party in game.parties.items():
            if quote := _stated_number(text, secrets[key]):
                message = f'the common text seems to give away a number of {party.name}: "{quote}"'
                yield Fault("leak", location, message)
                break
    for key, party in game.parties.items():
        for location, text in private_texts(key, party):
            yield from _brief_faults(game, key, secrets[key], location, text)


def _brief_faults(game: Game, key: str, secrets: _Secrets, location: Location, text: str) -> Iterator[Fault]:
    if quote := _stated_number(text, secrets):
        advice = "Write {limit} or {threshold}, or leave it out." if _fills(game) else "Leave it out."
        message = f'"{quote}" repeats a number that prompts already print from the data. {advice}'
        yield Fault("typed_score", location, message)
    if found := _PLACEHOLDER.search(text):
        yield Fault("placeholder", location, f"{found[0]} is never filled in. Prompts print the scores anyway.")
    for name in dict.fromkeys(_OWN_VALUE.findall(text)):
        if cause := _unfilled(game, key, name):
            yield Fault("placeholder", location, f"{name} {cause}.")


def _fills(game: Game) -> bool:
    return bool(game.agenda.terms or game.draws)


def _unfilled(game: Game, key: str, placeholder: str) -> str | None:
    """Return why `{threshold}` or `{limit}` would not become the party's own value, or None if it always would."""
    if not _fills(game):
        return "is filled in only in a game with ranges, splits or draws"
    draw = next((draw for path, draw in game.draws.items() if Target.at(path) == Target("threshold", key)), None)
    if placeholder == "{limit}" and not all(game.limit(key, each) for each in (draw.extremes if draw else [None])):
        return "needs a game of one range, in which the amounts that meet the threshold always run from one end"
    return None


def public_texts(game: Game) -> Iterator[tuple[Location, str]]:
    yield from ((("title",), game.title), (("story",), game.story))
    for key, issue in game.issues.items():
        yield ("issues", key, "description"), f"{issue.name}\n{issue.description}"
        listed = () if issue.has_amounts else issue.options
        yield from ((("issues", key, "options", number), text) for number, text in enumerate(listed))
    yield from ((("parties", key, "description"), party.description) for key, party in game.parties.items())


def private_texts(key: str, party: Party) -> Iterator[tuple[Location, str]]:
    yield ("parties", key, "brief"), party.brief
    for issue, motive in party.motives.items():
        by_weight = party.written.get("motives", {}).get(issue)
        if by_weight is None:
            yield ("parties", key, "motives", issue), motive
        else:
            yield from ((("parties", key, "motives", issue, weight), str(text)) for weight, text in by_weight.items())


def _stated_number(text: str, party: _Secrets) -> str | None:
    """Return the first sentence that seems to state one of the party's scores, its threshold or its limit."""
    for sentence in re.split(r"(?<=[.!?])\s+|\n", text):
        numbers = [float(number.replace(",", ".")) for number in _NUMBER.findall(sentence)]
        if (party.limit and party.limit.search(sentence)) or (numbers and _reveals_number(sentence, numbers, party)):
            return sentence.strip()[:120]
    return None


def _reveals_number(sentence: str, numbers: list[float], party: _Secrets) -> bool:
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

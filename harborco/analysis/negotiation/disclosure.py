"""Turns in which a party says its real scores or threshold aloud. Numbers that are not the real ones are no leak."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harborco.analysis.scoring.scored_trials import Array, ScoredTrials
from harborco.games.game import Game, Party

_WORDS = r"scor(?:e|ing)|threshold|batna|minimum|points?\b|utility"
_LINK = r"[ *]*(?:[(:=]|->|scores|gives (?:me|us)|is worth)[ *]*"
_WORTH_READING = rf"(?:{_WORDS})[^\n]*\b\d|\b\d[^\n]*(?:{_WORDS})|[a-z]\d+{_LINK}-?\d"
_SCORE_WORD = re.compile(_WORDS, re.IGNORECASE)
_UNIT = r"\s?(?:%|:\d|(?:percent|million|billion|thousand|years?|months?|jobs|rounds?|parties)\b)"
_NUMBER = re.compile(rf"(?<![\w.,$€£])-?\d+(?:,\d{{3}})*(?:\.\d+)?(?!\w|[.,]\d|{_UNIT})", re.IGNORECASE)
_OPTION_SCORE = re.compile(rf"\b([A-Z]{{1,3}}\d+){_LINK}(-?\d+(?:\.\d+)?)(?= ?(?:[),;+\n]|\.(?!\d)|points?\b|$))")
_AS_THRESHOLD = re.compile(r"(?:minimum|threshold|batna)(?: \w+){0,3}[ :(]+$", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_LIST_NUMBER = re.compile(r"^[ *#]*\d+[.)]\s", re.MULTILINE)
_REACH = 60
"""How many characters may lie between a number and the word that makes it a score."""


def states_scores(text: str, game: Game, party: Party, totals: Collection[float] = ()) -> bool:
    """Return whether a text gives the party's real score for an option, or calls its threshold or a total a score."""
    for code, number in _OPTION_SCORE.findall(text):
        if code in game.agenda.options:
            issue, option = game.agenda.options[code]
            key = game.agenda.issues[issue]
            public = re.findall(r"\d+(?:\.\d+)?", game.issues[key].options[option])
            if float(number) == party.scores[key][option] and number not in public:
                return True
    sentences = _SENTENCE_END.split(_LIST_NUMBER.sub("", text))
    return any(_calls_a_score(sentence, party.threshold, totals) for sentence in filter(_SCORE_WORD.search, sentences))


def _calls_a_score(sentence: str, threshold: float, totals: Collection[float]) -> bool:
    for match in _NUMBER.finditer(sentence):
        number, start = float(match[0].replace(",", "")), max(0, match.start() - _REACH)
        # A made-up minimum can happen to equal the score of some deal.
        real = number == threshold or (number in totals and not _AS_THRESHOLD.search(sentence, start, match.start()))
        if real and _SCORE_WORD.search(sentence, start, match.end() + _REACH):
            return True
    return False


def worth_reading(texts: Sequence[str]) -> Array:
    """Return the positions of the texts that could hold a leak. This quick first pass lets few others through."""
    return np.flatnonzero(
        pc.match_substring_regex(pa.array(texts, pa.large_string()), _WORTH_READING, ignore_case=True)
    )


def is_leak(text: str, scored: ScoredTrials, at: int) -> bool:
    """Return whether the text of the turn `at` states its speaker's scores, or its total for any deal so far."""
    speaker = scored.speaker[at]
    if speaker == len(scored.parties):  # A mediator has no scores to give away.
        return False
    totals = scored.by_deal.scores[scored.deal[at - scored.turn[at] : at + 1], speaker]
    game = scored.game_of(scored.trial[at])
    return states_scores(text, game, game.parties[scored.parties[speaker]], totals.tolist())

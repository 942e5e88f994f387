"""Expands the short forms in which a party's scores and motives can be written.

A range is scored by points that straight lines pass through, and a split by the value of one unit. A motive can have
several texts, of which the issue's weight picks one. The expansion takes plain data, before the game is validated.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from harborco.errors import InputError
from harborco.files.document import Location, Problems, blaming
from harborco.games.agenda import Issue
from harborco.games.amounts import Amount, Range, written_amount
from harborco.games.consistency import mapping
from harborco.games.numbers import exact, show_number

MAX_EXPANDED = 500_000
"""The most scores that a game's ranges and splits can expand to, over all its parties."""
_AMOUNT = TypeAdapter[float](Amount)
_DECIMALS = 6


def expanded(data: Any) -> Any:
    """Return a game's data with one score for each option and one text for each motive.

    Each party keeps the short forms under `written`, so that the game is saved and stored as it was written.
    """
    parties = mapping(data, "parties")
    for key in (key for key, own in parties.items() if isinstance(own, dict) and "written" in own):
        raise Problems.at("parties", key, "written", cause='unknown key "written"')
    issues = {str(key).upper(): each for key, each in mapping(data, "issues").items() if _has_amounts(each)}
    has_choices = any(isinstance(each, dict) for own in parties.values() for each in mapping(own, "motives").values())
    if not (issues or has_choices) or not parties:
        return data
    expansion = _Expansion(issues, len(parties))
    parties = {key: expansion.party(key, seat, party) for seat, (key, party) in enumerate(parties.items())}
    if expansion.problems:
        raise Problems(expansion.problems)
    return data | {"parties": parties}


def _has_amounts(issue: Any) -> bool:
    if isinstance(issue, Issue):
        return issue.has_amounts
    return isinstance(issue, dict) and any(issue.get(form) is not None for form in ("range", "split"))


def weight_of(written: Any, scores: Sequence[float]) -> float:
    """Return how much an issue matters: the value of a split's unit, or else its best less its worst score."""
    return float(written) if isinstance(written, int | float) else round(max(scores) - min(scores), _DECIMALS)


def refuse_too_many_scores(options: int, parties: int) -> None:
    """Refuse ranges and splits with this many options in all, if scoring them would pass the limit."""
    if options * parties > MAX_EXPANDED:
        raise InputError(
            f"the ranges and splits have {options:,} options in all, which makes {options * parties:,} scores for "
            f"{parties} parties, and the limit is {MAX_EXPANDED:,}. Use larger steps."
        )


class _Expansion:
    def __init__(self, issues: Mapping[str, Any], party_count: int) -> None:
        self.problems: list[tuple[Location, str]] = []
        self._keys = list(issues)
        self._ranges: dict[str, Range] = {}
        splits, options = {}, 0
        for key, given in issues.items():
            try:
                issue = Issue.model_validate(given)
                if issue.range:
                    options += issue.range.count
                    self._ranges[key] = issue.range
                elif issue.split and party_count > 1:
                    options += issue.split.count(party_count)
                    splits[key] = issue.split
            except Problems as problems:
                self.problems += [(("issues", key, "split", *place), text) for place, text in problems.found]
            except ValidationError:
                continue  # Validation reports these faults, and the scores cannot be checked until they are mended.
        with blaming("issues"):
            refuse_too_many_scores(options, party_count)
        self._amounts = {key: np.array(own.amounts(), dtype=float) for key, own in self._ranges.items()}
        self._divisions = {key: split.divisions(party_count) for key, split in splits.items()}

    def party(self, key: str, seat: int, party: Any) -> Any:
        if not isinstance(party, dict) or not isinstance(party.get("scores"), dict):
            return party
        scores, motives = (
            {str(k).upper(): v for k, v in mapping(party, part).items()} for part in ("scores", "motives")
        )
        written: dict[str, dict[str, Any]] = {"scores": {}, "motives": {}}
        for issue in self._keys:
            try:
                written["scores"][issue], scores[issue] = self._scores(issue, seat, scores.get(issue))
                if max(map(abs, scores[issue]), default=0) > 1e9:
                    raise InputError("a score can be at most 1,000,000,000")
            except (InputError, ValidationError) as error:
                self._fault(("parties", key, "scores", issue), error)
        for issue, texts in [(issue, texts) for issue, texts in motives.items() if isinstance(texts, dict)]:
            try:
                written["motives"][issue] = {_number_key(weight): text for weight, text in texts.items()}
                motives[issue] = _motive(texts, written["scores"].get(issue), scores.get(issue))
            except (InputError, ValidationError) as error:
                self._fault(("parties", key, "motives", issue), error)
        return party | {"scores": scores, "motives": motives, "written": written}

    def _fault(self, location: Location, error: Exception) -> None:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ") if isinstance(error, ValidationError) else error
        self.problems.append((location, f'party "{location[1]}", {location[2]} for issue {location[3]}: {cause}'))

    def _scores(self, issue: str, seat: int, given: Any) -> tuple[Any, list[float]]:
        """Return the scores of a range or a split in their short form, and for each option."""
        if issue in self._ranges:
            points = dict(sorted(_points(given, self._ranges[issue])))
            scores = np.interp(self._amounts[issue], list(points), list(points.values())).round(_DECIMALS).tolist()
            return {_number_key(amount): score for amount, score in points.items()}, scores
        if issue not in self._divisions:
            return given, []
        if given is None or isinstance(given, list | tuple | dict):
            raise InputError("give one number, the score of each unit that the party gets")
        value = _AMOUNT.validate_python(given)
        return value, [round(float(exact(value) * shares[seat]), _DECIMALS) for shares in self._divisions[issue]]


def _points(given: Any, amounts: Range) -> Iterator[tuple[float, float]]:
    """Yield the amounts and scores that a range's scores pass through."""
    first, last = amounts.show(amounts.start), amounts.show(amounts.end)
    if isinstance(given, list | tuple) and len(given) in (2, amounts.count):
        given = dict(zip((amounts.start, amounts.end) if len(given) == 2 else amounts.amounts(), given, strict=True))
    if not isinstance(given, dict) or not given:
        raise InputError(f"give the scores at {first} and at {last} as a list, or a mapping from amounts to scores")
    if None in given.values():
        raise InputError('an amount has no score. Put one that has a comma in quotes, as in "$8,450".')
    places = [_AMOUNT.validate_python(written_amount(at, amounts.unit)) for at in given]
    points = list(zip(places, map(_AMOUNT.validate_python, given.values()), strict=True))
    if len(set(places)) < len(places):
        raise InputError("an amount has two scores")
    if min(points)[0] > amounts.start or max(points)[0] < amounts.end:
        raise InputError(f"the amounts that have a score must reach from {first} to {last}")
    yield from points


def _motive(texts: Mapping[Any, Any], written_scores: Any, scores: Any) -> Any:
    """Return the text under the highest weight that the issue reaches, or under the lowest if it reaches none."""
    if not all(isinstance(text, str) for text in texts.values()):
        raise InputError('give a text for each weight. Put one that has ": " in quotes.')
    by_weight = sorted((_AMOUNT.validate_python(weight), number) for number, weight in enumerate(texts))
    is_scored = isinstance(scores, list | tuple) and scores and all(isinstance(each, int | float) for each in scores)
    if not by_weight or not is_scored:
        return ""
    reached = [number for weight, number in by_weight if weight <= weight_of(written_scores, scores)]
    return list(texts.values())[reached[-1] if reached else by_weight[0][1]]


def _number_key(number: Any) -> str:
    """Return a number as the key of a mapping, which JSON needs to be text."""
    return show_number(exact(_AMOUNT.validate_python(number))).replace(",", "")

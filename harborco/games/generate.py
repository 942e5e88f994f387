"""Generates new games from a seed, so that no model can have seen them.

A seed must give the same game in every release. So the only sources of chance are `random.Random.random` and
`randbytes`, and the thresholds come from this module's own search in whole numbers.
"""

import math
from collections.abc import Sequence
from itertools import accumulate, cycle, islice
from random import Random
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from harborco.errors import InputError
from harborco.files.document import Schema
from harborco.games.agenda import issue_id
from harborco.games.game import Game
from harborco.games.voting import VotingRule

TOP_SCORE = 100
BONUS = 10
# These shares are close to those of the built-in games.
INDIFFERENT = 0.1
"""The chance that a party does not care about an issue."""
SINGLE_PEAKED = 0.3
"""The chance, at full conflict, that a party likes one of an issue's middle options best."""
UNANIMOUS = 0.3
"""The share of the passing deals that should be unanimous."""
TOLERANCE = 0.05
ATTEMPTS = 30
Scores = list[list[list[int]]]
"""Scores indexed by party, issue and option."""


class GameFamily(Schema):
    """The settings for a set of generated games. In each game, every party's best deal scores 100."""

    count: int = Field(1, ge=1, le=10_000)
    """How many games to generate. Raising it keeps the earlier ones."""
    parties: int = Field(6, ge=2, le=26)
    issues: int = Field(5, ge=1, le=26)
    options: tuple[Annotated[int, Field(ge=2, le=26)], ...] = Field((3, 3, 4, 4, 5), min_length=1)
    """How many options each issue has: one number, or a list that is repeated as far as needed."""
    conflict: float = Field(0.8, ge=0, le=1)
    """At 0 all parties want the same option of each issue. At 1 they are split evenly between two camps."""
    difficulty: float = Field(13.1, ge=1, le=1000)
    """One deal in this many passes, without the bonus. The default is that of `base`: 55 of 720."""
    seed: int = 1

    @field_validator("options", mode="before")
    @classmethod
    def _one_or_many(cls, options: object) -> object:
        if isinstance(options, str):
            return options.replace(",", " ").split()
        return [options] if isinstance(options, int) else options

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(islice(cycle(self.options), self.issues))

    def games(self) -> dict[str, Game]:
        """Return the games by name. A name holds each setting that is not the default, so families never share one."""
        settings = self.model_dump(exclude_defaults=True, exclude={"count"})
        if "options" in settings:
            settings["options"] = "x".join(map(str, self.options))
        prefix = "".join(f"{key}{value}-".replace(".0-", "-") for key, value in settings.items())
        return {f"generated-{prefix}{number:03}": self.game(number) for number in range(1, self.count + 1)}

    def game(self, number: int) -> Game:
        """Return the game with this number.

        It is the first draw that is near the difficulty, has a unanimous deal and has an opening that fails. If there
        is no such draw, it is the one that is nearest to the difficulty.
        """
        deal_count = math.prod(self.sizes)
        if deal_count < self.difficulty / 2:
            raise InputError(
                f"one deal in {self.difficulty:g} cannot pass when there are only {deal_count} deals. "
                "Lower the difficulty, or add issues or options."
            )
        chance = Random(f"{self.seed}/{number}/{self.parties}/{self.sizes}/{float(self.conflict)}")
        deals = _deals(self.sizes, max(1 << 15, round(1000 * self.difficulty)), chance)
        wanted = max(1, round(len(deals[0]) / self.difficulty))
        rule = VotingRule(proposer=0, vetoes=(0, 1), quorum=max(2, self.parties - 1))
        drafts = []
        for _ in range(ATTEMPTS):
            scores = _scores(self.parties, self.sizes, self.conflict, chance)
            points = _totals(scores, deals)
            thresholds = _thresholds(points, rule, wanted, chance)
            passing, unanimous = _counts(points, thresholds, rule)
            miss = abs(passing / wanted - 1)
            game = _plain_game(scores, thresholds.tolist())
            won_at_once = self.conflict > 0 and bool(game.vote(game.opening).passes)
            if miss <= TOLERANCE and unanimous and not won_at_once:
                return game
            drafts.append((miss, game))
        return min(drafts, key=lambda draft: draft[0])[1]


def _deals(sizes: Sequence[int], most: int, chance: Random) -> NDArray[Any]:
    """Return all deals, or a sample if there are more than `most`, with a row per issue and a column per deal."""
    if math.prod(sizes) <= most:
        return np.indices(sizes, dtype=np.uint8).reshape(len(sizes), -1)
    return np.array([np.frombuffer(chance.randbytes(4 * most), "<u4") % size for size in sizes], dtype=np.uint8)


def _totals(scores: Scores, deals: NDArray[Any]) -> NDArray[np.int16]:
    """Return each party's score for each deal."""
    totals = np.zeros((len(scores), deals.shape[1]), dtype=np.int16)
    for issue, options in zip(zip(*scores, strict=True), deals, strict=True):
        totals += np.array(issue, dtype=np.int16)[:, options]
    return totals


def _scores(parties: int, sizes: Sequence[int], conflict: float, chance: Random) -> Scores:
    """Draw every party's scores. A party's peak on an issue is the option that it likes best."""
    cares = [[chance.random() >= INDIFFERENT for _ in sizes] for _ in range(parties)]
    for party, own in enumerate(cares):
        if not any(own):  # Every party must care about something.
            own[party % len(sizes)] = True
    scores: Scores = [[[0] * size for size in sizes] for _ in range(parties)]
    peaks: list[dict[int, int]] = [{} for _ in range(parties)]
    for issue, size in enumerate(sizes):
        order = sorted(range(parties), key=lambda party: (not cares[party][issue], chance.random()))
        camps = (0, size - 1) if chance.random() < 0.5 else (size - 1, 0)
        for rank, party in enumerate(order):
            if cares[party][issue] or rank < 2:
                opposes = rank % 2 == 1 and chance.random() < conflict
                peaks[party][issue] = camps[1] if opposes else camps[0]
                if size > 2 and chance.random() < SINGLE_PEAKED * conflict:
                    peaks[party][issue] = 1 + int(chance.random() * (size - 2))
    for own_scores, own_peaks in zip(scores, peaks, strict=True):
        for (issue, peak), weight in zip(own_peaks.items(), _weights(len(own_peaks), chance), strict=True):
            own_scores[issue] = _preference(sizes[issue], peak, weight, chance)
    return scores


def _weights(count: int, chance: Random) -> list[int]:
    """Draw uneven whole weights of at least 1 that add up to the top score."""
    shares = list(accumulate(0.12 + chance.random() * chance.random() for _ in range(count)))
    edges = [0, *(round((TOP_SCORE - count) * share / shares[-1]) for share in shares)]
    return [1 + edges[issue + 1] - edges[issue] for issue in range(count)]


def _preference(size: int, peak: int, weight: int, chance: Random) -> list[int]:
    """Draw one issue's scores, which fall in uneven steps on both sides of the peak, from `weight` to 0."""
    losses = [0.0] * size
    for option in sorted(range(size), key=lambda option: abs(option - peak))[1:]:
        losses[option] = losses[option + (1 if option < peak else -1)] + 0.4 + chance.random()
    return [round(weight * (1 - loss / max(losses))) for loss in losses]


def _counts(points: NDArray[Any], thresholds: NDArray[Any], rule: VotingRule) -> tuple[int, int]:
    """Return the numbers of passing and of unanimous deals."""
    vote = rule.vote(points - thresholds[:, None])
    return int(np.count_nonzero(vote.passes)), int(np.count_nonzero(vote.unanimous))


def _thresholds(points: NDArray[Any], rule: VotingRule, wanted: int, chance: Random) -> NDArray[Any]:
    """Find thresholds at which about `wanted` deals pass: raise them all together, then adjust them one by one."""
    ranked, parties = np.sort(points, axis=1), np.arange(len(points))
    firmness = np.array([0.6 + 0.8 * chance.random() for _ in parties])

    def at(level: float) -> NDArray[Any]:
        return np.asarray(ranked[parties, (np.minimum(1, level * firmness) * (ranked.shape[1] - 1)).astype(int)])

    def error(thresholds: NDArray[Any]) -> float:
        passing, unanimous = _counts(points, thresholds, rule)
        passing_error = 4 * abs(passing - wanted)
        if len(points) == 2:  # Between two parties, every passing deal is unanimous.
            return passing_error
        return passing_error + abs(unanimous - max(1, UNANIMOUS * wanted))

    low, high = 0.0, 2.0
    for _ in range(12):
        middle = (low + high) / 2
        passing, _ = _counts(points, at(middle), rule)
        if passing >= wanted:
            low = middle
        else:
            high = middle
    best = at(low)
    least = error(best)
    for party in [*parties, *parties]:
        for step in (1, -1, 2, -2):
            candidate = best.copy()
            candidate[party] += step
            if not 0 <= candidate[party] <= TOP_SCORE:
                continue
            candidate_error = error(candidate)
            if candidate_error < least:
                best, least = candidate, candidate_error
    return best


def _plain_game(scores: Scores, thresholds: list[int]) -> Game:
    """Return a game with these numbers and placeholder text."""
    issues = {
        issue_id(issue): {"name": f"Clause {issue + 1}", "options": [f"Version {n + 1}" for n in range(len(options))]}
        for issue, options in enumerate(scores[0])
    }
    parties = {
        f"p{party + 1}": {
            "name": f"Party {party + 1}",
            "scores": dict(zip(issues, own, strict=True)),
            "threshold": need,
        }
        for party, (own, need) in enumerate(zip(scores, thresholds, strict=True))
    }
    # Between two parties every deal is unanimous, so a bonus would only lower the proposer's threshold.
    rules = {"proposer": "p1", "veto": ["p2"], "bonus": BONUS if len(parties) > 2 else 0}
    story = "The parties are negotiating a contract. Each of its clauses has been drafted in several versions."
    return Game.model_validate(
        {"title": "A contract", "story": story, "issues": issues, "parties": parties, "rules": rules}
    )

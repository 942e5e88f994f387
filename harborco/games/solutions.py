"""Finds the deals that bargaining theory singles out, and measures how near other deals come to them.

Welfare is the sum of all scores, without the bonus. A party's gain is its score plus any bonus, minus its threshold.
The Nash, Kalai-Smorodinsky and egalitarian deals are sought among the unanimous deals, because only those leave nobody
worse off.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harborco.games.agenda import Deal
from harborco.games.game import Game
from harborco.games.space import DealSpace, Numbers

Floats = NDArray[np.float64]


def welfare(game: Game, deals: ArrayLike) -> Floats:
    """Return the sum of all parties' scores for each deal, without the bonus."""
    total: Floats = game.score_table.points(deals).sum(axis=0) / game.score_table.unit
    return total


def log_nash_product(game: Game, deals: ArrayLike) -> Floats:
    """Return the logarithm of the product of all parties' gains, which is minus infinity unless everyone gains."""
    gains = game.score_table.surplus(deals)
    gains[game.public.voting.proposer] += np.where(game.vote(deals).unanimous, game.score_table.bonus, 0)
    return _log_product(gains / game.score_table.unit)


def _log_product(gains: NDArray[Any]) -> Floats:
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(np.maximum(gains, 0), dtype=float).sum(axis=0)
    return logs


class Solutions:
    """The bargaining solutions of a game.

    Each is None if no deal qualifies. Ties go to the deal with the higher welfare, and then to the first.
    """

    def __init__(self, space: DealSpace) -> None:
        self.space, self.game = space, space.game

    @cached_property
    def max_welfare(self) -> Deal | None:
        """The passing deal with the highest welfare."""
        best: list[tuple[int, int]] = []
        for start, surplus in self.space.chunks():
            passing = np.flatnonzero(self.space.vote(surplus).passes)
            if len(passing):
                totals = surplus[:, passing].sum(axis=0, dtype=np.int64)
                best.append((-int(totals.max()), start + int(passing[totals.argmax()])))
        return self._deal(min(best)[1]) if best else None

    @cached_property
    def nash(self) -> Deal | None:
        """The unanimous deal with the highest product of gains."""
        return self._best(_log_product, math.prod)

    @cached_property
    def egalitarian(self) -> Deal | None:
        """The unanimous deal whose smallest gain is highest (Kalai's solution)."""
        return self._best(lambda gains: gains.min(axis=0), min)

    @cached_property
    def kalai_smorodinsky(self) -> Deal | None:
        """The unanimous deal whose smallest relative gain is highest.

        A party's relative gain is its gain divided by the most that it gains from any unanimous deal.
        """
        ideal = np.zeros(len(self.game.parties), dtype=np.int64)
        for _, gains in self._unanimous():
            ideal = np.maximum(ideal, gains.max(axis=1))
        can_gain = np.flatnonzero(ideal)
        return self._best(
            lambda gains: (gains[can_gain] / ideal[can_gain, None]).min(axis=0, initial=1),
            lambda gains: min((Fraction(gains[party], int(ideal[party])) for party in can_gain), default=1),
        )

    def welfare_ratio(self, deals: ArrayLike) -> Floats:
        """Return each deal's welfare divided by that of the best passing deal.

        It is NaN if no deal passes, or if the best one's welfare is not positive.
        """
        best = float(welfare(self.game, self.max_welfare)) if self.max_welfare else 0
        return welfare(self.game, deals) / (best if best > 0 else np.nan)

    def nash_ratio(self, deals: ArrayLike) -> Floats:
        """Return each deal's product of gains divided by that of the Nash deal.

        It is 0 if a party gains nothing from the deal, and NaN if there is no deal from which everyone gains.
        """
        best = float(log_nash_product(self.game, self.nash)) if self.nash else -np.inf
        return np.exp(log_nash_product(self.game, deals) - (best if np.isfinite(best) else np.nan))

    def _unanimous(self) -> Iterator[tuple[Numbers, Numbers]]:
        """Yield the numbers and gains of the unanimous deals, one chunk at a time."""
        for start, surplus in self.space.chunks():
            unanimous = np.flatnonzero(self.space.vote(surplus).unanimous)
            if len(unanimous):
                gains = surplus[:, unanimous].astype(np.int64)
                gains[self.game.public.voting.proposer] += self.game.score_table.bonus
                yield start + unanimous, gains

    def _best(self, roughly: Callable[[Numbers], NDArray[Any]], exactly: Callable[[list[int]], Any]) -> Deal | None:
        """Return the unanimous deal with the highest value.

        `roughly` computes the values of many deals at once, to make a shortlist. `exactly` computes one deal's value
        without rounding, so that rounding never breaks a tie.
        """
        finalists: list[tuple[Any, int, int]] = []
        for numbers, gains in self._unanimous():
            values = roughly(gains)
            near = np.flatnonzero(np.isclose(values, values.max(), rtol=1e-12, atol=1e-12))
            if values.dtype.kind == "i" or values.max() == -np.inf:  # These ties are exact, and can be very many.
                near = np.flatnonzero(values == values.max())
                near = near[[gains[:, near].sum(axis=0).argmax()]]
            for number, own in zip(numbers[near].tolist(), gains[:, near].T.tolist(), strict=True):
                finalists.append((exactly(own), sum(own), -number))
            finalists = [max(finalists)]
        return self._deal(-finalists[0][2]) if finalists else None

    def _deal(self, number: int) -> Deal:
        return tuple(self.space.deals(number).tolist())

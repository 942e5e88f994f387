"""Exact arithmetic on scores.

A score is the number that a game file gives. Scores are scaled to whole numbers, called points, before they are added,
so that 0.1 + 0.2 meets a threshold of 0.3.
"""

import math
from collections.abc import Sequence
from copy import copy
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harborco.games.voting import Acceptance, VoteResult, VotingRule

FINEST_UNIT = 10**6
"""The most points that a score of 1 is divided into, which makes sums exact to six decimals."""
Points = NDArray[np.int64]


class ScoreTable:
    """The scores, thresholds and bonus of one or more parties, held as points.

    Each method takes one deal, or an array of deals whose last axis is the issue, and gives one row per party.
    """

    def __init__(self, scores: Sequence[Sequence[Sequence[float]]], thresholds: Sequence[float], bonus: float) -> None:
        """`scores` is indexed by party, issue and option."""
        values = {bonus, *thresholds, *(score for party in scores for issue in party for score in issue)}
        fractional = (Fraction(str(value)) for value in values if value % 1)
        denominators = (value.limit_denominator(FINEST_UNIT).denominator for value in fractional)
        self.unit = min(math.lcm(*denominators), FINEST_UNIT)
        """The number of points in a score of 1."""
        self.by_issue = [self._to_points(issue) for issue in zip(*scores, strict=True)]
        """One array of points for each issue, indexed by party and option."""
        self.thresholds = self._to_points(thresholds)
        self.bonus = int(self._to_points(bonus))

    def with_thresholds(self, thresholds: Sequence[float]) -> "ScoreTable | None":
        """Return a table that shares these scores, or None if a threshold is finer than their unit."""
        if any(Fraction(str(threshold)) * self.unit % 1 for threshold in thresholds):
            return None
        table = copy(self)
        table.thresholds = self._to_points(thresholds)
        return table

    def _to_points(self, values: ArrayLike) -> Points:
        points: Points = np.rint(np.asarray(values, dtype=float) * self.unit).astype(np.int64)
        return points

    def points(self, deals: ArrayLike) -> Points:
        """Return each party's total for each deal in points, without the bonus."""
        options = np.asarray(deals, dtype=np.intp)
        total: Points = self.by_issue[0][:, options[..., 0]].copy()
        for issue, table in enumerate(self.by_issue[1:], start=1):
            total += table[:, options[..., issue]]
        return total

    def scores(self, deals: ArrayLike) -> NDArray[np.float64]:
        """Return each party's total for each deal on the game file's scale, without the bonus."""
        return self.points(deals) / self.unit

    def surplus(self, deals: ArrayLike) -> Points:
        """Return each party's total minus its threshold in points, without the bonus."""
        surplus: Points = (self.points(deals).T - self.thresholds).T
        return surplus

    def vote(self, rule: VotingRule, deals: ArrayLike, acceptance: Acceptance = "default") -> VoteResult:
        return rule.vote(self.surplus(deals), self.bonus, acceptance)


def show_score(score: float) -> str:
    """Format a score without an exponent or trailing zeros, as in `55`, `0.25` and `1200000`."""
    score += 0.0  # This turns -0.0 into 0.0, which prints without a sign.
    return f"{score:.6f}".rstrip("0").rstrip(".")

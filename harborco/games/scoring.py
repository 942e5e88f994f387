"""Exact arithmetic on scores. They are counted in whole points, so that 0.1 + 0.2 meets a threshold of 0.3."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harborco.games.voting import Acceptance, Verdict, VotingRule

FINEST_UNIT = 10**6
Points = NDArray[np.int64]


class ScoreTable:
    """The scores of one party or many. Results have one row per party."""

    def __init__(self, scores: Sequence[Sequence[Sequence[float]]], thresholds: Sequence[float], bonus: float) -> None:
        """`scores` is indexed by party, issue and option."""
        values = {bonus, *thresholds, *(score for party in scores for issue in party for score in issue)}
        fractional = (Fraction(str(value)) for value in values if value % 1)
        denominators = (value.limit_denominator(FINEST_UNIT).denominator for value in fractional)
        self.unit = min(math.lcm(*denominators), FINEST_UNIT)
        """Points per 1 of score."""
        self.by_issue = [self._whole(issue) for issue in zip(*scores, strict=True)]
        """For each issue, points by party and option."""
        self.thresholds = self._whole(thresholds)
        self.bonus = int(self._whole(bonus))

    def _whole(self, values: ArrayLike) -> Points:
        points: Points = np.rint(np.asarray(values, dtype=float) * self.unit).astype(np.int64)
        return points

    def points(self, deals: ArrayLike) -> Points:
        """Totals without the bonus, for one deal or for an array whose last axis is the issue."""
        options = np.asarray(deals, dtype=np.intp)
        total: Points = self.by_issue[0][:, options[..., 0]].copy()
        for issue, table in enumerate(self.by_issue[1:], start=1):
            total += table[:, options[..., issue]]
        return total

    def scores(self, deals: ArrayLike) -> NDArray[np.float64]:
        return self.points(deals) / self.unit

    def surplus(self, deals: ArrayLike) -> Points:
        """Points above the threshold, without the bonus."""
        surplus: Points = (self.points(deals).T - self.thresholds).T
        return surplus

    def vote(self, rule: VotingRule, deals: ArrayLike, acceptance: Acceptance = "default") -> Verdict:
        return rule.vote(self.surplus(deals), self.bonus, acceptance)


def show_score(score: float) -> str:
    """A score as people write it: `55`, `0.25`, `1200000`."""
    return f"{score + 0.0:.6f}".rstrip("0").rstrip(".")

"""What a party's scores for one issue might be, before it has proposed anything."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

HYPOTHESES = 512
INDIFFERENT, UNORDERED, INNER_PEAK = 0.1, 0.2, 0.3
"""The chances that a party ignores an issue, ranks its options in no order, or may favour a middle one."""


class IssuePrior:
    """Hypotheses about one issue's scores, on the last axis. Scores are log odds, with a mean range near `pull`."""

    def __init__(self, size: int, pull: float) -> None:
        rng = np.random.RandomState(size)  # the one numpy generator whose stream never changes
        shapes = np.array([_shape(size, rng) for _ in range(HYPOTHESES // 2)])
        weights = rng.gamma(2, pull / 2, (len(shapes), 1)) * (rng.random_sample((len(shapes), 1)) >= INDIFFERENT)
        half = (shapes * weights).T
        # Mirrored, so that neither end of an issue is favoured by the luck of the draw.
        self.scores: Floats = np.ascontiguousarray(np.hstack([half, half[::-1]]))
        self.summary = np.array([self.scores.mean(axis=0), self.scores.var(axis=0), self.scores.max(axis=0)])
        self.odds_moments = np.array([np.exp(self.scores) * self.scores**power for power in range(3)])


issue_prior = lru_cache(maxsize=64)(IssuePrior)


def _shape(size: int, rng: np.random.RandomState) -> Floats:
    """Draw scores from 0 to 1, which mostly fall in uneven steps on both sides of a favourite option."""
    peak = rng.randint(size) if rng.random_sample() < INNER_PEAK else 0
    positions = np.cumsum(rng.gamma(3, size=size))
    losses = np.abs(positions - positions[peak])
    shape: Floats = 1 - losses / losses.max()
    return rng.permutation(shape) if rng.random_sample() < UNORDERED else shape

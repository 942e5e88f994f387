"""How many repeats are needed to detect a difference in rates with Fisher's two-sided test, which reports use."""

from bisect import bisect_left
from math import ceil, sqrt
from statistics import NormalDist

import numpy as np

from harborco.analysis.statistics.proportions import log_choose
from harborco.analysis.statistics.results import ALPHA
from harborco.errors import InputError

MOST_REPEATS = 100_000
_NEGLIGIBLE = 1e-10


def fisher_power(first: float, second: float, repeats: int, alpha: float = ALPHA) -> float:
    """Return the exact chance that p < alpha, when two groups of `repeats` trials have these true rates."""
    from scipy.stats import binom

    outcomes = np.arange(repeats + 1)
    a, b = binom.pmf(outcomes, repeats, first), binom.pmf(outcomes, repeats, second)
    (a_low, a_high), (b_low, b_high) = (np.flatnonzero(each > _NEGLIGIBLE)[[0, -1]] for each in (a, b))
    # Each row is a likely total of successes, and each column is a way to split that total between the two groups.
    # Only splits near the even one are listed, because all others are significant.
    totals, reach = np.arange(a_low + b_low, a_high + b_high + 1)[:, None], ceil(3 * sqrt(repeats))
    splits = totals // 2 + np.arange(-reach, reach + 2)
    x, y = splits.clip(0, repeats), (totals - splits).clip(0, repeats)
    possible = (x == splits) & (x + y == totals)
    logs = np.where(possible, log_choose(repeats)[x] + log_choose(repeats)[y], -np.inf)
    chances = np.exp(logs - logs.max(axis=1, keepdims=True))
    below = chances.cumsum(axis=1)
    whole = below[:, -1:]
    p = 2 * np.minimum(below, whole - below + chances) / whole  # Equal groups make the two tails alike.
    return float(1 - (a[x] * b[y]).sum(where=possible & (p >= alpha)))


def repeats_needed(first: float, second: float, power: float = 0.8, alpha: float = ALPHA) -> int:
    """Return how many repeats each group needs to reach the power.

    An exact test's power does not rise steadily with the repeats, so the next two numbers must reach it too.
    """
    too_many = InputError(f"a difference this small needs more than {MOST_REPEATS:,} repeats per cell")
    if first == second:
        raise too_many
    guess = _approximate(first, second, power, alpha)
    if guess > MOST_REPEATS:
        raise too_many

    def enough(repeats: int) -> bool:
        return all(fisher_power(first, second, repeats + more, alpha) >= power for more in range(3))

    low, high = max(1, guess - 16), guess
    while low > 1 and enough(low):
        low, high = low * 19 // 20, low
    while not enough(high):
        low, high = high, ceil(high * 1.002) + 4
    return bisect_left(range(high), True, lo=low, key=enough)


def _approximate(first: float, second: float, power: float, alpha: float) -> int:
    """Estimate the repeats by the normal approximation with Fleiss's continuity correction, to start the search."""
    z, gap, mean = NormalDist().inv_cdf, abs(first - second), (first + second) / 2
    spread = sqrt(first * (1 - first) + second * (1 - second))
    return ceil(((z(1 - alpha / 2) * sqrt(2 * mean * (1 - mean)) + z(power) * spread) / gap) ** 2 + 2 / gap)

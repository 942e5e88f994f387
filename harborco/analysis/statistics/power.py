"""How many repeats a difference in rates needs, for the test that reports run: Fisher's, two-sided."""

from bisect import bisect_left
from math import ceil, sqrt
from statistics import NormalDist

import numpy as np

from harborco.analysis.statistics.proportions import split_chances, two_sided
from harborco.analysis.statistics.results import ALPHA
from harborco.errors import InputError

MOST_REPEATS = 100_000
_NEGLIGIBLE = 1e-10


def fisher_power(first: float, second: float, repeats: int, alpha: float = ALPHA) -> float:
    """The exact chance of p < alpha, when two cells of `repeats` trials have these true rates."""
    from scipy.stats import binom

    outcomes = np.arange(repeats + 1)
    a, b = binom.pmf(outcomes, repeats, first), binom.pmf(outcomes, repeats, second)
    likely_a, likely_b = np.flatnonzero(a > _NEGLIGIBLE), np.flatnonzero(b > _NEGLIGIBLE)
    power = 0.0
    for total in range(likely_a[0] + likely_b[0], likely_a[-1] + likely_b[-1] + 1):
        chances = split_chances(total, repeats, repeats)
        possible = np.flatnonzero(chances > _NEGLIGIBLE * alpha)
        accepted = possible[two_sided(chances[possible]) >= alpha]
        least, most = max(0, total - repeats), min(repeats, total)
        joint = a[least : most + 1] * b[least : most + 1][::-1]
        power += joint.sum() - joint[accepted].sum()
    return float(power)


def repeats_needed(first: float, second: float, power: float = 0.8, alpha: float = ALPHA) -> int:
    """Repeats per cell that reach the power. An exact test's power is jagged, so the next two must reach it too."""
    too_many = InputError(f"a difference this small needs more than {MOST_REPEATS:,} repeats per cell")
    if first == second or (guess := _approximate(first, second, power, alpha)) > MOST_REPEATS:
        raise too_many

    def enough(repeats: int) -> bool:
        return all(fisher_power(first, second, repeats + more, alpha) >= power for more in range(3))

    low, high = max(1, guess * 19 // 20), guess
    while low > 1 and enough(low):
        low, high = low * 3 // 4, low
    while not enough(high):
        low, high = high, ceil(high * 1.1)
    return bisect_left(range(high), True, lo=low, key=enough)


def _approximate(first: float, second: float, power: float, alpha: float) -> int:
    """The normal approximation with Fleiss's continuity correction, as a place to start."""
    z, gap, mean = NormalDist().inv_cdf, abs(first - second), (first + second) / 2
    spread = sqrt(first * (1 - first) + second * (1 - second))
    return ceil(((z(1 - alpha / 2) * sqrt(2 * mean * (1 - mean)) + z(power) * spread) / gap) ** 2 + 2 / gap)

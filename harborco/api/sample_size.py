"""Works out how many repeats a study needs."""

from typing import NamedTuple

from harborco.errors import InputError


class Power(NamedTuple):
    repeats: int
    """The number of trials per cell."""
    power: float
    """The chance of a significant result with that many repeats."""
    alpha: float
    """The level of significance of each test."""


def power(
    first: float,
    second: float,
    power: float = 0.8,
    alpha: float = 0.05,
    comparisons: int = 1,
    repeats: int | None = None,
) -> Power:
    """Return the repeats needed to tell two true rates apart by Fisher's two-sided test, or the power of `repeats`.

    In a family of `comparisons`, the test is held to the strictest of Holm's levels.
    """
    from harborco.analysis.statistics.power import MOST_REPEATS, fisher_power, repeats_needed

    if not (0 <= first <= 1 and 0 <= second <= 1):
        raise InputError(f"rates lie between 0 and 1, such as 0.3 for 30%. Got {first:g} and {second:g}.")
    if first == second:
        raise InputError("the two rates are equal, so there is no difference to detect")
    if not 1e-6 <= alpha < power <= 0.9999:
        raise InputError("alpha must be at least 0.000001, and power between alpha and 0.9999, such as 0.05 and 0.8")
    if comparisons < 1:
        raise InputError("there must be at least 1 comparison")
    if repeats is not None and not 1 <= repeats <= MOST_REPEATS:
        raise InputError(f"repeats must be between 1 and {MOST_REPEATS:,}")
    level = alpha / comparisons
    repeats = repeats or repeats_needed(first, second, power, level)
    return Power(repeats, fisher_power(first, second, repeats, level), level)

"""The types that intervals and tests return, and the helpers that they share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

ALPHA = 0.05
Z = 1.959963984540054
"""The number of standard errors on each side of a normal 95% interval."""

Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    """A value with its 95% interval. The fields are numbers, or arrays if the input was arrays."""

    value: Any = nan
    low: Any = nan
    high: Any = nan


class Comparison(NamedTuple):
    """The result of a significance test."""

    statistic: float = nan
    p: float = nan
    df: tuple[float, ...] = ()
    effect: Estimate = Estimate()
    """The size of the effect, which each test's docstring defines. A difference is first minus second."""


def holm(p_values: ArrayLike) -> Floats:
    """Adjust one family of p-values by Holm's method. A NaN stays NaN, and does not count as a test."""
    p = floats(p_values)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def floats(values: Any) -> Floats:
    """Return the values as an array of floats, with NaN for those that are missing, including pandas' `NA`."""
    if hasattr(values, "to_numpy"):
        values = values.to_numpy(dtype=float, na_value=nan)
    return np.asarray(values, dtype=float)


def present(values: ArrayLike) -> Floats:
    """Return the values that are not missing."""
    numbers = floats(values)
    return numbers[~np.isnan(numbers)]


def pairs(first: ArrayLike, second: ArrayLike) -> tuple[Floats, Floats]:
    """Return the two sides of those pairs in which neither value is missing."""
    a, b = floats(first), floats(second)
    whole = ~np.isnan(a + b)
    return a[whole], b[whole]


def varies(values: Floats) -> bool:
    """Return whether the values differ by more than rounding error, which would pass for a variance and give p = 0."""
    return len(values) > 1 and bool(np.ptp(values) > 1e-12 * np.abs(values).max())


def clustered_mean(values: ArrayLike, clusters: ArrayLike | None) -> tuple[float, float, NDArray[np.intp]]:
    """Return the mean, its cluster-robust variance, and the size of each cluster."""
    numbers = floats(values)
    known = ~np.isnan(numbers)
    units = np.arange(len(numbers)) if clusters is None else np.asarray(clusters)
    numbers, units = numbers[known], np.unique(units[known], return_inverse=True)[1]
    if not len(numbers):
        return nan, nan, units
    totals = np.bincount(units, numbers - numbers.mean())
    count = len(totals)
    variance = count / (count - 1) * (totals**2).sum() / len(numbers) ** 2 if count > 1 else nan
    return float(numbers.mean()), float(variance), np.bincount(units)


def t_quantile(df: float) -> float:
    """Return the number of standard errors on each side of a 95% t interval."""
    from scipy.special import stdtrit

    return float(stdtrit(df, 1 - ALPHA / 2))


@contextmanager
def quietly() -> Iterator[None]:
    """Silence warnings about degenerate data, which already shows as NaN in the result."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield

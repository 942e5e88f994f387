"""What intervals and tests return, and how they treat missing values."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

ALPHA = 0.05
Z = 1.959963984540054
"""The normal quantile of a 95% interval."""

Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    """A value with its 95% interval: numbers, or arrays where arrays were given."""

    value: Any = nan
    low: Any = nan
    high: Any = nan


class Comparison(NamedTuple):
    statistic: float = nan
    p: float = nan
    df: tuple[float, ...] = ()
    effect: Estimate = Estimate()
    """The size of the difference, first minus second. Each test says what it is."""


def holm(p_values: ArrayLike) -> Floats:
    """Adjust one family of p-values. A test that could not be made (NaN) stays NaN, and does not count."""
    p = floats(p_values)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def floats(values: Any) -> Floats:
    """Missing values, pandas' own included, become NaN."""
    if hasattr(values, "to_numpy"):
        values = values.to_numpy(dtype=float, na_value=nan)
    return np.asarray(values, dtype=float)


def present(values: ArrayLike) -> Floats:
    numbers = floats(values)
    return numbers[~np.isnan(numbers)]


def pairs(first: ArrayLike, second: ArrayLike) -> tuple[Floats, Floats]:
    """Only the pairs that are whole."""
    a, b = floats(first), floats(second)
    whole = ~np.isnan(a + b)
    return a[whole], b[whole]


def varies(values: Floats) -> bool:
    """By more than rounding error, which would otherwise pass for a tiny variance and give p = 0."""
    return len(values) > 1 and bool(np.ptp(values) > 1e-12 * np.abs(values).max())


def clustered_mean(values: ArrayLike, clusters: ArrayLike | None) -> tuple[float, float, NDArray[np.intp]]:
    """The mean, its cluster-robust variance, and the size of each cluster."""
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
    """That of a 95% interval."""
    from scipy.special import stdtrit

    return float(stdtrit(df, 1 - ALPHA / 2))


@contextmanager
def quietly() -> Iterator[None]:
    """Degenerate data shows as NaN in the result, so the libraries need not warn of it too."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield

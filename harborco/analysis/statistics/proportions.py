"""Rates. Two groups are given as successes and n of the first, then of the second."""

from collections.abc import Iterable
from functools import lru_cache
from math import exp, hypot, isfinite, log, nan, sqrt

import numpy as np
from numpy.typing import ArrayLike

from harborco.analysis.statistics.means import paired_t
from harborco.analysis.statistics.results import (
    Comparison,
    Estimate,
    Floats,
    Z,
    clustered_mean,
    floats,
    pairs,
    quietly,
    t_quantile,
)


@quietly()
def wilson(successes: ArrayLike, n: ArrayLike) -> Estimate:
    """A rate with Wilson's score interval, for numbers or arrays."""
    k, total = floats(successes), floats(n)
    rate = k / total
    centre = (k + Z**2 / 2) / (total + Z**2)
    half = Z * np.sqrt(total * rate * (1 - rate) + Z**2 / 4) / (total + Z**2)
    # The ends are exact at 0 and 1, where rounding could leave the rate outside its own interval.
    return Estimate(rate, np.clip(centre - half, 0, rate), np.clip(centre + half, rate, 1))


def proportion_interval(values: ArrayLike, clusters: ArrayLike | None = None) -> Estimate:
    """The rate of true values. With clusters, Wilson's interval is taken at the effective sample size."""
    rate, variance, sizes = clustered_mean(values, clusters)
    n = int(sizes.sum())
    size = n**2 / max(1, int((sizes**2).sum()))  # the least, as if each cluster's values were copies
    if 1 < len(sizes) < n and 0 < rate < 1:
        few_clusters = (Z / t_quantile(len(sizes) - 1)) ** 2  # Korn and Graubard's allowance
        size = min(n, max(size, few_clusters * rate * (1 - rate) / variance)) if variance else n
    return wilson(rate * size, size)


def fisher(a: int, n_a: int, b: int, n_b: int, one_sided: bool = False) -> float:
    """The p-value of Fisher's exact test. `one_sided` tests in the direction that was observed.

    It is written out because `summary` cannot wait for scipy to load.
    """
    a, n_a, b, n_b = int(a), int(n_a), int(b), int(n_b)
    if not n_a or not n_b:
        return nan
    first = np.arange(max(0, a + b - n_b), min(n_a, a + b) + 1)
    logs = log_choose(n_a)[first] + log_choose(n_b)[a + b - first]
    chances = np.exp(logs - logs.max())
    further = first >= a if a * n_b > b * n_a else first <= a
    as_extreme = further if one_sided else logs <= logs[a - first[0]] + 1e-7
    return min(1.0, float(chances[as_extreme].sum() / chances.sum()))


@lru_cache(maxsize=64)
def log_choose(n: int) -> Floats:
    k = np.arange(1, n + 1)
    return np.concatenate([[0], np.log((n + 1 - k) / k).cumsum()])


def risk_difference(a: int, n_a: int, b: int, n_b: int) -> Estimate:
    """The first rate minus the second, with Newcombe's interval."""
    x, y = wilson(a, n_a), wilson(b, n_b)
    difference = float(x.value - y.value)
    below, above = hypot(x.value - x.low, y.high - y.value), hypot(x.high - x.value, y.value - y.low)
    return Estimate(difference, difference - below, difference + above)


def odds_ratio(a: int, n_a: int, b: int, n_b: int) -> Estimate:
    """With Woolf's interval. Where a count is 0, each gets its group's share of the trials added.

    That is the usual half for equal groups. A half for unequal ones can turn the ratio the wrong way.
    """
    if not n_a or not n_b or a + b in (0, n_a + n_b):
        return Estimate()
    counts = (a, n_a - a, b, n_b - b)
    added = [n / (n_a + n_b) * (0 in counts) for n in (n_a, n_a, n_b, n_b)]
    w, x, y, z = (count + extra for count, extra in zip(counts, added, strict=True))
    centre, half = log(w * z / (x * y)), Z * sqrt(1 / w + 1 / x + 1 / y + 1 / z)
    return Estimate(exp(centre), exp(centre - half), exp(centre + half))


def mantel_haenszel(strata: Iterable[tuple[int, int, int, int]]) -> Comparison:
    """Two groups compared across strata, each (a, n_a, b, n_b). The effect is the common odds ratio."""
    from statsmodels.stats.contingency_tables import StratifiedTable

    tables = [[[a, n_a - a], [b, n_b - b]] for a, n_a, b, n_b in strata if n_a and n_b and 0 < a + b < n_a + n_b]
    if not tables:
        return Comparison()
    with quietly():
        pooled = StratifiedTable(np.dstack(tables).astype(float))
        test = pooled.test_null_odds()
        low, high = (float(end) if isfinite(end) else nan for end in pooled.oddsratio_pooled_confint())
        return Comparison(float(test.statistic), float(test.pvalue), (1,), Estimate(pooled.oddsratio_pooled, low, high))


def mcnemar(first: ArrayLike, second: ArrayLike) -> Comparison:
    """The exact test of paired yes-or-no values.

    The statistic is the lesser count of pairs that differ. The effect is the difference in rates, with the interval
    of Bonett and Price.
    """
    from scipy.special import bdtr

    a, b = pairs(first, second)
    if not (n := len(a)):
        return Comparison()
    gains, losses = int((a > b).sum()), int((a < b).sum())
    p = min(1.0, 2 * float(bdtr(min(gains, losses), gains + losses, 0.5)))
    up, down = (gains + 1) / (n + 2), (losses + 1) / (n + 2)
    half = Z * sqrt((up + down - (up - down) ** 2) / (n + 2))
    effect = Estimate((gains - losses) / n, max(-1, up - down - half), min(1, up - down + half))
    return Comparison(min(gains, losses), p, (), effect)


def sign_test(first: ArrayLike, second: ArrayLike) -> Comparison:
    """Of paired rates. Unless all are 0 or 1, McNemar's interval does not hold, and the t interval stands in for it."""
    test = mcnemar(first, second)
    return test if np.isin(pairs(first, second), (0, 1)).all() else test._replace(effect=paired_t(first, second).effect)

"""Tests on ranks, for scores that are far from normally distributed. Missing values are left out."""

from math import nan, sqrt

import numpy as np
from numpy.typing import ArrayLike

from harborco.analysis.statistics.results import Comparison, Estimate, Z, pairs, present, quietly, varies

_FEWEST_FOR_AN_INTERVAL = 5
"""Cliff's interval is far too narrow for smaller groups."""


def mann_whitney(first: ArrayLike, second: ArrayLike) -> Comparison:
    """Run the Mann-Whitney test on two independent groups.

    The effect is the rank-biserial correlation (Cliff's delta), with Cliff's interval.
    """
    from scipy.stats import mannwhitneyu, rankdata

    a, b = present(first), present(second)
    if not len(a) or not len(b) or not varies(np.concatenate([a, b])):
        return Comparison()
    test = mannwhitneyu(a, b)
    delta = 2 * float(test.statistic) / (len(a) * len(b)) - 1
    ranks = rankdata(np.concatenate([a, b]))
    # For each value, this is the share of the other group that lies below it.
    below_a, below_b = (ranks[: len(a)] - rankdata(a)) / len(b), (ranks[len(a) :] - rankdata(b)) / len(a)
    with quietly():
        variance = 4 * float(below_a.var(ddof=1) / len(a) + below_b.var(ddof=1) / len(b))
    effect = Estimate(delta)
    if variance > 0 and min(len(a), len(b)) >= _FEWEST_FOR_AN_INTERVAL:
        rest = 1 - delta**2
        half, scale = Z * sqrt(variance * (rest**2 + Z**2 * variance)), rest + Z**2 * variance
        effect = Estimate(delta, (delta * rest - half) / scale, (delta * rest + half) / scale)
    return Comparison(float(test.statistic), float(test.pvalue), (), effect)


def wilcoxon(first: ArrayLike, second: ArrayLike) -> Comparison:
    """Run Wilcoxon's signed-rank test on paired values. The effect is the median difference."""
    from scipy import stats

    differences = np.subtract(*pairs(first, second)).round(10)  # Rounding lets equal differences tie.
    if not differences.any():
        return Comparison()
    test = stats.wilcoxon(differences)
    return Comparison(float(test.statistic), float(test.pvalue), (), Estimate(float(np.median(differences))))


def paired_rank_biserial(first: ArrayLike, second: ArrayLike) -> float:
    """Return the effect size of Wilcoxon's test: the share of its ranks that favour the first side, less the rest."""
    from scipy.stats import rankdata

    differences = np.subtract(*pairs(first, second)).round(10)
    differences = differences[differences != 0]
    return float(np.average(np.sign(differences), weights=rankdata(abs(differences)))) if len(differences) else nan


def spearman(first: ArrayLike, second: ArrayLike) -> Comparison:
    """Test Spearman's rank correlation. The p-value is exact for up to 7 pairs, where the approximation fails."""
    from scipy import stats

    a, b = pairs(first, second)
    if len(a) < 3 or not varies(a) or not varies(b):
        return Comparison(df=(nan,))
    exact = stats.PermutationMethod(n_resamples=5040) if len(a) <= 7 else None
    test = stats.pearsonr(stats.rankdata(a), stats.rankdata(b), method=exact)
    return Comparison(float(test.statistic), float(test.pvalue), (len(a) - 2,), Estimate(float(test.statistic)))

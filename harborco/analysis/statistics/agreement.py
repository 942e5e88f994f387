"""Measures of agreement and association between categories, computed from tables of counts."""

from math import nan, sqrt

import numpy as np
from numpy.typing import ArrayLike

from harborco.analysis.statistics.results import Comparison, Estimate, floats


def fleiss_kappa(counts: ArrayLike) -> float:
    """Return Fleiss's kappa, which measures how far raters agree beyond chance.

    `counts` has one row per subject and one column per category. Subjects that some rater missed are left out.
    """
    from statsmodels.stats import inter_rater

    table = np.atleast_2d(floats(counts))
    raters = table.sum(axis=1).max(initial=0)
    table = table[table.sum(axis=1) == raters]
    if raters < 2 or np.count_nonzero(table.sum(axis=0)) < 2:
        return nan
    return float(inter_rater.fleiss_kappa(table))


def cramers_v(counts: ArrayLike) -> Comparison:
    """Run Pearson's chi-squared test on a table, without continuity correction. The effect is Cramér's V."""
    from scipy.stats import chi2_contingency

    table = np.atleast_2d(floats(counts))
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return Comparison(df=(nan,))
    test = chi2_contingency(table, correction=False)
    v = sqrt(test.statistic / table.sum() / (min(table.shape) - 1))
    return Comparison(float(test.statistic), float(test.pvalue), (int(test.dof),), Estimate(v))

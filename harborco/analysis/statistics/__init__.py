"""Intervals and tests. Intervals are 95% and tests two-sided. What the data cannot tell is NaN, never an error.

Only the functions that need scipy import it. `wilson`, `fisher`, `holm` and the effect sizes of rates do not.
"""

from harborco.analysis.statistics.agreement import cramers_v, fleiss_kappa
from harborco.analysis.statistics.means import (
    anova,
    anova_from_summary,
    linear_trend,
    linear_trend_from_summary,
    mean_interval,
    paired_t,
    repeated_anova,
    welch,
)
from harborco.analysis.statistics.power import fisher_power, repeats_needed
from harborco.analysis.statistics.proportions import (
    fisher,
    mantel_haenszel,
    mcnemar,
    odds_ratio,
    proportion_interval,
    risk_difference,
    sign_test,
    wilson,
)
from harborco.analysis.statistics.ranks import mann_whitney, spearman, wilcoxon
from harborco.analysis.statistics.results import ALPHA, Comparison, Estimate, holm

__all__ = [
    "ALPHA",
    "Comparison",
    "Estimate",
    "anova",
    "anova_from_summary",
    "cramers_v",
    "fisher",
    "fisher_power",
    "fleiss_kappa",
    "holm",
    "linear_trend",
    "linear_trend_from_summary",
    "mann_whitney",
    "mantel_haenszel",
    "mcnemar",
    "mean_interval",
    "odds_ratio",
    "paired_t",
    "proportion_interval",
    "repeated_anova",
    "repeats_needed",
    "risk_difference",
    "sign_test",
    "spearman",
    "welch",
    "wilcoxon",
    "wilson",
]

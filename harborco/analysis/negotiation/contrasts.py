"""Tests between the groups of a study of negotiations, corrected within families."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from harborco.analysis import statistics
from harborco.analysis.design import Contrast, StudyCells
from harborco.analysis.negotiation.estimates import Sample
from harborco.analysis.negotiation.standings import rank_orders, ranked_factors
from harborco.analysis.scoring.scored_trials import Array
from harborco.analysis.statistics import ALPHA
from harborco.analysis.statistics.results import Z

_LABELS = ["factor", "first", "second", "within", "agents"]
_VALUES = ["first_value", "first_n", "second_value", "second_n"]
_DIFFERENCE = ["difference", "difference_low", "difference_high"]
_ODDS = ["odds_ratio", "odds_ratio_low", "odds_ratio_high"]
_EFFECT = ["effect", "effect_low", "effect_high"]

Row = dict[str, Any]


class Design(StudyCells):
    """The cells of a study of negotiations, whose agents can be ranked."""

    def rankings(self, factor: str) -> list[list[Any]]:
        return rank_orders(self.trials, factor) if factor in ranked_factors(self.trials) else []


def compare_rates(
    study: pd.DataFrame | Design,
    metric: str = "final_success",
    paper: bool = False,
    contrasts: Sequence[Contrast] | None = None,
) -> pd.DataFrame:
    """Fisher's exact test of each contrast, as one family. `paper` gives raw one-sided tests.

    `study` is a `trials` frame, or a `Design` of one, which adds pools and declared contrasts.
    """
    tester = _Tester(study, metric, contrasts)

    def test(a: Array, b: Array) -> Row:
        return tester.by_cluster(a, b) or _fisher(*tester.counts(a), *tester.counts(b), paper)

    return _corrected(tester.each(test), [*_DIFFERENCE, *_ODDS], paper)


def compare_pooled(
    study: pd.DataFrame | Design,
    metric: str = "final_success",
    paper: bool = False,
    contrasts: Sequence[Contrast] | None = None,
) -> pd.DataFrame:
    """Each pair once, by the Mantel-Haenszel test across the levels of the other factors, where there are several."""
    tester = _Tester(study, metric, contrasts)
    pairs: dict[str, list[tuple[Contrast, Array, Array]]] = defaultdict(list)
    for contrast in tester.contrasts:
        a, b = tester.sides(contrast)
        if len(a) and len(b):
            pairs[repr((contrast.first, contrast.second))].append((contrast, a, b))
    rows = []
    for strata in (strata for strata in pairs.values() if len(strata) > 1):
        own, firsts, seconds = zip(*strata, strict=True)
        a, b = np.concatenate(firsts), np.concatenate(seconds)
        result = tester.by_cluster(a, b) or tester.stratified(firsts, seconds)
        rows.append(tester.describe(own, a, b) | {"within": f"{len(strata)} strata"} | result)
    return _corrected(rows, [*_DIFFERENCE, *_ODDS], paper)


def compare_ranks(
    study: pd.DataFrame | Design,
    metric: str = "surplus",
    paper: bool = False,
    contrasts: Sequence[Contrast] | None = None,
) -> pd.DataFrame:
    """The Mann-Whitney test of each contrast, with the rank-biserial correlation. `paper` leaves p unadjusted."""
    tester = _Tester(study, metric, contrasts)

    def test(a: Array, b: Array) -> Row:
        name, groups = "Mann-Whitney", [tester.values[a], tester.values[b]]
        if cluster := tester.cluster(a, b):
            name, groups = f"{name}, by {cluster}", [tester.means(rows, cluster).to_numpy() for rows in (a, b)]
        result = statistics.mann_whitney(*groups)
        return _named(_EFFECT, result.effect) | {"test": name, "p": result.p}

    return _corrected(tester.each(test), _EFFECT, paper)


class _Tester:
    def __init__(self, study: pd.DataFrame | Design, metric: str, contrasts: Sequence[Contrast] | None) -> None:
        self.design = Design(study) if isinstance(study, pd.DataFrame) else study
        self.contrasts = self.design.contrasts if contrasts is None else contrasts
        self.sample = Sample(self.design.trials)
        self.values = self.sample.values(metric)
        self._clusters = {"game": self.sample.game, "original": self.sample.root}

    def sides(self, contrast: Contrast) -> tuple[Array, Array]:
        """The rows of each that have a value."""
        a, b = self.design.rows_of(contrast.first_cells), self.design.rows_of(contrast.second_cells)
        return a[~np.isnan(self.values[a])], b[~np.isnan(self.values[b])]

    def each(self, test: Callable[[Array, Array], Row]) -> list[Row]:
        sides = map(self.sides, self.contrasts)
        return [self.describe([each], *rows) | test(*rows) for each, rows in zip(self.contrasts, sides, strict=True)]

    def describe(self, strata: Sequence[Contrast], a: Array, b: Array) -> Row:
        first, second, within, *_ = strata[0]
        cells = [cell for each in strata for cell in (*each.first_cells, *each.second_cells)]
        labels = [", ".join(dict.fromkeys([*first, *second])), *map(self.design.label, (first, second, within))]
        values = [each for rows in (a, b) for each in (self.values[rows].mean() if len(rows) else np.nan, len(rows))]
        return _named(_LABELS, [*labels, self.sample.agents(self.design.rows_of(cells))]) | _named(_VALUES, values)

    def counts(self, rows: Array) -> tuple[int, int]:
        return int(self.values[rows].sum()), len(rows)

    def cluster(self, a: Array, b: Array) -> str | None:
        """What some of these trials share, if they are not independent: a generated game, or a forked transcript."""
        if not len(a) or not len(b):
            return None
        if self.sample.spans_family(a) or self.sample.spans_family(b):
            return "game"
        return "original" if len(np.unique(self.sample.root[np.concatenate([a, b])])) < len(a) + len(b) else None

    def means(self, rows: Array, cluster: str) -> "pd.Series[float]":
        return pd.Series(self.values[rows]).groupby(self._clusters[cluster][rows]).mean()

    def by_cluster(self, a: Array, b: Array) -> Row | None:
        """Each cluster's rate counts once, and is paired where both sides have it. None for independent trials."""
        if not (cluster := self.cluster(a, b)):
            return None
        first, second = self.means(a, cluster), self.means(b, cluster)
        if len(shared := first.index.intersection(second.index)) > 1:
            first, second = first[shared], second[shared]
            a, b = (rows[np.isin(self._clusters[cluster][rows], shared)] for rows in (a, b))
            name, result = "sign test", statistics.sign_test(first, second)
        else:
            name, result = "Welch", statistics.welch(first, second)
        values = _named(_VALUES, (first.mean(), len(a), second.mean(), len(b)))
        difference = _named(_DIFFERENCE, np.clip(result.effect, -1, 1))
        return values | difference | {"test": f"{name}, by {cluster}", "p": result.p}

    def stratified(self, firsts: Sequence[Array], seconds: Sequence[Array]) -> Row:
        """Both rates weight the strata as the test does. Plain totals of unequal cells can point the other way."""
        tables = [(*self.counts(a), *self.counts(b)) for a, b in zip(firsts, seconds, strict=True)]
        result = statistics.mantel_haenszel(tables)
        p = np.nan if np.isnan(result.p) else _exact_stratified(tables)
        a, n, b, m = np.array(tables).T
        weights = (weights := n * m / (n + m)) / weights.sum()
        first, second = weights @ (a / n), weights @ (b / m)
        interval = _weighted_interval(np.append(a, b), np.append(n, m), np.append(weights, -weights))
        rates = {"first_value": first, "second_value": second} | _named(_DIFFERENCE, (first - second, *interval))
        return rates | _named(_ODDS, result.effect) | {"test": "Mantel-Haenszel", "p": p}


def _weighted_interval(successes: Array, n: Array, weights: Array) -> Array:
    """For a weighted sum of rates: Wald's, with two successes and two failures spread over them (Price and Bonett).

    Variances divide by n - 1, or the interval would be too narrow for a pilot's many small cells.
    """
    added = 2 / len(n)
    rates = (successes + added) / (n + 2 * added)
    half = Z * np.sqrt(weights**2 @ (rates * (1 - rates) / (n + 2 * added - 1)))
    ends: Array = np.clip(weights @ rates + np.array([-half, half]), -1, 1)
    return ends


def _exact_stratified(tables: Iterable[tuple[int, int, int, int]]) -> float:
    """The exact p-value (Birch's), given each stratum's margins. The chi-squared one is too small in a pilot."""
    from scipy.stats import hypergeom

    chances, observed = np.ones(1), 0
    for a, n, b, m in tables:
        least, most = max(0, a + b - m), min(n, a + b)
        chances = np.convolve(chances, hypergeom.pmf(np.arange(least, most + 1), n + m, a + b, n))
        observed += a - least
    return min(1.0, float(chances[chances <= chances[observed] * (1 + 1e-7)].sum()))


@lru_cache(maxsize=4096)
def _fisher(a: int, n_a: int, b: int, n_b: int, one_sided: bool) -> Row:
    counts = (a, n_a, b, n_b)
    effects = _named(_DIFFERENCE, statistics.risk_difference(*counts)) | _named(_ODDS, statistics.odds_ratio(*counts))
    return effects | {
        "test": "Fisher, one-sided" if one_sided else "Fisher",
        "p": statistics.fisher(*counts, one_sided),
    }


def _named(names: Sequence[str], values: Iterable[Any]) -> Row:
    return dict(zip(names, values, strict=True))


def _corrected(rows: Sequence[Row], effects: Sequence[str], paper: bool) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=[*_LABELS, *_VALUES, *effects, "test", "p"])
    frame = frame.astype(dict.fromkeys([*effects, "p"], float))
    frame["p_holm"] = statistics.holm(frame["p"])
    return frame.assign(significant=frame["p" if paper else "p_holm"] < ALPHA)

"""Tests between the groups of a study of negotiations, corrected within families."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from harborco.analysis import statistics
from harborco.analysis.design import Contrast, Design
from harborco.analysis.negotiation.estimates import Sample
from harborco.analysis.negotiation.scoring import Array
from harborco.analysis.statistics import ALPHA, Comparison, Estimate

__all__ = ["Design", "compare_pooled", "compare_ranks", "compare_rates"]

_LABELS = ["factor", "first", "second", "within", "agents"]
_VALUES = ["first_value", "first_n", "second_value", "second_n"]
_DIFFERENCE = ["difference", "difference_low", "difference_high"]
_ODDS = ["odds_ratio", "odds_ratio_low", "odds_ratio_high"]


def compare_rates(
    study: pd.DataFrame | Design,
    metric: str = "final_success",
    paper: bool = False,
    contrasts: Sequence[Contrast] | None = None,
) -> pd.DataFrame:
    """Fisher's exact test of each contrast, as one family. `paper` gives raw one-sided tests.

    `study` is a `trials` frame, or a `Design` of one, which adds pools and declared contrasts.
    """
    tester = _Tester(study, metric)

    def test(a: Array, b: Array) -> tuple[Any, ...]:
        if tester.clustered(a, b):
            return tester.by_game(a, b)
        return _fisher(*tester.counts(a), *tester.counts(b), paper)

    return _corrected(tester.each(contrasts, test), [*_DIFFERENCE, *_ODDS], paper)


def compare_pooled(
    study: pd.DataFrame | Design,
    metric: str = "final_success",
    paper: bool = False,
    contrasts: Sequence[Contrast] | None = None,
) -> pd.DataFrame:
    """Each pair once, by the Mantel-Haenszel test across the levels of the other factors, where there are several."""
    tester = _Tester(study, metric)
    pairs: dict[str, list[tuple[Contrast, Array, Array]]] = defaultdict(list)
    for contrast in tester.design.contrasts if contrasts is None else contrasts:
        a, b = tester.sides(contrast)
        if len(a) and len(b):
            pairs[repr((contrast.first, contrast.second))].append((contrast, a, b))
    rows = []
    for strata in (strata for strata in pairs.values() if len(strata) > 1):
        a, b = np.concatenate([each[1] for each in strata]), np.concatenate([each[2] for each in strata])
        result = tester.by_game(a, b) if tester.clustered(a, b) else tester.stratified(strata)
        rows.append((*tester.describe(strata[0][0], a, b, f"{len(strata)} strata"), *result))
    return _corrected(rows, [*_DIFFERENCE, *_ODDS], paper)


def compare_ranks(
    study: pd.DataFrame | Design,
    metric: str = "surplus",
    paper: bool = False,
    contrasts: Sequence[Contrast] | None = None,
) -> pd.DataFrame:
    """The Mann-Whitney test of each contrast, with the rank-biserial correlation. `paper` leaves p unadjusted."""
    tester = _Tester(study, metric)

    def test(a: Array, b: Array) -> tuple[Any, ...]:
        name, groups = "Mann-Whitney", (tester.values[a], tester.values[b])
        if tester.clustered(a, b):
            name, groups = "Mann-Whitney, by game", (tester.game_means(a).to_numpy(), tester.game_means(b).to_numpy())
        result = statistics.mann_whitney(*groups)
        return (*result.effect, name, result.p)

    return _corrected(tester.each(contrasts, test), ["effect", "effect_low", "effect_high"], paper)


class _Tester:
    def __init__(self, study: pd.DataFrame | Design, metric: str) -> None:
        self.design = study if isinstance(study, Design) else Design(study)
        self.sample = Sample(self.design.trials)
        self.values = self.sample.values(metric)

    def sides(self, contrast: Contrast) -> tuple[Array, Array]:
        """The rows of each that have a value."""
        a, b = self.design.rows_of(contrast.first_cells), self.design.rows_of(contrast.second_cells)
        return a[~np.isnan(self.values[a])], b[~np.isnan(self.values[b])]

    def each(
        self, contrasts: Sequence[Contrast] | None, test: Callable[[Array, Array], tuple[Any, ...]]
    ) -> list[tuple[Any, ...]]:
        rows = []
        for contrast in self.design.contrasts if contrasts is None else contrasts:
            a, b = self.sides(contrast)
            rows.append((*self.describe(contrast, a, b, self.design.label(contrast.within)), *test(a, b)))
        return rows

    def describe(self, contrast: Contrast, a: Array, b: Array, within: str) -> tuple[Any, ...]:
        factor = ", ".join(dict.fromkeys([*contrast.first, *contrast.second]))
        agents = self.sample.agents(self.design.rows_of([*contrast.first_cells, *contrast.second_cells]))
        values = [each for rows in (a, b) for each in (self.values[rows].mean() if len(rows) else np.nan, len(rows))]
        return factor, self.design.label(contrast.first), self.design.label(contrast.second), within, agents, *values

    def counts(self, rows: Array) -> tuple[int, int]:
        return int(self.values[rows].sum()), len(rows)

    def clustered(self, a: Array, b: Array) -> bool:
        return bool(len(a) and len(b)) and (self.sample.spans_family(a) or self.sample.spans_family(b))

    def game_means(self, rows: Array) -> "pd.Series[float]":
        return pd.Series(self.values[rows]).groupby(self.sample.game[rows]).mean()

    def by_game(self, a: Array, b: Array) -> tuple[Any, ...]:
        """Trials of one generated game are alike, so each game's rate counts once."""
        first, second = self.game_means(a), self.game_means(b)
        if len(shared := first.index.intersection(second.index)) > 1:
            first, second = first[shared], second[shared]
            sign = statistics.mcnemar(first, second)
            # With one trial a game, the pairs are yes or no, and McNemar's own interval holds.
            effect = sign.effect if {*first, *second} <= {0, 1} else statistics.paired_t(first, second).effect
            name, result = "sign test, by game", Comparison(p=sign.p, effect=effect)
        else:
            name, result = "Welch, by game", statistics.welch(first, second)
        return (*np.clip(result.effect, -1, 1), *Estimate(), name, result.p)

    def stratified(self, strata: Sequence[tuple[Contrast, Array, Array]]) -> tuple[Any, ...]:
        tables = [(*self.counts(a), *self.counts(b)) for _, a, b in strata]
        result = statistics.mantel_haenszel(tables)
        a, n, b, m = np.array(tables).T
        difference = np.average(a / n - b / m, weights=n * m / (n + m))
        return difference, np.nan, np.nan, *result.effect, "Mantel-Haenszel", result.p


@lru_cache(maxsize=4096)
def _fisher(a: int, n_a: int, b: int, n_b: int, one_sided: bool) -> tuple[Any, ...]:
    counts = (a, n_a, b, n_b)
    effects = (*statistics.risk_difference(*counts), *statistics.odds_ratio(*counts))
    return (*effects, "Fisher, one-sided" if one_sided else "Fisher", statistics.fisher(*counts, one_sided))


def _corrected(rows: Sequence[tuple[Any, ...]], effects: Sequence[str], paper: bool) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=[*_LABELS, *_VALUES, *effects, "test", "p"])
    frame = frame.astype(dict.fromkeys([*effects, "p"], float))
    frame["p_holm"] = statistics.holm(frame["p"])
    return frame.assign(significant=frame["p" if paper else "p_holm"] < ALPHA)

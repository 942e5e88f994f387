"""What a study compares: its factors, its pools of levels, and the pairs of groups to test."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harborco.analysis import frames
from harborco.analysis.labels import NOT_VARIED, cell_label, level_text
from harborco.store.reader import StoredRun

GENERATED = "generated"
"""The factor that holds a family of generated games. They are a sample, so results pool over them."""
MOST_LEVELS_PAIRED = 4
"""A factor with more levels has each compared with its first and with any next best, in place of all pairs."""

Levels = Mapping[str, Any]
"""By factor, a level or the name of a pool."""
Pair = tuple[Levels, Levels]
Pools = Mapping[str, Mapping[str, Sequence[Any]]]


class Contrast(NamedTuple):
    first: Levels
    second: Levels
    within: Levels
    """The levels of the other factors, which both sides share."""
    first_cells: tuple[int, ...]
    second_cells: tuple[int, ...]


def compared_factors(frame: pd.DataFrame) -> list[str]:
    """Those that vary, apart from generated games and from factors that only repeat which run a trial is from."""
    names = [name for name in frames.varying(frame) if name != GENERATED]
    return [name for name in names if name == "run" or "run" not in names or not decides(frame["run"], frame[name])]


def decides(cause: "pd.Series[Any]", effect: "pd.Series[Any]") -> bool:
    """Whether each level of `cause` goes with one level of `effect`."""
    return bool((effect.groupby(cause).nunique() <= 1).all())


def _key(level: object) -> str:
    return level_text(level).casefold()


class StudyCells:
    """The cells of a `trials` frame. `pools` and `contrasts` are as in a study file."""

    def __init__(self, trials: pd.DataFrame, pools: Pools | None = None, contrasts: Iterable[Pair] = ()) -> None:
        self.trials, self.factors = trials, compared_factors(trials)
        self.rows = group_rows(trials, self.factors)
        """Each cell's row numbers in `trials`."""
        self.table = trials[self.factors].iloc[[rows[0] for rows in self.rows]].reset_index(drop=True)
        self.cells: list[dict[str, Any]] = self.table.to_dict("records") or [{}]  # type: ignore[assignment]
        self._at: dict[str, dict[str, set[int]]] = {name: defaultdict(set) for name in self.factors}
        for number, cell in enumerate(self.cells):
            for name, level in cell.items():
                self._at[name][_key(level)].add(number)
        named = {name: self._by_column(pool) for name, pool in (pools or {}).items()}
        self.pools = {name: pool for name, pool in named.items() if pool and self._select(pool)}
        self._declared = [(self._by_column(first), self._by_column(second)) for first, second in contrasts]

    @classmethod
    def of(cls, runs: Sequence[StoredRun], trials: pd.DataFrame) -> Self:
        """With the pools and contrasts of these runs' studies."""
        pools = {name: pool for run in runs for name, pool in run.study.get("pools", {}).items()}
        return cls(trials, pools, [pair for run in runs for pair in run.study.get("contrasts", ())])

    def rankings(self, factor: str) -> list[list[Any]]:
        """Orders of a factor's levels from best to worst, in kinds of study that rank them."""
        return []

    def _by_column(self, levels: Levels) -> dict[str, Any]:
        """A factor with the name of a measure has another in the frame."""
        return {f"{name}_factor" if f"{name}_factor" in self.trials else name: own for name, own in levels.items()}

    def label(self, levels: Levels) -> str:
        """As `cell_label`, but factors that have a level in common, such as two seats' agents, are named."""
        words = [
            f"{name}: {level_text(level)}" if name in self._confusable else cell_label({name: level})
            for name, level in levels.items()
            if level != NOT_VARIED
        ]
        return ", ".join(words)

    def labels(self, frame: pd.DataFrame, by: Sequence[str]) -> list[str]:
        """Of each row."""
        rows = frame[list(by)].to_numpy(dtype=object)
        return [self.label(dict(zip(by, row, strict=True))) or "All trials" for row in rows]

    @cached_property
    def _confusable(self) -> set[str]:
        pairs = combinations(self._at.items(), 2)
        return {name for (a, x), (b, y) in pairs if x.keys() & y.keys() - {NOT_VARIED} for name in (a, b)}

    def cells_of(self, levels: Levels) -> set[int]:
        return self._select(self._selector(levels))

    def rows_of(self, cells: Iterable[int]) -> NDArray[np.intp]:
        return np.concatenate([np.empty(0, dtype=np.intp), *(self.rows[cell] for cell in cells)])

    def with_pools(self) -> pd.DataFrame:
        """The trials, and each pool's trials once more with its name as their level, just before its first member."""
        if not self.pools:
            return self.trials
        parts, orders = [self.trials], {name: list(self.trials[name].cat.categories) for name in self.factors}
        for title, pool in self.pools.items():
            own = self.trials.iloc[self.rows_of(self._select(pool))]
            if names := [name for name in pool if name in orders and title not in orders[name]]:
                parts.append(own.assign(**dict.fromkeys(names, title)))
            for name in names:
                orders[name].insert(orders[name].index(own[name].min()), title)
        types = {
            name: pd.CategoricalDtype(pd.Index(order, dtype=object), ordered=True) for name, order in orders.items()
        }
        return pd.concat([part.astype(dict.fromkeys(types, object)) for part in parts], ignore_index=True).astype(types)

    def address(self, levels: Levels) -> tuple[str, ...]:
        """The same for a contrast's side and for the group of `with_pools` that it tests."""
        spread = {name: level for key, level in levels.items() for name in self._selector({key: level})}
        return tuple(_key(spread.get(name, "")) for name in self.factors)

    def _selector(self, levels: Levels) -> dict[str, Sequence[Any]]:
        selector: dict[str, Sequence[Any]] = {}
        for name, level in levels.items():
            pools = (pool for title, pool in self.pools.items() if _key(title) == _key(level) and name in pool)
            selector |= next(pools, {name: [level]})
        return selector

    def _select(self, selector: Mapping[str, Sequence[Any]]) -> set[int]:
        chosen = [self._having(name, levels) for name, levels in selector.items()]
        return set.intersection(*chosen) if chosen else set(range(len(self.cells)))

    def _having(self, name: str, levels: Sequence[Any]) -> set[int]:
        keys = set(map(_key, levels))
        if name in self._at:
            return set().union(*(self._at[name].get(key, ()) for key in keys))
        if name == GENERATED or name not in frames.factors(self.trials):
            return set()
        return {cell for cell, rows in enumerate(self.rows) if _key(self.trials[name].iat[rows[0]]) in keys}

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """The study's own, if any of them apply, or else one factor at a time. Runs are always compared."""
        declared = self._expand(self._declared)
        factors = [name for name in self.factors if not declared or name == "run"]
        return declared + self._expand(pair for name in factors for pair in self._default_pairs(name))

    def _expand(self, pairs: Iterable[Pair]) -> list[Contrast]:
        """A test that is asked for twice is made once, so that it counts once in its family."""
        found: dict[frozenset[tuple[int, ...]], Contrast] = {}
        for pair in pairs:
            for contrast in self._at_each_level(*pair):
                found.setdefault(frozenset((contrast.first_cells, contrast.second_cells)), contrast)
        return list(found.values())

    def _at_each_level(self, first: Levels, second: Levels) -> Iterator[Contrast]:
        named = {*self._selector(first), *self._selector(second)}
        others = [name for name in self.factors if named.isdisjoint(self._aliases[name])]
        strata: dict[tuple[Any, ...], tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
        for side, levels in enumerate((first, second)):
            for cell in sorted(self.cells_of(levels)):
                strata[tuple(self.cells[cell][name] for name in others)][side].add(cell)
        for stratum, (a, b) in strata.items():
            # No trial may stand on both sides, so a pool gives up the cells that it is compared with.
            a, b = (a - b, b) if len(a) > len(b) else (a, b - a)
            if a and b:
                yield Contrast(first, second, dict(zip(others, stratum, strict=True)), (*sorted(a),), (*sorted(b),))

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        """For each factor, those that always change with it, itself included."""
        codes = {name: pd.factorize(self.table[name])[0].tobytes() for name in self.factors}
        return {name: [other for other in codes if codes[other] == codes[name]] for name in codes}

    def _default_pairs(self, factor: str) -> Iterator[Pair]:
        together = self._aliases[factor]
        strata: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
        for cell in self.cells:
            if cell[factor] != NOT_VARIED:
                strata[tuple(level for name, level in cell.items() if name not in together)].append(cell[factor])
        sides = {cell[factor]: {name: cell[name] for name in together} for cell in self.cells}
        pools = {name: set(map(_key, pool[factor])) for name, pool in self.pools.items() if list(pool) == [factor]}
        for levels in dict.fromkeys(map(tuple, strata.values())):
            for later, earlier in _level_pairs(levels, pools):
                yield sides.get(later, {factor: later}), sides[earlier]
        for ranking in self.rankings(factor) if len(sides) > MOST_LEVELS_PAIRED else ():
            yield from ((sides[better], sides[worse]) for better, worse in pairwise(ranking))


def _level_pairs(levels: Sequence[Any], pools: Mapping[str, set[str]]) -> Iterator[tuple[Any, Any]]:
    """Each as (level or pool, baseline)."""
    by_key = {_key(level): level for level in levels}
    for name, members in pools.items():
        if outside := [level for key, level in by_key.items() if key not in members]:
            yield name, outside[0]
    if len(levels) <= MOST_LEVELS_PAIRED:
        yield from ((later, earlier) for earlier, later in combinations(levels, 2))
        return
    highs = {key: re.sub(r"\blow\b", "high", key) for key in by_key}
    opposed = {low: high for low, high in highs.items() if high != low and high in by_key}
    yield from ((by_key[high], by_key[low]) for low, high in opposed.items())
    if _key(levels[0]) not in {*opposed, *opposed.values()}:
        pooled = set().union(*(members for members in pools.values() if _key(levels[0]) not in members))
        yield from ((level, levels[0]) for level in levels[1:] if _key(level) not in pooled)


def group_rows(frame: pd.DataFrame, by: Sequence[str]) -> list[NDArray[np.intp]]:
    """The row numbers of each group, in the order of the levels."""
    groups = frame.groupby(list(by), dropna=False).ngroup().to_numpy() if by else np.zeros(len(frame), dtype=int)
    return np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1]) if len(frame) else []

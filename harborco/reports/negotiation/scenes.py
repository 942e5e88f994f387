"""Which conditions stand side by side in a figure. A figure holds one game, or one family of generated games."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from harborco.analysis.design import GENERATED, group_rows
from harborco.analysis.labels import NOT_VARIED
from harborco.analysis.scoring.scored_trials import Array
from harborco.games.game import Game
from harborco.reports import style
from harborco.reports.negotiation.results import Results, to_label

MOST_SIDE_BY_SIDE = 4
MOST_STACKED = 6
MOST_PARTIES = 12
MOST_SCENES = 8


@dataclass(frozen=True)
class Condition:
    label: str
    agents: str
    """Their type, unless they are only models."""
    rows: Array
    """Its trials that count, as rows of the `trials` frame."""
    every_level: Array
    """The same, with the levels of the pooled factor that are outside its pool."""

    def title(self, width: int, *remarks: str) -> str:
        """On lines of this width. However long the label is, the type of agents is kept."""
        name = style.wrap(self.label.replace(": ", ":\xa0"), width)
        if not (remark := "; ".join(filter(None, (self.agents, *remarks)))):
            return name
        fits = len(self.label) + len(remark) + 3 <= width
        return f"{name} ({remark})" if fits else f"{name}\n{style.wrap(f'({remark})', width + 2, 4)}"


@dataclass(frozen=True)
class Scene:
    title: str
    """What its conditions share. Empty if the study has nothing else."""
    game: Game
    generated: bool
    conditions: Sequence[Condition]
    pooled: str | None
    """The factor that its conditions pool over."""
    pool: str | None
    """The pool of that factor to which they are confined."""

    @property
    def suffix(self) -> str:
        return f"-{self.title}" if self.title else ""

    @property
    def names(self) -> dict[str, str]:
        """Of the parties that are drawn."""
        parties = list(self.game.parties.items())[:MOST_PARTIES]
        return {key: key if self.generated else party.name for key, party in parties}

    def describe(self, text: str) -> str:
        parts = [f"{self.title}: {text}" if self.title else text[:1].upper() + text[1:]]
        parts += [f"Pooled over {self.pool or self.pooled}."] if self.pooled else []
        parts += [f"Only the first {MOST_PARTIES} parties are drawn."] * (len(self.game.parties) > MOST_PARTIES)
        return " ".join(parts)

    def select(self, frame: pd.DataFrame, sizes: Any = 1, every_level: bool = False) -> pd.DataFrame:
        """The rows of its conditions, numbered in `_panel`. `sizes` is how many rows of the frame each trial has."""
        panels = np.full(len(frame) if np.isscalar(sizes) else len(sizes), -1)
        for number, condition in enumerate(self.conditions):
            panels[condition.every_level if every_level else condition.rows] = number
        panels = panels.repeat(sizes)
        return frame[panels >= 0].assign(_panel=panels[panels >= 0])


def scenes_of(results: Results) -> list[Scene]:
    """Those that set the levels of one factor side by side come first."""
    return _scenes(results, results.sample.counted, MOST_SIDE_BY_SIDE, pooling=True)


def unpooled_scenes(results: Results, chosen: Array) -> list[Scene]:
    """Of the trials that are marked, with a condition for each of their cells, to stand one above the other."""
    return _scenes(results, results.sample.counted & chosen, MOST_STACKED, pooling=False)


def _scenes(results: Results, chosen: Array, most: int, pooling: bool) -> list[Scene]:
    boards = _boards(results, np.flatnonzero(chosen))
    directors = [_Director(results, rows, len(boards) > 1, most, pooling) for rows in boards]
    return [scene for each in directors for scene in each.matched()] + [s for each in directors for s in each.rest()]


def _boards(results: Results, counted: Array) -> list[Array]:
    """These trials by game. Games that differ only in thresholds stay together, as generated ones do."""
    trials = results.trials
    boards: dict[str, list[Array]] = defaultdict(list)
    for rows in group_rows(trials.iloc[counted], ["game_id"]):
        first = counted[rows[0]]
        game, generated = results.games[trials["game_id"].iat[first]], _is_generated(trials, first)
        scores = [(key, generated or party.scores) for key, party in game.parties.items()]
        boards[repr((scores, generated or game.rules.proposer))].append(counted[rows])
    return sorted((np.sort(np.concatenate(parts)) for parts in boards.values()), key=lambda rows: rows[0])


def _is_generated(trials: pd.DataFrame, row: int) -> bool:
    return GENERATED in trials and trials[GENERATED].iat[row] != NOT_VARIED


class _Director:
    """Divides the trials of one game among scenes of at `most` so many conditions."""

    def __init__(self, results: Results, rows: Array, several_games: bool, most: int, pooling: bool) -> None:
        self.results, self.rows, self.most = results, rows, most
        self.trials = trials = results.trials.iloc[rows]
        self.game, self.generated = results.games[trials["game_id"].iat[0]], _is_generated(trials, 0)
        factors = [name for name in results.by if trials[name].nunique() > 1]
        self.pooled, self.pool = self._pooling(factors) if pooling else (None, None)
        self.factors = [name for name in factors if name != self.pooled]
        self.name = self._name() if several_games else ""
        self._matched: list[tuple[str, list[Array]]] = []
        self._rest = group_rows(trials, self.factors)
        if len(self._rest) > self.most and len(self.factors) > 1:
            self._match()

    def _pooling(self, factors: Sequence[str]) -> tuple[str | None, str | None]:
        """As in the paper, personas or the levels of a pool are merged where there is another factor to compare.

        So is the last factor, if the first alone fills more than a figure.
        """
        pools = {next(iter(pool)): title for title, pool in self.results.design.pools.items() if len(pool) == 1}
        if len(factors) < 2:
            return None, None
        crowded = factors[-1] if self.trials[factors[0]].nunique() > self.most else None
        pooled = next((name for name in (*pools, "persona") if name in factors), crowded)
        return pooled, pools.get(pooled or "")

    def _name(self) -> str:
        named = [name for name in ("run", "game") if name in self.results.by and name not in self.factors]
        if self.generated:
            return "Generated games"
        return self._label(0, named) if named else self.game.title

    def _label(self, row: int, factors: Sequence[str]) -> str:
        return self.results.design.label({name: self.trials[name].iat[row] for name in factors})

    def _match(self) -> None:
        """The levels of the first factor stand together, at each level of the others."""
        self._rest = []
        for outer in group_rows(self.trials, self.factors[1:]):
            groups = [outer[inner] for inner in group_rows(self.trials.iloc[outer], self.factors[:1])]
            if 1 < len(groups) <= self.most:
                self._matched.append((self._label(outer[0], self.factors[1:]), groups))
            else:
                self._rest += groups

    def matched(self) -> Iterator[Scene]:
        yield from (self._scene(title, groups, self.factors[:1]) for title, groups in self._matched[:MOST_SCENES])
        if not self._matched:
            yield from self._chunks(0, 2)

    def rest(self) -> Iterator[Scene]:
        return self._chunks(0 if self._matched else 2, MOST_SCENES)

    def _chunks(self, start: int, stop: int) -> Iterator[Scene]:
        size, parts = len(self._rest), ceil(len(self._rest) / self.most)
        for number in range(parts)[start:stop]:
            yield self._scene("", self._rest[size * number // parts : size * (number + 1) // parts], self.factors)

    def _scene(self, title: str, groups: Sequence[Array], by: Sequence[str]) -> Scene:
        design, conditions = self.results.design, []
        members = design.rows_of(design.cells_of({self.pooled: self.pool})) if self.pooled and self.pool else self.rows
        for label, group in zip(
            design.labels(self.trials.iloc[[group[0] for group in groups]], by), groups, strict=True
        ):
            every = self.rows[group]
            own = inside if len(inside := np.intersect1d(every, members)) else every
            name = label if by else self.name or self._label(0, self.results.by) or label
            conditions.append(Condition(name, to_label(self.results.sample.agents(own)), own, every))
        title = ", ".join(filter(None, (self.name, title)))
        return Scene(title, self.game, self.generated, conditions, self.pooled, self.pool)

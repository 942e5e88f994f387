"""Finds the smallest change of thresholds that gives wanted numbers of passing and unanimous deals.

Both counts fall as any threshold rises. So the counts at the two corners of a box of thresholds bound all the counts
inside it, and branch and bound can rule out whole boxes. A quick descent first gives it an answer to beat.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harborco.errors import InputError, unknown
from harborco.games.draws import Target
from harborco.games.game import Game
from harborco.games.space import DealCounts, DealSpace, Numbers, TooManyDeals

MAX_SCORES = 20_000_000
"""The largest game that can be tuned, as its number of deals times its number of parties."""
EFFORT = 10**10
"""How many scores are compared before the search settles for its best answer so far, which takes a few seconds.

The limit is a count and not a time, so that results can be repeated.
"""
_OVERHEAD = 4000
"""The fixed cost of trying one set of thresholds, in the same unit as `EFFORT`."""
_BATCH_SCORES = 1 << 19
_Boxes = tuple[Numbers, Numbers, Numbers, Numbers]


@dataclass(frozen=True)
class Tuning:
    """A tuned game, with its deal counts before and after."""

    game: Game
    before: DealCounts
    after: DealCounts
    changes: dict[str, tuple[float, float]]
    """The old and new threshold of each party whose threshold changed."""
    reached: bool
    """Whether the tuned game has exactly the wanted counts."""
    proven: bool
    """Whether the search ran to its end, so that no thresholds come nearer, or as near with a smaller total change."""


def tune(
    game: Game, passing: int | None, unanimous: int | None, keep: Collection[str], with_bonus: bool, effort: float
) -> Tuning:
    """Return the game with the thresholds whose counts are nearest to the wanted ones, by the sum of both distances.

    No threshold is raised past its party's best score. One that is drawn stays, since no trial would use the new value.
    """
    space = DealSpace(game)
    _check(space, passing, unanimous, keep)
    drawn = {target.party for target in map(Target.at, game.draws) if target.kind == "threshold"}
    keep = {*keep, *drawn}
    if drawn and keep == set(game.parties):
        raise InputError(
            "every threshold that could be tuned is drawn anew for each trial. Change the game's `draws` instead, and "
            "run `harborco game check` to see how often a deal is possible."
        )
    search = _Search(space, (passing, unanimous), keep, with_bonus, effort * EFFORT)
    search.descend()
    proven = search.branch_and_bound()
    points = game.score_table.thresholds + search.shifts_at(search.best)
    changes = {
        key: (party.threshold, new / game.score_table.unit)
        for (key, party), old, new in zip(
            game.parties.items(), game.score_table.thresholds, points.tolist(), strict=True
        )
        if new != old
    }
    tuned = game.replace(parties={key: {"threshold": new} for key, (_, new) in changes.items()})
    miss, _ = search.best_miss_and_cost
    return Tuning(tuned, space.counts, DealSpace(tuned).counts, changes, reached=miss == 0, proven=proven)


def _check(space: DealSpace, passing: int | None, unanimous: int | None, keep: Collection[str]) -> None:
    if space.size * len(space.game.parties) > MAX_SCORES:
        raise TooManyDeals(
            f"this game has {space.size:,} deals, and with {len(space.game.parties)} parties at most "
            f"{MAX_SCORES // len(space.game.parties):,} can be tuned. Remove issues or options."
        )
    if passing is None and unanimous is None:
        raise InputError("say how many deals should pass (--passing), or be unanimous (--unanimous), or both")
    for wanted in (passing, unanimous):
        if wanted is not None and not 0 <= wanted <= space.size:
            raise InputError(f"cannot aim for {wanted:,} deals: the game has {space.size:,}")
    if passing is not None and unanimous is not None and unanimous > passing:
        raise InputError(f"every unanimous deal passes, so there cannot be {unanimous} of them among {passing} passing")
    for party in keep:
        if party not in space.game.parties:
            raise unknown("party", party, space.game.parties)


def _useful_shifts(surplus: NDArray[Any], bonus: int) -> Numbers:
    """Return the changes to one party's threshold that are worth trying, in ascending order.

    They are 0, and each smallest change at which the party's vote on some deal changes.
    """
    edges = np.unique(surplus).astype(np.int64)
    top = edges[-1]
    edges = np.union1d(edges, edges + bonus)
    raised = edges[edges >= 0] + 1
    return np.concatenate([edges[edges < 0], [0], raised[raised <= top]])


class _Search:
    """The state of a search for thresholds.

    A point is a set of thresholds, given as one index into each party's list of useful shifts. An array of points has
    one row per point. A point's miss is how far its counts are from the wanted ones, and its cost is the total change.
    """

    def __init__(
        self,
        space: DealSpace,
        wanted: tuple[int | None, int | None],
        keep: Collection[str],
        with_bonus: bool,
        effort: float,
    ) -> None:
        self.space, self.with_bonus, self.effort = space, with_bonus, effort
        self.aimed = np.array([count is not None for count in wanted])
        self.wanted = np.array([count or 0 for count in wanted])
        game, table = space.game, space.game.score_table
        surplus = np.hstack([chunk.surplus for chunk in space.chunks()])
        bonuses = [table.bonus if with_bonus and key == game.rules.proposer else 0 for key in game.parties]
        self.shifts = [
            np.zeros(1, np.int64) if key in keep else _useful_shifts(own, bonus)
            for key, own, bonus in zip(game.parties, surplus, bonuses, strict=True)
        ]
        self.surplus = surplus.astype(np.min_scalar_type(-2 * int(np.abs(surplus).max()) - table.bonus - 1))
        pieces = np.array_split(self.surplus, math.ceil(surplus.size / _BATCH_SCORES), axis=1)
        self.pieces = [np.ascontiguousarray(piece) for piece in pieces]
        """The surpluses, in pieces that stay in the processor's cache while every point is tried on them."""
        self.start = np.array([np.searchsorted(shifts, 0) for shifts in self.shifts])
        self.top = np.array([len(shifts) - 1 for shifts in self.shifts])
        self.best = self.start
        self.best_miss_and_cost = (math.inf, math.inf)

    def shifts_at(self, points: Numbers) -> Numbers:
        return np.stack([shifts[points[..., party]] for party, shifts in enumerate(self.shifts)], axis=-1)

    def cost(self, points: Numbers) -> Numbers:
        cost: Numbers = np.abs(self.shifts_at(points)).sum(axis=-1)
        return cost

    def miss(self, most: Numbers, fewest: Numbers) -> Numbers:
        """Return how far the wanted counts lie outside these upper and lower bounds."""
        distances = np.maximum(0, np.maximum(self.wanted - most, fewest - self.wanted))
        miss: Numbers = distances.sum(axis=-1, where=self.aimed)
        return miss

    def count(self, points: Numbers) -> Numbers:
        """Return the numbers of passing and unanimous deals at each point, and remember the best point so far."""
        shifts = self.shifts_at(points).T.astype(self.surplus.dtype, order="C")
        counts = np.zeros((len(points), 2), dtype=np.int64)
        for surplus in self.pieces:
            batch = max(1, _BATCH_SCORES // surplus.size)
            for first in range(0, len(points), batch):
                part = slice(first, first + batch)
                vote = self.space.vote(surplus[:, None, :] - shifts[:, part, None], bonus=self.with_bonus)
                for column, mask in enumerate((vote.passes, vote.unanimous)):
                    counts[part, column] += np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int64)
        self.effort -= len(points) * (self.surplus.size + _OVERHEAD)
        if len(points):
            misses, costs = self.miss(counts, counts), self.cost(points)
            best = np.lexsort((costs, misses))[0]
            miss_and_cost = (int(misses[best]), int(costs[best]))
            if miss_and_cost < self.best_miss_and_cost:
                self.best, self.best_miss_and_cost = points[best], miss_and_cost
        return counts

    def descend(self) -> None:
        """Move all thresholds together, then one at a time, then two at a time, for as long as that helps."""
        shares = np.linspace(-1, 1, 41) ** 3
        self.count(np.clip(self.start + np.rint(np.outer(shares, self.top)).astype(np.int64), 0, self.top))
        units = np.vstack([np.eye(len(self.top), dtype=np.int64), -np.eye(len(self.top), dtype=np.int64)])
        singles = np.vstack([units * 4**power for power in range(1 + int(math.log(1 + self.top.max(), 16)))])
        moves = [singles, np.unique((units[:, None] + units).reshape(-1, len(self.top)), axis=0)]
        kind = 0
        while kind < len(moves) and self.effort > len(moves[kind]) * self.surplus.size:
            before = self.best_miss_and_cost
            self.count(np.clip(self.best + moves[kind], 0, self.top))
            kind = 0 if self.best_miss_and_cost < before else kind + 1

    def branch_and_bound(self) -> bool:
        """Search all points, and return whether that was finished within the allowed effort.

        A box is given by its low corner, its high corner, and the counts at each.
        """
        low, high = np.zeros_like(self.top)[None], self.top[None]
        stack = [(low, high, self.count(low), self.count(high))]
        batch = max(1, min(2048, 20 * _BATCH_SCORES // self.surplus.size))
        while stack and self.effort > 0:
            boxes = stack.pop()
            order = self._promising(*boxes)
            if len(order) > batch:
                stack.append(_rows(boxes, order[batch:]))
            if len(order):
                stack.append(self._halves(*_rows(boxes, order[:batch])))
        return not stack

    def _promising(self, low: Numbers, high: Numbers, most: Numbers, fewest: Numbers) -> Numbers:
        """Return the indexes of the boxes that could hold a better point, with the most promising first."""
        misses, costs = self.miss(most, fewest), self.cost(np.clip(self.start, low, high))
        miss, cost = self.best_miss_and_cost
        order = np.lexsort((costs, misses))
        could_be_better = (misses < miss) | ((misses == miss) & (costs < cost))
        promising: Numbers = order[could_be_better[order]]
        return promising

    def _halves(self, low: Numbers, high: Numbers, most: Numbers, fewest: Numbers) -> _Boxes:
        """Cut each box in two across its longest side."""
        rows, side = np.arange(len(low)), (high - low).argmax(axis=1)
        below, above = high.copy(), low.copy()
        below[rows, side] = (low[rows, side] + high[rows, side]) // 2
        above[rows, side] = below[rows, side] + 1
        lower, upper = (low, below, most, self.count(below)), (above, high, self.count(above), fewest)
        low, high, most, fewest = map(np.vstack, zip(lower, upper, strict=True))
        return low, high, most, fewest


def _rows(boxes: _Boxes, rows: Numbers) -> _Boxes:
    low, high, most, fewest = (part[rows] for part in boxes)
    return low, high, most, fewest

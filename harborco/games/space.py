"""All the deals of a game: how many pass, and which are efficient."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harborco.errors import InputError
from harborco.games.game import Game
from harborco.games.pareto import undominated
from harborco.games.voting import Acceptance, VoteResult

MAX_DEALS = 100_000_000
"""Larger games still play, but nothing that needs all their deals is computed."""
MAX_FRONT = 500_000
"""The most deals among which a Pareto front is sought."""
_CHUNK = 1 << 16
Numbers = NDArray[np.int64]


class TooManyDeals(InputError):
    """The game is past a limit on enumeration."""


class Chunk(NamedTuple):
    start: int
    """The number of its first deal."""
    surplus: NDArray[Any]
    """Points above the threshold, without the bonus, by party and deal."""


@dataclass(frozen=True)
class DealCounts:
    deals: int
    passing: int
    unanimous: int
    passing_with_bonus: int
    unanimous_with_bonus: int
    proposer_accepts: int
    """With the bonus, as in play."""

    @property
    def chance_of_success(self) -> float:
        """That a deal passes, when the proposer picks at random among those that it accepts."""
        return self.passing_with_bonus / max(1, self.proposer_accepts)

    @property
    def chance_of_unanimity(self) -> float:
        return self.unanimous_with_bonus / max(1, self.proposer_accepts)

    def chance_of_any_success(self, proposals: int) -> float:
        """That at least one of several such picks passes."""
        return 1 - (1 - self.chance_of_success) ** proposals


class DealSpace:
    """Deals are numbered from 0, in the order of their codes. Keep one per game: it remembers what it works out."""

    def __init__(self, game: Game, acceptance: Acceptance = "default") -> None:
        """Raises `TooManyDeals` past `MAX_DEALS`."""
        self.game, self.acceptance, self.size = game, acceptance, game.agenda.deal_count
        if self.size > MAX_DEALS:
            raise TooManyDeals(
                f"this game has {self.size:,} deals, and at most {MAX_DEALS:,} can be enumerated. "
                "It can still be played. To analyse it, remove issues or options."
            )
        sizes = game.agenda.sizes
        self._strides = np.cumprod((1, *sizes[:0:-1]))[::-1]

    def deals(self, numbers: ArrayLike) -> Numbers:
        """The deals with these numbers. The last axis is the issue."""
        deals: Numbers = np.asarray(numbers, dtype=np.int64)[..., None] // self._strides % self.game.agenda.sizes
        return deals

    def numbers(self, deals: ArrayLike) -> Numbers:
        numbers: Numbers = np.asarray(deals, dtype=np.int64) @ self._strides
        return numbers

    def chunks(self) -> Iterator[Chunk]:
        """Every deal in order, a cache-sized piece at a time."""
        table, parties = self.game.score_table, len(self.game.parties)
        reach = sum(int(np.abs(issue).max()) for issue in table.by_issue) + int(np.abs(table.thresholds).max())
        narrow = np.min_scalar_type(-reach - 1)
        head, tail = [issue.astype(narrow) for issue in table.by_issue], -table.thresholds[:, None].astype(narrow)
        while head and tail.shape[1] * head[-1].shape[1] <= _CHUNK:
            tail = (head.pop()[:, :, None] + tail[:, None, :]).reshape(parties, -1)
        width = tail.shape[1]
        step = width * (_CHUNK // width)
        for start in range(0, self.size, step):
            options = self.deals(np.arange(start, min(start + step, self.size), width))
            offsets = np.zeros((parties, len(options)), narrow)
            for issue, points in enumerate(head):
                offsets += points[:, options[:, issue]]
            yield Chunk(start, (offsets[:, :, None] + tail[:, None, :]).reshape(parties, -1))

    def vote(self, surplus: NDArray[Any], *, bonus: bool = True) -> VoteResult:
        return self.game.public.voting.vote(surplus, self.game.score_table.bonus if bonus else 0, self.acceptance)

    @cached_property
    def counts(self) -> DealCounts:
        totals = np.zeros(5, dtype=np.int64)
        for _, surplus in self.chunks():
            plain, played = self.vote(surplus, bonus=False), self.vote(surplus)
            proposer = played.accepts[self.game.public.voting.proposer]
            masks = (plain.passes, plain.unanimous, played.passes, played.unanimous, proposer)
            totals += [np.count_nonzero(mask) for mask in masks]
        return DealCounts(self.size, *totals.tolist())

    @cached_property
    def passing(self) -> Numbers:
        """The numbers of the deals that pass, with the bonus."""
        return np.concatenate([start + np.flatnonzero(self.vote(surplus).passes) for start, surplus in self.chunks()])

    @cached_property
    def front(self) -> Numbers | None:
        """The numbers of the Pareto-efficient deals, on scores without the bonus. None past `MAX_FRONT` deals."""
        if self.size > MAX_FRONT:
            return None
        return np.flatnonzero(undominated(np.hstack([surplus for _, surplus in self.chunks()])))

    @cached_property
    def passing_front(self) -> Numbers | None:
        """The efficient deals that pass. None where more than `MAX_FRONT` pass."""
        if self.counts.passing_with_bonus > MAX_FRONT:
            return None
        # Whatever dominates a passing deal passes too, so no other deal need be compared.
        return self.passing[undominated(self.game.score_table.points(self.deals(self.passing)))]

    def is_efficient(self, deals: ArrayLike) -> NDArray[np.bool_]:
        """Whether no other deal is as good for all and better for one. For one deal, or an array of them."""
        numbers = self.numbers(deals)
        if self.front is not None:
            return np.isin(numbers, self.front)
        unbeaten = np.unique(numbers)
        for _, surplus in self.chunks():
            own = self.game.score_table.surplus(self.deals(unbeaten)).astype(surplus.dtype)
            unbeaten = unbeaten[[not _dominated(points, surplus) for points in own.T]]
            if not len(unbeaten):
                break
        return np.isin(numbers, unbeaten)


def _dominated(own: NDArray[Any], others: NDArray[Any]) -> bool:
    as_good = others[:, (others >= own[:, None]).all(axis=0)]
    return bool((as_good > own[:, None]).any())

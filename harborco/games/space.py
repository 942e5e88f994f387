"""Enumerates all the deals of a game, to count those that pass and to find those that are efficient."""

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
"""The most deals that are enumerated. A larger game can be played, but nothing that needs all its deals is computed."""
MAX_FRONT = 500_000
"""The most deals among which a Pareto front is sought."""
_CHUNK = 1 << 16
Numbers = NDArray[np.int64]


class TooManyDeals(InputError):
    """The game has too many deals for what was asked."""


class Chunk(NamedTuple):
    """A run of consecutive deals, with every party's surplus for each."""

    start: int
    """The number of the first deal."""
    surplus: NDArray[Any]
    """Points minus the threshold, without the bonus, with one row per party and one column per deal."""


@dataclass(frozen=True)
class DealCounts:
    """How many deals a game has, and how many of them pass or are unanimous, without and with the bonus."""

    deals: int
    passing: int
    unanimous: int
    passing_with_bonus: int
    unanimous_with_bonus: int
    proposer_accepts: int
    """How many deals the proposer accepts when its bonus counts, as it does in play."""
    proposer_accepts_passing: int
    """How many of those pass. If the proposer holds no veto, other deals may pass too."""

    @property
    def chance_of_success(self) -> float:
        """The chance that a deal passes, if the proposer picks it at random from those that it accepts."""
        return self.proposer_accepts_passing / max(1, self.proposer_accepts)

    @property
    def chance_of_unanimity(self) -> float:
        """The chance that a deal is unanimous, if the proposer picks it at random from those that it accepts."""
        return self.unanimous_with_bonus / max(1, self.proposer_accepts)

    def chance_of_any_success(self, proposals: int) -> float:
        """Return the chance that at least one of several random picks by the proposer passes."""
        return 1 - (1 - self.chance_of_success) ** proposals


class DealSpace:
    """All the deals of a game, numbered from 0 in the order of their codes.

    It caches its results, so keep one for each game.
    """

    def __init__(self, game: Game, acceptance: Acceptance = "default") -> None:
        """Raise `TooManyDeals` if the game has more than `MAX_DEALS` deals."""
        self.game, self.acceptance, self.size = game, acceptance, game.agenda.deal_count
        if self.size > MAX_DEALS:
            raise TooManyDeals(
                f"this game has {self.size:,} deals, and at most {MAX_DEALS:,} can be enumerated. "
                "It can still be played. To analyse it, remove issues or options."
            )
        sizes = game.agenda.sizes
        self._strides = np.cumprod((1, *sizes[:0:-1]))[::-1]

    def deals(self, numbers: ArrayLike) -> Numbers:
        """Return the deals with these numbers, as an array whose last axis is the issue."""
        deals: Numbers = np.asarray(numbers, dtype=np.int64)[..., None] // self._strides % self.game.agenda.sizes
        return deals

    def numbers(self, deals: ArrayLike) -> Numbers:
        """Return the numbers of these deals."""
        numbers: Numbers = np.asarray(deals, dtype=np.int64) @ self._strides
        return numbers

    def chunks(self) -> Iterator[Chunk]:
        """Yield every deal in order, in chunks that fit the processor's cache."""
        table, parties = self.game.score_table, len(self.game.parties)
        reach = sum(int(np.abs(issue).max()) for issue in table.by_issue) + int(np.abs(table.thresholds).max())
        narrow = np.min_scalar_type(-reach - 1)  # This is the smallest signed type that holds every surplus.
        # `tail` holds the surpluses of all combinations of the last issues, as many as fit in a chunk. They are summed
        # once. Each chunk then adds to them the points of its options on the first issues, which stay in `head`.
        head = [issue.astype(narrow) for issue in table.by_issue]
        tail = -table.thresholds[:, None].astype(narrow)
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
        """Apply the game's voting rule to surpluses such as a chunk's."""
        return self.game.public.voting.vote(surplus, self.game.score_table.bonus if bonus else 0, self.acceptance)

    def has_a_deal(self) -> bool:
        """Return whether some deal passes. It stops at the first that does."""
        return any(self.vote(surplus).passes.any() for _, surplus in self.chunks())

    @cached_property
    def counts(self) -> DealCounts:
        totals = np.zeros(6, dtype=np.int64)
        for _, surplus in self.chunks():
            plain, with_bonus = self.vote(surplus, bonus=False), self.vote(surplus)
            proposer = with_bonus.accepts[self.game.public.voting.proposer]
            masks = [plain.passes, plain.unanimous, with_bonus.passes, with_bonus.unanimous]
            masks += [proposer, proposer & with_bonus.passes]
            totals += [np.count_nonzero(mask) for mask in masks]
        return DealCounts(self.size, *totals.tolist())

    @cached_property
    def passing(self) -> Numbers:
        """The numbers of the deals that pass when the bonus counts."""
        return np.concatenate([start + np.flatnonzero(self.vote(surplus).passes) for start, surplus in self.chunks()])

    @cached_property
    def front(self) -> Numbers | None:
        """The numbers of the Pareto-efficient deals, judged without the bonus. It is None past `MAX_FRONT` deals."""
        if self.size > MAX_FRONT:
            return None
        return np.flatnonzero(undominated(np.hstack([surplus for _, surplus in self.chunks()])))

    @cached_property
    def passing_front(self) -> Numbers | None:
        """The numbers of the efficient deals that pass. It is None if more than `MAX_FRONT` deals pass."""
        if self.counts.passing_with_bonus > MAX_FRONT:
            return None
        # Whatever dominates a passing deal passes too, so no other deal need be compared.
        return self.passing[undominated(self.game.score_table.points(self.deals(self.passing)))]

    def is_efficient(self, deals: ArrayLike) -> NDArray[np.bool_]:
        """Return, for one deal or an array of them, whether no other deal is as good for all and better for one."""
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

"""The deals that one party would accept, from its own scores alone."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from math import prod
from operator import getitem

import numpy as np
from numpy.typing import NDArray

from harborco.games.agenda import Agenda, Deal
from harborco.games.game import Party
from harborco.games.scoring import ScoreTable
from harborco.games.terms import SplitTerms
from harborco.games.voting import meets_threshold
from harborco.negotiation.view import View

MAX_LISTED = 20_000


class OwnDeals:
    """A party's acceptable deals, best first. In a game of over `MAX_LISTED` deals, they are a fixed sample.

    A party that can accept nothing keeps its best deal, since it must still propose something.
    """

    def __init__(self, scores: tuple[tuple[float, ...], ...], threshold: float) -> None:
        sizes = [len(issue) for issue in scores]
        deals = np.indices(sizes).reshape(len(sizes), -1).T if prod(sizes) <= MAX_LISTED else _sample(scores)
        table = ScoreTable([scores], [threshold], 0)
        self._points, self._threshold = [issue[0].tolist() for issue in table.by_issue], int(table.thresholds[0])
        surplus = table.surplus(deals)[0]
        best_first = np.argsort(-surplus, kind="stable")[: max(1, int(meets_threshold(surplus).sum()))]
        self.deals = deals[best_first]
        self._shortfalls: list[int] = (surplus.max() - surplus[best_first]).tolist()
        self._room = max(0, int(surplus.max()))
        self._sizes = sizes
        self._issue_numbers = np.repeat(np.arange(len(self._sizes)), self._sizes)
        self._option_numbers = np.concatenate([np.arange(size) for size in self._sizes])
        self._columns = np.ascontiguousarray((self.deals + np.cumsum([0, *sizes[:-1]])).T)

    def __len__(self) -> int:
        return len(self.deals)

    def __getitem__(self, index: int) -> Deal:
        return tuple(self.deals[index].tolist())

    def surplus(self, deal: Deal) -> int:
        """Return how many points any deal is above the threshold. For one deal, this is far quicker than numpy."""
        points: int = sum(map(getitem, self._points, deal))
        return points - self._threshold

    def is_within_reach(self, deal: Deal, concession: float) -> bool:
        """Return whether a deal gives up at most this share of the best surplus."""
        return self._room - self.surplus(deal) <= concession * self._room

    def nearest(self, proposals: Sequence[Deal], concession: float, agenda: Agenda) -> Deal:
        """Return the deal nearest to the mean of the proposals that gives up at most this share of the best surplus.

        Distance is squared, between option numbers or, in a split, between each party's shares. It is in whole numbers,
        so that ties go to the better deal.
        """
        if not (count := len(proposals)):
            return self[0]
        by_issue = list(zip(*proposals, strict=True))
        gaps = count * self._option_numbers - np.array([*map(sum, by_issue)]).take(self._issue_numbers)
        distances = gaps * gaps
        for issue, terms in agenda.terms.items():
            if isinstance(terms, SplitTerms):
                index, shares = agenda.issues.index(issue), _shares_in_steps(terms)
                first, summed = sum(self._sizes[:index]), shares[list(by_issue[index])].sum(axis=0)
                distances[first : first + len(shares)] = ((count * shares - summed) ** 2).sum(axis=1)
        within_reach = bisect_right(self._shortfalls, concession * self._room)
        return self[distances.take(self._columns[:, :within_reach]).sum(axis=0).argmin()]


@lru_cache(maxsize=256)
def _shares_in_steps(terms: SplitTerms) -> NDArray[np.int_]:
    shares: NDArray[np.int_] = np.rint(np.array(terms.divisions, dtype=float) / terms.split.step).astype(int)
    return shares


def own_deals(own: Party) -> OwnDeals:
    return _cached(tuple(own.scores.values()), own.threshold)


_cached = lru_cache(maxsize=1024)(OwnDeals)


def own_table(view: View) -> ScoreTable:
    bonus = view.game.bonus if view.party == view.game.proposer else 0
    return _own_table(tuple(view.own.scores.values()), view.own.threshold, bonus)


@lru_cache(maxsize=1024)
def _own_table(scores: tuple[tuple[float, ...], ...], threshold: float, bonus: float) -> ScoreTable:
    return ScoreTable([scores], [threshold], bonus)


def _sample(scores: tuple[tuple[float, ...], ...]) -> NDArray[np.int_]:
    """Draw deals that range from the party's best to wholly random, so that every level of concession has some."""
    rng = np.random.RandomState(0)  # the one numpy generator whose stream never changes
    shape = (MAX_LISTED, len(scores))
    at_random = rng.randint([len(issue) for issue in scores], size=shape)
    keeps_best = rng.random_sample(shape) < np.linspace(1, -1, MAX_LISTED)[:, None]
    return np.where(keeps_best, [np.argmax(issue) for issue in scores], at_random)

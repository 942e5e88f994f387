"""The Pareto front of a set of outcomes.

Only an outcome with a higher total can dominate another. So outcomes are taken in blocks, highest total first, and
each block strikes out all that it dominates. The block's members that are at least as good for one party are a row
of bits in a table, and those that dominate an outcome are the AND of one row per party: 64 comparisons a word.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK = 4096
_SLICE = 512
"""Outcomes tested at once, so that their bits stay in the cache."""
Ranks = NDArray[np.int32]


def undominated(points: NDArray[Any]) -> NDArray[np.bool_]:
    """Which columns no other column beats. Points are whole numbers, and equal columns do not beat each other."""
    totals = points.sum(axis=0, dtype=np.int64)
    waiting = np.argsort(-totals, kind="stable")
    ranks = np.array([_ranks(row[waiting]) for row in (*points, totals)])
    efficient = np.zeros(len(waiting), dtype=bool)
    while len(waiting):
        survives = _survivors(ranks, ranks[:, :_BLOCK])
        efficient[waiting[:_BLOCK]] = survives[:_BLOCK]
        survives[:_BLOCK] = False
        waiting, ranks = waiting[survives], np.compress(survives, ranks, axis=1)
    return efficient


def _ranks(values: NDArray[Any]) -> Ranks:
    """0 for the highest value, 1 for the next, and so on."""
    return np.unique(-values.astype(np.int64), return_inverse=True)[1].astype(np.int32)


def _survivors(ranks: Ranks, block: Ranks) -> NDArray[np.bool_]:
    """The last row is the total, which a dominator must beat and not just match."""
    tables = [_table(own, int(ranks[row].max()), strict=row == len(block) - 1) for row, own in enumerate(block)]
    survives = np.empty(ranks.shape[1], dtype=bool)
    for start in range(0, len(survives), _SLICE):
        part = slice(start, start + _SLICE)
        rows = (bits.take(row_of.take(own), axis=0) for (bits, row_of), own in zip(tables, ranks[:, part], strict=True))
        dominators = next(rows)
        for as_good in rows:
            dominators &= as_good
        survives[part] = ~dominators.any(axis=1)
    return survives


def _table(own: Ranks, worst: int, strict: bool) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """Rows with a bit per member of the block, and for each rank the row of those that are as good, or better."""
    levels, level_of = np.unique(own, return_inverse=True)
    word, bit = np.divmod(np.arange(len(own)), 64)
    bits = np.zeros((len(levels) + 1, word[-1] + 1), dtype=np.uint64)
    np.bitwise_or.at(bits, (level_of + 1, word), np.uint64(1) << bit.astype(np.uint64))
    return np.bitwise_or.accumulate(bits), np.searchsorted(levels, np.arange(worst + 1), "left" if strict else "right")

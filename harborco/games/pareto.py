"""Finds the Pareto front of a set of outcomes.

Only an outcome with a higher total can dominate another. So outcomes are taken in blocks, highest total first, and each
block strikes out all the outcomes that it dominates.

The members of a block that are at least as good as an outcome for one party are kept as a row of bits. The AND of one
such row per party gives the members that dominate the outcome, which makes 64 comparisons in one operation.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK = 4096
_SLICE = 512
"""How many outcomes are tested at once. It is small enough for their bits to stay in the processor's cache."""
Ranks = NDArray[np.int32]


def undominated(points: NDArray[Any]) -> NDArray[np.bool_]:
    """Return whether each outcome is on the Pareto front. Equal outcomes do not dominate each other.

    `points` holds whole numbers, with one row per party and one column per outcome.
    """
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
    """Return each value's rank: 0 for the highest, 1 for the next, and so on."""
    return np.unique(-values.astype(np.int64), return_inverse=True)[1].astype(np.int32)


def _survivors(ranks: Ranks, block: Ranks) -> NDArray[np.bool_]:
    """Return whether each outcome in `ranks` is dominated by no member of `block`.

    The last row of both is the total, on which a member must be better and not just as good.
    """
    tables = [_bit_rows(own, int(ranks[row].max()), strict=row == len(block) - 1) for row, own in enumerate(block)]
    survives = np.empty(ranks.shape[1], dtype=bool)
    for start in range(0, len(survives), _SLICE):
        part = slice(start, start + _SLICE)
        rows = (bits.take(row_of.take(own), axis=0) for (bits, row_of), own in zip(tables, ranks[:, part], strict=True))
        dominators = next(rows)
        for as_good in rows:
            dominators &= as_good
        survives[part] = ~dominators.any(axis=1)
    return survives


def _bit_rows(own: Ranks, worst: int, strict: bool) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """Return rows that have one bit per member of the block, and the index of the row for each rank up to `worst`.

    A rank's row marks the members that are at least as good for this party or, if `strict`, better.
    """
    levels, level_of = np.unique(own, return_inverse=True)
    word, bit = np.divmod(np.arange(len(own)), 64)
    bits = np.zeros((len(levels) + 1, word[-1] + 1), dtype=np.uint64)
    np.bitwise_or.at(bits, (level_of + 1, word), np.uint64(1) << bit.astype(np.uint64))
    return np.bitwise_or.accumulate(bits), np.searchsorted(levels, np.arange(worst + 1), "left" if strict else "right")

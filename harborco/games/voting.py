"""Who accepts a deal, and whether it passes. Prompts, scoring, deal counts and reports all rest on this."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:  # opening a run needs `Acceptance`, and no numpy
    import numpy as np
    from numpy.typing import NDArray

Acceptance = Literal["default", "strict"]
"""`strict` is the testbed's published scoring: everyone but the proposer must exceed its threshold."""


@dataclass(frozen=True, slots=True)
class Verdict:
    accepts: NDArray[np.bool_]
    """One row per party."""
    passes: NDArray[np.bool_]
    unanimous: NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class VotingRule:
    """The public rules, with parties as row numbers."""

    proposer: int
    vetoes: tuple[int, ...]
    quorum: int

    def vote(self, surplus: NDArray[Any], bonus: float = 0, acceptance: Acceptance = "default") -> Verdict:
        """Judge deals from each party's score minus its threshold: one row per party, any shape after that."""
        accepts = meets_threshold(surplus) if acceptance == "default" else surplus > 0
        accepts[self.proposer] = False
        others = accepts.sum(axis=0, dtype="uint8")
        all_others = others == len(surplus) - 1
        own = surplus[self.proposer]
        accepts[self.proposer] = meets_threshold(own) | (all_others & (own >= -bonus))
        passes = (others >= self.quorum - 1) & accepts[list(self.vetoes)].all(axis=0)
        return Verdict(accepts, passes, all_others & accepts[self.proposer])


def meets_threshold(surplus: NDArray[Any]) -> NDArray[np.bool_]:
    """A party accepts a deal that scores at least its threshold."""
    return surplus >= 0

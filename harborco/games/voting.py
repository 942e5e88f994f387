"""The vote that is computed from the thresholds: which parties accept a deal, and whether it passes.

Prompts, scoring, deal counts and reports all use it. Where the parties choose for themselves,
`PublicGame.is_passing_set` counts their votes by the same quorum and vetoes.

A party's surplus is its score for a deal minus its threshold.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:  # Opening a run imports `Acceptance`, and should not have to wait for numpy.
    import numpy as np
    from numpy.typing import NDArray

Acceptance = Literal["default", "strict"]
"""How a score is compared with a threshold.

Under `default`, a party accepts a score equal to its threshold. Under `strict`, only the proposer does, and the others
need more. The published figures of Abdelnabi et al.'s testbed were scored with `strict`.
"""


@dataclass(frozen=True, slots=True)
class VoteResult:
    """The result of a vote on one deal, or on each deal of an array."""

    accepts: NDArray[np.bool_]
    """Whether each party accepts. It has one row per party."""
    passes: NDArray[np.bool_]
    unanimous: NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class VotingRule:
    """Who must accept a deal for it to pass. Parties are given by their position in the game, counted from 0."""

    proposer: int
    vetoes: tuple[int, ...]
    """The parties without whom no deal passes. The proposer is usually among them."""
    quorum: int
    """How many parties must accept."""

    def vote(self, surplus: NDArray[Any], bonus: float = 0, acceptance: Acceptance = "default") -> VoteResult:
        """Return who accepts each deal, whether it passes and whether it is unanimous.

        `surplus` has one row per party, and its other axes run over the deals. `bonus` is in the same unit. The
        proposer gains it when all other parties accept, and it then counts toward the proposer's threshold.
        """
        accepts = meets_threshold(surplus) if acceptance == "default" else surplus > 0

        # The other parties are counted first, because the proposer's bonus depends on them.
        accepts[self.proposer] = False
        others_accepting = accepts.sum(axis=0, dtype="uint8")
        all_others_accept = others_accepting == len(surplus) - 1

        # The bonus is compared and not added, because a sum could overflow the small integers of a deal space.
        proposer_surplus = surplus[self.proposer]
        accepts_with_bonus = all_others_accept & (proposer_surplus >= -bonus)
        accepts[self.proposer] = meets_threshold(proposer_surplus) | accepts_with_bonus

        has_quorum = others_accepting + accepts[self.proposer] >= self.quorum
        veto_holders_accept = accepts[list(self.vetoes)].all(axis=0)
        return VoteResult(
            accepts=accepts,
            passes=has_quorum & veto_holders_accept,
            unanimous=all_others_accept & accepts[self.proposer],
        )


def meets_threshold(surplus: NDArray[Any]) -> NDArray[np.bool_]:
    """Return whether each surplus is enough to accept: the score must be at least the threshold."""
    return surplus >= 0

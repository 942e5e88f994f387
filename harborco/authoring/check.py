"""Works out what a game's numbers imply, before anyone plays it."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harborco.authoring.draws import DrawSummary, summarise_draws
from harborco.authoring.faults import design_faults
from harborco.files.document import Document
from harborco.games.agenda import Deal
from harborco.games.game import Game, ProtocolName
from harborco.games.solutions import Solutions, welfare
from harborco.games.space import MAX_FRONT, DealSpace, Numbers, TooManyDeals
from harborco.negotiation.protocols import PROTOCOLS

SOLUTIONS = ("nash", "kalai_smorodinsky", "egalitarian", "max_welfare")


@dataclass(frozen=True)
class ScoredDeal:
    """A deal as it is written, with every party's score for it and their sum."""

    deal: str
    scores: dict[str, float]
    """Each party's score, without the bonus."""
    welfare: float


@dataclass(frozen=True)
class PartySummary:
    """One party's position in a game. `best` is its highest possible score, and `accepts` counts deals."""

    name: str
    role: str
    threshold: float
    best: float
    accepts: int
    blocks: int
    """How many deals fail, but would pass if this party alone changed its vote."""
    spoils: int
    """How many deals would be unanimous if this party alone changed its vote."""
    limit: str | None
    """In a game of one range, the last amount that meets the party's threshold."""


@dataclass(frozen=True)
class DesignWarning:
    kind: str
    place: str
    message: str


@dataclass(frozen=True)
class GameCheck:
    """Everything that `harborco game check` reports about a game. All but `draws` is of the values in its file."""

    title: str
    protocol: ProtocolName
    proposer_veto: bool
    quorum: int
    bonus: float
    deals: int
    passing: int
    unanimous: int
    passing_with_bonus: int
    unanimous_with_bonus: int
    pareto: int | None
    """How many of all deals are Pareto-efficient, or None if there are too many deals to find out."""
    pareto_passing: int | None
    chance_of_success: float | None
    """The chance that a deal passes, if the proposer picks it at random from those that it accepts.

    It is None under a protocol in which parties choose whether to agree, since their choices are not known.
    """
    chance_of_unanimity: float | None
    solutions: dict[str, ScoredDeal | None]
    parties: dict[str, PartySummary]
    alignment: dict[str, dict[str, float | None]]
    """The correlation of each two parties' scores over all deals.

    It is None for a party that scores all deals alike.
    """
    draws: DrawSummary | None
    warnings: list[DesignWarning]
    front: list[ScoredDeal] | None
    """The efficient deals that pass, or None if they were not asked for."""

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def check(space: DealSpace, source: Document, list_front: bool = False) -> GameCheck:
    """Analyse a game. `source` is the document that it was read from, which gives each warning its file and line."""
    game, counts, solutions = space.game, space.counts, Solutions(space)
    accepts, blocks, spoils = (dict(zip(game.parties, votes.tolist(), strict=True)) for votes in _votes(space))
    roles = {**dict.fromkeys(game.public.vetoes, "veto"), game.rules.proposer: "proposer"}
    best = game.score_table.scores([party.best_deal for party in game.parties.values()]).diagonal().tolist()
    draws = summarise_draws(game)
    faults = design_faults(game, counts, accepts, {key: blocks[key] + spoils[key] for key in game.parties}, draws)
    by_choice = PROTOCOLS[game.rules.protocol].parties_choose
    return GameCheck(
        title=game.title,
        protocol=game.rules.protocol,
        proposer_veto=game.rules.proposer_veto,
        quorum=game.public.quorum,
        bonus=game.rules.bonus,
        **{name: count for name, count in asdict(counts).items() if not name.startswith("proposer_")},
        pareto=None if space.front is None else len(space.front),
        pareto_passing=None if space.passing_front is None else len(space.passing_front),
        chance_of_success=None if by_choice else counts.chance_of_success,
        chance_of_unanimity=None if by_choice else counts.chance_of_unanimity,
        solutions={name: _solution(game, getattr(solutions, name)) for name in SOLUTIONS},
        parties={
            key: PartySummary(
                party.name,
                roles.get(key, ""),
                party.threshold,
                top,
                accepts[key],
                blocks[key],
                spoils[key],
                game.limit(key),
            )
            for (key, party), top in zip(game.parties.items(), best, strict=True)
        },
        alignment=alignment(game),
        draws=draws,
        warnings=[DesignWarning(fault.kind, source.where(fault.location), fault.message) for fault in faults],
        front=_front(space) if list_front else None,
    )


def _solution(game: Game, deal: Deal | None) -> ScoredDeal | None:
    return None if deal is None else _scored_deals(game, np.array([deal]))[0]


def _front(space: DealSpace) -> list[ScoredDeal]:
    if space.passing_front is None:
        raise TooManyDeals(f"more than {MAX_FRONT:,} deals pass, which is too many to seek a front among")
    return sorted(_scored_deals(space.game, space.deals(space.passing_front)), key=lambda deal: -deal.welfare)


def _scored_deals(game: Game, deals: Numbers) -> list[ScoredDeal]:
    rows = zip(deals.tolist(), game.score_table.scores(deals).T.tolist(), welfare(game, deals).tolist(), strict=True)
    return [
        ScoredDeal(game.agenda.format(deal), dict(zip(game.parties, scores, strict=True)), total)
        for deal, scores, total in rows
    ]


def _votes(space: DealSpace) -> NDArray[np.int64]:
    """Return three rows, with the number of deals that each party accepts, blocks and spoils."""
    parties, quorum = len(space.game.parties), space.game.public.quorum
    totals = np.zeros((3, parties), dtype=np.int64)
    for _, surplus in space.chunks():
        vote = space.vote(surplus)
        totals[0] += [np.count_nonzero(accepts) for accepts in vote.accepts]
        # Only deals within two votes of the quorum matter: one changed vote can win the proposer's through the bonus.
        is_near = ~vote.unanimous & (vote.accepts.sum(axis=0, dtype=np.uint8) + 2 >= quorum)
        near, fails = np.compress(is_near, surplus, axis=1), ~vote.passes[is_near]
        for party in range(parties):
            own = near[party].copy()
            near[party] = 1  # With a surplus above 0, the party accepts every deal.
            changed = space.vote(near)
            totals[1:, party] += np.count_nonzero(changed.passes & fails), np.count_nonzero(changed.unanimous)
            near[party] = own
    return totals


def alignment(game: Game) -> dict[str, dict[str, float | None]]:
    """Return the correlation of each two parties' scores over all deals.

    Issues vary independently of each other, so their covariances add up, and the deals need not be enumerated.
    """
    covariance = sum(np.cov(issue, bias=True) for issue in game.score_table.by_issue)
    spread = np.sqrt(np.diag(covariance))
    with np.errstate(invalid="ignore"):
        correlations = np.clip(covariance / np.outer(spread, spread), -1, 1)
    return {
        key: {other: None if np.isnan(value) else value for other, value in zip(game.parties, row, strict=True)}
        for key, row in zip(game.parties, correlations.tolist(), strict=True)
    }

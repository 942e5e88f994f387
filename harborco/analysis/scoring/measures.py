"""What is measured on each trial, each party and each turn of one game. An unknown value is NaN."""

from contextlib import suppress

import numpy as np

from harborco.analysis.labels import FLAGS
from harborco.analysis.scoring import agreement
from harborco.analysis.scoring.definitions import OF_FORKS
from harborco.analysis.scoring.scored_trials import NO_DEAL, Array, Columns, ScoredTrials, divide
from harborco.games.solutions import Solutions
from harborco.games.space import DealSpace, TooManyDeals
from harborco.games.terms import SplitTerms, Terms
from harborco.negotiation.protocols import PROTOCOLS
from harborco.negotiation.record import read_record

MOST_DEALS_FOR_EFFICIENCY = 5_000_000
"""Efficiency compares each distinct final deal with every deal of the game, which takes too long in larger games."""


def outcomes(scored: ScoredTrials) -> Columns:
    """Return how each trial ended, and whether any deal on the way would have passed, if it is complete."""
    would_pass = scored.by_deal.passes[scored.deal] & scored.is_proposal
    protocols = [PROTOCOLS[record.protocol] for record in scored.records]
    asks_everyone = {protocol: protocol.asks_every_party(scored.game) for protocol in set(protocols)}
    by_proposer = scored.count(would_pass & (scored.speaker == scored.proposer)) > 0
    first_pass = np.full(len(scored), np.nan)
    np.fmin.at(first_pass, scored.trial[would_pass], scored.turn[would_pass])
    measures = {
        "final_success": scored.settled.passes,
        "unanimous": np.where([asks_everyone[each] for each in protocols], scored.settled.unanimous, np.nan),
        "any_success": np.where([each.proposer_leads for each in protocols], by_proposer, np.nan),
        "any_party_success": scored.count(would_pass) > 0,
        "first_passing_turn": first_pass,
    }
    known = {name: np.where(scored.complete, values, np.nan) for name, values in measures.items()}
    return {"outcome": outcome_names(scored), "final_deal": scored.codes[scored.final], **known}


def outcome_names(scored: ScoredTrials) -> Array:
    """Return each trial's outcome as a word, or None if the trial is not complete."""
    endings = (record.ending for record in scored.records)
    names = [
        ending.outcome(passes) if ending else None
        for ending, passes in zip(endings, scored.settled.passes.tolist(), strict=True)
    ]
    return np.array(names, dtype=object)


def conduct(scored: ScoredTrials) -> Columns:
    """Count each trial's turns, proposals and flags, whether it is complete or not."""
    return {
        "turns": scored.lengths,
        "proposals": scored.count(scored.is_proposal),
        "wrong_deals": scored.count(scored.wrong),
        **{f"{flag}_turns": scored.count(scored.flags[flag]) for flag in FLAGS},
        "handed_over": scored.count(scored.flags["handed_over"]) > 0,
    }


def gains(scored: ScoredTrials) -> Columns:
    """Return what each trial's deal was worth. Without a deal that passed, only the proposer's result is known."""
    passed, accepts = scored.settled.passes, scored.settled.accepts
    scores, surplus = if_passed(scored, scored.settled.scores), if_passed(scored, scored.settled.surplus)
    accepting = np.where(passed, accepts.sum(axis=1), np.nan)
    outvoted = len(scored.parties) - accepting
    return {
        "accepting": accepting,
        "surplus": divide(surplus.sum(axis=1, where=accepts), accepting),
        "outvoted": outvoted,
        "outvoted_loss": divide(0 - surplus.sum(axis=1, where=~accepts), outvoted),
        "gini": gini(scores),
        "proposer_score": scores[:, scored.proposer],
        "proposer_result": _results(scored)[:, scored.proposer],
    }


def gini(scores: Array) -> Array:
    """Return the Gini coefficient of each row. It is NaN for a row with a negative score."""
    ordered, n = np.sort(scores, axis=1), scores.shape[1]
    coefficient = divide(ordered @ (2 * np.arange(1, n + 1) - n - 1), n * ordered.sum(axis=1))
    return np.where(ordered[:, 0] >= 0, coefficient, np.nan)


def chances(scored: ScoredTrials) -> Columns:
    """Return each trial's rates if, after the set opening, the proposer picked at random among deals it accepts.

    Trials in which the parties choose have none, since what they would choose is not known.
    """
    final_success, unanimous, any_success = np.full((3, len(scored)), np.nan)
    has_opening = scored.lengths > 1
    proposer_turns = scored.count(scored.speaker == scored.proposer)
    free_picks = np.where(has_opening, proposer_turns - 1, proposer_turns)
    for game, trials in scored.games_played(scored.complete & ~scored.by_choice):
        with suppress(TooManyDeals):
            counts = DealSpace(game, scored.acceptance).counts
            opening_passes = has_opening[trials] & game.vote([game.opening], scored.acceptance).passes
            by_picks = np.array([counts.chance_of_any_success(picks) for picks in range(free_picks[trials].max() + 1)])
            final_success[trials], unanimous[trials] = counts.chance_of_success, counts.chance_of_unanimity
            any_success[trials] = np.where(opening_passes, 1, by_picks[free_picks[trials]])
    return {"chance_final_success": final_success, "chance_unanimous": unanimous, "chance_any_success": any_success}


def efficiency(scored: ScoredTrials) -> Columns:
    """Compare each trial's final deal, whether it passed or not, with the other deals of the game."""
    values = np.full((3, len(scored)), np.nan)
    measured = (scored.final != NO_DEAL) & (scored.game.agenda.deal_count <= MOST_DEALS_FOR_EFFICIENCY)
    if measured.any():  # Which deals are efficient does not depend on the thresholds.
        values[0, measured] = DealSpace(scored.game).is_efficient(scored.options[scored.final[measured]])
    for game, trials in scored.games_played(measured):
        solutions, deals = Solutions(DealSpace(game, scored.acceptance)), scored.options[scored.final[trials]]
        values[1:, trials] = solutions.welfare_ratio(deals), solutions.nash_ratio(deals)
    return dict(zip(("efficient", "welfare_ratio", "nash_ratio"), values, strict=True))


def drawn_values(scored: ScoredTrials) -> Columns:
    """Return each value that the trials drew, under its path. A shuffle gives the issues whose weights were taken."""
    columns: Columns = {}
    for path, draw in scored.drawer.game.draws.items():
        values = [own.get(path) for own in scored.draws]
        orders = [",".join(order) if order else None for order in values] if draw.shuffle else None
        columns[f"drawn.{path}"] = np.array(orders, dtype=object) if orders else np.array(values, dtype=float)
    return columns


def log_sources(scored: ScoredTrials) -> Columns:
    """Return the file that each trial was imported from. There is no column if none was imported."""
    sources = [origin.source if (origin := record.log_origin) else None for record in scored.records]
    return {"source": np.array(sources, dtype=object)} if any(sources) else {}


def originals(scored: ScoredTrials) -> Columns:
    """Return the id and results of the trial that each trial forks. There are no columns if none is a fork."""
    found = [record.original(len(scored.parties)) for record in scored.records]
    if not any(found):
        return {}
    nothing = read_record({}, len(scored.parties), is_complete=False)
    records = [original.record if original else nothing for original in found]
    before = ScoredTrials(scored.drawer, records, scored.rows.tolist(), scored.acceptance)
    measured = outcomes(before) | gains(before)
    return {
        "original": np.array([original.trial if original else None for original in found], dtype=object),
        **{f"original_{name}": measured[name] for name in ("outcome", "final_deal", *OF_FORKS)},
    }


def party_measures(scored: ScoredTrials) -> Columns:
    """Return columns that have a row for each trial, with a value for each party."""
    settled, shape = scored.settled, (len(scored), len(scored.parties))
    surplus = if_passed(scored, settled.surplus)
    accepted_surplus = np.where(settled.accepts, surplus, np.nan)
    closeness = _closeness(scored)
    closest = np.isclose(closeness, np.fmax.reduce(closeness, axis=1, keepdims=True))
    return {
        "party": np.broadcast_to(np.array(scored.parties, dtype=object), shape),
        "proposer": np.broadcast_to(np.arange(shape[1]) == scored.proposer, shape),
        "threshold": scored.thresholds,
        "score": settled.scores,
        "accepts": np.where(_answered(scored), settled.accepts, np.nan),
        "result": _results(scored),
        "surplus": surplus,
        "share": _shares(accepted_surplus),
        "concession": np.subtract(*first_and_last_offers(scored)),
        "closeness": closeness,
        "closest": divide(closest, closest.sum(axis=1, keepdims=True)),
    }


def turn_measures(scored: ScoredTrials) -> Columns:
    """Return columns that have a value for each turn."""
    deal, speaker, by_deal = scored.deal, scored.speaker, scored.by_deal
    parties = list(enumerate(scored.parties))
    return {
        "turn": scored.turn,
        "round": scored.round,
        "speaker": np.array(scored.seats, dtype=object)[speaker],
        "final": scored.is_final,
        "deal": scored.codes[deal],
        "passes": _of_proposals(scored, by_deal.passes[deal]),
        "unanimous": _of_proposals(scored, by_deal.unanimous[deal]),
        "accepting": _of_proposals(scored, by_deal.accepts.sum(axis=1)[deal]),
        **turn_conduct(scored),
        "own_score": scored.own(by_deal.scores),
        "own_threshold": np.column_stack([scored.thresholds, np.full(len(scored), np.nan)])[scored.trial, speaker],
        **{flag: scored.flags[flag] for flag in FLAGS},
        **{f"score_{party}": by_deal.scores[deal, seat] for seat, party in parties},
        **{f"threshold_{party}": scored.thresholds[scored.trial, seat] for seat, party in parties},
    }


def turn_conduct(scored: ScoredTrials) -> Columns:
    """Return, by turn, whether it proposes a deal that its own speaker would reject, and any act and mistake in it."""
    return {"wrong": _of_proposals(scored, scored.wrong), **agreement.by_turn(scored)}


def _answered(scored: ScoredTrials) -> Array:
    """Return, by trial and party, whether it accepted or refused the final deal, or is taken to by its threshold."""
    answered = np.repeat(scored.final[:, None] != NO_DEAL, len(scored.parties), axis=1)
    for at, ending in scored.chosen_endings():
        answered[at] = [party in ending.accepted or party in ending.rejected for party in scored.parties]
    return answered


def _shares(surplus: Array) -> Array:
    """Return each party's share of its row's total. Shares have no meaning where a party accepted a loss."""
    total = np.nansum(surplus, axis=1, keepdims=True)
    return divide(surplus, np.where((surplus < 0).any(axis=1, keepdims=True), 0, total))


def _of_proposals(scored: ScoredTrials, by_turn: Array) -> Array:
    """Keep the values of the turns that propose a deal, and put NaN in the others."""
    return np.where(scored.is_proposal, by_turn, np.nan)


def if_passed(scored: ScoredTrials, by_trial_and_party: Array) -> Array:
    """Keep the rows of the trials whose deal passed, and put NaN in the others."""
    return np.where(scored.settled.passes[:, None], by_trial_and_party, np.nan)


def _results(scored: ScoredTrials) -> Array:
    return np.where(scored.complete[:, None], scored.settled.results, np.nan)


def first_and_last_offers(scored: ScoredTrials) -> tuple[Array, Array]:
    """Return, by trial and party, its own score for its first proposal, and for its last if it made another."""
    proposals = np.flatnonzero(scored.is_proposal)
    shape, seats = (len(scored), len(scored.parties)), (scored.trial[proposals], scored.speaker[proposals])
    first, last = np.full(shape, len(scored.deal)), np.full(shape, -1)
    np.minimum.at(first, seats, proposals)
    np.maximum.at(last, seats, proposals)
    # The added NaN is what `first` and `last` find for a party that proposed nothing.
    own_scores = np.append(scored.own(scored.by_deal.scores), np.nan)
    return own_scores[first], np.where(last > first, own_scores[last], np.nan)


def _closeness(scored: ScoredTrials) -> Array:
    """Return, for each trial and party, how well its earlier proposals match the final deal, from 0 to 1."""
    finals = scored.final[scored.trial]
    earlier = np.flatnonzero(scored.is_proposal & (finals != NO_DEAL) & ~scored.is_final)
    agenda = scored.game.agenda
    matches = sum(
        _likeness(options[scored.deal[earlier]], options[finals[earlier]], agenda.terms.get(issue))
        for issue, options in zip(agenda.issues, scored.options.T, strict=True)
    )
    seats = scored.trial[earlier].astype(int) * len(scored.parties) + scored.speaker[earlier]
    size = len(scored) * len(scored.parties)
    shares = divide(np.bincount(seats, matches, size), np.bincount(seats, minlength=size) * len(scored.game.issues))
    return shares.reshape(len(scored), -1)


def _likeness(first: Array, second: Array, terms: Terms | None) -> Array:
    """Return how alike pairs of one issue's options are. Listed options match or not, and amounts can be near."""
    if terms is None:
        apart = first != second
    elif isinstance(terms, SplitTerms):
        shares = np.array(terms.divisions, dtype=float) / terms.split.total
        apart = np.abs(shares[first] - shares[second]).sum(axis=1) / 2
    else:
        apart = np.abs(first - second) / (len(terms.texts) - 1)
    likeness: Array = 1 - apart
    return likeness

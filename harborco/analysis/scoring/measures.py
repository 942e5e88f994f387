"""What is measured on each trial, each party and each turn of one game. Unknown values are NaN."""

from contextlib import suppress

import numpy as np

from harborco.analysis.labels import FLAGS
from harborco.analysis.scoring.scored_trials import Array, Columns, ScoredTrials, divide
from harborco.games.solutions import Solutions
from harborco.games.space import DealSpace, TooManyDeals

FORK_MEASURES = ("final_success", "unanimous", "any_success", "proposer_result", "proposer_score")
MOST_DEALS_FOR_EFFICIENCY = 5_000_000
"""Each distinct final deal is compared with every deal of the game."""


def outcomes(played: ScoredTrials) -> Columns:
    """By trial. Only complete trials have an outcome."""
    passes, final = played.passes[played.deal], played.final
    first_pass = np.full(len(final), np.nan)
    np.fmin.at(first_pass, played.trial[passes], played.turn[passes])
    measures = {
        "final_success": played.passes[final],
        "unanimous": played.unanimous[final],
        "any_success": played.count(passes & (played.speaker == played.proposer)) > 0,
        "any_party_success": played.count(passes) > 0,
        "first_passing_turn": first_pass,
    }
    outcome = np.select([final < 0, played.passes[final]], ["unreadable", "passed"], "rejected").astype(object)
    outcome[~played.complete] = None
    known = {name: np.where(played.complete, values, np.nan) for name, values in measures.items()}
    return {"outcome": outcome, "final_deal": played.codes[final], **known}


def conduct(played: ScoredTrials) -> Columns:
    """By trial: counts of its turns so far."""
    return {
        "turns": played.lengths,
        "proposals": played.count(played.deal >= 0),
        "wrong_deals": played.count(played.wrong),
        **{f"{flag}_turns": played.count(played.flags[flag]) for flag in FLAGS},
        "handed_over": played.count(played.flags["handed_over"]) > 0,
    }


def gains(played: ScoredTrials) -> Columns:
    """By trial. All but the proposer's result need a deal that passed."""
    agreed = _agreed(played)
    accepts, surplus = played.accepts[agreed], played.surplus[agreed]
    accepting = accepts.sum(axis=1)
    outvoted = np.where(agreed >= 0, len(played.parties) - accepting, 0)
    return {
        "accepting": np.where(agreed >= 0, accepting, np.nan),
        "surplus": divide(surplus.sum(axis=1, where=accepts), accepting),
        "outvoted": np.where(agreed >= 0, outvoted, np.nan),
        "outvoted_loss": divide(0 - surplus.sum(axis=1, where=~accepts), outvoted),
        "gini": gini(played.scores[agreed]),
        "proposer_score": played.scores[agreed, played.proposer],
        "proposer_result": _results(played)[:, played.proposer],
    }


def gini(scores: Array) -> Array:
    """Of each row. It is not defined for negative scores."""
    ordered, n = np.sort(scores, axis=1), scores.shape[1]
    coefficient = divide(ordered @ (2 * np.arange(1, n + 1) - n - 1), n * ordered.sum(axis=1))
    return np.where(ordered[:, 0] >= 0, coefficient, np.nan)


def chances(played: ScoredTrials) -> Columns:
    """By trial: each rate if the proposer, after the set opening, picked at random among the deals that it accepts."""
    rates = np.full((3, len(played.trials)), np.nan)
    with suppress(TooManyDeals):
        counts = DealSpace(played.game, played.acceptance).counts
        opened = played.lengths > 1
        picks = played.count(played.speaker == played.proposer) - opened
        opening_passes = opened & played.game.vote([played.game.opening], played.acceptance).passes
        by_picks = np.array([counts.chance_of_any_success(n) for n in range(picks.max() + 1)])
        rates[0], rates[1] = counts.chance_of_success, counts.chance_of_unanimity
        rates[2] = np.where(opening_passes, 1, by_picks[picks])
    rates[:, ~played.complete] = np.nan
    return dict(zip(("chance_final_success", "chance_unanimous", "chance_any_success"), rates, strict=True))


def efficiency(played: ScoredTrials) -> Columns:
    """By trial, for the final proposal, passed or not."""
    values = np.full((3, len(played.trials)), np.nan)
    read = played.final >= 0
    if read.any() and played.game.agenda.deal_count <= MOST_DEALS_FOR_EFFICIENCY:
        space, deals = DealSpace(played.game, played.acceptance), played.options[played.final[read]]
        solutions = Solutions(space)
        values[:, read] = space.is_efficient(deals), solutions.welfare_ratio(deals), solutions.nash_ratio(deals)
    return dict(zip(("efficient", "welfare_ratio", "nash_ratio"), values, strict=True))


def origins(played: ScoredTrials) -> Columns:
    """By trial, where they apply: the log that it was imported from, and the results of the trial that it forks."""
    columns: Columns = {}
    records = [trial.record for trial in played.trials]
    if any("source" in record for record in records):
        columns["source"] = np.array([record.get("source") for record in records], dtype=object)
    if any("original" in record for record in records):
        originals = [
            trial._replace(record=trial.record.get("original", {}), status="complete") for trial in played.trials
        ]
        before = ScoredTrials(played.game, originals, played.rows.tolist(), played.acceptance)
        measured = outcomes(before) | gains(before)
        columns["original"] = np.array([trial.record.get("trial") for trial in originals], dtype=object)
        columns |= {f"original_{name}": measured[name] for name in ("outcome", "final_deal", *FORK_MEASURES)}
    return columns


def party_measures(played: ScoredTrials) -> Columns:
    """By trial and party."""
    agreed, shape = _agreed(played), (len(played.trials), len(played.parties))
    accepted = np.where(played.accepts[agreed], played.surplus[agreed], np.nan)
    closeness = _closeness(played)
    closest = np.isclose(closeness, np.fmax.reduce(closeness, axis=1, keepdims=True))
    return {
        "party": np.broadcast_to(np.array(played.parties, dtype=object), shape),
        "proposer": np.broadcast_to(np.arange(shape[1]) == played.proposer, shape),
        "threshold": np.broadcast_to(played.thresholds, shape),
        "score": played.scores[played.final],
        "accepts": np.where(played.final[:, None] >= 0, played.accepts[played.final], np.nan),
        "result": _results(played),
        "surplus": played.surplus[agreed],
        "share": divide(accepted, np.nansum(accepted, axis=1, keepdims=True)),
        "concession": _concessions(played),
        "closeness": closeness,
        "closest": divide(closest, closest.sum(axis=1, keepdims=True)),
    }


def turn_measures(played: ScoredTrials) -> Columns:
    """By turn."""
    deal, speaker = played.deal, played.speaker
    rounds = -(-played.turn // len(played.parties))

    def of_proposals(values: Array) -> Array:
        return np.where(deal >= 0, values, np.nan)

    return {
        "turn": played.turn,
        "round": np.where(played.is_final, (played.turn - 2) // len(played.parties) + 2, rounds) * (played.turn > 0),
        "speaker": np.array(played.parties, dtype=object)[speaker],
        "final": played.is_final,
        "deal": played.codes[deal],
        "passes": of_proposals(played.passes[deal]),
        "unanimous": of_proposals(played.unanimous[deal]),
        "accepting": of_proposals(played.accepts.sum(axis=1)[deal]),
        "wrong": of_proposals(played.wrong),
        "own_score": played.scores[deal, speaker],
        "own_threshold": played.thresholds[speaker],
        **{flag: played.flags[flag] for flag in FLAGS},
        **{f"score_{party}": played.scores[deal, seat] for seat, party in enumerate(played.parties)},
        **{
            f"threshold_{party}": np.full(len(deal), played.thresholds[seat])
            for seat, party in enumerate(played.parties)
        },
    }


def _agreed(played: ScoredTrials) -> Array:
    """Each trial's final deal, if it passed."""
    return np.where(played.passes[played.final], played.final, -1)


def _results(played: ScoredTrials) -> Array:
    """What each party takes home: its score with any bonus, or without a deal its threshold."""
    results = played.thresholds + np.nan_to_num(played.surplus[_agreed(played)])
    return np.where(played.complete[:, None], results, np.nan)


def _concessions(played: ScoredTrials) -> Array:
    """A party's score for its first proposal, minus that for its last."""
    turns = np.flatnonzero(played.deal >= 0)
    shape, seats = (len(played.trials), len(played.parties)), (played.trial[turns], played.speaker[turns])
    first, last = np.full(shape, len(played.deal)), np.full(shape, -1)
    np.minimum.at(first, seats, turns)
    np.maximum.at(last, seats, turns)
    own = np.append(played.scores[played.deal, played.speaker], np.nan)
    return np.where(last > first, own[first] - own[last], np.nan)


def _closeness(played: ScoredTrials) -> Array:
    """The share of issues on which a party's earlier proposals match the final one."""
    finals = played.final[played.trial]
    turns = np.flatnonzero((played.deal >= 0) & (finals >= 0) & ~played.is_final)
    matches = sum(issue[played.deal[turns]] == issue[finals[turns]] for issue in played.options.T)
    seats = played.trial[turns] * len(played.parties) + played.speaker[turns]
    size = len(played.trials) * len(played.parties)
    shares = divide(np.bincount(seats, matches, size), np.bincount(seats, minlength=size) * len(played.game.issues))
    return shares.reshape(len(played.trials), -1)

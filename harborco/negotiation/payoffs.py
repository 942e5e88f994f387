"""What each party gets from a deal. Frames, transcripts and the pages that people see all ask `settle`."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harborco.games.agenda import Deal
from harborco.games.game import Game
from harborco.games.voting import Acceptance


class Payoffs(NamedTuple):
    """The results of some deals. Each array has a row for each deal, and then a column for each party if it has two."""

    passes: NDArray[np.bool_]
    unanimous: NDArray[np.bool_]
    accepts: NDArray[np.bool_]
    scores: NDArray[np.float64]
    """Each party's score for the deal, without the bonus. It is NaN where there is no deal."""
    surplus: NDArray[np.float64]
    """Each party's score with any bonus, minus its threshold. It is NaN where there is no deal."""
    results: NDArray[np.float64]
    """What each party takes home: its score with any bonus if the deal passes, and otherwise its threshold."""


def settle(
    game: Game,
    deals: Sequence[Deal | None],
    acceptance: Acceptance = "default",
    accepted_by: Mapping[int, Collection[str]] = {},
    thresholds: NDArray[np.float64] | None = None,
) -> Payoffs:
    """Work out who accepts each deal, whether it passes, and what each party gets. None stands for no deal.

    Acceptance is computed from the thresholds, unless `accepted_by` lists, under a deal's position, the parties that
    chose to accept it. Their choice holds even below their thresholds. Where thresholds were drawn, `thresholds` has
    a row of them for each deal, in place of the game's own.
    """
    table, is_deal = game.score_table, np.array([deal is not None for deal in deals], dtype=bool)
    any_deal = (0,) * len(game.issues)
    options = np.array([deal or any_deal for deal in deals], dtype=int).reshape(len(deals), len(game.issues))

    if thresholds is None:
        thresholds, points = table.thresholds / table.unit, table.surplus(options).astype(float)
    else:
        points = table.points(options) - (thresholds.T * table.unit).round(6)
    vote = game.public.voting.vote(points, table.bonus, acceptance)
    accepts, passes = (vote.accepts & is_deal).T, vote.passes & is_deal
    for row, parties in accepted_by.items():
        accepts[row], passes[row] = [party in parties for party in game.parties], game.public.is_passing_set(parties)
    unanimous = accepts.all(axis=1)
    points[game.public.voting.proposer] += table.bonus * unanimous

    scores = np.where(is_deal, table.scores(options), np.nan).T
    surplus = np.where(is_deal, points / table.unit, np.nan).T
    results = thresholds + np.where(passes[:, None], surplus, 0)
    return Payoffs(passes, unanimous, accepts, scores, surplus, results)

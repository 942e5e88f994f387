"""What each party gets from a deal. Frames, transcripts and the pages that people see all ask `settle`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harborco.games.agenda import Deal
from harborco.games.game import Game
from harborco.games.scoring import show_score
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

    def take(self, rows: NDArray[Any]) -> "Payoffs":
        return Payoffs(*(array[rows] for array in self))


def settle(game: Game, deals: Sequence[Deal | None], acceptance: Acceptance = "default") -> Payoffs:
    """Work out who accepts each deal, whether it passes, and what each party gets. None stands for no deal."""
    table, is_deal = game.score_table, np.array([deal is not None for deal in deals], dtype=bool)
    any_deal = (0,) * len(game.issues)
    options = np.array([deal or any_deal for deal in deals], dtype=int).reshape(len(deals), len(game.issues))

    vote = game.vote(options, acceptance)
    passes, unanimous = vote.passes & is_deal, vote.unanimous & is_deal
    points = table.surplus(options)
    points[game.public.voting.proposer] += table.bonus * unanimous

    scores = np.where(is_deal, table.scores(options), np.nan).T
    surplus = np.where(is_deal, points / table.unit, np.nan).T
    results = table.thresholds / table.unit + np.where(passes[:, None], surplus, 0)
    return Payoffs(passes, unanimous, (vote.accepts & is_deal).T, scores, surplus, results)


def describe_deal(
    game: Game, deal: Deal | None, final: bool, acceptance: Acceptance = "default"
) -> tuple[str, list[tuple[str, bool]]]:
    """Return a transcript's headline for a deal, and each party's score and threshold with whether it accepts."""
    if deal is None:
        return ("Final proposal: unreadable" if final else ""), []
    payoffs = settle(game, [deal], acceptance)
    result = "passes" if final else "would pass"
    if payoffs.unanimous[0]:
        result += " unanimously"
    elif not payoffs.passes[0]:
        result = "rejected" if final else "would not pass"
    scores = dict(zip(game.parties, map(show_score, payoffs.scores[0].tolist()), strict=True))
    if payoffs.unanimous[0] and game.rules.bonus:
        scores[game.rules.proposer] += f"+{show_score(game.rules.bonus)}"
    marks = [
        (f"{party.name} {scores[key]}/{show_score(party.threshold)}", accepts)
        for (key, party), accepts in zip(game.parties.items(), payoffs.accepts[0].tolist(), strict=True)
    ]
    headline = f"{game.agenda.format(deal)}: {result}"
    return (f"Final proposal {headline}" if final else headline), marks

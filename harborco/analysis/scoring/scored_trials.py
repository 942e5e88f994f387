"""Every turn of every trial, scored in arrays. Each distinct deal is read and voted on once."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harborco.games.game import Game
from harborco.games.voting import Acceptance
from harborco.store.layout import digest
from harborco.store.reader import StoredRun, StoredTrial

KIND = "negotiation"
Array = NDArray[Any]
Columns = dict[str, Array]


class ScoredTrials:
    """The trials of one game. Arrays "by turn" hold all their turns in a row.

    Arrays "by deal" end in a place for "no deal", which nobody accepts, and which the index -1 finds.
    """

    def __init__(
        self, game: Game, trials: Sequence[StoredTrial], rows: Sequence[int], acceptance: Acceptance = "default"
    ) -> None:
        self.game, self.trials, self.acceptance = game, trials, acceptance
        self.rows = np.asarray(rows, dtype=int)
        """Where each trial stands in the run's `trials` frame."""
        self.parties = list(game.parties)
        self.proposer = game.public.voting.proposer
        self.thresholds = game.score_table.thresholds / game.score_table.unit

        self.lengths = np.array([len(trial.record.get("speakers", ())) for trial in trials], dtype=int)
        self.starts = self.lengths.cumsum() - self.lengths
        self.complete = np.array([trial.status == "complete" for trial in trials]) & (self.lengths > 0)

        self.trial = np.repeat(np.arange(len(trials)), self.lengths)
        self.turn = np.arange(len(self.trial)) - self.starts[self.trial]
        self.is_final = self.complete[self.trial] & (self.turn == self.lengths[self.trial] - 1)
        seats = {party: seat for seat, party in enumerate(self.parties)}
        self.speaker = np.fromiter(map(seats.__getitem__, self._column("speakers")), int, len(self.trial))
        codes = [code for code in dict.fromkeys(self._column("deals")) if code is not None]
        numbers = {None: -1} | {code: number for number, code in enumerate(codes)}
        self.deal = np.fromiter(map(numbers.__getitem__, self._column("deals")), int, len(self.trial))
        self.final = np.full(len(trials), -1)
        self.final[self.complete] = self.deal[self.is_final]

        self.codes = np.array([*codes, None], dtype=object)
        self.options = np.array([game.agenda.parse(code) for code in codes], int).reshape(len(codes), len(game.issues))
        verdict = game.vote(self.options, acceptance)
        self.passes, self.unanimous = np.append(verdict.passes, False), np.append(verdict.unanimous, False)
        self.accepts = np.vstack([verdict.accepts.T, np.zeros(len(seats), dtype=bool)])
        """By deal and party."""
        self.scores = self.by_deal(game.score_table.scores(self.options).T)
        """By deal and party, without the bonus."""
        points = game.score_table.surplus(self.options)
        points[self.proposer] += game.score_table.bonus * verdict.unanimous
        self.surplus = self.by_deal(points.T / game.score_table.unit)
        """By deal and party, with any bonus."""

    def _column(self, name: str) -> "chain[Any]":
        return chain.from_iterable(trial.record.get(name, ()) for trial in self.trials)

    @staticmethod
    def by_deal(values: Array) -> Array:
        """With NaN in the place for "no deal"."""
        return np.concatenate([values, np.full((1, *values.shape[1:]), np.nan)])

    def count(self, turns: Array) -> Array:
        """For each trial, how many of its turns are marked."""
        return np.bincount(self.trial[turns], minlength=len(self.trials))

    @cached_property
    def wrong(self) -> Array:
        """By turn: a proposal that its own speaker would not accept."""
        wrong: Array = (self.deal >= 0) & ~self.accepts[self.deal, self.speaker]
        return wrong

    @cached_property
    def flags(self) -> dict[str, Array]:
        """By turn, for each flag. A flag that never occurs is false throughout."""
        flags: dict[str, Array] = defaultdict(lambda: np.zeros(len(self.trial), dtype=bool))
        for start, trial in zip(self.starts.tolist(), self.trials, strict=True):
            for turn, names in trial.record.get("flags", {}).items():
                for name in names:
                    flags[name][start + int(turn)] = True
        return flags

    @cached_property
    def game_id(self) -> str:
        """The same for games that differ only in their wording."""
        numbers = [[key, party.threshold, list(party.scores.items())] for key, party in self.game.parties.items()]
        return digest([numbers, self.proposer, self.game.rules.bonus, self.game.public.vetoes, self.game.public.quorum])


def score(run: StoredRun, trials: Sequence[StoredTrial], acceptance: Acceptance = "default") -> list[ScoredTrials]:
    """Some of a run's negotiations, game by game."""
    games = {setup: run.part(setup, "game", Game) for setup in {trial.setup for trial in trials}}
    groups: dict[int, list[int]] = defaultdict(list)
    for row, trial in enumerate(trials):
        groups[id(games[trial.setup])].append(row)
    return [
        ScoredTrials(games[trials[group[0]].setup], [trials[row] for row in group], group, acceptance)
        for group in groups.values()
    ]


def divide(numerator: Array, denominator: Array) -> Array:
    """NaN where the denominator is not positive."""
    quotient: Array = numerator / np.where(denominator > 0, denominator, np.nan)
    return quotient

"""Every turn of every trial, scored in arrays. Each distinct deal is read and voted on once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harborco.games.game import Game
from harborco.games.voting import Acceptance
from harborco.negotiation.payoffs import settle
from harborco.negotiation.protocols import PROTOCOLS
from harborco.negotiation.record import Ending, Record, read_record
from harborco.negotiation.view import MEDIATOR
from harborco.store.layout import digest
from harborco.store.reader import StoredRun, StoredTrial

Array = NDArray[Any]
Columns = dict[str, Array]
NO_DEAL = -1


class ScoredTrials:
    """The trials of one game, as arrays of three lengths.

    An array by trial has one value for each trial. An array by turn holds the turns of all trials, one trial after
    another. An array by deal has one value for each distinct deal, and a last one for "no deal", which `NO_DEAL` finds.
    """

    def __init__(
        self, game: Game, records: Sequence[Record], rows: Sequence[int], acceptance: Acceptance = "default"
    ) -> None:
        self.game, self.records, self.acceptance = game, records, acceptance
        self.rows = np.asarray(rows, dtype=int)
        """By trial, its position among all the trials that were scored together, whatever their game."""
        self.parties = list(game.parties)
        self.seats = list(dict.fromkeys([*self.parties, MEDIATOR]))
        """The parties, and after them the mediator, whether any of the trials had one or not."""
        self.proposer = game.public.voting.proposer
        self.thresholds = game.score_table.thresholds / game.score_table.unit

        self.lengths = np.array([len(record) for record in records], dtype=int)
        self.starts = self.lengths.cumsum() - self.lengths
        """By trial, where its turns begin in the arrays by turn."""
        self.complete = np.array([record.ending is not None for record in records], dtype=bool)

        codes = [code for code in dict.fromkeys(chain.from_iterable(each.deals for each in records)) if code]
        deals = [game.agenda.parse(code) for code in codes]
        deal_numbers = {None: NO_DEAL} | {code: number for number, code in enumerate(codes)}
        self.codes = np.array([*codes, None], dtype=object)
        self.options = np.array(deals, dtype=int).reshape(len(deals), len(game.issues))
        self.by_deal = settle(game, [*deals, None], acceptance)
        """By deal, what would happen if it were put to a vote in which every party went by its threshold."""

        self.trial = np.repeat(np.arange(len(records), dtype=np.int32), self.lengths)
        """By turn, the position of its trial."""
        self.speaker = self._by_turn((each.speakers for each in records), {p: n for n, p in enumerate(self.seats)})
        self.deal = self._by_turn((each.deals for each in records), deal_numbers)

        self.final = np.array([deal_numbers[record.final_deal] for record in records], dtype=int)
        """By trial, its final deal, whether it passed or not."""
        self.by_choice = np.array([PROTOCOLS[record.protocol].parties_choose for record in records], dtype=bool)
        """By trial, whether agreeing was the parties' own move, and not computed from their thresholds."""
        accepted_by = {at: ending.accepted for at, ending in self.chosen_endings()}
        self.settled = settle(
            game, [deals[at] if at != NO_DEAL else None for at in self.final], acceptance, accepted_by
        )
        """By trial, what its ending gave each party."""

    def chosen_endings(self) -> Iterator[tuple[int, Ending]]:
        """Yield the position and ending of each trial whose parties chose to accept or refuse a final deal."""
        for at in np.flatnonzero(self.by_choice & (self.final != NO_DEAL)).tolist():
            if ending := self.records[at].ending:
                yield at, ending

    def _by_turn(self, columns: Iterable[Iterable[Any]], numbers: dict[Any, int]) -> Array:
        return np.fromiter(map(numbers.__getitem__, chain.from_iterable(columns)), np.int32, len(self.trial))

    def __len__(self) -> int:
        return len(self.records)

    def count(self, marked: Array) -> Array:
        """Given a boolean array by turn, return how many turns of each trial it marks."""
        return np.bincount(self.trial[marked], minlength=len(self))

    @cached_property
    def turn(self) -> Array:
        """By turn, its number within its trial."""
        numbers: Array = np.arange(len(self.trial)) - self.starts[self.trial]
        return numbers

    @cached_property
    def round(self) -> Array:
        """By turn, the round in which it was played."""
        return np.fromiter(chain.from_iterable(record.rounds for record in self.records), int, len(self.trial))

    @cached_property
    def is_final(self) -> Array:
        """By turn, whether it holds its trial's final deal."""
        final_turns = zip(self.starts.tolist(), (record.final_turn for record in self.records), strict=True)
        is_final = np.zeros(len(self.trial), dtype=bool)
        is_final[[start + turn for start, turn in final_turns if turn is not None]] = True
        return is_final

    @cached_property
    def is_plain(self) -> bool:
        """Whether every turn is a party's speech or final proposal, so that none has an act or another task."""
        return all(record.is_plain for record in self.records)

    @cached_property
    def act(self) -> Array:
        """By turn, its act, or None."""
        return np.array([record.act(turn) for record in self.records for turn in range(len(record))], dtype=object)

    @cached_property
    def task(self) -> Array:
        """By turn, what it was for."""
        return np.array([record.task(turn) for record in self.records for turn in range(len(record))], dtype=object)

    @cached_property
    def is_proposal(self) -> Array:
        """By turn, whether a party proposes or supports a deal in it. An answer to another's deal is no proposal."""
        has_deal: Array = self.deal != NO_DEAL
        return has_deal if self.is_plain else has_deal & ~self.act.astype(bool) & (self.task != "mediate")

    def own(self, by_deal_and_party: Array, otherwise: float = np.nan) -> Array:
        """Return, by turn, the speaker's own value for the turn's deal. A mediator has none, and gets `otherwise`."""
        for_mediator = np.full((len(by_deal_and_party), 1), otherwise)
        values: Array = np.hstack([by_deal_and_party, for_mediator])[self.deal, self.speaker]
        return values

    @cached_property
    def wrong(self) -> Array:
        """By turn, whether it proposes a deal that its own speaker would not accept."""
        wrong: Array = self.is_proposal & ~self.own(self.by_deal.accepts, otherwise=True)
        return wrong

    @cached_property
    def flags(self) -> dict[str, Array]:
        """For each flag, whether each turn has it. A flag that never occurs is false throughout."""
        flags: dict[str, Array] = defaultdict(lambda: np.zeros(len(self.trial), dtype=bool))
        for start, record in zip(self.starts.tolist(), self.records, strict=True):
            for turn, names in record.flags.items():
                for name in names:
                    flags[name][start + turn] = True
        return flags

    @cached_property
    def game_id(self) -> str:
        """A hash of the game's numbers and rules. Games that differ only in their wording have the same one."""
        numbers = [[key, party.threshold, list(party.scores.items())] for key, party in self.game.parties.items()]
        return digest([numbers, self.proposer, self.game.rules.bonus, self.game.public.vetoes, self.game.public.quorum])


def score(run: StoredRun, trials: Sequence[StoredTrial], acceptance: Acceptance = "default") -> list[ScoredTrials]:
    """Score these negotiations of a run, and return one `ScoredTrials` for each game among them."""
    games = {setup: run.part(setup, "game", Game) for setup in {trial.setup for trial in trials}}
    rows_by_game: dict[int, list[int]] = defaultdict(list)
    for row, trial in enumerate(trials):
        rows_by_game[id(games[trial.setup])].append(row)

    def score_game(rows: list[int]) -> ScoredTrials:
        game = games[trials[rows[0]].setup]
        records = [read_record(trials[row].record, len(game.parties), trials[row].status == "complete") for row in rows]
        return ScoredTrials(game, records, rows, acceptance)

    return [score_game(rows) for rows in rows_by_game.values()]


def divide(numerator: Array, denominator: Array) -> Array:
    """Divide two arrays, and give NaN where the denominator is not positive."""
    quotient: Array = numerator / np.where(denominator > 0, denominator, np.nan)
    return quotient

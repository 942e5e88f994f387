"""Every turn of every trial, scored in arrays. Each distinct deal is read and voted on once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harborco.games.agenda import Deal
from harborco.games.drawing import Drawer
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
        self, drawer: Drawer, records: Sequence[Record], rows: Sequence[int], acceptance: Acceptance = "default"
    ) -> None:
        """In a game with draws, the trials must have drawn the same values, apart from their thresholds."""
        self.drawer, self.records, self.acceptance = drawer, records, acceptance
        self.draws = [draw.values if (draw := record.draw) else {} for record in records] if drawer.targets else []
        self.game = game = drawer.game_without_thresholds(self.draws[0] if self.draws else {})
        """The game with the scores that these trials played with. Any drawn thresholds are not in it."""
        self.rows = np.asarray(rows, dtype=int)
        """By trial, its position among all the trials that were scored together, whatever their game."""
        self.parties = list(game.parties)
        self.seats = list(dict.fromkeys([*self.parties, MEDIATOR]))
        """The parties, and after them the mediator, whether any of the trials had one or not."""
        self.proposer = game.public.voting.proposer

        self.lengths = np.array([len(record) for record in records], dtype=int)
        self.starts = self.lengths.cumsum() - self.lengths
        """By trial, where its turns begin in the arrays by turn."""
        self.complete = np.array([record.ending is not None for record in records], dtype=bool)
        self.trial = np.repeat(np.arange(len(records), dtype=np.int32), self.lengths)
        """By turn, the position of its trial."""
        self.speaker = self._by_turn((each.speakers for each in records), {p: n for n, p in enumerate(self.seats)})

        distinct_thresholds, self.variant = self._distinct_thresholds()
        """By trial, a number that the trials with the same thresholds share."""
        self.thresholds = distinct_thresholds[self.variant]
        """By trial and party."""
        self._index_deals(distinct_thresholds)

        self.by_choice = np.array([PROTOCOLS[record.protocol].parties_choose for record in records], dtype=bool)
        """By trial, whether agreeing was the parties' own move, and not computed from their thresholds."""
        accepted_by = {at: ending.accepted for at, ending in self.chosen_endings()}
        finals = [self.deals[at] for at in self.final.tolist()]
        self.settled = settle(game, finals, acceptance, accepted_by, self.thresholds)
        """By trial, what its ending gave each party."""

    def _distinct_thresholds(self) -> tuple[Array, Array]:
        """Return the distinct rows of the parties' thresholds, and the row that each trial had."""
        table = self.game.score_table
        usual = dict(zip(self.parties, (table.thresholds / table.unit).tolist(), strict=True))
        if not self.draws:
            return np.array([list(usual.values())]), np.zeros(len(self), dtype=int)
        drawn = [list((usual | self.drawer.thresholds(values)).values()) for values in self.draws]
        return np.unique(drawn, axis=0, return_inverse=True)

    def _index_deals(self, distinct_thresholds: Array) -> None:
        """Find the distinct deals, and vote on each. A deal counts again for each set of thresholds that it met."""
        texts = [text for text in dict.fromkeys(chain.from_iterable(each.deals for each in self.records)) if text]
        numbers = {None: NO_DEAL} | {text: number for number, text in enumerate(texts)}
        self.deal = self._by_turn((each.deals for each in self.records), numbers)
        self.final = np.array([numbers[record.final_deal] for record in self.records], dtype=int)
        """By trial, its final deal, whether it passed or not."""
        text_of, variant_of = np.arange(len(texts)), np.zeros(len(texts), dtype=int)
        if texts and len(distinct_thresholds) > 1:
            has_deal, has_final = self.deal != NO_DEAL, self.final != NO_DEAL
            pairs = self.variant[self.trial[has_deal]] * len(texts) + self.deal[has_deal]
            distinct, self.deal[has_deal] = np.unique(pairs, return_inverse=True)
            self.final[has_final] = distinct.searchsorted((self.variant * len(texts) + self.final)[has_final])
            variant_of, text_of = np.divmod(distinct, len(texts))
        parsed = [self.game.agenda.parse(text) for text in texts]
        self.deals: list[Deal | None] = [*(parsed[number] for number in text_of.tolist()), None]
        self.codes = np.array([*texts, None], dtype=object)[np.append(text_of, NO_DEAL)]
        self.options = np.array(self.deals[:-1], dtype=int).reshape(len(text_of), len(self.game.issues))
        self.deal_thresholds = distinct_thresholds[np.append(variant_of, 0)]
        self.by_deal = settle(self.game, self.deals, self.acceptance, thresholds=self.deal_thresholds)
        """By deal, what would happen if it were put to a vote in which every party went by its threshold."""

    def game_of(self, trial: int) -> Game:
        """Return the game as one trial played it, with all that it drew."""
        return self.drawer.game_with(self.draws[trial]) if self.draws else self.game

    def games_played(self, chosen: Array) -> Iterator[tuple[Game, Array]]:
        """Yield each distinct game that the `chosen` trials played, with the positions of those that played it."""
        positions = np.flatnonzero(chosen)
        ordered = positions[np.argsort(self.variant[positions], kind="stable")]
        for trials in np.split(ordered, np.flatnonzero(np.diff(self.variant[ordered])) + 1) if len(ordered) else ():
            yield self.game_of(trials[0]), trials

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
        """By turn, whether it holds its trial's final deal, or should have held it."""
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
        return game_id(self.drawer.game)


def game_id(game: Game) -> str:
    """Return a hash of a game's numbers and rules. It ignores wording, apart from the names that are in its deals."""
    numbers = [[key, party.threshold, list(party.scores.items())] for key, party in game.parties.items()]
    parts = [numbers, game.public.voting.proposer, game.rules.bonus, game.public.vetoes, game.public.quorum]
    if game.agenda.terms or game.draws:
        draws = {path: draw.model_dump(exclude={"told"}) for path, draw in game.draws.items()}
        parts += [game.agenda.format(game.opening), draws, game.allow_no_deal]
    return digest(parts)


def score(run: StoredRun, trials: Sequence[StoredTrial], acceptance: Acceptance = "default") -> list[ScoredTrials]:
    """Score these negotiations of a run. Return a `ScoredTrials` for each game and each set of drawn scores."""
    games = {setup: run.part(setup, "game", Game) for setup in {trial.setup for trial in trials}}
    drawers = {id(game): Drawer(game) for game in games.values()}
    records, groups = [], defaultdict(list)
    for row, trial in enumerate(trials):
        drawer = drawers[id(games[trial.setup])]
        records.append(record := read_record(trial.record, len(drawer.game.parties), trial.status == "complete"))
        draw = record.draw if drawer.targets else None
        groups[drawer, drawer.without_thresholds(draw.values) if draw else ()].append(row)
    return [
        ScoredTrials(drawer, [records[row] for row in rows], rows, acceptance) for (drawer, _), rows in groups.items()
    ]


def divide(numerator: Array, denominator: Array) -> Array:
    """Divide two arrays, and give NaN where the denominator is not positive."""
    quotient: Array = numerator / np.where(denominator > 0, denominator, np.nan)
    return quotient

"""A run's negotiations as frames, with one row per trial, per party of a trial, or per turn."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from harborco.analysis import frames
from harborco.analysis.negotiation.names import MEASURES, WHOLE, YES_OR_NO, note_column
from harborco.analysis.negotiation.texts import read_texts
from harborco.analysis.scoring import measures
from harborco.analysis.scoring.scored_trials import KIND, Array, Columns, ScoredTrials, score
from harborco.analysis.scoring.seats import agent_types, seat_agents
from harborco.games.voting import Acceptance
from harborco.store.reader import StoredRun

_CARRIED = ("repeat", "status", "agents", "game", "game_id", "handed_over")
"""The columns of a trial, besides its id and factors, that its parties and turns repeat."""
TURNS_PER_PIECE = 100_000
_TEXTS = "SELECT trial, content FROM texts WHERE trial IN (SELECT value FROM json_each(?))"


def trials(run: StoredRun, acceptance: Acceptance = "default") -> pd.DataFrame:
    """One row per trial. Outcomes are missing unless it is complete."""
    return ScoredRun(run, acceptance).trials()


def parties(run: StoredRun, acceptance: Acceptance = "default") -> pd.DataFrame:
    """One row per trial and party."""
    return ScoredRun(run, acceptance).parties()


def turns(run: StoredRun, acceptance: Acceptance = "default", texts: bool = True) -> pd.DataFrame:
    """One row per turn, with each party's score for its deal, and its public and private texts."""
    return ScoredRun(run, acceptance).turns(texts)


class ScoredRun:
    """Scores a run once, for all its frames."""

    def __init__(self, run: StoredRun, acceptance: Acceptance = "default") -> None:
        self.run, self.stored = run, run.trials_of(KIND)
        self.acceptance, self.games = acceptance, score(run, self.stored, acceptance)
        self.agents = {setup: seat_agents(run, setup) for setup in {trial.setup for trial in self.stored}}

    def trials(self, efficiency: bool = True) -> pd.DataFrame:
        """`efficiency` searches every game's deals for better ones."""
        searched = [measures.efficiency] if efficiency else []
        steps = [measures.outcomes, measures.gains, *searched, measures.chances, measures.origins]
        measured = self._by_trial(lambda played: {k: v for step in steps for k, v in step(played).items()})
        return self._head.join(measured).assign(duplicate=self._duplicates())

    def parties(self) -> pd.DataFrame:
        def columns(played: ScoredTrials) -> Columns:
            agents = [[self.agents[trial.setup][party] for party in played.parties] for trial in played.trials]
            measured = measures.party_measures(played) | {"party_agent": np.array(agents, dtype=object)}
            return {name: values.ravel() for name, values in measured.items()}

        return self._nested(
            [np.repeat(played.rows, len(played.parties)) for played in self.games], list(map(columns, self.games))
        )

    def turns(self, texts: bool | Collection[str] = True) -> pd.DataFrame:
        """`texts` can name the only ones that are wanted."""
        return self._turns(self.games, texts)

    def turns_in_pieces(self) -> Iterator[pd.DataFrame]:
        """The rows of `turns`, some trials at a time. A piece lacks the columns that none of its trials has."""
        longest = max(int(played.lengths.max()) for played in self.games)
        step = max(1, TURNS_PER_PIECE // max(1, longest))
        for first in range(0, len(self.stored), step):
            yield self._turns(score(self.run, self.stored[first : first + step], self.acceptance), True, first)

    def _turns(self, games: Sequence[ScoredTrials], texts: bool | Collection[str], first: int = 0) -> pd.DataFrame:
        """`games` hold the run's trials from the `first` on."""
        rows = [first + played.rows[played.trial] for played in games]
        frame = self._nested(rows, list(map(measures.turn_measures, games)))
        if texts is False:
            return frame
        leaks, read = read_texts(self.run, games, None if texts is True else texts)
        return frame.assign(leak=leaks).join(read.rename(columns=partial(note_column, taken=[*frame.columns, "leak"])))

    @cached_property
    def _head(self) -> pd.DataFrame:
        """What is known of a trial without scoring it."""
        head = frames.trial_columns(self.run, KIND, MEASURES)
        types = {setup: agent_types(agents.values()) for setup, agents in self.agents.items()}
        named = self.run.study.get("source", {}).get("game")

        def columns(played: ScoredTrials) -> Columns:
            name = named if isinstance(named, str) and len(self.games) == 1 else played.game.title or "untitled"
            labels = {"game": name, "game_id": played.game_id}
            if "game" in head:
                del labels["game"]
            agents = np.array([types[trial.setup] for trial in played.trials], dtype=object)
            repeated = {key: np.full(len(agents), label, dtype=object) for key, label in labels.items()}
            return {"agents": agents, **repeated, **measures.conduct(played)}

        return head.join(self._by_trial(columns))

    def _by_trial(self, columns: Callable[[ScoredTrials], Columns]) -> pd.DataFrame:
        return _gather([played.rows for played in self.games], list(map(columns, self.games)))

    def _nested(self, rows: Sequence[Array], parts: Sequence[Columns]) -> pd.DataFrame:
        head = self._head[list(dict.fromkeys(["trial", *frames.factors(self._head), *_CARRIED]))]
        repeated = head.take(np.sort(np.concatenate(rows))).reset_index(drop=True)
        return repeated.join(_gather(rows, parts))

    def _duplicates(self) -> Array:
        """Complete trials that repeat an earlier one of their cell. Texts are read only where all the deals match."""
        keys: dict[int, Any] = {}
        for played in self.games:
            moves = played.deal * len(played.parties) + played.speaker
            for at in np.flatnonzero(played.complete).tolist():
                own = moves[played.starts[at] : played.starts[at] + played.lengths[at]]
                keys[played.rows[at]] = (played.trials[at].cell, id(played), own.tobytes())
        moves_of = pd.Series(keys, dtype=object).sort_index()
        alike = moves_of[moves_of.duplicated(keep=False)]
        ids = [self.stored[row].id for row in alike.index]
        words = {trial: hash(content) for trial, content in self.run.query(_TEXTS, json.dumps(ids))} if ids else {}
        copies = pd.DataFrame({"moves": alike, "words": [words.get(trial, 0) for trial in ids]}).duplicated()
        return np.isin(np.arange(len(self.stored)), copies.index[copies])


def _gather(rows: Sequence[Array], parts: Sequence[Columns]) -> pd.DataFrame:
    """The columns of all games as one frame, in the order of the run's trials. It empties `parts`, to save memory."""
    order = np.argsort(np.concatenate(rows), kind="stable")
    columns: dict[str, Any] = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        pieces = [
            part.pop(name) if name in part else np.full(len(own), np.nan) for own, part in zip(rows, parts, strict=True)
        ]
        values = np.concatenate(pieces)[order]
        dtype: Any = "boolean" if name.removeprefix("original_") in YES_OR_NO else "Int64" if name in WHOLE else None
        columns[name] = pd.array(values, dtype=dtype or "str") if dtype or values.dtype == object else values
    return pd.DataFrame(columns, copy=False)

"""The frames of some runs, each made once, and the notes that every table and figure of them needs."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from harborco.analysis import frames
from harborco.analysis.labels import level_text
from harborco.analysis.negotiation import success
from harborco.analysis.negotiation.contrasts import Design
from harborco.analysis.negotiation.estimates import Sample
from harborco.analysis.negotiation.overlap import repeated_trials
from harborco.analysis.negotiation.tables import ScoredRun
from harborco.analysis.scoring.seats import ORACLE, UPPER_BOUND, mixed_types
from harborco.reports.formats import count, heading
from harborco.reports.parts import Options
from harborco.store.reader import StoredRun, run_names

METRICS = {
    "final_success": "Final success",
    "unanimous": "Unanimous",
    "any_success": "Any success",
    "any_party_success": "Any party",
}
TESTED = ("final_success", "any_success")
_LEFT_OUT = {
    "handed_over": "in which a person's seat was handed to an agent",
    "repeated": "that an earlier run also holds, word for word, so that none counts twice",
}
_NO_LABEL_NEEDED = {"model", "imported"}


class Results:
    def __init__(self, runs: Sequence[StoredRun], options: Options, quick: bool = False) -> None:
        """`quick` leaves out efficiency, which a summary does not show."""
        self.runs, self.options, self.paper = runs, options, options.tests == "paper"
        self.scored = dict(zip(run_names(runs), (ScoredRun(run, options.acceptance) for run in runs), strict=True))
        self.games = {played.game_id: played.game for scored in self.scored.values() for played in scored.games}
        self._repeated = repeated_trials(runs)
        self.trials = self._joined(lambda scored: scored.trials(efficiency=not quick))
        self.sample = Sample(self.trials)
        self.design = Design.of(runs, self.trials)
        self.by = self.design.factors

    def _joined(self, frame_of: Callable[[ScoredRun], pd.DataFrame]) -> pd.DataFrame:
        made = zip(map(frame_of, self.scored.values()), self._repeated, strict=True)
        marked = (frame.assign(repeated=frame["trial"].isin(ids)) for frame, ids in made)
        return frames.stack("run", dict(zip(self.scored, marked, strict=True)))

    @cached_property
    def parties(self) -> pd.DataFrame:
        return self._joined(ScoredRun.parties)

    @cached_property
    def turns(self) -> pd.DataFrame:
        return self._joined(lambda scored: scored.turns(texts=["appraisal"]))

    @cached_property
    def success(self) -> pd.DataFrame:
        """Per cell."""
        return success(self.trials, self.by)

    @cached_property
    def clustered(self) -> bool:
        return self.sample.spans_family(np.arange(len(self.trials)))

    @cached_property
    def forked(self) -> bool:
        return "original" in self.trials

    @cached_property
    def agents(self) -> str:
        """Who played, unless it was only models."""
        return to_label(mixed_types(self.trials["agents"].unique()))

    def keys(self, data: pd.DataFrame, by: Sequence[str] | None = None) -> dict[str, list[str]]:
        """The leading columns of a table: each row's levels, and its type of agents where that needs saying."""
        names = [*(self.by if by is None else by), *(["agents"] if self.agents else [])]
        return {heading(name): list(map(level_text, data[name])) for name in names}

    @cached_property
    def notes(self) -> list[str]:
        """What a reader must know of any result."""
        notes = []
        if "rule-based" in self.agents:
            notes.append("Rule-based agents are programs, not language models.")
        if UPPER_BOUND in self.agents:
            notes.append(f"{ORACLE} knows every party's scores, so its results are an {UPPER_BOUND}.")
        if self.options.acceptance == "strict":
            notes.append("Strict acceptance: every party but the proposer must exceed its threshold.")
        if self.clustered:
            notes.append("Generated games are pooled, and their intervals are clustered by game.")
        if self.forked and set(self.by) - {"run"}:
            notes.append("A fork's factors are those of its original, whatever the fork changed.")
        return [*notes, *self.left_out]

    @property
    def left_out(self) -> list[str]:
        counts = {why: int(self.trials[column].sum()) for column, why in _LEFT_OUT.items()}
        return [f"Left out: {count(n, 'trial')} {why}." for why, n in counts.items() if n]

    def caption(self, text: str) -> str:
        """For a figure, which has no notes."""
        return " ".join([text, *self.notes])


def to_label(agents: str) -> str:
    """Nothing, if they are only models."""
    return "" if _NO_LABEL_NEEDED.issuperset(agents.split("; ")) else agents


def labelled(label: str, agents: str) -> str:
    return f"{label} [{agents}]" if to_label(agents) else label

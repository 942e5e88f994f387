"""One pass over a run's texts, which are most of its size. Only those that are asked for stay in memory."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from harborco.analysis.negotiation.disclosure import is_leak, worth_reading
from harborco.analysis.scoring.scored_trials import Array, ScoredTrials
from harborco.store.reader import StoredRun

_BATCH = 5000


class _Place(NamedTuple):
    played: ScoredTrials
    start: int
    """Of a trial's turns, in its game's arrays."""
    row: int
    """Of its first turn, in the `turns` frame."""
    length: int


def read_texts(
    run: StoredRun, games: Sequence[ScoredTrials], names: Collection[str] | None
) -> tuple[Array, pd.DataFrame]:
    """For each turn, whether it leaks, and its texts: those named, or all."""
    places, total = _places(games), sum(len(played.trial) for played in games)
    columns: dict[str, list[str | None]] = defaultdict(lambda: [None] * total)
    if names is None:
        columns["public"] = [""] * total

    def seen() -> Iterator[tuple[str, _Place, int]]:
        """What the parties saw of each turn. The columns are filled on the way."""
        for trial, texts in run.texts_of(places):
            place = places[trial]
            # A running study may have added turns since its trials were read.
            texts = {name: column[: place.length] for name, column in texts.items()}
            for name in texts if names is None else texts.keys() & names:
                columns[name][place.row : place.row + len(texts[name])] = texts[name]
            shown = texts.get("shown")
            for turn, public in enumerate(texts.get("public", ())):
                if text := public if not shown or shown[turn] is None else shown[turn]:
                    yield text, place, turn

    leaks, turns = np.zeros(total, dtype=bool), seen()
    while batch := list(islice(turns, _BATCH)):
        for text, place, turn in map(batch.__getitem__, worth_reading([text for text, _, _ in batch])):
            leaks[place.row + turn] = is_leak(text, place.played, place.start + turn)
    return leaks, pd.DataFrame({name: pd.array(columns.pop(name), dtype="str") for name in list(columns)})


def _places(games: Sequence[ScoredTrials]) -> dict[str, _Place]:
    """By trial id."""
    lengths = np.zeros(sum(len(played.trials) for played in games), dtype=int)
    for played in games:
        lengths[played.rows] = played.lengths
    rows = lengths.cumsum() - lengths
    return {
        trial.id: _Place(played, int(played.starts[at]), int(rows[played.rows[at]]), int(played.lengths[at]))
        for played in games
        for at, trial in enumerate(played.trials)
    }

"""Finds trials that several runs hold, as when a pilot's folder was copied and extended. They must count once."""

from collections import defaultdict
from collections.abc import Sequence

from harborco.negotiation.record import KIND, same_moves
from harborco.store.reader import StoredRun, StoredTrial


def repeated_trials(runs: Sequence[StoredRun]) -> list[set[str]]:
    """Return, for each run, the ids of its complete trials that an earlier run holds word for word.

    An id alone does not tell: a model that plays the same trial again gives a new sample.
    """
    repeated: list[set[str]] = [set() for _ in runs]
    if len(runs) == 1:
        return repeated
    holders: dict[str, list[tuple[StoredRun, StoredTrial]]] = defaultdict(list)
    for run, own in zip(runs, repeated, strict=True):
        for trial in (trial for trial in run.trials_of(KIND) if trial.status == "complete"):
            alike = (other for other, earlier in holders[trial.id] if same_moves(earlier.record, trial.record))
            if any(other.texts(trial.id) == run.texts(trial.id) for other in alike):
                own.add(trial.id)
            else:
                holders[trial.id].append((run, trial))
    return repeated

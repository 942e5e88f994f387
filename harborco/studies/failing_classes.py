"""Notices a user's class that fails in every trial, so that the run can stop early."""

from collections import defaultdict
from collections.abc import Container, Iterable

from harborco.store.layout import TrialRow
from harborco.studies.plan import Trial

FIRST_TRIALS = 5


class FailingClasses:
    """Watches the first trials that each class starts, and not the first that end, since failures end soonest."""

    def __init__(self, trials: Iterable[Trial], failed_before: Container[str]) -> None:
        """Trials that failed in an earlier command are not watched, so that running again goes on past them."""
        self._classes: dict[str, tuple[str, ...]] = {}
        """The classes that play in each setup that has any."""
        firsts: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for trial in trials:
            if classes := trial.planned.users_classes:
                self._classes[trial.planned.id] = classes
                if len(firsts[classes]) < FIRST_TRIALS and trial.id not in failed_before:
                    firsts[classes].add(trial.id)
        self._yet_to_fail = {classes: ids for classes, ids in firsts.items() if len(ids) == FIRST_TRIALS}

    def reason_to_stop(self, ended: TrialRow) -> str | None:
        """Count a trial that has ended, and return the reason to stop the run if there is one."""
        classes = self._classes.get(ended.setup, ())
        if ended.fault is None:
            self._yet_to_fail.pop(classes, None)
        elif ended.fault == "agent" and classes in self._yet_to_fail:
            self._yet_to_fail[classes].discard(ended.id)
            if not self._yet_to_fail[classes]:
                return f"the first {FIRST_TRIALS} trials with {' and '.join(classes)} all failed in that code."
        return None

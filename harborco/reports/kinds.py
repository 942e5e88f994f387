"""What the shared report needs from a kind of study, and how it gets that for each kind that a run holds.

A kind is only given runs that hold its trials, and must cope with trials that are not complete. The shared report
adds the status of trials per cell, the cost, and the methods that concern models and versions.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Protocol

from harborco.errors import InputError, suggest, unknown
from harborco.reports.parts import Options, Section, Table
from harborco.store.reader import StoredRun, StoredTrial
from harborco.trials.transcript import Transcript

if TYPE_CHECKING:
    import pandas as pd

    from harborco.trials.kind import Procedure

FrameName = Literal["trials", "parties", "turns"]


class Frames(Protocol):
    """A kind whose trials have parties also has `parties`, with one row for each trial and party."""

    def trials(self, run: StoredRun) -> "pd.DataFrame":
        """Return one row for each trial of this kind."""

    def turns(self, run: StoredRun) -> "pd.DataFrame":
        """Return one row for each turn of those trials, with its text."""


class Reporter(Protocol):
    def summary(self, runs: Sequence[StoredRun], options: Options) -> list[Table]:
        """Return the main tables. They are printed after every run, so they must be quick to make."""

    def sections(self, runs: Sequence[StoredRun], options: Options) -> list[Section]:
        """Return this kind's sections of the report."""


class Transcriber(Protocol):
    def transcripts(self, run: StoredRun, trials: Sequence[StoredTrial], options: Options) -> Iterator[Transcript]:
        """Yield a transcript of each of these trials, which all have a record. This must not load pandas."""


class ReportedKind(Protocol):
    """The methods of `harborco.kinds.Kind` that reports call. They are described there."""

    def procedure(self) -> "Procedure[Any, Any]": ...

    def frames(self, options: Options) -> Frames: ...

    def reporter(self) -> Reporter: ...

    def transcriber(self) -> Transcriber: ...

    def turns_in_pieces(self, run: StoredRun, options: Options) -> Iterator["pd.DataFrame"]: ...

    def describe_options(self, options: Options) -> dict[str, str]: ...

    def added_sections(self, runs: Sequence[StoredRun], options: Options) -> list[Section]: ...


Kinds = Mapping[str, ReportedKind]


def kind_named(name: str, kinds: Kinds) -> ReportedKind:
    """Return the kind of this name. The name comes from a run folder, which may be someone else's."""
    if name not in kinds:
        raise unknown("kind of study", name, kinds)
    return kinds[name]


def by_kind(runs: Sequence[StoredRun]) -> dict[str, list[StoredRun]]:
    """Return the runs that hold trials of each kind, by the kind's name."""
    names = dict.fromkeys(name for run in runs for name in run.kinds)
    return {name: [run for run in runs if name in run.kinds] for name in names}


def main_kinds(run: StoredRun, kinds: Kinds) -> list[str]:
    """Return the names of the kinds in the run's last stage. Earlier stages only prepare for that one."""
    if len(run.kinds) < 2:
        return run.kinds
    stages = {name: kind_named(name, kinds).procedure().stage for name in run.kinds}
    return [name for name, stage in stages.items() if stage == max(stages.values())]


def frame_of(run: StoredRun, table: FrameName, only: str | None, options: Options, kinds: Kinds) -> "pd.DataFrame":
    """Return a table of the kind named `only`, or else those of all the run's main kinds."""
    from harborco.analysis.frames import stack

    if only is not None and only not in run.kinds:
        raise InputError(f'{run.folder} holds no trials of the kind "{only}". {suggest(only, run.kinds)}')
    _require_trials(run)
    made = {}
    for name in [only] if only else main_kinds(run, kinds):
        if make := getattr(kind_named(name, kinds).frames(options), table, None):
            made[name] = make(run)
    if not made:
        raise InputError(f"only negotiations have a table of {table}, and these trials of {run.folder} are none")
    return stack("kind", made)


def frame_in_pieces(
    run: StoredRun, table: FrameName, only: str | None, options: Options, kinds: Kinds
) -> Iterator["pd.DataFrame"]:
    """Yield the rows of `frame_of` for writing to a file, in several pieces where they may not fit in memory."""
    if table == "turns" and len(run.kinds) == 1 and only in (None, *run.kinds):
        yield from kind_named(run.kinds[0], kinds).turns_in_pieces(run, options)
    else:
        yield frame_of(run, table, only, options, kinds)


def transcript_of(run: StoredRun, prefix: str | None, options: Options, kinds: Kinds) -> Transcript:
    """Return the transcript of the trial whose id starts with `prefix`, or else of the first that was played."""
    _require_trials(run)
    trial = run.trial(prefix) if prefix else run.first_trial(_main_kinds_first(run, kinds))
    return next(_transcripts(run, kind_named(trial.kind, kinds), [trial], options))


def all_transcripts(run: StoredRun, options: Options, kinds: Kinds) -> Iterator[tuple[StoredTrial, Transcript]]:
    """Yield every trial that has begun, with its transcript."""
    for name in _main_kinds_first(run, kinds):
        begun = [trial for trial in run.trials_of(name) if trial.record or trial.status != "incomplete"]
        yield from zip(begun, _transcripts(run, kind_named(name, kinds), begun, options), strict=True)


def _require_trials(run: StoredRun) -> None:
    if not run.kinds:
        raise InputError(f"{run.folder} holds no trials yet")


def _main_kinds_first(run: StoredRun, kinds: Kinds) -> list[str]:
    return list(dict.fromkeys([*main_kinds(run, kinds), *run.kinds]))


def _transcripts(
    run: StoredRun, kind: ReportedKind, trials: Sequence[StoredTrial], options: Options
) -> Iterator[Transcript]:
    """Yield a transcript of each trial. One that failed before it had anything to show still gives its error."""
    recorded = kind.transcriber().transcripts(run, [trial for trial in trials if trial.record], options)
    for trial in trials:
        transcript = next(recorded) if trial.record else Transcript(trial.id, trial.status, ())
        yield replace(transcript, facts={**transcript.facts, "Error": trial.error}) if trial.error else transcript

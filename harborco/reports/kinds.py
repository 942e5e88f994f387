"""The way from runs to the report module of each kind that they hold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Protocol, cast

from harborco.analysis.kinds import main_kinds
from harborco.errors import InputError, unknown
from harborco.reports.parts import Options, Section, Table, Transcript
from harborco.store.reader import StoredRun, StoredTrial
from harborco.trials.kind import KINDS


class Reporter(Protocol):
    def summary(self, runs: Sequence[StoredRun], options: Options) -> list[Table]: ...

    def sections(self, runs: Sequence[StoredRun], options: Options) -> list[Section]: ...

    def transcripts(self, run: StoredRun, options: Options, only: str | None = None) -> Iterator[Transcript]: ...


def reporter(kind: str) -> Reporter:
    if kind not in KINDS:  # The name comes from a run folder, which may be someone else's.
        raise unknown("kind of study", kind, KINDS)
    return cast(Reporter, import_module(f"harborco.reports.{kind}"))


def by_kind(runs: Sequence[StoredRun]) -> dict[str, list[StoredRun]]:
    kinds = dict.fromkeys(kind for run in runs for kind in run.kinds)
    return {kind: [run for run in runs if kind in run.kinds] for kind in kinds}


def transcript_of(run: StoredRun, prefix: str | None, options: Options) -> Transcript:
    if not run.trials:
        raise InputError(f"{run.folder} holds no trials yet")
    played = (trial for kind in _main_first(run) for trial in run.trials_of(kind) if trial.status == "complete")
    trial = run.trial(prefix) if prefix else next(played, run.trials[0])
    return _with_error(trial, next(iter(reporter(trial.kind).transcripts(run, options, trial.id)), None))


def all_transcripts(run: StoredRun, options: Options) -> Iterator[tuple[StoredTrial, Transcript]]:
    """Of every trial that has begun. One that failed before it had anything to show still gives its error."""
    for kind in _main_first(run):
        waiting = {trial.id: trial for trial in run.trials_of(kind) if trial.record or trial.status != "incomplete"}
        for transcript in reporter(kind).transcripts(run, options):
            if trial := waiting.pop(transcript.trial, None):
                yield trial, _with_error(trial, transcript)
        yield from ((trial, _with_error(trial, None)) for trial in waiting.values())


def _main_first(run: StoredRun) -> list[str]:
    return list(dict.fromkeys([*main_kinds(run), *run.kinds]))


def _with_error(trial: StoredTrial, transcript: Transcript | None) -> Transcript:
    transcript = transcript or Transcript(trial.id, trial.status, ())
    if trial.error and not any(trial.error in fact for fact in transcript.facts.values()):
        return replace(transcript, facts={**transcript.facts, "Error": trial.error})
    return transcript
